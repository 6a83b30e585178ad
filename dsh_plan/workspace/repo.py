"""A repo's stored issues and plan, kept as fresh as the caller asks."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from dsh_plan.errors import StoreError, SyncError
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.model import Repo
from dsh_plan.planner import PLANNER_VERSION
from dsh_plan.planner.changes import Outline, changes_between
from dsh_plan.planner.choice import Narrowing, Next
from dsh_plan.planner.options import Options
from dsh_plan.planner.records import Plan, PlanWarning
from dsh_plan.settings.layers import Settings, read_settings
from dsh_plan.settings.places import REPO_FILE, data_folder
from dsh_plan.store import plans
from dsh_plan.store.backlog import read_backlog
from dsh_plan.store.database import Database, StoreDamaged, store_path
from dsh_plan.store.lock import sync_lock
from dsh_plan.store.overrides import mend_overrides, overrides_serial, read_overrides
from dsh_plan.store.state import SyncState, read_state
from dsh_plan.sync.report import Progress, SyncReport, no_progress
from dsh_plan.sync.rereading import reread_if_outdated
from dsh_plan.text.wording import duration
from dsh_plan.times import to_iso
from dsh_plan.workspace.locate import may_be_clone_of, named_repo, repo_of_clone

FRESH_SECONDS = 300
# How long to wait for another process's sync: long where nothing else would do, briefly where a stored plan will.
_PATIENCE = 900
_SHORT_PATIENCE = 15

Result = TypeVar("Result")


def open_repo(
    repo: str | None = None, *, folder: str | os.PathLike[str] | None = None, progress: Progress = no_progress
) -> Workspace:
    """Open `[HOST/]OWNER/REPO`; or else `GH_REPO`; or else the repo of the clone that holds `folder`."""
    here = Path(folder or Path.cwd())
    root, named = find_root(here), named_repo(repo)
    found = named or repo_of_clone(here)
    if root and named and os.path.lexists(root / REPO_FILE) and not may_be_clone_of(here, named):
        root = None
    return Workspace(found, read_settings(root).checked(), store_path(data_folder(), found), progress)


class Workspace:
    """Get one from `open_repo`, and close it or use it in a `with`. It belongs to one thread.

    `notices` are the warnings about the store and the settings. They are in each plan's warnings too.
    """

    def __init__(self, repo: Repo, settings: Settings, store: Path, progress: Progress = no_progress) -> None:
        self.repo, self.settings, self.store = repo, settings, store
        self.notices = [PlanWarning("ignored-setting", message) for message in settings.warnings]
        self._options = Options.from_settings(settings.values)
        self._database, self._progress = Database(store), progress

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def sync(self, *, full: bool = False) -> SyncReport:
        """Fetch what has changed, and replan. After a `SyncError`, the next sync goes on from what was fetched."""

        def attempt() -> SyncReport:
            try:
                report = self._sync(_PATIENCE, full=full, quick=False)
            except SyncError as error:
                if not self._state().running:
                    raise
                raise SyncError(error.cause, f"{error.remedy} What has been fetched is kept.") from None
            self._replan(lambda plan: None)
            return report

        return self._despite_damage(attempt)

    def plan(self, *, offline: bool = False, refresh: bool = False, mark_shown: bool = False) -> Plan:
        """The whole plan, synced first if it is over five minutes old or with `refresh`, but never if `offline`.

        Its `changes` count from the last call with `mark_shown`.
        """

        def with_changes(plan: Plan) -> Plan:
            outline, shown = Outline.of(plan), plans.shown_outline(self._database)
            # Issues that a first sync has yet to reach would be announced as new.
            if mark_shown and read_state(self._database).listed_at is not None:
                plans.mark_shown(self._database, outline)
            return replace(plan, changes=changes_between(shown or outline, outline))

        def attempt() -> Plan:
            stale = self._freshen(offline, refresh)
            plan = self._replan(with_changes)
            return replace(plan, generated_at=to_iso(time.time()), warnings=(*stale, *self.notices, *plan.warnings))

        return self._despite_damage(attempt)

    def next(self, narrowing: Narrowing | None = None, *, offline: bool = False, refresh: bool = False) -> Next:
        """The first ready package, or why there is none. It syncs as `plan` does."""

        def read() -> Next:
            wanted = narrowing or Narrowing()
            if wanted.assignee == "@me":
                wanted = replace(wanted, assignee=self._viewer())
            return plans.read_next(self._database, wanted)

        def attempt() -> Next:
            stale = self._freshen(offline, refresh)
            reread_if_outdated(self._database, self.repo)
            with self._database.reading():
                stored = read() if plans.plan_stamp(self._database) == self._stamp() else None
            answer = stored or self._replan(lambda plan: read())
            return replace(answer, warnings=(*stale, *self.notices, *answer.warnings))

        return self._despite_damage(attempt)

    def age(self) -> float | None:
        """Seconds since the last complete sync, on this machine's clock."""
        finished = self._state().finished_at
        return None if finished is None else time.time() - finished

    def _viewer(self) -> str:
        if viewer := read_state(self._database).viewer:
            return viewer
        raise StoreError("The last sync had no token that says who @me is.", "Name your login instead.")

    def _state(self) -> SyncState:
        with self._database.reading():
            return read_state(self._database)

    def _despite_damage(self, attempt: Callable[[], Result]) -> Result:
        try:
            return attempt()
        except StoreDamaged as damage:
            self.notices.append(PlanWarning("damaged-store", str(damage)))
            return attempt()

    def _freshen(self, offline: bool, refresh: bool) -> list[PlanWarning]:
        """Sync if it is due. Where that fails and stored issues will do, return the warning for it."""
        state, age = self._state(), self.age()
        if offline and not state.has_issues:
            raise StoreError(f"No issues of {self.repo} are stored yet.", "Run `dsh-plan sync` once, with a network.")
        if offline or (not refresh and not state.running and age is not None and 0 <= age < FRESH_SECONDS):
            return []
        try:
            self._sync(_SHORT_PATIENCE if state.has_issues else _PATIENCE, full=False, quick=True)
        except SyncError as error:
            if not self._state().has_issues:
                raise
            age = self.age()
            since = (
                "The first sync has not finished." if age is None else f"The last whole sync is {duration(age)} old."
            )
            return [PlanWarning("stale", f"{since} {error}")]
        return []

    def _sync(self, patience: float, *, full: bool, quick: bool) -> SyncReport:
        from dsh_plan.github.client import Client
        from dsh_plan.github.hosts import api_url, find_token
        from dsh_plan.sync.run import run_sync

        self._state()  # A store from a later version is refused before anything else is done.
        client = Client(api_url(self.repo.host), self.repo.host, find_token(self.repo.host))
        with closing(client), sync_lock(self.store, patience, lambda: self._progress("another sync", 0, None)):
            return run_sync(self.repo, client, self._database, self._progress, full=full, quick=quick)

    def _stamp(self) -> str:
        settings = hashlib.sha256(repr(self._options).encode()).hexdigest()[:16]
        return f"{self._database.revision} {overrides_serial(self._database)} {PLANNER_VERSION} {settings}"

    def _replan(self, use: Callable[[Plan], Result]) -> Result:
        """Plan from a snapshot with no lock held. `use` runs in the transaction that stores the plan."""
        from dsh_plan.planner.build import plan_backlog

        database = self._database
        reread_if_outdated(database, self.repo)
        with database.reading():
            state, stamp = read_state(database), self._stamp()
            backlog, overrides = read_backlog(database, self.repo, state), read_overrides(database)
        plan = plan_backlog(backlog, overrides, self._options)
        plan = replace(plan, synced_until=None if state.synced_until is None else to_iso(state.synced_until))
        rows = plans.plan_rows(plan)
        with database.writing():
            mend_overrides(database)
            if plans.plan_stamp(database) != stamp:
                plans.write_plan(database, plan, rows, stamp)
            return use(plan)
