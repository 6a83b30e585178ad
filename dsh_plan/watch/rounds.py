"""One background round, for the watcher and the board: sync, compare, tell."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

from dsh_plan.errors import DshPlanError, LoginError, RepoError, SyncError
from dsh_plan.notify import Delivery, Event, send
from dsh_plan.planner.records import Plan, PlanWarning
from dsh_plan.store.announced import read_seen, swap_failing, write_seen
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.store.lock import sync_lock
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.state import read_state
from dsh_plan.text.wording import duration
from dsh_plan.watch.events import events_since, seen_in, with_starts
from dsh_plan.workspace.repo import Workspace

_PATIENCE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Round:
    """`plan` is None only after a `failure` with no issues stored. `delivery` is None if there was nothing to say."""

    plan: Plan | None
    failure: DshPlanError | None = None
    events: tuple[Event, ...] = ()
    delivery: Delivery | None = None


def run_round(workspace: Workspace, *, sync: bool = True) -> Plan:
    """Sync, notify the user of what is new since any process's last round, and return the plan.

    A failed sync gives the plan a `stale` warning. It raises only where there is no plan to show.
    """
    done = play_round(workspace, sync=sync)
    if done.plan is None:
        raise done.failure or AssertionError
    return done.plan


def play_round(workspace: Workspace, *, sync: bool = True) -> Round:
    """As `run_round`, with all that happened."""
    with closing(Database(workspace.store)) as database:
        try:
            return _play(workspace, database, sync)
        except StoreDamaged as damage:
            workspace.notices.append(PlanWarning("damaged-store", str(damage)))
            workspace.close()
            return _play(workspace, database, sync)


def _play(workspace: Workspace, database: Database, sync: bool) -> Round:
    if not sync:
        return _compare(workspace, database, 0)
    _look_before_sync(workspace, database)
    try:
        workspace.sync()
    except (SyncError, LoginError, RepoError) as failure:
        return _failed(workspace, database, failure)
    with database.writing():
        swap_failing(database, False)
    return _compare(workspace, database, _PATIENCE_SECONDS)


def _look_before_sync(workspace: Workspace, database: Database) -> None:
    """Keep what the sync would wipe out: the stored plan at the first round, and starts since the last."""
    with _between_syncs(workspace, _PATIENCE_SECONDS) as alone:
        with database.reading():
            state = read_state(database)
            seen, claims = read_seen(database, state.repo_id), read_overrides(database).claims
        if not alone or state.finished_at is None:
            return
        if seen and {n for claim in claims for n in claim.issues} == {n for titles in seen.started for n in titles}:
            return
        now = seen_in(workspace.plan(offline=True))
        with database.writing():
            write_seen(database, state.repo_id, with_starts(seen, now) if seen else now)


def _compare(workspace: Workspace, database: Database, patience: float, alarm: tuple[Event, ...] = ()) -> Round:
    """The plan is made under the lock, so that no process compares an older plan with a newer one."""
    with _between_syncs(workspace, patience) as alone:
        plan = workspace.plan(offline=True)
        with database.reading():
            state = read_state(database)
            seen = read_seen(database, state.repo_id)
        # Half a sync may have an issue without its blockers. A later round finds what is true by then.
        whole = alone and not state.running
        events = (*alarm, *(events_since(seen, plan) if whole and seen else ()))
        delivery = send(events, plan.repo) if events else None
        if whole and not (delivery and delivery.worth_retrying) and (now := seen_in(plan)) != seen:
            with database.writing():
                write_seen(database, state.repo_id, now)
    return Round(plan, None, events, delivery)


def _failed(workspace: Workspace, database: Database, failure: DshPlanError) -> Round:
    with database.writing():
        known = swap_failing(database, True)
    alarm = () if known else (Event("error", "syncs are failing", str(failure)),)
    if workspace.has_issues():
        done = _compare(workspace, database, 0, alarm)
    else:
        done = Round(None, None, alarm, send(alarm, workspace.repo.slug) if alarm else None)
    if alarm and done.delivery and done.delivery.worth_retrying:
        with database.writing():
            swap_failing(database, False)
    age = workspace.age()
    since = "The first sync has not finished." if age is None else f"The last whole sync is {duration(age)} old."
    plan = done.plan and replace(done.plan, warnings=(PlanWarning("stale", f"{since} {failure}"), *done.plan.warnings))
    return replace(done, plan=plan, failure=failure)


@contextmanager
def _between_syncs(workspace: Workspace, patience: float) -> Iterator[bool]:
    """Keeps out syncs and other rounds, and says False if one would not end in time."""
    with ExitStack() as stack:
        try:
            stack.enter_context(sync_lock(workspace.store, patience, lambda: None))
            alone = True
        except SyncError:
            alone = False
        yield alone
