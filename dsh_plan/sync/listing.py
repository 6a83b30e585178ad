"""The two walks over issues: all that are open, and all that changed."""

from __future__ import annotations

from dsh_plan.github.api import PAGE_SIZE, CursorExpired, Page
from dsh_plan.items import Item
from dsh_plan.store.items import CachedPage
from dsh_plan.store.state import CHANGES, LISTING
from dsh_plan.sync.intake import Intake
from dsh_plan.sync.session import Session, since


def list_open_items(session: Session) -> None:
    """The first sync, and later the way to see what `since` misses. A page that has not changed costs little."""
    state, items, first_url = session.state, session.items, session.api.open_items_url()
    resumed = LISTING in state.walks
    while True:
        url = session.cursor(LISTING, first_url)
        with session.database.reading():
            cached = items.page(url)
        try:
            page = session.api.items(url, cached.etag if cached else None)
        except CursorExpired:
            if not resumed:
                raise
            del state.walks[LISTING]
            resumed = False
            continue
        intake = _intake(session, page)
        numbers = [item.issue.number for item in page.rows]
        if not page.unchanged:
            # A full last page looks the same once another follows it, and a 304 would not say so.
            reusable = page.next_url or len(numbers) < PAGE_SIZE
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
                state.listed_at = page.date
        done = (walk.pages - 1) * PAGE_SIZE + len(cached.numbers if cached else numbers)
        session.progress("issues", done, max(done, state.expected_items or 0) if next_url else done)
        resumed = False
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
        numbers = session.items.checks_due()
    for done, number in enumerate(numbers):
        session.progress("removed issues", done, len(numbers))
        page = session.api.item(number)
        still_here = [item for item in page.rows if item.issue.number == number and not session.ref(item).repo]
        intake = Intake(session, still_here, page.date)
        with session.step():
            intake.store()
            if not still_here:
                session.items.remove(number)
                session.tally.closed.add(number)
                # A transferred blocker goes on blocking under its new number.
                session.items.want_blockers_of_waiters(number)


def _walk_changes(session: Session) -> None:
    state = session.state
    url: str | None = session.cursor(CHANGES, session.api.changed_items_url(since(state.items_until or 0)))
    while url:
        page = session.api.items(url)
        intake, url = _intake(session, page), page.next_url
        with session.step():
            intake.store()
            walk = session.advance(CHANGES, page, url)
            if not url:
                state.items_until = walk.started
        session.progress("changes", (walk.pages - 1) * PAGE_SIZE + len(page.rows), None)


def _intake(session: Session, page: Page[Item]) -> Intake:
    if page.rows:
        session.learn_name(page.rows[0].repo)
    return Intake(session, page.rows, page.date)
