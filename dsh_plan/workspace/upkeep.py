"""Keeping one repo's store synced and its stored plan current. The use cases build on this."""

from __future__ import annotations

import hashlib
import math
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from dsh_plan.backlog import Backlog, Judgment, Match, Overrides
from dsh_plan.errors import StoreError, SyncError
from dsh_plan.model import Repo
from dsh_plan.planner import PLANNER_VERSION
from dsh_plan.planner.options import Options
from dsh_plan.planner.records import NOTHING_SENT, Plan, PlanWarning
from dsh_plan.schemas import defaults, schema
from dsh_plan.store import plans
from dsh_plan.store.backlog import read_backlog
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.store.lock import start_lock, sync_lock
from dsh_plan.store.overrides import mend_overrides, overrides_serial, read_overrides
from dsh_plan.store.state import SyncState, read_state
from dsh_plan.sync.report import Progress, SyncReport
from dsh_plan.sync.rereading import reread_if_outdated
from dsh_plan.text.references import Home
from dsh_plan.text.wording import duration
from dsh_plan.times import to_iso
from dsh_plan.workspace.collector import collector_paused
from dsh_plan.workspace.known import KnownIssues

if TYPE_CHECKING:
    from dsh_plan.decision.providers import Endpoint

FRESH_SECONDS = 300
# The key under which the store keeps how the last round of questions ended.
JUDGING = "judging"
# How long to wait for another process: long where nothing else would do, briefly where a stored plan will.
_PATIENCE = 900
_SHORT_PATIENCE = 15
_MOST_RELATED = 3
_MOST_TO_INDEX_IN_HASTE = 5000
_MORE_TO_ASK = "The decision model has not been asked about everything yet. Each sync goes on from the top of the plan."

Result = TypeVar("Result")


