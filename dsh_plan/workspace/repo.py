"""The library's door to one repo: every use case, behind one object."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dsh_plan.backlog import Backlog, Correction, Issue
from dsh_plan.errors import ArgumentError, SyncError
from dsh_plan.github.locate import find_repo, may_be_clone_of, named_repo
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Repo
from dsh_plan.plan.next import Narrowing, Next
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import Plan, PlanWarning
from dsh_plan.settings.layers import Settings, read_settings
from dsh_plan.settings.places import REPO_FILE, data_folder
from dsh_plan.store import plans
from dsh_plan.store.backlog import read_bodies
from dsh_plan.store.database import Database, store_path
from dsh_plan.sync.report import Progress, SyncReport, no_progress
from dsh_plan.text.names import Name, iso_date, issue_number, reference
from dsh_plan.workspace import claims, steering, viewing
from dsh_plan.workspace.changing import Outcome
from dsh_plan.workspace.refresh import Upkeep
from dsh_plan.workspace.viewing import IssueText, Ready

if TYPE_CHECKING:
    from dsh_plan.plan.why import Why
    from dsh_plan.store.tiers import Tiers
    from dsh_plan.workspace.starting import Started

Result = TypeVar("Result")


def open_repo(
    repo: str | None = None,
    *,
    folder: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
    time_limit: float = math.inf,
) -> Workspace:
    """Open `[HOST/]OWNER/REPO`; or else `GH_REPO`; or else the repo of the clone that holds `folder`.

    Once `time_limit` seconds have passed, any sync stops with what it has.
    """
    here = Path(folder or Path.cwd()).absolute()
    root, named = find_root(here), named_repo(repo)
    found = find_repo(repo, here)
    if root and named and os.path.lexists(root / REPO_FILE) and not may_be_clone_of(here, named):
        root = None
    settings = read_settings(root).checked()
    return Workspace(found, settings, store_path(data_folder(), found), progress, folder=here, time_limit=time_limit)


class Workspace:
    """Get one from `open_repo`, and close it or use it in a `with`. It belongs to one thread.

    What reads the plan syncs first if it is over five minutes old or with `refresh`, but never if `offline`. What
    changes it uses no network. An issue is named by its number, `#12` or its URL; a package by its id or an issue.
    `notices` are the warnings about the store and the settings. They are in each plan's warnings too.
    """

    def __init__(
        self,
        repo: Repo,
        settings: Settings,
        store: Path,
        progress: Progress = no_progress,
        *,
        folder: Path | None = None,
        time_limit: float = math.inf,
    ) -> None:
        self.repo, self.settings, self.store = repo, settings, store
        options, deadline = Options.from_settings(settings.values), time.monotonic() + time_limit
        self._upkeep = Upkeep(repo, options, store, folder or Path(), progress, deadline, settings.values)
        self.notices = self._upkeep.notices
        self.notices += [PlanWarning("ignored-setting", message) for message in settings.warnings]

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._upkeep.database.close()

    def sync(self, *, full: bool = False, dry_run: bool = False) -> SyncReport:
        """Fetch what has changed, ask the decision model if there is one, and replan.

        After a `SyncError`, the next sync goes on from what was fetched. With `dry_run` no model is asked, and the
        report has the requests that would have been sent.
        """

        def attempt(upkeep: Upkeep) -> SyncReport:
            try:
                report = upkeep.sync(full=full)
            except SyncError as error:
                if not upkeep.state().running:
                    raise
                raise SyncError(error.cause, f"{error.remedy} What has been fetched is kept.") from None
            report = upkeep.rehearse(report) if dry_run else upkeep.judge(report)
            return upkeep.from_plan(lambda: report)

        return self._run(attempt)

    def age(self) -> float | None:
        """Seconds since the last complete sync, on this machine's clock."""
        return self._run(Upkeep.age)

    def freshen(self, *, offline: bool = False, refresh: bool = False, judge: bool = True) -> list[PlanWarning]:
        """Sync if that is due. Where it fails and stored issues will do, the `stale` warning is returned.

        Without `judge`, the decision model is asked nothing.
        """
        return self._run(lambda upkeep: upkeep.freshen(offline, refresh, judge=judge))

    def has_issues(self) -> bool:
        """Whether any sync has stored issues to plan from."""
        return self.store.exists() and self._run(Upkeep.state).has_issues

    def plan(self, *, offline: bool = False, refresh: bool = False, mark_shown: bool = False) -> Plan:
        """The whole plan. Its `changes` count from the last call with `mark_shown`."""
        return self._run(lambda upkeep: viewing.whole_plan(upkeep, offline, refresh, mark_shown))

    def next(self, narrowing: Narrowing | None = None, *, offline: bool = False, refresh: bool = False) -> Next:
        """The first ready package, or why there is none."""
        return self._run(lambda upkeep: viewing.next_package(upkeep, narrowing or Narrowing(), offline, refresh))

    def ready(self, *, disjoint: bool = False, offline: bool = False, refresh: bool = False) -> Ready:
        """All ready packages; or those that share no file with each other or with work in progress."""
        return self._run(lambda upkeep: viewing.ready_packages(upkeep, disjoint, offline, refresh))

    def why(self, issue: Name, *, offline: bool = False, refresh: bool = False) -> Why:
        return self._run(lambda upkeep: viewing.why(upkeep, issue, offline, refresh))

    def texts(self, *issues: Name, most: int = 30_000) -> list[IssueText]:
        """Stored issues made fit for a prompt, each body cut to `most` characters."""
        return self._run(lambda upkeep: viewing.issue_texts(upkeep, self._numbers(issues), most))

    def try_out(self, change: Callable[[Backlog], Backlog]) -> Plan:
        """The plan that the stored issues would give after a change, whose own texts must come with readings."""
        return self._run(lambda upkeep: upkeep.try_out(change))

    def stored_titles(self) -> list[tuple[int, str | None, str, str]]:
        """The number, package, status and title of each issue in the plan as last stored. It changes nothing."""
        if not self.store.exists():
            return []
        with self._upkeep.database.reading():
            return plans.read_titles(self._upkeep.database)

    def pin(self, *issues: Name) -> Outcome:
        return self._run(lambda upkeep: steering.mark(upkeep, self._numbers(issues), "pin"))

    def defer(self, *issues: Name, until: date | str | None = None) -> Outcome:
        day = None if until is None else iso_date(until)
        return self._run(lambda upkeep: steering.mark(upkeep, self._numbers(issues), "defer", day))

    def clear(self, *issues: Name, grouping: bool = False) -> Outcome:
        """Take back pins and deferrals; with `grouping`, `group` and `ungroup` too."""
        return self._run(lambda upkeep: steering.clear(upkeep, self._numbers(issues), grouping))

    def depend(self, issue: Name, *on: Name, remove: bool = False) -> Outcome:
        """Add dependencies, or lift them whatever their source."""

        def attempt(upkeep: Upkeep) -> Outcome:
            blockers = list(dict.fromkeys(reference(name, upkeep.home) for name in _some(on)))
            return (steering.undepend if remove else steering.depend)(upkeep, self._numbers([issue])[0], blockers)

        return self._run(attempt)

    def group(self, *issues: Name) -> Outcome:
        return self._run(lambda upkeep: steering.group(upkeep, self._numbers(issues)))

    def ungroup(self, *issues: Name) -> Outcome:
        return self._run(lambda upkeep: steering.ungroup(upkeep, self._numbers(issues)))

    def feedback(self, question: str, *issues: Name, answer: str | None) -> Outcome:
        """Give the right answer to a question that a decision model has answered; or, with None, take yours back."""
        from dsh_plan.decision.feedback import correct

        return self._run(lambda upkeep: correct(upkeep, question, self._numbers(issues), answer))

    def start(
        self,
        package: Name | None = None,
        *,
        branch: bool = True,
        worktree: bool = False,
        force: bool = False,
        offline: bool = False,
    ) -> Started:
        """Claim a package, by default the best that shares no file with work in progress, and check out its branch."""
        from dsh_plan.workspace.starting import Where, start

        where: Where = "worktree" if worktree else "branch" if branch else "here"
        return self._run(lambda upkeep: start(upkeep, package, where, force, offline))

    def done(self, package: Name | None = None) -> Outcome:
        """Mark a package finished; by default that of the current branch."""
        return self._run(lambda upkeep: claims.finish(upkeep, package))

    def stop(self, package: Name | None = None) -> Outcome:
        """Give back a started or finished package; by default that of the current branch."""
        return self._run(lambda upkeep: claims.give_back(upkeep, package))

    def stored_issue(self, issue: Name) -> Issue | None:
        """The title, whole body and labels of an open issue or pull request, as last synced. It never syncs."""
        number = self.issue_number(issue)
        return self._read(lambda database: read_bodies(database, [number])).get(number)

    def issue_number(self, issue: Name) -> int:
        return self._run(lambda upkeep: self._numbers([issue])[0])

    def record_tier(
        self, issue: Name, tier: str, source: str, stage: str, scores: Mapping[str, float] | None = None
    ) -> None:
        """Keep a triage for the planner and for `calibrate`. The source `human` marks the user's own word."""
        from dsh_plan.store.tiers import record_tier

        def attempt(upkeep: Upkeep) -> None:
            number = self._numbers([issue])[0]
            with upkeep.database.writing():
                record_tier(upkeep.database, number, tier, source, stage, scores)

        self._run(attempt)

    def tiers(self) -> Tiers:
        from dsh_plan.store.tiers import read_tiers

        return self._read(read_tiers)

    def corrected(self) -> tuple[Correction, ...]:
        """Each answer given with `feedback`, beside what the model had said."""
        from dsh_plan.store.tiers import read_corrected

        return self._read(read_corrected)

    def _read(self, read: Callable[[Database], Result]) -> Result:
        def attempt(upkeep: Upkeep) -> Result:
            with upkeep.database.reading():
                return read(upkeep.database)

        return self._run(attempt)

    def _run(self, use_case: Callable[[Upkeep], Result]) -> Result:
        return self._upkeep.despite_damage(lambda: use_case(self._upkeep))

    def _numbers(self, names: Iterable[Name]) -> list[int]:
        home = self._upkeep.home
        return list(dict.fromkeys(issue_number(name, home) for name in _some(tuple(names))))


def _some(names: tuple[Name, ...]) -> tuple[Name, ...]:
    if not names:
        raise ArgumentError("No issue is named.", "Name at least one.")
    return names
