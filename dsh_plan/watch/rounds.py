"""One background round, for the watcher and the board: sync, compare, tell."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from dsh_plan.errors import DshPlanError, LoginError, RepoError, StoreError, SyncError
from dsh_plan.notify.log import log_path, write_log
from dsh_plan.notify.message import Event
from dsh_plan.notify.sending import Delivery, send
from dsh_plan.plan.diff import Diff
from dsh_plan.plan.records import Plan
from dsh_plan.store.announced import forget_proposal, note_proposal, read_seen, swap_failing, write_seen
from dsh_plan.store.database import Database
from dsh_plan.store.lock import sync_lock
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.state import read_state
from dsh_plan.watch.events import events_in, proposal, syncs_failing, with_claims
from dsh_plan.workspace.context import operation
from dsh_plan.workspace.repo import Workspace

_BUSY_SECONDS = 5.0
_PATIENCE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Round:
    """`plan` is None only after a `failure` with no issues stored. `delivery` is None if there was nothing to say.

    The watcher adds the `troubles`: all that hold now, whether or not they are new.
    """

    plan: Plan | None
    events: tuple[Event, ...] = ()
    delivery: Delivery | None = None
    failure: DshPlanError | None = None
    troubles: tuple[str, ...] = ()

    @property
    def is_held(self) -> bool:
        """Whether its events have not gone out, and will be found again by the next round."""
        return bool(self.delivery and self.delivery.worth_retrying)


@operation
def play_round(workspace: Workspace) -> Round:
    """Sync, and notify the user of what is new since any process's last round."""
    _look_before_sync(workspace)
    try:
        workspace.sync()
    except (SyncError, LoginError, RepoError) as failure:
        return _failed(workspace, failure)
    swap_failing(workspace.database, False)
    return Round(*_compare(workspace, _PATIENCE_SECONDS))


@operation
def look(workspace: Workspace) -> Plan:
    """The plan as stored. The user is notified of what other commands have synced or changed."""
    return _compare(workspace, 0)[0]


def _look_before_sync(workspace: Workspace) -> None:
    """Keep what the sync would wipe out: the stored plan at the first round, and starts since the last."""
    database = workspace.database
    with _between_syncs(workspace, _PATIENCE_SECONDS) as alone:
        with database.reading():
            state = read_state(database)
            seen, claims = read_seen(database, state.repo_id), read_overrides(database).claims
        if not alone or state.finished_at is None:
            return
        claimed = {number for claim in claims for number in claim.issues}
        if seen is None or claimed != {number for number, place in seen.items() if place.is_claimed}:
            write_seen(database, state.repo_id, with_claims(Diff(seen, workspace.plan(offline=True))))


def _compare(
    workspace: Workspace, patience: float, alarm: tuple[Event, ...] = ()
) -> tuple[Plan, tuple[Event, ...], Delivery | None]:
    """The plan is made under the lock, so that no process compares an older plan with a newer one."""
    database = workspace.database
    with _between_syncs(workspace, patience) as alone:
        plan = workspace.plan(offline=True)
        with database.reading():
            state = read_state(database)
            seen = read_seen(database, state.repo_id)
        # Half a sync may have an issue without its blockers. A later round finds what is true by then.
        whole = alone and not state.running
        diff = Diff(seen, plan)
        events = (*alarm, *(events_in(diff) if whole else ()))
        delivery = send(events, plan.repo) if events else None
        if whole and not (delivery and delivery.worth_retrying):
            write_seen(database, state.repo_id, diff.after)
    return plan, events, delivery


def _failed(workspace: Workspace, failure: DshPlanError) -> Round:
    was_told = swap_failing(workspace.database, True)
    alarm = () if was_told else (syncs_failing(failure),)
    if workspace.has_issues():
        done = Round(*_compare(workspace, 0, alarm), failure)
    else:
        done = Round(None, alarm, send(alarm, workspace.repo.slug) if alarm else None, failure)
    if alarm and done.is_held:
        swap_failing(workspace.database, False)
    return done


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


class Alarm:
    """The store may be what is broken, so only this process remembers that the user was told."""

    def __init__(self, repo: str) -> None:
        self._repo, self._told = repo, False

    def sound(self, failure: Exception) -> None:
        if not self._told:
            self._told = not send([syncs_failing(failure)], self._repo).worth_retrying

    def reset(self) -> None:
        self._told = False


def announce_proposal(workspace: Workspace, package_id: str, titles: Mapping[int, str]) -> None:
    """Send `approval`, if no agent was handed this package before. `titles` are its issues'. It never raises."""
    try:
        # The workspace's connection would wait for a locked store for longer than an agent's call may take.
        with closing(Database(workspace.store, _BUSY_SECONDS)) as database:
            first = note_proposal(database, package_id)
            if first and send([proposal(package_id, titles)], workspace.repo.slug).worth_retrying:
                forget_proposal(database, package_id)
    except StoreError as error:
        write_log(log_path(), f"failed: {error} [approval] {package_id}")
