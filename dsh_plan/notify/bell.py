"""The terminal's bell. The sender rings it itself, because a detached process has no terminal."""

from __future__ import annotations

import os
import sys


def has_terminal() -> bool:
    return _write(b"")


def ring() -> bool:
    return _write(b"\a")


def _write(data: bytes) -> bool:
    """Not to stdout or stderr, which in a hook or an MCP server belong to the agent."""
    if sys.platform == "win32":
        device, flags = "CONOUT$", os.O_WRONLY
    else:
        device, flags = "/dev/tty", os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY
    try:
        with os.fdopen(os.open(device, flags), "wb", buffering=0) as terminal:
            if data:
                terminal.write(data)
    except OSError:
        return False
    return True
