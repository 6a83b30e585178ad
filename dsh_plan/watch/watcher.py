"""Round after round for one repo, whatever goes wrong in one of them."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from dsh_plan.errors import DshPlanError
from dsh_plan.notify.sending import obstacle
from dsh_plan.sync.report import Progress, no_progress
from dsh_plan.watch.rounds import Alarm, Round, play_round
from dsh_plan.workspace.repo import Workspace, open_repo

_STEP_SECONDS = 5.0
_SHORTEST_SLEEP = 60.0
_FIRST_RETRY = 60.0
NETWORK_GRACE_SECONDS = 20.0


class Watcher:
    """It keeps to the repo that it finds at the start, even if the clone's remotes change.

    `setbacks` counts the latest rounds in a row that failed, or whose events could not go out yet.
    """

    def __init__(self, repo: str | None, progress: Progress = no_progress) -> None:
        self._folder, self._progress = Path.cwd(), progress
        with open_repo(repo, folder=self._folder) as workspace:
            self.repo, self.store, self._settings = workspace.repo, workspace.store, workspace.settings
        self.setbacks = 0
        self._alarm = Alarm(self.repo.slug)

    def next_round(self) -> Round:
        troubles: list[str] = []
        try:
            with self._open(troubles) as workspace:
                done = play_round(workspace)
                troubles += [notice.message for notice in workspace.notices]
            self._alarm.reset()
        except Exception as error:
            failure = error if isinstance(error, DshPlanError) else DshPlanError(f"{type(error).__name__}: {error}.")
            self._alarm.sound(failure)
            done = Round(None, failure=failure)
        self.setbacks = self.setbacks + 1 if done.failure or done.is_held else 0
        if done.failure:
            troubles.append(f"The sync failed, and will be tried again. {done.failure}")
        if (cause := obstacle()) and not any(cause in trouble for trouble in troubles):
            troubles.append(f"Notifications cannot be sent. {cause}")
        return replace(done, troubles=tuple(troubles))

    def _open(self, troubles: list[str]) -> Workspace:
        try:
            workspace = open_repo(f"{self.repo.host}/{self.repo.slug}", folder=self._folder, progress=self._progress)
        except DshPlanError as error:
            troubles.append(f"Going on with the last good settings. {error}")
            return Workspace(self.repo, self._settings, self.store, self._progress, folder=self._folder)
        self._settings = workspace.settings
        return workspace


def pause_after(setbacks: int, interval: float) -> float:
    """After a setback a round is tried again in a minute, then two, and so on up to the interval."""
    return min(interval, _FIRST_RETRY * (1 << min(setbacks - 1, 20))) if setbacks else interval


def wait(seconds: float, on_waking: Callable[[float], None]) -> None:
    """In short steps, since a timer stands still while the machine sleeps and only the wall clock shows the gap."""
    left = seconds
    while left > 0:
        step, before = min(left, _STEP_SECONDS), time.time()
        time.sleep(step)
        gap = time.time() - before - step
        left -= step
        if gap >= _SHORTEST_SLEEP:
            on_waking(gap)
            # The network comes back some seconds after the machine, and a sync before that would be a false alarm.
            left = max(left - gap, min(seconds, NETWORK_GRACE_SECONDS))
