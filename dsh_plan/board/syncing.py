"""The board's syncs: one at a time, in the background, with a state that the page can show."""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from dsh_plan.errors import DshPlanError, RefusalError
from dsh_plan.model import Json
from dsh_plan.sync.report import Progress, stage_words
from dsh_plan.workspace.refresh import FRESH_SECONDS

Result = TypeVar("Result")

Sync = Callable[[Progress], None]

_RETRY_SECONDS = 50


class Syncer:
    """An offline board has no `sync`. `error` is the last sync's, and `finished` counts those that have ended."""

    def __init__(self, sync: Sync | None, warn: Callable[[str], None]) -> None:
        self._sync, self._warn = sync, warn
        self._lock = threading.Lock()
        self._running: Future[None] | None = None
        self._progress: Json | None = None
        self._ended_at = -math.inf
        self.error: str | None = None
        self.finished = 0

    def now(self) -> Future[None]:
        """Start a sync, or join the one that is running."""
        if not self._sync:
            raise RefusalError("This board is offline.", "To sync, run `dsh-plan board` without --offline.")
        with self._lock:
            return self._start(self._sync)

    def afresh(self) -> None:
        """A sync that is already running may have passed the change that the caller is after."""
        if running := self._running:
            running.exception()
        self.now().result()

    def if_due(self, age: float | None, finished: int) -> Future[None] | None:
        """`age` is that of the stored plan, read when `finished` syncs had ended."""
        with self._lock:
            rested = time.monotonic() - self._ended_at
            if age is not None and 0 <= age < rested:
                # Another process has synced since our failure.
                self.error = None
            is_due = rested >= _RETRY_SECONDS if self.error else age is None or not 0 <= age < FRESH_SECONDS
            return self._start(self._sync) if self._sync and is_due and finished == self.finished else None

    def to_json(self) -> Json:
        with self._lock:
            running = self._running is not None
            return {"running": running, "progress": self._progress, "error": self.error, "finished": self.finished}

    def _start(self, sync: Sync) -> Future[None]:
        self._running = self._running or in_thread(lambda: self._run(sync))
        return self._running

    def _run(self, sync: Sync) -> None:
        error: str | None = "The sync ended with a fault in dsh-plan. `dsh-plan sync` shows it."
        try:
            sync(self._report)
            error = None
        except (DshPlanError, OSError) as fault:
            error = str(fault)
            raise
        finally:
            with self._lock:
                is_news = not self.error
                self._running, self._progress, self.error, self._ended_at = None, None, error, time.monotonic()
                self.finished += 1
            if error and is_news:
                self._warn(f"{error} The board goes on, and tries again each minute.")

    def _report(self, stage: str, done: int, total: int | None) -> None:
        self._progress = {"stage": stage_words(stage), "done": done, "total": total}


class Stopping(DshPlanError):
    """The board is shutting down, and waits for no job."""


def in_thread(job: Callable[[], Result]) -> Future[Result]:
    """Python would wait at exit for a pool's threads, and a sync can take minutes. It is safe to cut short."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


async def result_of(job: Callable[[], Result], stopping: asyncio.Event) -> Result:
    work, stop = asyncio.wrap_future(in_thread(job)), asyncio.ensure_future(stopping.wait())
    try:
        either: list[asyncio.Future[Any]] = [work, stop]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise Stopping("The board has stopped.", "Run `dsh-plan board` again.")
        return work.result()
    finally:
        work.cancel()
        stop.cancel()
