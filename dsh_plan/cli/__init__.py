"""The command line: arguments in, words out."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

__all__ = ["main"]

# These may run for days, so they keep the collector as Python sets it.
_RESIDENT = frozenset(("watch", "board", "mcp", "batch"))
# These run on every commit. They start no thread, and have closed what they opened by the time they end.
_HOOKS = (["lint"], ["hook"])
_ALLOCATIONS_PER_COLLECTION = 200_000


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit. With no `arguments`, it takes those of the process, and the process for its own."""
    is_brief = arguments is None and _RESIDENT.isdisjoint(sys.argv[1:])
    if is_brief:
        # Imports and plans make many objects and little garbage, so looking for it is time lost.
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from dsh_plan.cli import app

    try:
        app.main(arguments)
    except SystemExit as ending:
        if is_brief and sys.argv[1:2] in _HOOKS and isinstance(ending.code, int):
            _exit_at_once(ending.code)
        raise
    finally:
        if is_brief:
            # Or Python would go through every object several times on its way out.
            gc.freeze()


def _exit_at_once(status: int) -> None:
    """Without taking the modules apart, which is a twentieth of a hook's time. A failed flush is left to Python."""
    with suppress(OSError, ValueError):
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)
