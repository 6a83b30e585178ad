"""Taking turns with other processes, without holding the store's write lock."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from dsh_plan.errors import DshPlanError, RefusalError, StoreError, SyncError
from dsh_plan.store.database import MAKE_WRITABLE, StoreReadOnly, create_private, is_read_only


def sync_lock(store: Path, seconds: float, while_waiting: Callable[[], None]) -> AbstractContextManager[None]:
    """One sync at a time for each repo, so that an older page never overwrites a newer one."""
    busy = SyncError("Another sync of this repo is still running.", "Try again when it has finished.")
    return _turn(store, ".lock", seconds, while_waiting, busy)


def start_lock(
    store: Path, seconds: float, while_waiting: Callable[[], None], *, to_ask: bool = False
) -> AbstractContextManager[None]:
    """The turn to make a branch and a claim; or, apart from that, the turn `to_ask` GitHub which is free."""
    busy = RefusalError("Another start in this repo is still running.", "Try again when it has finished.")
    return _turn(store, ".ask-lock" if to_ask else ".start-lock", seconds, while_waiting, busy)


def triage_lock(store: Path, seconds: float) -> AbstractContextManager[None]:
    busy = RefusalError("Another triage in this repo is still writing its record.", "Try again when it has finished.")
    return _turn(store, ".triage-lock", seconds, lambda: None, busy)


def watch_lock(store: Path, repo: str) -> AbstractContextManager[None]:
    """Held for as long as a watcher runs. It waits a moment, for one that is being restarted."""
    busy = RefusalError(f"Another `dsh-plan watch` is running for {repo}.", "One is enough; stop it to start anew.")
    return _turn(store, ".watch-lock", 1, lambda: None, busy)


@contextmanager
def _turn(
    store: Path, suffix: str, seconds: float, while_waiting: Callable[[], None], busy: DshPlanError
) -> Iterator[None]:
    """A lock on an empty file beside the store. It dies with its process."""
    # Slow to import, and most runs of `next` take no lock.
    from filelock import FileLock, Timeout

    if is_read_only(store):
        raise StoreReadOnly(store)
    deadline, path = time.monotonic() + seconds, store.with_suffix(suffix)
    while True:
        try:
            create_private(path)
            held = FileLock(path, mode=0o600).acquire(timeout=0.2)
            break
        except Timeout:
            if time.monotonic() > deadline:
                raise busy from None
            while_waiting()
        except OSError as error:
            raise StoreError(f"Cannot lock {path}: {error.strerror}.", MAKE_WRITABLE) from None
    with held:
        yield
