"""Taking turns with other processes, without holding the store's write lock."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from dsh_plan.errors import DshPlanError, RefusalError, StoreError, SyncError
from dsh_plan.store.database import create_private


def sync_lock(store: Path, seconds: float, while_waiting: Callable[[], None]) -> AbstractContextManager[None]:
    """One sync at a time for each repo, so that an older page never overwrites a newer one."""
    busy = SyncError("Another sync of this repo is still running.", "Try again when it has finished.")
    return _turn(store.with_suffix(".lock"), seconds, while_waiting, busy)


def start_lock(store: Path, seconds: float, while_waiting: Callable[[], None]) -> AbstractContextManager[None]:
    busy = RefusalError("Another start in this repo is still running.", "Try again when it has finished.")
    return _turn(store.with_suffix(".start-lock"), seconds, while_waiting, busy)


def triage_lock(store: Path, seconds: float) -> AbstractContextManager[None]:
    busy = RefusalError("Another triage in this repo is still writing its record.", "Try again when it has finished.")
    return _turn(store.with_suffix(".triage-lock"), seconds, lambda: None, busy)


def watch_lock(store: Path, repo: str) -> AbstractContextManager[None]:
    """Held for as long as a watcher runs. It waits a moment, for one that is being restarted."""
    busy = RefusalError(f"Another `dsh-plan watch` is running for {repo}.", "One is enough; stop it to start anew.")
    return _turn(store.with_suffix(".watch-lock"), 1, lambda: None, busy)


@contextmanager
def _turn(path: Path, seconds: float, while_waiting: Callable[[], None], busy: DshPlanError) -> Iterator[None]:
    """A lock on an empty SQLite file beside the store. It works on every system, and dies with its process."""
    deadline = time.monotonic() + seconds
    remedy = "Make its folder writable, or name another in DSH_PLAN_HOME."
    try:
        create_private(path)
        connection = sqlite3.connect(path, timeout=0.2, isolation_level=None)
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
                raise busy
            while_waiting()
        yield
