"""The library's door to one repo: every use case, behind one object."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dsh_plan.backlog import Backlog, Issue, Judgment
from dsh_plan.errors import ArgumentError, StoreError, SyncError
from dsh_plan.github.locate import find_repo, may_be_clone_of, named_repo
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Repo
from dsh_plan.plan.diff import Diff
from dsh_plan.plan.next import Narrowing, Next, narrowed
from dsh_plan.plan.records import Plan, PlanWarning
from dsh_plan.settings.layers import Settings, read_settings
from dsh_plan.settings.places import REPO_FILE, data_folder
from dsh_plan.store import plans
from dsh_plan.store.announced import read_shown, shown_stamp, write_shown
from dsh_plan.store.backlog import read_bodies
from dsh_plan.store.database import Database, store_path
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.state import read_state
from dsh_plan.sync.report import Progress, SyncReport, no_progress
from dsh_plan.text.names import Name, iso_date, issue_number, package_numbers, reference
from dsh_plan.times import to_iso
from dsh_plan.workspace import claims, steering
from dsh_plan.workspace.changing import Outcome, require_open
from dsh_plan.workspace.context import MOST_OF_A_BODY, Context, operation
from dsh_plan.workspace.refresh import age_of, ask_model, fetch, freshen, judge_of
from dsh_plan.workspace.stored_plan import current_plan, make_plan, plan_rows

if TYPE_CHECKING:
    from dsh_plan.plan.why import Why
    from dsh_plan.store.tiers import Tiers
    from dsh_plan.workspace.brief import IssueText
    from dsh_plan.workspace.choosing import Ready
    from dsh_plan.workspace.showing import Shown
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
        self.context = Context(repo, settings.values, store, folder or Path(), progress, time.monotonic() + time_limit)
        self.database, self.notices = self.context.database, self.context.notices
        self.notices += [PlanWarning("ignored-setting", message) for message in settings.warnings]

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @operation
    def sync(self, *, full: bool = False, dry_run: bool = False) -> SyncReport:
        """Fetch what has changed, ask the decision model if there is one, and replan.

        After a `SyncError`, the next sync goes on from what was fetched. With `dry_run` no model is asked, and the
        report has the requests that would have been sent.
        """
        from dsh_plan.workspace.choosing import Guesses
        from dsh_plan.workspace.companions import note_companions

        context = self.context
        try:
            report = fetch(context, full=full)
        except SyncError as error:
            if not context.state.sync.running:
                raise
            raise SyncError(error.cause, f"{error.remedy} What has been fetched is kept.") from None
        report = replace(report, rehearsal=judge_of(context).rehearse()) if dry_run else ask_model(context, report)
        note_companions(context, Guesses(context, may_build=False))
        with plan_rows(context):
            return report

    @operation
    def next(self, narrowing: Narrowing | None = None, *, offline: bool = False, refresh: bool = False) -> Next:
        """The first ready package, or why there is none."""
        from dsh_plan.workspace.answering import answer_next

        stale = freshen(self.context, offline, refresh)
        answer = answer_next(self.context, self.resolved(narrowing))
        return replace(answer, warnings=(*stale, *self.notices, *answer.warnings))

    @operation
    def plan(
        self,
        narrowing: Narrowing | None = None,
        *,
        offline: bool = False,
        refresh: bool = False,
        mark_shown: bool = False,
    ) -> Plan:
        """The plan, or a part of it. Its `changes` count from the last call for the whole with `mark_shown`."""
        from dsh_plan.workspace.repeats import with_duplicates

        plan = self._plan(offline, refresh, mark_shown and not (narrowing and narrowing.terms()))
        plan = narrowed(plan, self.resolved(narrowing))
        return with_duplicates(self.context, plan, plan.packages)

    @operation
    def ready(
        self,
        narrowing: Narrowing | None = None,
        *,
        disjoint: bool = False,
        offline: bool = False,
        refresh: bool = False,
    ) -> Ready:
        """All ready packages; or those that share no file with each other or with work in progress."""
        from dsh_plan.workspace.choosing import Guesses, Ready, side_by_side
        from dsh_plan.workspace.companions import note_companions
        from dsh_plan.workspace.repeats import with_duplicates

        plan = self._plan(offline, refresh)
        # Work in progress holds its files whether it qualifies or not.
        busy = [package for package in plan.packages if package.status == "in_progress"]
        part = replace(plan, packages=(*busy, *narrowed(plan, self.resolved(narrowing)).ready))
        if not disjoint:
            return Ready(tuple(part.ready), with_duplicates(self.context, plan, part.packages))
        ready = side_by_side(self.context, part, guesses := Guesses(self.context))
        note_companions(self.context, guesses)
        return replace(ready, plan=with_duplicates(self.context, plan, (*busy, *ready.packages)))

    @operation
    def show(self, name: Name | None = None, *, offline: bool = False, refresh: bool = False) -> Shown:
        """All about an issue or a package; by default the package of the current branch."""
        from dsh_plan.workspace.showing import show

        return show(self.context, name, freshen(self.context, offline, refresh))

    @operation
    def why(self, issue: Name, *, offline: bool = False, refresh: bool = False) -> Why:
        from dsh_plan.plan.why import explain

        number = (package_numbers(issue) or self._numbers([issue]))[0]
        plan = self._plan(offline, refresh)
        require_open(self.context, [number], plan.issues)
        return explain(plan, number, tuple(ref for own, ref in self.context.state.overrides.lifted if own == number))

    @operation
    def texts(self, *issues: Name, most: int = MOST_OF_A_BODY) -> list[IssueText]:
        """Stored issues made fit for a prompt, each body cut to `most` characters."""
        from dsh_plan.workspace.brief import IssueText, issue_text
        from dsh_plan.workspace.details import read_details

        numbers = self._numbers(issues)
        with plan_rows(self.context) as database:
            planned = plans.read_issues(database, numbers)
        require_open(self.context, numbers, planned)
        found = read_details(self.context, [planned[number] for number in numbers], with_files=False)
        return [IssueText(one.issue.number, one.issue.url, one.body.author, issue_text(one, most)) for one in found]

    @operation
    def pin(self, *issues: Name) -> Outcome:
        return steering.mark(self.context, self._numbers(issues), "pin")

    @operation
    def defer(self, *issues: Name, until: date | str | None = None) -> Outcome:
        day = None if until is None else iso_date(until)
        return steering.mark(self.context, self._numbers(issues), "defer", day)

    @operation
    def clear(self, *issues: Name, grouping: bool = False) -> Outcome:
        """Take back pins and deferrals; with `grouping`, `group` and `ungroup` too."""
        return steering.clear(self.context, self._numbers(issues), grouping)

    @operation
    def depend(self, issue: Name, *on: Name, remove: bool = False) -> Outcome:
        """Add dependencies, or lift them whatever their source."""
        blockers = list(dict.fromkeys(reference(name, self.context.names) for name in _some(on)))
        return (steering.undepend if remove else steering.depend)(self.context, self._numbers([issue])[0], blockers)

    @operation
    def group(self, *issues: Name) -> Outcome:
        return steering.group(self.context, self._numbers(issues))

    @operation
    def ungroup(self, *issues: Name) -> Outcome:
        return steering.ungroup(self.context, self._numbers(issues))

    @operation
    def feedback(self, question: str, *issues: Name, answer: str | None) -> Outcome:
        """Give the right answer to a question that a decision model has answered; or, with None, take yours back."""
        return steering.correct(self.context, question, self._numbers(issues), answer)

    @operation
    def start(
        self,
        package: Name | None = None,
        *,
        branch: bool = True,
        worktree: bool = False,
        force: bool = False,
        stack: bool = False,
        offline: bool = False,
    ) -> Started:
        """Claim a package, by default the best that shares no file with work in progress, and check out its branch."""
        from dsh_plan.workspace.starting import Where, Wish, start

        where: Where = "worktree" if worktree else "branch" if branch else "here"
        return start(self.context, Wish(name=package, where=where, force=force, stack=stack, offline=offline))

    @operation
    def done(self, package: Name | None = None, *, only: Name | Iterable[Name] = ()) -> Outcome:
        """Mark a package finished, or `only` some of its issues; by default the package of the current branch."""
        names = [only] if isinstance(only, int | str) else list(only)
        return claims.finish(self.context, package, self._numbers(names) if names else ())

    @operation
    def stop(self, package: Name | None = None) -> Outcome:
        """Give back a started or finished package; by default that of the current branch."""
        return claims.give_back(self.context, package)

    # The rest serves dsh-plan's own features, and is no part of the library.

    @operation
    def read(self, query: Callable[[Database], Result]) -> Result:
        with self.database.reading():
            return query(self.database)

    def age(self) -> float | None:
        return age_of(self.read(read_state))

    def has_issues(self) -> bool:
        """Whether any sync has stored issues to plan from."""
        return self.store.exists() and self.read(read_state).has_issues

    @operation
    def freshen(self, *, offline: bool = False, refresh: bool = False, judge: bool = True) -> list[PlanWarning]:
        return freshen(self.context, offline, refresh, judge=judge)

    def resolved(self, narrowing: Narrowing | None) -> Narrowing:
        """With its assignee as a plain login."""
        if not (narrowing and narrowing.assignee):
            return narrowing or Narrowing()
        if narrowing.assignee != "@me":
            return replace(narrowing, assignee=narrowing.assignee.removeprefix("@"))
        if not (viewer := self.read(read_state).viewer):
            raise StoreError("The last sync had no token that says who @me is.", "Run `gh auth login`, and sync again.")
        return replace(narrowing, assignee=viewer)

    @operation
    def stamp(self) -> object:
        """Equal to an earlier one only if `plan` would give the same. Take it before the plan that it stands for."""
        return self.context.state, self.context.refs, self.settings, self.read(shown_stamp)

    @operation
    def try_out(self, change: Callable[[Backlog], Backlog]) -> Plan:
        """The plan that the stored issues would give after a change, whose own texts must come with readings."""
        return make_plan(self.context, change=change)

    @operation
    def issue_number(self, issue: Name) -> int:
        return self._numbers([issue])[0]

    def stored_issue(self, issue: Name) -> Issue | None:
        """The title, whole body and labels of an open issue or pull request, as last synced. It never syncs."""
        number = self.issue_number(issue)
        return self.read(lambda database: read_bodies(database, [number])).get(number)

    @operation
    def record_tier(
        self, issue: Name, tier: str, source: str, stage: str, scores: Mapping[str, float] | None = None
    ) -> None:
        """Keep a triage for the planner and for `calibrate`. The source `human` marks the user's own word."""
        from dsh_plan.store.tiers import record_tier

        number = self._numbers([issue])[0]
        with self.database.writing():
            record_tier(self.database, number, tier, source, stage, scores)

    def tiers(self) -> Tiers:
        from dsh_plan.store.tiers import read_tiers

        return self.read(read_tiers)

    def corrected(self) -> tuple[Judgment, ...]:
        return self.read(read_overrides).corrections

    def _plan(self, offline: bool, refresh: bool, mark_shown: bool = False) -> Plan:
        stale = freshen(self.context, offline, refresh)
        plan, database = current_plan(self.context), self.database
        # Issues that a first sync has yet to reach would be announced as new.
        mark_shown = mark_shown and self.context.state.sync.listed_at is not None
        with database.writing(derived=True) if mark_shown else database.reading():
            diff = Diff(read_shown(database), plan)
            if mark_shown:
                write_shown(database, diff.after)
        warnings = claims.unless_committed_to(plan.warnings, plan.packages, plan.synced_until)
        return replace(
            plan,
            generated_at=to_iso(time.time()),
            warnings=(*stale, *self.notices, *warnings),
            changes=diff.changes(),
        )

    def _numbers(self, names: Iterable[Name]) -> list[int]:
        return list(dict.fromkeys(issue_number(name, self.context.names) for name in _some(tuple(names))))


def _some(names: tuple[Name, ...]) -> tuple[Name, ...]:
    if not names:
        raise ArgumentError("No issue is named.", "Name at least one.")
    return names
