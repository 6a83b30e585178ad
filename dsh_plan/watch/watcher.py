"""Round after round for one repo, whatever goes wrong in one of them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import DshPlanError
from dsh_plan.notify.sending import obstacle
from dsh_plan.sync.report import Progress, no_progress
from dsh_plan.watch.alarm import Alarm
from dsh_plan.watch.rounds import Round, play_round
from dsh_plan.workspace.repo import Workspace, open_repo


@dataclass(frozen=True, slots=True)
class Report:
    """`troubles` are all that hold now, whether or not they are new."""

    round: Round
    troubles: tuple[str, ...]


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

    def next_round(self) -> Report:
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
        return Report(done, tuple(troubles))

    def _open(self, troubles: list[str]) -> Workspace:
        try:
            workspace = open_repo(f"{self.repo.host}/{self.repo.slug}", folder=self._folder, progress=self._progress)
        except DshPlanError as error:
            troubles.append(f"Going on with the last good settings. {error}")
            return Workspace(self.repo, self._settings, self.store, self._progress, folder=self._folder)
        self._settings = workspace.settings
        return workspace
