"""One sync, stage by stage. Each stage finds its own work in the store, so any of them may be cut short."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection

from dsh_plan.errors import SyncError
from dsh_plan.github.api import Api
from dsh_plan.github.client import Client
from dsh_plan.model import Repo
from dsh_plan.store.database import Database
from dsh_plan.store.overrides import release_closed
from dsh_plan.store.state import LISTING, SyncState
from dsh_plan.sync.comments import fetch_changed_comments, fill_gaps
from dsh_plan.sync.listing import check_unlisted, list_changes, list_open_items
from dsh_plan.sync.relations import fetch_blockers, fetch_children, look_up_elsewhere
from dsh_plan.sync.renaming import inherit_overrides
from dsh_plan.sync.report import Progress, SyncReport
from dsh_plan.sync.rereading import reread_if_outdated
from dsh_plan.sync.session import Session
from dsh_plan.times import to_iso

ALWAYS_RELISTED = 500
RELIST_SECONDS = 3600


def run_sync(
    repo: Repo,
    client: Client,
    database: Database,
    progress: Progress,
    *,
    full: bool = False,
    quick: bool = False,
    suspects: Collection[int] = (),
) -> SyncReport:
    """`full` trusts nothing that is stored. A `quick` sync never lists a large repo again.

    The `suspects` are fetched one by one, whether or not GitHub reports a change to them.
    """
    session = Session(repo, Api(client, repo.slug), database, progress)
    progress("repo", 0, None)
    session.state.running = True
    _identify(session, full)
    reread_if_outdated(database, repo)
    state = session.state
    from_nothing = not state.has_issues
    if state.listed_at is None:
        list_open_items(session)
    if not from_nothing:
        if full:
            _doubt_everything(session)
        list_changes(session)
        with session.step():
            release_closed(database)
            session.items.want_check(suspects)
        if not full:
            # What the changes left to fetch goes first, or a tight rate limit would be spent on listings for ever.
            _fetch_relations(session)
        fetch_changed_comments(session)
        if not full:
            fill_gaps(session)
        if _listing_is_due(session, quick):
            list_open_items(session)
    _fetch_relations(session)
    fill_gaps(session)
    reread_if_outdated(database, repo)
    look_up_elsewhere(session)
    # A sub-issue found closed in another repo leaves its parent with a count that no longer adds up.
    fetch_children(session)
    with session.step():
        release_closed(database)
        issues, pull_requests = session.items.counts()
        state.finished_at, state.expected_items, state.running = time.time(), issues + pull_requests, False
    tally = session.tally
    return SyncReport(
        repo=repo.slug,
        synced_until=None if state.synced_until is None else to_iso(state.synced_until),
        issues=issues,
        pull_requests=pull_requests,
        new=len(tally.new),
        updated=len(tally.updated - tally.new - tally.closed),
        closed=len(tally.closed),
        requests=client.requests,
    )


def _identify(session: Session, full: bool) -> None:
    """Whether the repo is private, what it is now called, and whose token this is."""
    api, token = session.api, session.api.client.token
    credential = hashlib.sha256(f"{session.repo} {token.secret}".encode()).hexdigest()[:12] if token else ""
    if full or session.state.credential != credential:
        facts = api.repo()
        if session.state.repo_id is None:
            inherit_overrides(session, facts)
        try:
            viewer = api.viewer()
        except SyncError:
            # The plan can do without it for now. The next sync asks again.
            viewer, credential = None, "unknown"
        with session.step():
            if facts.id and session.state.repo_id not in (None, facts.id):
                # Another repo has taken over the name.
                session.items.clear()
                session.state = SyncState(running=True)
            state = session.state
            state.repo_id, state.private, state.expected_items = facts.id, facts.private, facts.open_items
            state.viewer, state.credential = viewer, credential
            session.learn_name(session.repo.slug)
            session.learn_name(facts.name)
    api.slug = session.state.names[-1]


def _doubt_everything(session: Session) -> None:
    with session.step():
        session.items.want_everything()
        session.comments.doubt()
        session.state.walks, session.state.listed_at = {}, 0.0
        session.state.comment_list_given_up = False


def _fetch_relations(session: Session) -> None:
    check_unlisted(session)
    fetch_blockers(session)
    fetch_children(session)


def _listing_is_due(session: Session, quick: bool) -> bool:
    with session.database.reading():
        if sum(session.items.counts()) <= ALWAYS_RELISTED:
            return True
    age = session.now - (session.state.listed_at or 0)
    return not quick and (LISTING in session.state.walks or not 0 <= age < RELIST_SECONDS)
