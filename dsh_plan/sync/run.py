"""One sync, stage by stage. Each stage finds its own work in the store, so any of them may be cut short."""

from __future__ import annotations

import hashlib
import math
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dsh_plan.backlog import Overrides
from dsh_plan.disk import write_atomically
from dsh_plan.errors import LoginError, RepoError, StoreError, SyncError
from dsh_plan.github.api import Api, RepoFacts
from dsh_plan.github.client import Client
from dsh_plan.model import Ref, Repo
from dsh_plan.plan.options import Options
from dsh_plan.planner.trust import maintainers
from dsh_plan.store.database import Database
from dsh_plan.store.items import Relation
from dsh_plan.store.overrides import overrides_serial, read_overrides, restore_overrides, write_overrides
from dsh_plan.store.readonly import reading_only
from dsh_plan.store.state import LISTING, SyncState, read_state
from dsh_plan.sync.comments import fetch_changed_comments, fetch_threads, fill_gaps
from dsh_plan.sync.endings import release_closed
from dsh_plan.sync.listing import check_unlisted, list_changes, list_open_items
from dsh_plan.sync.lookups import Lookups
from dsh_plan.sync.past import list_past
from dsh_plan.sync.relations import fetch_relations
from dsh_plan.sync.report import Progress, SyncReport
from dsh_plan.sync.rereading import reread_if_outdated
from dsh_plan.sync.session import Session
from dsh_plan.sync.top import read_top_first
from dsh_plan.times import HOUR, to_iso

ALWAYS_RELISTED = 500
MOST_RECHECKED = 10
# A minute for each page of the listing.
_RELIST_SECONDS_PER_ITEM = 0.6


def run_sync(
    repo: Repo,
    client: Client,
    database: Database,
    options: Options,
    progress: Progress,
    *,
    full: bool = False,
    suspects: Collection[int] = (),
    wait_for_past: float = math.inf,
) -> SyncReport:
    """`full` trusts nothing that is stored.

    The `suspects` are fetched one by one, whether or not GitHub reports a change to them. The recent past is
    waited for no longer than `wait_for_past` seconds.
    """
    session = Session(repo, Api(client, repo.slug), database, options, progress)
    progress("repo", 0, None)
    session.state.running, session.patience = True, wait_for_past
    facts = _identify(session, full)
    reread_if_outdated(database, repo, session.state)
    state = session.state
    from_nothing = not state.has_issues
    if from_nothing:
        state.full_due = False
    if state.listed_at is None:
        list_open_items(session)
    if from_nothing:
        read_top_first(session, Lookups(session))
    else:
        if full := full or state.full_due:
            _doubt_everything(session)
        list_changes(session)
        with session.step():
            release_closed(session)
            session.items.want_check(suspects)
        if not full:
            if state.finished_at is None:
                check_unlisted(session)
                read_top_first(session, Lookups(session))
            # What the changes left to fetch goes first, or a tight rate limit would be spent on listings for ever.
            _fetch_due(session)
        fetch_changed_comments(session)
        if not full:
            fill_gaps(session)
        if LISTING in state.walks and client.token:
            # Its first pages may be out of date by now, so another listing may have to follow.
            list_open_items(session)
        if _listing_is_due(session, facts):
            state.unlisted_items = None
            list_open_items(session)
    _fetch_due(session)
    fill_gaps(session)
    state.unlisted_items = _unlisted_items(session, facts)
    if full or not state.rechecked_at:
        state.rechecked_at = session.now
    _recheck(session)
    lookups = Lookups(session)
    _follow_up(session, lookups)
    for fault in session.faults.values():
        raise fault
    with session.step():
        release_closed(session)
        issues, pull_requests = session.items.counts()
        state.finished_at, state.expected_items, state.running = time.time(), issues + pull_requests, False
    # The plan is whole by now, and can do without the past.
    with session.hurried():
        known = _maintainers(session)
        list_past(session)
        if _maintainers(session) != known:
            # Other people's words count now, and may name issues that nobody has asked after.
            _follow_up(session, lookups)
    return SyncReport(
        repo=repo.slug,
        synced_until=None if state.synced_until is None else to_iso(state.synced_until),
        issues=issues,
        pull_requests=pull_requests,
        new=len(session.new),
        updated=len(session.updated - session.new - session.closed),
        closed=len(session.closed),
        requests=client.requests,
    )


def _follow_up(session: Session, lookups: Lookups) -> None:
    while True:
        _fetch_due(session)
        fill_gaps(session)
        reread_if_outdated(session.database, session.repo, session.state)
        if not lookups.run():
            return


def _maintainers(session: Session) -> set[str]:
    with session.database.reading():
        return maintainers(session.past.read())


