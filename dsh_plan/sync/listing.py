"""The two walks over issues: all that are open, and all that changed."""

from __future__ import annotations

from dsh_plan.errors import SyncError
from dsh_plan.github.api import PAGE_SIZE, CursorExpired
from dsh_plan.model import Ref
from dsh_plan.store.items import CachedPage, Check
from dsh_plan.store.state import CHANGES, LISTING
from dsh_plan.sync.intake import Intake
from dsh_plan.sync.session import Session, since


def list_open_items(session: Session) -> None:
    """The first sync, and later the way to see what `since` misses. A page that has not changed costs little."""
    try:
        _walk_listing(session)
    except CursorExpired:
        # The link may have come from a sync that was cut short, or from a stored page.
        with session.database.writing():
            session.items.forget_pages()
        session.state.walks.pop(LISTING, None)
        _walk_listing(session)


def _walk_listing(session: Session) -> None:
    state, items, first_url = session.state, session.items, session.api.items_url("open")
    while True:
        url = session.cursor(LISTING, first_url)
        with session.database.reading():
            cached = items.page(url)
        page = session.api.items(url, cached.etag if cached else None)
        rows = session.own_items(page)
        intake, numbers = Intake(session, rows, page.date), [item.issue.number for item in rows]
        if not page.unchanged:
            # A full last page looks the same once another follows it, and a 304 would not say so.
            reusable = page.next_url or len(page.rows) < PAGE_SIZE
            cached = CachedPage(page.etag, page.next_url, numbers) if page.etag and reusable else None
        next_url = cached.next_url if cached else page.next_url
        with session.step():
            if LISTING not in state.walks:
                items.begin_listing()
            intake.store()
            items.set_page(url, cached)
            if cached and page.unchanged:
                items.mark_seen(cached.numbers, None)
            walk = session.advance(LISTING, page, next_url)
            state.listed_up_to = max([state.listed_up_to, *numbers])
            if not next_url:
                items.end_listing(first_url)
                if state.listed_at is None:
                    state.items_until = state.comments_until = walk.started
                # Without a token a long listing can take hours, and dating it from its start would leave no pause.
                state.listed_at = walk.started if session.api.client.token else page.date
        done = (walk.pages - 1) * PAGE_SIZE + len(cached.numbers if cached else numbers)
        session.progress("issues", done, max(done, state.expected_items or 0) if next_url else done)
        if not next_url:
            return


def list_changes(session: Session) -> None:
    """Finish a walk that was cut short, and then make one that reaches the present."""
    if CHANGES in session.state.walks:
        try:
            _walk_changes(session)
        except CursorExpired:
            del session.state.walks[CHANGES]
    _walk_changes(session)


def check_unlisted(session: Session) -> None:
    """Ask after each item that the listing left out. It may only have slipped between two pages."""
    with session.database.reading():
        checks = session.items.checks_due()
    session.each("removed issues", list(checks), lambda number: _check(session, number, checks[number]))


def _check(session: Session, number: int, check: int) -> None:
    page = session.api.item(number)
    if page.refusal and check == Check.SUSPECT:
        # Nothing says that it has gone. It is not asked for again, or it could stop every later sync.
        with session.step():
            session.items.mark_seen([number], None)
        raise SyncError(f"GitHub refused to show #{number} ({page.refusal}).", "Try again later.")
    still_here = [item for item in page.rows if item.issue.number == number and not session.ref(item).repo]
    intake = Intake(session, still_here, page.date)
    with session.step():
        intake.store()
        if not still_here:
            session.items.remove(number)
            session.elsewhere.doubt([Ref(number)])
            session.closed.add(number)


def _walk_changes(session: Session) -> None:
    state = session.state
    url: str | None = session.cursor(CHANGES, session.api.items_url("all", since(state.items_until or 0)))
    while url:
        page = session.api.items(url)
        intake, url = Intake(session, session.own_items(page), page.date), page.next_url
        with session.step():
            intake.store()
            walk = session.advance(CHANGES, page, url)
            if not url:
                state.items_until = walk.started
        session.progress("changes", (walk.pages - 1) * PAGE_SIZE + len(page.rows), None)
