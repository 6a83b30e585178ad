"""One sync at a time for each repo, so that an older page never overwrites a newer one."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dsh_plan.errors import StoreError, SyncError
from dsh_plan.store.database import create_private


@contextmanager
def sync_lock(store: Path, seconds: float, while_waiting: Callable[[], None]) -> Iterator[None]:
    """A lock on an empty SQLite file beside the store. It works on every system, and dies with its process."""
    path, deadline = store.with_suffix(".lock"), time.monotonic() + seconds
    remedy = "Make its folder writable, or name another in DSH_PLAN_HOME."
    try:
        create_private(path)
        connection = sqlite3.connect(path, 0.2, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot make {path}: {getattr(error, 'strerror', error)}.", remedy) from None
    with closing(connection):
        while True:
            try:
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.DatabaseError as error:
                if "locked" not in str(error):
                    raise StoreError(f"Cannot lock {path}: {error}.", "Remove it; it holds no data.") from None
            if time.monotonic() > deadline:
                raise SyncError("Another sync of this repo is still running.", "Try again when it has finished.")
            while_waiting()
        yield
