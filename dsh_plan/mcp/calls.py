"""One call, from its arguments to its reply. It blocks, and shares nothing with other calls."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass

from dsh_plan.errors import ArgumentError, DshPlanError
from dsh_plan.mcp import draft, read, update
from dsh_plan.mcp.arguments import checked
from dsh_plan.mcp.rows import TOOL_WORDS, as_text
from dsh_plan.mcp.tool import target_of
from dsh_plan.model import Json
from dsh_plan.text.forms import encodable
from dsh_plan.text.wording import listed, quoted

TOOLS = {tool.name: tool for tool in (draft.TOOL, read.TOOL, update.TOOL)}
_LONGEST_ERROR = 2000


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
