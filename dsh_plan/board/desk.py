"""All that the routes do. Every method blocks, and may be called from any thread."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from dsh_plan.board.overview import overview
from dsh_plan.board.snapshot import Snapshot
from dsh_plan.board.source import Source
from dsh_plan.board.syncing import Syncer
from dsh_plan.board.wording import Wording
from dsh_plan.errors import DshPlanError
from dsh_plan.model import Json
from dsh_plan.planner.records import Changes, Plan, PlanWarning
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.store.overrides import overrides_serial
from dsh_plan.store.plans import shown_outline
from dsh_plan.store.state import read_state
from dsh_plan.sync.report import no_progress
from dsh_plan.workspace.repo import Workspace

Result = TypeVar("Result")


class Desk:
    def __init__(self, source: Source, wording: Wording, warn: Callable[[str], None]) -> None:
        self.source, self._wording = source, wording
        self.syncer = Syncer(source, wording.stage, warn)
        self._planning = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._synced = 0
        self._stamp: tuple[object, ...] = ()
        # What changed is counted from here too, since a user may never have run `plan`.
        self._seen: Plan | None = None

    def status(self) -> Json:
        """It also starts a sync that is due."""
        finished = self.syncer.finished
        with self._open() as workspace:
            has_issues = workspace.has_issues()
            age = workspace.age() if has_issues else None
        self.syncer.if_due(age)
        source, sync = self.source, self.syncer.to_json()
        if sync["finished"] != finished:
            # The page stops asking once a sync has ended, so it must get the state after it.
            return self.status()
        about = {"repo": source.repo, "demo": source.demo, "offline": source.offline, "inClone": source.in_clone}
        return about | {"hasIssues": has_issues, "age": age, "sync": sync}

    def view(self, search: str, limits: Mapping[str, int], replan: bool) -> Json:
        """It never waits for a sync. Until the first has stored something, `plan` is None."""
        status = self.status()
        has_plan = status["hasIssues"] or self.source.offline
        return status | {"plan": overview(self.snapshot(replan), search, limits) if has_plan else None}

    def whole_plan(self) -> Json:
        """As `plan --json`, after a sync if one is due."""
        if sync := self.syncer.if_due(self.status()["age"]):
            try:
                sync.result()
            except DshPlanError:
                if not self.status()["hasIssues"]:
                    raise
        plan, error = self.snapshot(replan=True).plan, self.syncer.to_json()["error"]
        return replace(plan, warnings=(*([PlanWarning("stale", error)] if error else []), *plan.warnings)).to_json()

    def sync(self) -> Json:
        if not self.source.demo:
            self.syncer.afresh()
        return self.status()

    def snapshot(self, replan: bool = False, *, mark_seen: bool = False) -> Snapshot:
        """Searching and browsing use the last one. `replan` picks up what other processes have changed."""
        if not replan and (last := self._snapshot) and self._synced == self.syncer.finished:
            return last
        with self._planning, self._open() as workspace:
            finished, is_complete = self.syncer.finished, workspace.age() is not None
            stamp = _stamp(workspace)
            if self._snapshot and stamp and stamp == self._stamp and not mark_seen:
                self._synced = finished
                return self._snapshot
            plan = workspace.plan(offline=True, mark_shown=mark_seen)
            if mark_seen:
                plan = replace(plan, changes=Changes())
            if is_complete and (mark_seen or self._seen is None):
                self._seen = plan
            snapshot = Snapshot(plan, self._seen or plan, self._wording, links=not self.source.demo)
            self._snapshot, self._synced, self._stamp = snapshot, finished, stamp
            return snapshot

    def change(self, use_case: Callable[[Workspace], Result]) -> Result:
        try:
            with self._open() as workspace:
                if not workspace.has_issues() and not self.source.offline:
                    self.syncer.now().result()
                return use_case(workspace)
        finally:
            with self._planning:
                self._snapshot = None

    def _open(self) -> Workspace:
        return self.source.open(no_progress)


def _stamp(workspace: Workspace) -> tuple[object, ...]:
    """All that a snapshot is made from, so that a large plan is not made again each minute. Empty if unknown."""
    try:
        with closing(Database(workspace.store)) as database, database.reading():
            stored = database.revision, overrides_serial(database), read_state(database), shown_outline(database)
    except StoreDamaged as damage:
        workspace.notices.append(PlanWarning("damaged-store", str(damage)))
        workspace.close()
        return ()
    return *stored, workspace.settings
