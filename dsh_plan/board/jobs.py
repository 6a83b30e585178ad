"""Slow work, off the event loop."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from dsh_plan.errors import DshPlanError

Result = TypeVar("Result")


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
