"""The plan of one repo's store: read if it is current, and otherwise made and stored again."""

from __future__ import annotations

import gc
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from dsh_plan.backlog import Backlog, Judgment, Overrides
from dsh_plan.errors import StoreError
from dsh_plan.model import Repo
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import NOTHING_SENT, Plan, PlanWarning
from dsh_plan.planner import PLANNER_VERSION
from dsh_plan.store import plans
from dsh_plan.store.backlog import read_backlog
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.store.overrides import mend_overrides, overrides_serial, read_overrides
from dsh_plan.store.state import SyncState, read_state
from dsh_plan.sync.rereading import reread_if_outdated
from dsh_plan.times import to_iso

if TYPE_CHECKING:
    from dsh_plan.decision.providers import Endpoint


# The key under which the store keeps how the last round of questions ended.
JUDGING = "judging"
_MORE_TO_ASK = "The decision model has not been asked about everything yet. Each sync goes on from the top of the plan."

Result = TypeVar("Result")


@contextmanager
def collector_paused() -> Iterator[None]:
    """For code that makes many objects and no cycles, which the collector would go through again and again."""
    # Only the thread that stopped it starts it again, so it ends as it was found however threads overlap.
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class StoredPlan:
    """`endpoint` is the decision model, if the `settings` choose one and let it see this repo."""

    def __init__(self, repo: Repo, options: Options, database: Database, settings: Mapping[str, Any]) -> None:
        self.repo, self.options, self.database, self.settings = repo, options, database, settings
        self.notices = database.notices
        self.endpoint, self._why_no_model = _model_in_use(settings, repo)

    def state(self) -> SyncState:
        with self.database.reading():
            return read_state(self.database)

    def judgments(self) -> tuple[Judgment, ...]:
        with self.database.reading():
            return self._judgments(read_backlog(self.database, self.repo, read_state(self.database)))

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
        with self.database.writing(derived=True):
            mend_overrides(self.database)
            if plans.plan_stamp(self.database) != stamp:
                plans.write_plan(self.database, plan, rows, stamp)
            return read()

    def _judgments(self, backlog: Backlog) -> tuple[Judgment, ...]:
        if self.endpoint is None:
            return ()
        from dsh_plan.decision.cache import AnswerCache

        return AnswerCache(self.database, backlog, self.options, self.endpoint).judgments()

    def _too_large(self, overrides: Overrides) -> frozenset[int]:
        if not overrides.tiers and not self.database.column("SELECT 1 FROM tiers LIMIT 1"):
            return frozenset()
        from dsh_plan.store.tiers import read_tiers

        return frozenset(issue for issue, record in read_tiers(self.database).latest.items() if record.tier == "XL")

    def _require_issues(self, state: SyncState) -> None:
        if not state.has_issues:
            raise StoreError(f"No issues of {self.repo} are stored yet.", "Run `dsh-plan sync` once, with a network.")

    def _stamp(self) -> str:
        model = self.endpoint and (self.endpoint.provider, self.endpoint.model)
        settings = hashlib.sha256(repr((self.options, model, self._why_no_model)).encode()).hexdigest()[:16]
        return f"{self.database.revision} {overrides_serial(self.database)} {PLANNER_VERSION} {settings}"


def _model_in_use(settings: Mapping[str, Any], repo: Repo) -> tuple[Endpoint | None, str]:
    """The decision model; or none, and a note that says why."""
    if settings["decision"]["provider"] == "none":
        return None, NOTHING_SENT
    from dsh_plan.decision.providers import endpoint_of, is_allowed

    if is_allowed(settings, repo):
        return endpoint_of(settings), ""
    return None, f"Nothing is sent to your decision model until allowExternalJudgment is true or lists {repo.slug}."
