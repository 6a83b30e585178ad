"""Round after round for one repo, whatever goes wrong in one of them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import DshPlanError
from dsh_plan.notify import Event, send
from dsh_plan.notify.sending import obstacle
from dsh_plan.sync.report import Progress, no_progress
from dsh_plan.watch.rounds import Round, play_round
from dsh_plan.workspace.repo import Workspace, open_repo


@dataclass(frozen=True, slots=True)
class Report:
    """`troubles` are all that hold now, whether or not they are new."""

    round: Round
    troubles: tuple[str, ...]


class Watcher:
    """It keeps to the repo that it finds at the start, even if the clone's remotes change."""

    def __init__(self, repo: str | None, progress: Progress = no_progress) -> None:
        self._folder, self._progress = Path.cwd(), progress
        with open_repo(repo, folder=self._folder) as workspace:
            self.repo, self.store, self._settings = workspace.repo, workspace.store, workspace.settings
        self.failures = 0
        self._alarmed = False

    def next_round(self) -> Report:
        troubles: list[str] = []
        try:
            with self._open(troubles) as workspace:
                done = play_round(workspace)
                troubles += [notice.message for notice in workspace.notices]
            self._alarmed = False
        except Exception as error:
            done = self._broken(error)
        self.failures = self.failures + 1 if done.failure else 0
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

    def _broken(self, error: Exception) -> Round:
        """The store may be what is broken, so only this process remembers that the user was told."""
        failure = error if isinstance(error, DshPlanError) else DshPlanError(f"{type(error).__name__}: {error}.")
        if self._alarmed:
            return Round(None, failure)
        alarm = (Event("error", "syncs are failing", str(failure)),)
        delivery = send(alarm, self.repo.slug)
        self._alarmed = not delivery.worth_retrying
        return Round(None, failure, alarm, delivery)
