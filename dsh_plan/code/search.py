"""The way in: likely files for any text, from an index that is built, repaired or done without as need be."""

from __future__ import annotations

import math
import os
import re
import sqlite3
import time
import weakref
import zlib
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path

from dsh_plan.code.building import build_view
from dsh_plan.code.clone import CloneReader, Head
from dsh_plan.code.index import CodeIndex, IndexView
from dsh_plan.code.ranking import LikelyFile, Ranker
from dsh_plan.errors import RepoError
from dsh_plan.github.locate import find_clone
from dsh_plan.model import Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import create_private, store_path
from dsh_plan.text.globs import covers

__all__ = ["FileSearch", "LikelyFile", "index_path"]

_BUSY_SECONDS, _BRIEF_SECONDS = 3.0, 0.05
# The index starts afresh once it holds this many blobs more than twice those of the checkout.
_SPARE_BLOBS = 20_000
_NO_DAMAGE = re.compile("locked|readonly|is full|unable to open|disk I/O")
_FAULTS = (sqlite3.DatabaseError, ValueError, LookupError, TypeError, zlib.error)


class _OutOfTime(Exception):
    pass


def index_path(repo: Repo) -> Path:
    return store_path(data_folder(), repo).with_suffix(".code")


class FileSearch:
    """For the clone that holds `folder`. Whatever is wrong with the clone or the index, it raises nothing.

    Its first use brings the index up to date. After `patience` seconds of that, it keeps what is done and answers for
    the last commit that was indexed, if any. With a patience of 0, it writes nothing and waits for nothing.
    """

    def __init__(
        self,
        repo: Repo | None,
        folder: Path,
        progress: Callable[[str, int, int | None], None] | None = None,
        patience: float = math.inf,
    ) -> None:
        self._repo, self._folder, self._progress = repo, folder, progress
        self._may_build, self._deadline = patience > 0, time.monotonic() + patience

    @property
    def is_ready(self) -> bool:
        """Whether there is an index to answer from."""
        return self._ranker is not None

    def likely(self, title: str, body: str = "") -> tuple[LikelyFile, ...]:
        """Up to five tracked files, best first."""
        for _ in range(2):
            try:
                return self._ranker.likely(title, body) if self._ranker else ()
            except _FAULTS as fault:
                self._discard(fault)
                del self._ranker
        self._ranker = None
        return ()

    def offered(self, title: str, body: str, files: Collection[str]) -> tuple[LikelyFile, ...]:
        """The confident ones that a block's `files` do not cover."""
        confident = (one for one in self.likely(title, body) if one.confident)
        return tuple(one for one in confident if not any(covers(entry, one.path) for entry in files))

    @cached_property
    def _ranker(self) -> Ranker | None:
        repo = self._repo
        if not repo or not (self._may_build or os.path.lexists(index_path(repo))):
            return None
        with suppress(RepoError, OSError):
            if root := find_clone(repo, self._folder):
                return self._first_that_works(CloneReader(root), repo)
        return None

    def _first_that_works(self, clone: CloneReader, repo: Repo) -> Ranker | None:
        """The stored index; a new one in its place; a copy of it in memory; a new one in memory."""
        head, path, was_deleted = clone.head(), index_path(repo), False
        for at, connect in enumerate((self._on_disk, self._on_disk, _copy_in_memory, _new_in_memory)):
            if (at and not self._may_build) or (at == 1 and not was_deleted):
                continue
            try:
                with ExitStack() as stack:
                    index = CodeIndex(stack.enter_context(closing(connect(path))))
                    view = self._view(index, clone, head)
                    weakref.finalize(self, stack.pop_all().close)
                    return Ranker(index, view, repo.slug) if view else None
            except (OSError, *_FAULTS) as fault:
                was_deleted = self._discard(fault)
        return None

    def _view(self, index: CodeIndex, clone: CloneReader, head: Head) -> IndexView | None:
        key, place = f"{head.commit} {zlib.crc32(head.shallow)}", clone.root.as_uri()
        index.prepare(may_write=self._may_build)
        view = index.view(key)
        if not view and self._may_build:
            with suppress(_OutOfTime):
                view = build_view(index, clone, head, self._report)
                if index.blobs_read() > _SPARE_BLOBS + 2 * view.size("blob")[0]:
                    raise ValueError("The index has outgrown the clone.")
                index.save(key, place, view)
        return view or index.latest_view(place)

    def _on_disk(self, path: Path) -> sqlite3.Connection:
        if self._may_build:
            create_private(path)
        seconds = max(_BRIEF_SECONDS, min(_BUSY_SECONDS, self._deadline - time.monotonic()))
        return _connect(f"{path.as_uri()}?mode=rw", seconds)

    def _discard(self, fault: Exception) -> bool:
        """Delete the index, unless it is merely locked, read-only or on a full disk."""
        if self._repo and self._may_build and not isinstance(fault, OSError) and not _NO_DAMAGE.search(str(fault)):
            with suppress(OSError):
                index_path(self._repo).unlink(missing_ok=True)
                return True
        return False

    def _report(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        if self._progress:
            self._progress(stage, done, total)


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    with (
        closing(_connect(f"{path.as_uri()}?mode=ro", _BRIEF_SECONDS)) as stored,
        (index := CodeIndex(stored)).reading(),
    ):
        # A backup would wait for a lock for ever, so a read takes it first.
        index.prepare(may_write=False)
        stored.backup(copy := _new_in_memory(path))
    return copy


def _new_in_memory(path: Path) -> sqlite3.Connection:
    return _connect(":memory:", 0)


def _connect(address: str, busy_seconds: float) -> sqlite3.Connection:
    # Any thread may be the one that lets go of a search, and so closes this.
    return sqlite3.connect(address, timeout=busy_seconds, isolation_level=None, uri=True, check_same_thread=False)
