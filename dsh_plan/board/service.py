"""All that the routes do. Every method blocks, and may be called from any thread."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from dsh_plan.board.baseline import read_baseline, write_baseline
from dsh_plan.board.grooming import Groomer
from dsh_plan.board.snapshot import Snapshot
from dsh_plan.board.source import Source
from dsh_plan.board.syncing import Syncer
from dsh_plan.board.undo import Undoable, recorded, undo
from dsh_plan.board.views import overview
from dsh_plan.errors import DshPlanError, RefusalError, StoreError, SyncError
from dsh_plan.model import Json
from dsh_plan.plan.diff import places
from dsh_plan.plan.records import Plan, PlanWarning
from dsh_plan.store.past import Past
from dsh_plan.sync.report import Progress, no_progress
from dsh_plan.watch.rounds import Alarm, look, play_round
from dsh_plan.workspace.changing import Outcome
from dsh_plan.workspace.repo import Workspace
from dsh_plan.workspace.showing import Shown

Result = TypeVar("Result")

_STEPS_KEPT = 20


class Service:
    """`warn` hears of what belongs in the terminal: the first of a run of failures, and where a damaged store went."""

    def __init__(self, source: Source, warn: Callable[[str], None]) -> None:
        self.source, self._warn = source, warn
        self._alarm = Alarm(source.repo.slug)
        self._syncer = Syncer(None if source.offline else self._round, warn)
        self._snapshot: Snapshot | None = None
        self._stamp: object = None
        self._groomer = Groomer(links=not source.demo, offline=source.offline)
        self._steps: dict[int, Undoable] = {}
        self._step_numbers = itertools.count(1)
        # A large plan takes tens of megabytes, so threads take turns with plans. None waits for GitHub in its turn.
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
        offline = self.source.offline
        has_plan = status["hasIssues"] or offline
        return status | {"plan": overview(self.snapshot(replan), search, limits, offline) if has_plan else None}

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

    def show(self, issue: int, seconds: float) -> Shown:
        """The issue's whole package. The index of the code gets `seconds`, and goes on from there next time."""
        entry = self.snapshot().entry(issue)
        with self._open() as workspace:
            workspace.context.deadline = time.monotonic() + seconds
            return workspace.show(getattr(entry, "id", issue), offline=True)

    def groom(self, use_case: Callable[[Groomer, Workspace], Json]) -> Json:
        with self._open() as workspace:
            return use_case(self._groomer, workspace)

    def mark_seen(self) -> None:
        def start_afresh(workspace: Workspace) -> None:
            self._snapshot = None
            plan = workspace.plan(offline=True, mark_shown=True)
            if workspace.age() is not None:
                write_baseline(workspace.database, places(plan))

        self.change(start_afresh)

    def change(self, use_case: Callable[[Workspace], Result]) -> Result:
        """For a use case that needs no network."""

        def in_turn(workspace: Workspace) -> Result:
            with self._turn:
                return use_case(workspace)

        return self.change_slowly(in_turn)

    def change_slowly(self, use_case: Callable[[Workspace], Result]) -> Result:
        """For one that may wait for GitHub or git. All else goes on meanwhile."""
        with self._open() as workspace:
            if not workspace.has_issues() and not self.source.offline:
                self._syncer.now().result()
            result = use_case(workspace)
            self._renew(workspace)
            return result

    def steer(self, issues: Sequence[int], use_case: Callable[[Workspace], Outcome]) -> Json:
        """A change to these issues. If it changed anything, the answer's `undo` is the number that takes it back."""

        def noted(workspace: Workspace) -> Json:
            outcome, step = recorded(workspace, issues, use_case)
            if step.before == step.after:
                return outcome.to_json()
            self._steps[number := next(self._step_numbers)] = step
            self._steps.pop(number - _STEPS_KEPT, None)
            return outcome.to_json() | {"undo": number}

        return self.change(noted)

    def undo(self, number: int) -> Json:
        if not (step := self._steps.get(number)):
            raise RefusalError("That change is too old to undo.")
        return self.change(lambda workspace: undo(workspace, step)).to_json()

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
            self._snapshot, self._stamp = self._indexed(workspace, plan, is_complete), now
        return self._snapshot

    def _indexed(self, workspace: Workspace, plan: Plan, is_complete: bool) -> Snapshot:
        if (baseline := workspace.read(read_baseline)) is None:
            baseline = places(plan)
            # Issues that a first sync has yet to reach would be shown as new.
            if is_complete:
                # A full disk must not hide the plan.
                with suppress(StoreError):
                    write_baseline(workspace.database, baseline)
        untitled = set(plan.changes.closed) - baseline.keys()
        past = workspace.read(lambda database: Past(database).read()) if untitled else ()
        home = None if self.source.demo else workspace.context.names
        workspace.context.forget()
        return Snapshot(plan, baseline, home, {one.number: one.title for one in past if one.number in untitled})

    @contextmanager
    def _open(self, progress: Progress = no_progress) -> Iterator[Workspace]:
        with self.source.open(progress) as workspace:
            try:
                yield workspace
            finally:
                for notice in workspace.notices:
                    if notice.kind == "damaged-store":
                        self._warn(notice.message)
