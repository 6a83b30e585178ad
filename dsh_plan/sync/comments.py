"""Comments, from the repo-wide list or issue by issue, whichever costs fewer requests."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dsh_plan.backlog import Reading
from dsh_plan.evidence.reading import read_comment
from dsh_plan.github.api import Page
from dsh_plan.github.client import ServerFault
from dsh_plan.github.parse import IssueComment
from dsh_plan.sync.outlook import Outlook, thread_cost
from dsh_plan.sync.session import Session, since
from dsh_plan.times import DAY

_CHANGED = "changed comments"
_ALL = "all comments"
_THREAD = "comments of #"


def fetch_changed_comments(session: Session) -> None:
    """New and edited comments. An edit need not show on the issue."""
    if _CHANGED in session.state.walks:
        _walk_changed(session)
    _walk_changed(session)


def fill_gaps(session: Session) -> None:
    """Fetch comments until each issue has as many as GitHub says."""
    state = session.state
    fetch_threads(session, [int(name.removeprefix(_THREAD)) for name in state.walks if name.startswith(_THREAD)])
    with session.step():
        gaps = session.comments.gaps()
        # Where the changed comments alone make up the count, those still in doubt have been deleted.
        session.comments.settle(session.comments.doubted() - gaps.keys())
    if gaps:
        fill_from_list(session)
        with session.database.reading():
            gaps = session.comments.gaps()
    fetch_threads(session, list(gaps))
    state.walks.pop(_ALL, None)
    state.comment_list_given_up, session.outlook = False, Outlook()


def fill_from_list(session: Session, may_spend: Callable[[float], bool] = lambda cost: True) -> None:
    """Read the list while it pays. `may_spend` is told what all comments are likely to cost, and can pause it."""
    if not session.state.comment_list_given_up:
        # GitHub can time out on a long list every time. Its cursor stays, in case the threads fail too.
        with suppress(ServerFault):
            _walk_list(session, may_spend)


def fetch_threads(session: Session, numbers: list[int]) -> None:
    for done, number in enumerate(numbers):
        session.count_threads(len(numbers) - done)
        session.attempt("comments", number, partial(fetch_thread, session))


def _walk_changed(session: Session) -> None:
    state = session.state
    with session.database.reading():
        one_by_one = thread_cost(session.comments.expected())
    url: str | None = session.cursor(_CHANGED, session.api.comments_url(since(state.comments_until or 0)))
    last = None
    while url:
        spent = state.walks[_CHANGED].pages if _CHANGED in state.walks else 0
        pays = last - spent <= one_by_one if last else spent < one_by_one
        try:
            page = session.api.comments(url) if pays else None
        except ServerFault:
            # New comments still show in the counts. Edits can wait a day where all threads would cost too much.
            if one_by_one > session.spare() and session.now - (state.comments_until or 0) < DAY:
                return
            page = None
        rows, url, last = (_read(session, page), page.next_url, page.last) if page else ([], None, None)
        with session.step():
            session.comments.put(rows)
            if page is None:
                session.comments.doubt()
                state.walks.pop(_CHANGED, None)
                state.comments_until, state.comment_list_given_up = state.items_until, bool(one_by_one)
            elif not (walk := session.advance(_CHANGED, page, url)).url:
                state.comments_until = walk.started


def _walk_list(session: Session, may_spend: Callable[[float], bool]) -> None:
    """Newest first, since old comments are mostly on closed issues."""
    state, outlook = session.state, session.outlook
    with session.database.reading():
        gaps = session.comments.gaps()
    # The list can add a comment, but cannot show that one has gone.
    short, left = {number: gap for number, gap in gaps.items() if gap.stored < gap.expected}, len(gaps)
    oldest = min((gap.created_at for gap in short.values()), default="")
    url: str | None = session.cursor(_ALL, session.api.latest_comments_url(oldest))
    ahead = short
    while url and outlook.pays(ahead):
        cost, reach = outlook.cost(ahead), session.api.client.reach()
        if not may_spend(cost):
            return
        if 0 <= reach - thread_cost(gap.expected for gap in short.values()) < 2 and 2 * cost > reach:
            # The threads only just fit under the rate limit, and the forecast may be wrong.
            break
        session.count_threads(left)
        page = session.api.comments(url)
        if page is None:
            break
        rows, url = _read(session, page), page.next_url
        touched = short.keys() & {row.number for row, _ in rows}
        with session.step():
            session.comments.put(rows)
            filled = touched - session.comments.gaps(touched).keys()
            session.comments.settle(filled)
            walk = session.advance(_ALL, page, url)
            state.comment_list_given_up = not url
        outlook.note(page, walk.pages, saved=thread_cost(short[number].expected for number in filled))
        short = {number: gap for number, gap in short.items() if number not in filled}
        # GitHub's count includes comments that it hides, so the list may pass an issue without filling it.
        reached = max((row.comment.created_at for row in page.rows), default="~")
        ahead = {number: gap for number, gap in short.items() if gap.created_at <= reached}
        left -= len(filled)
    state.comment_list_given_up = state.walks.pop(_ALL, None) is not None or state.comment_list_given_up


def fetch_thread(session: Session, number: int) -> None:
    name = f"{_THREAD}{number}"
    url: str | None = session.cursor(name, session.api.thread_url(number))
    resumed = name in session.state.walks
    while url:
        first = name not in session.state.walks
        page = session.api.comments(url)
        rows, url = (_read(session, page), page.next_url) if page else ([], None)
        with session.step():
            if first:
                session.comments.doubt(number)
            session.comments.put(rows)
            if page:
                session.advance(name, page, url)
            else:
                session.state.walks.pop(name, None)
                session.items.doubt(number)
            # The pages that an earlier sync stored may have been dropped since. Then the gap stays open.
            if not url and not (resumed and session.comments.gaps([number])):
                session.comments.settle([number])


def _read(session: Session, page: Page[IssueComment]) -> list[tuple[IssueComment, Reading]]:
    """Read the comments that are on open items."""
    with session.database.reading():
        still_open = session.items.last_seen({row.number for row in page.rows})
    rows = (row for row in page.rows if row.number in still_open)
    return [(row, read_comment(row.comment.body, session.names, row.number)) for row in rows]