def _identify(session: Session, full: bool) -> RepoFacts:
    """Which repo has this name now, whether it is private, and whose token this is."""
    api, token = session.api, session.api.client.token
    credential = hashlib.sha256(f"{session.repo} {token.secret}".encode()).hexdigest()[:12] if token else ""
    facts, viewer = api.repo(), session.state.viewer
    if session.state.repo_id is None:
        _inherit_overrides(session, facts)
    if full or session.state.credential != credential:
        try:
            viewer = api.viewer()
        except SyncError:
            # The plan can do without it for now. The next sync asks again.
            viewer, credential = None, "unknown"
    with session.step():
        if facts.id and session.state.repo_id not in (None, facts.id):
            _set_overrides_aside(session)
            session.items.clear()
            session.state = SyncState(running=True)
        state = session.state
        state.repo_id, state.private, state.expected_items = facts.id, facts.private, facts.open_items
        state.archived, state.upstream = facts.archived, facts.upstream
        state.viewer, state.credential = viewer, credential
        session.learn_name(session.repo.slug)
        session.learn_name(facts.name)
    return facts


def _doubt_everything(session: Session) -> None:
    with session.step():
        session.items.want_everything()
        session.comments.doubt()
        session.elsewhere.doubt(session.elsewhere.sightings())
        session.state.walks, session.state.listed_at, session.state.full_due = {}, 0.0, False
        session.state.comment_list_given_up, session.state.past_listed_at = False, 0


def _fetch_due(session: Session) -> None:
    check_unlisted(session)
    fetch_relations(session)


def _unlisted_items(session: Session, facts: RepoFacts) -> int | None:
    with session.database.reading():
        return facts.open_items and facts.open_items - sum(session.items.counts())


def _listing_is_due(session: Session, facts: RepoFacts) -> bool:
    state = session.state
    with session.database.reading():
        stored = sum(session.items.counts())
    # Without a token, even a page that has not changed counts against the rate limit.
    lasts = min(HOUR, stored * _RELIST_SECONDS_PER_ITEM) if session.api.client.token else HOUR
    is_current = LISTING not in state.walks and 0 <= session.now - (state.listed_at or 0) < lasts
    # A deleted or transferred issue shows in the repo's count at once.
    adds_up = state.unlisted_items in (None, _unlisted_items(session, facts))
    return stored <= ALWAYS_RELISTED or not (is_current and adds_up)


def _recheck(session: Session) -> None:
    """Some changes show in no list, such as a comment being hidden. Each hour, a few issues take their turn."""
    state = session.state
    if 0 <= session.now - state.rechecked_at < HOUR:
        return
    with session.step():
        waiters, threads = set(session.items.with_blockers()), set(session.comments.telling())
        closed = {ref.number for ref in session.elsewhere.sightings() if not ref.repo}
        in_turn = sorted(waiters | threads | closed, key=lambda number: (number <= state.rechecked_up_to, number))
        numbers = in_turn[: min(MOST_RECHECKED, session.spare() // 2)]
        for number in waiters.intersection(numbers):
            session.items.want(Relation.BLOCKERS, number)
        session.elsewhere.doubt(map(Ref, numbers))
        state.rechecked_at, state.rechecked_up_to = session.now, numbers[-1] if numbers else state.rechecked_up_to
    fetch_threads(session, sorted(threads.intersection(numbers)))


def _inherit_overrides(session: Session, facts: RepoFacts) -> None:
    """Copy into a new store what the user told us under a former name. That name's store is left as it is."""
    database = session.database
    if not facts.id:
        return
    for name, overrides in _under_other_names(database.path, facts.id):
        if _leads_to(session, name, facts):
            with database.writing():
                if write_overrides(database, overrides, serial=0):
                    session.overrides = overrides
            return


def _set_overrides_aside(session: Session) -> None:
    """Another repo has taken over the name, and the same numbers mean other issues there. Call inside `writing`."""
    database, session.overrides = session.database, Overrides()
    if read_overrides(database) != Overrides():
        restore_overrides(database)
        copy = database.path.with_suffix(".overrides.json")
        kept = copy.with_name(f"{copy.name}.former-{overrides_serial(database)}")
        write_atomically(kept, copy.read_bytes())
        write_overrides(database, Overrides())
        message = f"Another repo has this name now. Your overrides for the former one are kept as {kept}."
        database.warn("replaced-repo", message)


def _under_other_names(store: Path, repo_id: int) -> list[tuple[str, Overrides]]:
    """The name and overrides of each store beside this one that has the same repo id, the last synced first."""
    found: list[tuple[SyncState, Overrides]] = []
    for other in sorted(set(store.parent.glob("*.db")) - {store}):
        with suppress(StoreError), reading_only(other) as database:
            if database and (state := read_state(database)).repo_id == repo_id:
                found.append((state, read_overrides(database)))
    found.sort(key=lambda pair: pair[0].finished_at or 0, reverse=True)
    return [(state.names[-1], overrides) for state, overrides in found if overrides != Overrides()]


def _leads_to(session: Session, name: str, facts: RepoFacts) -> bool:
    """An id alone is not proof: the other store may have been filled from another server under this host's name."""
    with suppress(LoginError, RepoError):
        return name == facts.name or Api(session.api.client, name).repo().name == facts.name
    return False
