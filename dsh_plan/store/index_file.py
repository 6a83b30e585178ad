"""The file in which the index of terms is kept."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from dsh_plan.store.database import create_private
from dsh_plan.store.term_index import Result, TermIndex
from dsh_plan.store.texts import Texts

_BUSY_SECONDS = 0.5


class IndexFile:
    """A damaged file is made anew. Where none can be used, the index lives in memory until `close`."""

    def __init__(self, store: Path) -> None:
        self.path = store.with_suffix(".index")
        self._memory: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._memory:
            self._memory.close()
        self._memory = None

    def ask(self, texts: Texts, question: Callable[[TermIndex], Result]) -> Result:
        for _ in range(0 if self._memory else 2):
            try:
                create_private(self.path)
                with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
                    return TermIndex(connection).ask(texts, question)
            except (sqlite3.Error, OSError, ValueError, LookupError, TypeError) as fault:
                if "locked" in str(fault):
                    break
                with suppress(OSError):
                    self.path.unlink()
        self._memory = self._memory or sqlite3.connect(":memory:", isolation_level=None)
        return TermIndex(self._memory).ask(texts, question)