class Upkeep:
    """`folder` is where the user is. After `deadline`, on the monotonic clock, a sync stops with what it has.

    `endpoint` is the decision model, if the `settings` choose one and let it see this repo.
    """

    def __init__(
        self,
        repo: Repo,
        options: Options,
        store: Path,
        folder: Path,
        progress: Progress,
        deadline: float = math.inf,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.repo, self.options, self.folder, self.database = repo, options, folder, Database(store)
        self.notices: list[PlanWarning] = []
        self._store, self.progress, self.deadline = store, progress, deadline
        self.settings = settings or defaults(schema("config"))
        self.endpoint, self._why_no_model = _model_in_use(self.settings, repo)

    @property
    def home(self) -> Home:
        return Home(tuple(self.state().names) or (self.repo.slug,), self.repo.host)

    def state(self) -> SyncState:
        with self.database.reading():
            return read_state(self.database)

    def age(self) -> float | None:
        finished = self.state().finished_at
        return None if finished is None else time.time() - finished

    def despite_damage(self, attempt: Callable[[], Result]) -> Result:
        try:
            return attempt()
        except StoreDamaged as damage:
            self.notices.append(PlanWarning("damaged-store", str(damage)))
            return attempt()

    def turn_to_start(self) -> AbstractContextManager[None]:
        return start_lock(self._store, self._patience(True), lambda: self.progress("another start", 0, None))

    def sync(
        self, *, full: bool = False, quick: bool = False, patient: bool = True, suspects: Collection[int] = ()
    ) -> SyncReport:
        from dsh_plan.github.client import Client
        from dsh_plan.github.hosts import api_url, find_token
        from dsh_plan.sync.run import run_sync

        self.state()  # A store from a later version is refused before anything else is done.
        client = Client(api_url(self.repo.host), self.repo.host, find_token(self.repo.host), deadline=self.deadline)
        turn = sync_lock(self._store, self._patience(patient), lambda: self.progress("another sync", 0, None))
        with closing(client), turn:
            report = run_sync(
                self.repo, client, self.database, self.progress, full=full, quick=quick, suspects=suspects
            )
        if self.deadline == math.inf:
            # Now, so that no commit has to wait for it in a hook.
            self.progress("index", 0, None)
            KnownIssues(self._store).prepare()
        return report

    def judge(self, report: SyncReport) -> SyncReport:
        """Follow a sync with questions to the decision model, if there is one. Call it with no lock held."""
        if self.endpoint is None:
            return report
        from dsh_plan.workspace.judging import judge

        return replace(report, judging=judge(self, self.endpoint))

    def rehearse(self, report: SyncReport) -> SyncReport:
        """Needs no consent, so that people can look before they give it."""
        from dsh_plan.workspace.judging import rehearse

        return replace(report, rehearsal=rehearse(self))

    def judgments(self) -> tuple[Judgment, ...]:
        with self.database.reading():
            return self._judgments(read_backlog(self.database, self.repo, read_state(self.database)))

    def freshen(
        self, offline: bool, refresh: bool, suspects: Collection[int] = (), *, judge: bool = True
    ) -> list[PlanWarning]:
        """Sync if it is due. Where that fails and stored issues will do, return the warning for it."""
        state, age = self.state(), self.age()
        if offline:
            self._require_issues(state)
        if offline or (not refresh and not state.running and age is not None and 0 <= age < FRESH_SECONDS):
            return []
        try:
            report = self.sync(quick=True, patient=not state.has_issues, suspects=suspects)
        except SyncError as error:
            if not self.state().has_issues:
                raise
            age = self.age()
            since = (
                "The first sync has not finished." if age is None else f"The last whole sync is {duration(age)} old."
            )
            return [PlanWarning("stale", f"{since} {error}")]
        if judge:
            self.judge(report)
        return []

    @collector_paused()
    def from_plan(self, read: Callable[[], Result]) -> Result:
        """Read rows of the stored plan, which is rebuilt first if it is out of date."""
        reread_if_outdated(self.database, self.repo)
        with self.database.reading():
            if plans.plan_stamp(self.database) == self._stamp():
                return read()
        return self._keep(*self._plan(None), read)

    @collector_paused()
    def current_plan(self) -> Plan:
        """The whole plan. One that has to be made anew is given even if it cannot be stored."""
        reread_if_outdated(self.database, self.repo)
        with self.database.reading():
            if plans.plan_stamp(self.database) == self._stamp():
                return plans.read_plan(self.database)
        plan, stamp = self._plan(None)
        try:
            self._keep(plan, stamp, lambda: None)
        except StoreDamaged:
            raise
        except StoreError as error:
            notice = PlanWarning("unstored-plan", f"The plan could not be stored. Nothing is lost. {error}")
            if notice not in self.notices:
                self.notices.append(notice)
        return plan

    def plan_with(self, overrides: Overrides) -> Plan:
        """The plan that these overrides would give. Nothing is stored."""
        return self._plan(overrides)[0]

    def try_out(self, change: Callable[[Backlog], Backlog]) -> Plan:
        """The plan of a changed backlog. Nothing is stored."""
        return self._plan(None, change)[0]

    def related(self, numbers: Collection[int]) -> tuple[Match, ...]:
        """Other issues that look like these."""
        if not numbers or not self.may_index():
            return ()
        return tuple(KnownIssues(self._store).related(numbers, limit=_MOST_RELATED))

    def may_index(self) -> bool:
        """Under a deadline, a large repo's index is not worth the risk."""
        return self.deadline == math.inf or (self.state().expected_items or 0) <= _MOST_TO_INDEX_IN_HASTE

    @collector_paused()
    def _plan(
        self, overrides: Overrides | None, change: Callable[[Backlog], Backlog] = lambda backlog: backlog
    ) -> tuple[Plan, str]:
        from dsh_plan.planner.build import plan_backlog

        reread_if_outdated(self.database, self.repo)
        with self.database.reading():
            state, stamp = read_state(self.database), self._stamp()
            self._require_issues(state)
            backlog = read_backlog(self.database, self.repo, state)
            overrides = overrides or read_overrides(self.database)
            backlog = replace(backlog, judgments=self._judgments(backlog), too_large=self._too_large(overrides))
            judging = self.database.get(JUDGING, {}) if self.endpoint else {}
        until = None if state.synced_until is None else to_iso(state.synced_until)
        plan = plan_backlog(change(backlog), overrides, self.options)
        failed = [PlanWarning("judge-failed", judging["failure"])] if judging.get("failure") else []
        note = _MORE_TO_ASK if judging.get("more") and not failed else self._why_no_model
        notes = (*plan.notes, note) if note else plan.notes
        return replace(plan, synced_until=until, warnings=(*failed, *plan.warnings), notes=notes), stamp

    def _keep(self, plan: Plan, stamp: str, read: Callable[[], Result]) -> Result:
        """Store a plan that was made with no lock held. `read` runs in the same transaction."""
        rows = plans.plan_rows(plan)
        with self.database.writing():
            mend_overrides(self.database)
            if plans.plan_stamp(self.database) != stamp:
                plans.write_plan(self.database, plan, rows, stamp)
            return read()

    def _judgments(self, backlog: Backlog) -> tuple[Judgment, ...]:
        if self.endpoint is None:
            return ()
        from dsh_plan.workspace.casebook import Casebook

        return Casebook(self.database, backlog, self.options, self.endpoint).judgments()

    def _too_large(self, overrides: Overrides) -> frozenset[int]:
        if not overrides.tiers and not self.database.column("SELECT 1 FROM tiers LIMIT 1"):
            return frozenset()
        from dsh_plan.store.judgments import read_tiers

        return frozenset(issue for issue, record in read_tiers(self.database).latest.items() if record.tier == "XL")

    def _require_issues(self, state: SyncState) -> None:
        if not state.has_issues:
            raise StoreError(f"No issues of {self.repo} are stored yet.", "Run `dsh-plan sync` once, with a network.")

    def _stamp(self) -> str:
        model = self.endpoint and (self.endpoint.provider, self.endpoint.model)
        settings = hashlib.sha256(repr((self.options, model, self._why_no_model)).encode()).hexdigest()[:16]
        return f"{self.database.revision} {overrides_serial(self.database)} {PLANNER_VERSION} {settings}"

    def _patience(self, patient: bool) -> float:
        return min(_PATIENCE if patient else _SHORT_PATIENCE, self.deadline - time.monotonic())


def _model_in_use(settings: Mapping[str, Any], repo: Repo) -> tuple[Endpoint | None, str]:
    """The decision model; or none, and a note that says why."""
    if settings["decision"]["provider"] == "none":
        return None, NOTHING_SENT
    from dsh_plan.decision.providers import endpoint_of, is_allowed

    if is_allowed(settings, repo):
        return endpoint_of(settings), ""
    return None, f"Nothing is sent to your decision model until allowExternalJudgment is true or lists {repo.slug}."
