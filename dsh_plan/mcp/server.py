"""The protocol's side: the SDK's server on stdio, with each call on a thread of its own."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import signal
import sys
from collections.abc import AsyncIterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from dsh_plan import __version__
from dsh_plan.disk import MIB
from dsh_plan.errors import ArgumentError, DshPlanError
from dsh_plan.mcp import draft, read, update
from dsh_plan.mcp.arguments import checked
from dsh_plan.mcp.rows import TOOL_WORDS, as_text
from dsh_plan.mcp.tool import Tool, target_of
from dsh_plan.model import Json
from dsh_plan.text.forms import encodable
from dsh_plan.text.wording import listed, quoted

TOOLS = {tool.name: tool for tool in (draft.TOOL, read.TOOL, update.TOOL)}
_LONGEST_ERROR = 2000

# Hosts give up at 60 seconds. A sync stops long before that, but a git hook or a trickling answer may not.
_ANSWER_SECONDS = 55
_MOST_AT_ONCE = 32
_MOST_LINE, _MOST_SKIPPED = 4 * MIB, 1024 * MIB
_TOO_LONG = f"A message is over {_MOST_LINE // MIB} MiB, and was not read. Send a shorter one."
_STILL_RUNNING = "This call is taking long, and may yet finish. Call issue_plan_read before you repeat it."
_INSTRUCTIONS = (
    "Plans a repo's GitHub issues as ordered work packages, and never writes to GitHub. Read the plan, propose the "
    "next package, and start it once the user approves. Pass cwd if you work in another folder than this server."
)


def serve() -> None:
    # The SDK's read of stdin cannot be interrupted. So Ctrl-C kills as SIGTERM does, which the store is built for.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Leaving the pool waits for its threads, so a host that hangs up cannot part a new branch from its claim.
    with ThreadPoolExecutor(_MOST_AT_ONCE) as threads:
        try:
            asyncio.run(_over_stdio(_server(threads)))
        except Exception as error:
            if not _is_hang_up(error):
                raise


def _is_hang_up(error: BaseException) -> bool:
    """The SDK's errors come in groups, for which Python 3.10 has no syntax."""
    inner = getattr(error, "exceptions", ())
    return all(map(_is_hang_up, inner)) if inner else isinstance(error, ConnectionError)


async def _over_stdio(server: Server[Any]) -> None:
    skipped = 0

    async def lines(wire: BinaryIO) -> AsyncIterator[str]:
        """The SDK's own reader would hold a line of any length in memory."""
        nonlocal skipped
        while skipped < _MOST_SKIPPED and (line := await asyncio.to_thread(wire.readline, _MOST_LINE)):
            is_cut = len(line) == _MOST_LINE and not line.endswith(b"\n")
            if is_cut and not skipped:
                error = types.ErrorData(code=types.INVALID_REQUEST, message=_TOO_LONG)
                await outgoing.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=None, error=error)))
            elif not skipped:
                yield line.decode(errors="replace")
            skipped = skipped + len(line) if is_cut else 0

    # No child may reach the wire. The SDK moves it off descriptor 1, but leaves Python's own buffer.
    wire = os.fdopen(os.dup(0), "rb", MIB, closefd=False)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    async with stdio_server(cast(Any, lines(wire))) as (incoming, outgoing):
        with redirect_stdout(sys.stderr):
            await server.run(incoming, outgoing, server.create_initialization_options())
    if skipped:
        raise DshPlanError(f"The input has a line of over {_MOST_LINE // MIB} MiB with no end.", "Send MCP messages.")


def _server(threads: Executor) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        work = asyncio.wrap_future(threads.submit(call, params.name, params.arguments or {}))
        try:
            return _result(await asyncio.wait_for(work, _ANSWER_SECONDS))
        except asyncio.TimeoutError:
            return _result(failure(_STILL_RUNNING))

    return Server(
        "dsh-plan", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _listed(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=not tool.read_only,
        idempotent_hint=tool.read_only,
        open_world_hint=tool.asks_github,
    )
    return types.Tool(
        name=tool.name, title=tool.title, description=tool.description, input_schema=tool.schema, annotations=hints
    )


def _result(reply: ToolReply) -> types.CallToolResult:
    text = types.TextContent(type="text", text=reply.text)
    if reply.data is None:
        return types.CallToolResult(content=[text], is_error=True)
    return types.CallToolResult(content=[text], structured_content=reply.data, is_error=False)


@dataclass(frozen=True, slots=True)
class ToolReply:
    """`text` repeats `data` for hosts that show only text. An error has no `data`."""

    text: str
    data: Json | None


def call(name: str, given: Json) -> ToolReply:
    try:
        if name not in TOOLS:
            raise ArgumentError(f"name {quoted(name)} is not a tool.", f"Call {listed(list(TOOLS), 'or')}.")
        arguments = checked(TOOLS[name], given)
        return success(TOOLS[name].run(target_of(arguments), arguments))
    except DshPlanError as error:
        return failure(error.worded(TOOL_WORDS))
    except OSError as error:
        return failure(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", name)
        return failure(f"dsh-plan failed with {type(error).__name__}, which is a bug. The server's log has the trace.")


def success(data: Json) -> ToolReply:
    text = as_text(data)
    return ToolReply(text, json.loads(text))


def failure(message: str) -> ToolReply:
    return ToolReply(encodable(message if len(message) <= _LONGEST_ERROR else f"{message[:_LONGEST_ERROR]}…"), None)
