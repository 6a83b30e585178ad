"""Sparing Python's garbage collector work that finds nothing."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For code that makes many objects and no cycles, which the collector would go through again and again."""
    # Only the thread that stopped it starts it again, so it ends as it was found however threads overlap.
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
