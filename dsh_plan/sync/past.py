"""The recent past. Once it is listed, the list of changes keeps it current at no further cost."""

from __future__ import annotations

from dsh_plan.backlog import Reading
from dsh_plan.evidence.reading import read_body
from dsh_plan.github.api import CursorExpired
from dsh_plan.github.parse import Item
from dsh_plan.store.state import PAST
from dsh_plan.sync.session import Session
from dsh_plan.times import DAY

KEPT = 1000
# No list of changes shows that a closed issue was deleted or transferred.
_RELIST_SECONDS = DAY


def read_closed(session: Session, items: list[Item]) -> list[tuple[Item, Reading]]:
    return [
        (item, read_body(issue.body, session.names, issue.number, issue.is_pull_request, issue.title))
        for item in items
        if not item.is_open
        for issue in [item.issue]
    ]


def list_past(session: Session) -> None:
    """It takes only the requests that can be spared. The next sync goes on from there."""
    state = session.state
    with session.step():
        _trim(session)
        # A reopened item leaves room for an older one.
        is_short = session.past.listed() < KEPT and not state.past_is_whole
    if PAST in state.walks or is_short or not 0 <= session.now - state.past_listed_at < _RELIST_SECONDS:
        try:
            _walk(session)
        except CursorExpired:
            with session.step():
                state.walks.pop(PAST, None)
                state.past_listed_at = 0


def _walk(session: Session) -> None:
    state, past = session.state, session.past
    for _ in range(session.spare()):
        page = session.api.items(session.cursor(PAST, session.api.recently_closed_url()))
        rows = read_closed(session, session.own_items(page))
        with session.step():
            if PAST not in state.walks:
                past.begin_listing()
            for item, reading in rows:
                past.put(item, reading)
            listed = past.listed()
            walk = session.advance(PAST, page, page.next_url if listed < KEPT else None)
            if not walk.url:
                past.end_listing()
                state.past_listed_at, state.past_is_whole = page.date, not page.next_url
                _trim(session)
        session.progress("closed issues", min(listed, KEPT), KEPT if walk.url else min(listed, KEPT))
        if not walk.url:
            return


def _trim(session: Session) -> None:
    if session.past.trim(KEPT):
        session.state.past_is_whole = False
