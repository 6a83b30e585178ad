"""All that the routes do. Every method blocks, and may be called from any thread."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from dsh_plan.board.snapshot import Snapshot
from dsh_plan.board.source import Source
from dsh_plan.board.syncing import Syncer
from dsh_plan.board.views import overview
from dsh_plan.errors import DshPlanError, SyncError
from dsh_plan.model import Json
from dsh_plan.plan.diff import Places, places
from dsh_plan.plan.records import PlanWarning
from dsh_plan.sync.report import Progress, no_progress
from dsh_plan.watch.rounds import Alarm, look, play_round
from dsh_plan.workspace.repo import Workspace

Result = TypeVar("Result")


class Service:
    """`warn` hears of what belongs in the terminal: the first of a run of failures, and where a damaged store went."""

    def __init__(self, source: Source, warn: Callable[[str], None]) -> None:
        self.source, self._warn = source, warn
        self._alarm = Alarm(source.repo.slug)
        self._syncer = Syncer(None if source.offline else self._round, warn)
        self._snapshot: Snapshot | None = None
        self._stamp: object = None
        # What changed is counted from here too, since a user may never have run `plan`.
        self._baseline: Places | None = None
        # A large plan takes tens of megabytes, so threads take turns with plans. None waits for the syncer in its turn.
        self._turn = threading.RLock()

    def status(self) -> Json:
        """It also starts a sync that is due."""
        finished = self._syncer.finished
        with self._open() as workspace:
            has_issues = workspace.has_issues()
            age = workspace.age() if has_issues else None
        self._syncer.if_due(age, finished)
        source, sync = self.source, self._syncer.to_json()
        if sync["finished"] != finished:
            # The page stops asking once a sync has ended, so it must get the state after it.
            return self.status()
        about = {"repo": str(source.repo), "demo": source.demo, "offline": source.offline, "inClone": source.in_clone}
        return about | {"hasIssues": has_issues, "age": age, "sync": sync}

    def keep_fresh(self) -> None:
        """Sync if that is due, or else take in what other commands have synced. It needs no open page."""
        try:
            status = self.status()
            if status["hasIssues"] and not status["sync"]["running"]:
                self.snapshot(replan=True)
        except (DshPlanError, OSError):
            # A sync meets the same fault, and tells the user once.
            self._syncer.if_due(None, self._syncer.finished)

    def view(self, search: str, limits: Mapping[str, int], replan: bool) -> Json:
        """It never waits for a sync. Until the first has stored something, `plan` is None."""
        status = self.status()
        has_plan = status["hasIssues"] or self.source.offline
        return status | {"plan": overview(self.snapshot(replan), search, limits) if has_plan else None}

    def whole_plan(self) -> Json:
        """As `plan --json`, after a sync if one is due."""
        status = self.status()
        if sync := self._syncer.if_due(status["age"], status["sync"]["finished"]):
            with suppress(DshPlanError):
                sync.result()
        if (error := self._syncer.error) and not self.status()["hasIssues"]:
            raise SyncError(error)
        stale = [PlanWarning("stale", error)] if error else []
        with self._turn:
            plan = self.snapshot(replan=True).plan
            return replace(plan, warnings=(*stale, *plan.warnings)).to_json()

    def sync(self) -> Json:
        if not self.source.demo:
            self._syncer.afresh()
        return self.status()

    def snapshot(self, replan: bool = False) -> Snapshot:
        """Searching and browsing use the last one. `replan` picks up what other processes have changed."""
        if not replan and (last := self._snapshot):
            return last
        with self._turn, self._open() as workspace:
            return self._current(workspace)

    def mark_seen(self) -> None:
        def start_afresh(workspace: Workspace) -> None:
            self._snapshot = self._baseline = None
            workspace.plan(offline=True, mark_shown=True)

        self.change(start_afresh)

    def change(self, use_case: Callable[[Workspace], Result]) -> Result:
        with self._open() as workspace:
            if not workspace.has_issues() and not self.source.offline:
                self._syncer.now().result()
            with self._turn:
                result = use_case(workspace)
                self._renew(workspace)
            return result

    def _round(self, progress: Progress) -> None:
        try:
            with self._open(progress) as workspace:
                failure = play_round(workspace).failure
                self._renew(workspace)
        except (DshPlanError, OSError) as error:
            self._alarm.sound(error)
            raise
        self._alarm.reset()
        if failure:
            raise failure

    def _renew(self, workspace: Workspace) -> None:
        """A change or a sync stands even if this fails, and the next view meets the fault again."""
        with self._turn, suppress(DshPlanError, OSError):
            self._current(workspace)

    def _current(self, workspace: Workspace) -> Snapshot:
        """Call in one's turn. The demo has no links, and sends no notifications."""
        is_complete, now = workspace.age() is not None, workspace.stamp()
        if self._snapshot is None or now != self._stamp:
            self._snapshot = None
            plan = workspace.plan(offline=True) if self.source.demo else look(workspace)
            baseline = places(plan) if self._baseline is None else self._baseline
            # Issues that a first sync has yet to reach would be shown as new.
            self._baseline = baseline if is_complete else self._baseline
            self._snapshot, self._stamp = Snapshot(plan, baseline, links=not self.source.demo), now
        return self._snapshot

    @contextmanager
    def _open(self, progress: Progress = no_progress) -> Iterator[Workspace]:
        with self.source.open(progress) as workspace:
            try:
                yield workspace
            finally:
                for notice in workspace.notices:
                    if notice.kind == "damaged-store":
                        self._warn(notice.message)
