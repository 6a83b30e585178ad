"""The board's syncs: one at a time, in the background, with a state that the page can show."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from dsh_plan.board.jobs import in_thread
from dsh_plan.board.source import Source
from dsh_plan.errors import DshPlanError, RefusalError
from dsh_plan.model import Json
from dsh_plan.watch.rounds import play_round
from dsh_plan.workspace.upkeep import FRESH_SECONDS

_RETRY_SECONDS = 50


class Syncer:
    """`warn` hears of the first of a run of failures. `finished` counts the syncs that have ended, well or not."""

    def __init__(self, source: Source, stage_words: Callable[[str], str], warn: Callable[[str], None]) -> None:
        self._source, self._stage_words, self._warn = source, stage_words, warn
        self._lock = threading.Lock()
        self._running: Future[None] | None = None
        self._progress: Json | None = None
        self._error: str | None = None
        self._ended_at = -math.inf
        self.finished = 0

    def now(self) -> Future[None]:
        """Start a sync, or join the one that is running."""
        if self._source.offline:
            raise RefusalError("This board is offline.", "To sync, run `dsh-plan board` without --offline.")
        with self._lock:
            if self._running is None:
                self._running = in_thread(self._sync)
            return self._running

    def afresh(self) -> None:
        """A sync that is already running may have passed the change that the caller is after."""
        if running := self._running:
            running.exception()
        self.now().result()

    def if_due(self, age: float | None) -> Future[None] | None:
        """`age` is that of the stored plan."""
        with self._lock:
            rested = time.monotonic() - self._ended_at
            if age is not None and 0 <= age < rested:
                # Another process has synced since our failure.
                self._error = None
            is_fresh = age is not None and 0 <= age < FRESH_SECONDS and not self._error
            if self._source.offline or is_fresh or rested < _RETRY_SECONDS:
                return None
        return self.now()

    def to_json(self) -> Json:
        with self._lock:
            running = self._running is not None
            return {"running": running, "progress": self._progress, "error": self._error, "finished": self.finished}

    def _sync(self) -> None:
        error: str | None = "The sync ended with a fault in dsh-plan. `dsh-plan sync` shows it."
        try:
            with self._source.open(self._report) as workspace:
                if failure := play_round(workspace).failure:
                    raise failure
            error = None
        except (DshPlanError, OSError) as fault:
            error = str(fault)
            raise
        finally:
            with self._lock:
                is_news = not self._error
                self._running, self._progress, self._error, self._ended_at = None, None, error, time.monotonic()
                self.finished += 1
            if error and is_news:
                self._warn(f"{error} The board goes on, and tries again each minute.")

    def _report(self, stage: str, done: int, total: int | None) -> None:
        self._progress = {"stage": self._stage_words(stage), "done": done, "total": total}
