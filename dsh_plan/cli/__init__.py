"""The command line: arguments in, words out."""

from __future__ import annotations

import gc
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

__all__ = ["main"]

# These may run for days, so they keep the collector as Python sets it.
_RESIDENT = frozenset(("watch", "board", "mcp", "batch"))
_ALLOCATIONS_PER_COLLECTION = 200_000


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit. With no `arguments`, it takes those of the process, and the process for its own."""
    is_brief = arguments is None and _RESIDENT.isdisjoint(sys.argv[1:])
    if is_brief:
        # Imports and plans make many objects and little garbage, so looking for it is time lost.
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or a file would get the ANSI code page, and a CR before each LF.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace", newline="\n")
    from dsh_plan.cli import app

    try:
        app.main(arguments)
    finally:
        if is_brief:
            # Or Python would go through every object several times on its way out.
            gc.freeze()
