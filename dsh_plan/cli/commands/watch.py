from __future__ import annotations

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

import click

from dsh_plan.cli.console import ProgressBar, Span, stderr, stdout
from dsh_plan.cli.options import repo_option
from dsh_plan.errors import LoginError, RepoError, StoreError
from dsh_plan.text.wording import count, duration
from dsh_plan.times import HOUR

if TYPE_CHECKING:
    from dsh_plan.plan.records import Plan
    from dsh_plan.watch.rounds import Round


@click.command("watch")
@repo_option
@click.option(
    "--interval", type=float, default=HOUR, metavar="SECONDS", help=f"The time between syncs, by default {HOUR}."
)
def command(repo: str | None, interval: float) -> None:
    """Sync hourly, and notify you when the plan needs you.

    It prints a line when something has changed, and runs until Ctrl-C or SIGTERM. Only one can run for a repo.
    """
    if not 0 < interval < math.inf:
        raise click.BadParameter("Give a number of seconds above 0.", param_hint="--interval")
    bar = ProgressBar(stderr())
    try:
        with _stopped_by_signals() as stopped:
            _watch(repo, interval, bar, stopped)
    except KeyboardInterrupt:
        bar.clear()
    _say("Stopped.")


def _watch(repo: str | None, interval: float, bar: ProgressBar, stopped: Callable[[], bool]) -> None:
    from dsh_plan.store.lock import watch_lock
    from dsh_plan.watch.watcher import Watcher, pause_after, wait

    watcher, last = Watcher(repo, bar), None
    with watch_lock(watcher.store, str(watcher.repo)), ExitStack() as later_locks:
        folder = watcher.store.parent.stat().st_ino
        _say(f"Watching {watcher.repo}, with a sync every {_period(interval)}. Ctrl-C stops it.")
        while not stopped():
            report = watcher.next_round()
            bar.clear()
            # The lock goes with a deleted data folder. If another watcher has the new one, this one ends here.
            with suppress(OSError, StoreError):
                if (present := watcher.store.parent.stat().st_ino) != folder:
                    later_locks.enter_context(watch_lock(watcher.store, str(watcher.repo)))
                    folder = present
            # A typo in the name or a missing login is better said at once than waited out.
            if not last and not report.plan and isinstance(report.failure, (LoginError, RepoError)):
                raise report.failure
            _show(report, last)
            last = report
            if not stopped():
                pause = pause_after(watcher.setbacks, interval)
                wait(pause, lambda gap: _say(f"Back after about {duration(gap)} of sleep."))


@contextmanager
def _stopped_by_signals() -> Iterator[Callable[[], bool]]:
    """Both interrupt whatever is running. The flag is for an interrupt that a finalizer swallows."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    former = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)


def _show(now: Round, before: Round | None) -> None:
    """Only what differs from the last round, so that a service's log stays short."""
    for trouble in now.troubles:
        if not before or trouble not in before.troubles:
            stderr().line(_now(), "  ", Span("warning:", "bold yellow"), " ", trouble)
    if before and before.failure and not now.failure:
        _say("Syncs work again.")
    held = before.events if before and before.is_held else ()
    for event in now.events:
        for line in event.body.split("\n") if event.trigger != "error" and event not in held else ():
            _say(line)
    if now.plan and not (before and before.plan and _standing(before.plan) == _standing(now.plan)):
        _say(_standing(now.plan))


def _standing(plan: Plan) -> str:
    counts = f"{count(len(plan.issues), 'open issue')}, {count(len(plan.ready), 'package')} ready."
    if not (ready := plan.ready):
        return counts
    return f"{counts} Next is {ready[0].id}: {plan.issues[ready[0].issues[0]].title}"


def _period(seconds: float) -> str:
    unit, length = next(
        (row for row in (("hour", HOUR), ("minute", 60)) if seconds % row[1] == 0),
        ("second", 1),
    )
    return unit if seconds == length else f"{seconds / length:g} {unit}s"


def _say(text: str) -> None:
    stdout().line(_now(), "  ", text)


def _now() -> Span:
    return Span(time.strftime("%Y-%m-%d %H:%M:%S"), "dim")
