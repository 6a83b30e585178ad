"""Drive the commands that keep running, as their users would. Each driver yields after a step, with its reply."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count
from subprocess import Popen
from urllib.parse import urlsplit

_AT_ONCE = 6


def _line(process: Popen[bytes]) -> bytes:
    if not (line := process.stdout.readline() if process.stdout else b""):
        raise SystemExit(f"{process.args!r} ended early.")
    return line


def watch(process: Popen[bytes]) -> Iterator[tuple[str, bytes]]:
    while b"open issues" not in (line := _line(process)):
        pass
    yield "its start and first round", line


def board(process: Popen[bytes]) -> Iterator[tuple[str, bytes]]:
    address = urlsplit(_line(process).decode().strip())
    headers = {"Authorization": f"Bearer {address.fragment.removeprefix('token=')}"}

    def call(route: str, body: object = None) -> bytes:
        connection = HTTPConnection(address.netloc)
        connection.request("POST" if body else "GET", f"/api/{route}", json.dumps(body) if body else None, headers)
        with connection.getresponse() as response:
            if response.status != 200:
                raise SystemExit(f"/api/{route} answered {response.status}: {response.read(500)!r}")
            return response.read()

    yield "its start and first view", call("view")
    yield "another view", call("view")
    call("override", {"issue": 7000, "action": "pin"})
    yield "a pin, and the view after it", call("view")
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        yield f"{_AT_ONCE} whole plans at once", max(threads.map(call, ["plan"] * _AT_ONCE))


def mcp(process: Popen[bytes]) -> Iterator[tuple[str, bytes]]:
    identifiers = count(1)

    def send(**message: object) -> None:
        if process.stdin:
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()

    def call(tool: str, times: int = 1, **arguments: object) -> bytes:
        for _ in range(times):
            send(id=next(identifiers), method="tools/call", params={"name": tool, "arguments": arguments})
        replies = [_line(process) for _ in range(times)]
        if any(json.loads(reply).get("result", {"isError": True}).get("isError") for reply in replies):
            raise SystemExit(f"{tool} failed: {replies[0][:500]!r}")
        return replies[0]

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    send(id=0, method="initialize", params=hello)
    _line(process)
    send(method="notifications/initialized")
    yield "its start and first read", call("issue_plan_read")
    yield "a pin", call("issue_plan_update", action="pin", issue=8000)
    yield f"{_AT_ONCE} reads at once", call("issue_plan_read", _AT_ONCE)


DRIVERS: dict[str, Callable[[Popen[bytes]], Iterator[tuple[str, bytes]]]] = {
    "watch": watch,
    "board --no-open --port 0": board,
    "mcp": mcp,
}
