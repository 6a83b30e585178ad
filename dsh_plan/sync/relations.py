"""Native blockers, sub-issues, and the state of what is waited for in other repos."""

from __future__ import annotations

from dsh_plan.items import Item
from dsh_plan.model import Ref
from dsh_plan.store.elsewhere import Sighting
from dsh_plan.store.overrides import read_overrides
from dsh_plan.sync.session import Session

# Anyone can name thousands of issues in a comment. The rest wait for the next sync.
MOST_LOOKUPS = 200


def fetch_blockers(session: Session) -> None:
    with session.database.reading():
        numbers = session.items.blockers_due()
    for done, number in enumerate(numbers):
        session.progress("blockers", done, len(numbers))
        blockers = session.api.blockers(number)
        with session.step():
            if blockers is None:
                session.items.give_up_blockers(number)
            else:
                session.items.set_blockers(number, _refs(session, blockers))


def fetch_children(session: Session) -> None:
    asked: set[int] = set()
    # A child that turns out to have moved leaves its old parent with a count that no longer adds up.
    while True:
        with session.database.reading():
            numbers = [number for number in session.items.children_due() if number not in asked]
        if not numbers:
            return
        asked.update(numbers)
        for done, number in enumerate(numbers):
            session.progress("sub-issues", done, len(numbers))
            children = session.api.children(number)
            with session.step():
                session.items.set_children(number, None if children is None else _refs(session, children))


def look_up_elsewhere(session: Session) -> None:
    """Nothing here changes when an issue of another repo closes, so each is asked after on every sync."""
    with session.step():
        wanted = session.elsewhere.wanted() | {ref for _, ref in read_overrides(session.database).added if ref.repo}
        session.elsewhere.keep_only(wanted)
        known = session.elsewhere.sightings()
    refs = sorted(wanted - session.sighted, key=lambda ref: (known[ref].checked_at if ref in known else 0, ref))
    for done, ref in enumerate(refs[:MOST_LOOKUPS]):
        session.progress("other repos", done, min(len(refs), MOST_LOOKUPS))
        before = known.get(ref)
        page = session.api.item(ref.number, ref.repo, before.etag if before else None)
        if before and page.unchanged:
            sighting = Sighting(before.state, before.etag, page.date)
        else:
            sighting = Sighting(_state(page.rows[0]) if page.rows else "unreadable", page.etag, page.date)
        with session.step():
            session.elsewhere.put(ref, sighting)


def _refs(session: Session, related: list[Item]) -> list[Ref]:
    """A list of related issues gives the state of those in other repos too, which saves looking them up."""
    for item in related:
        if (ref := session.ref(item)).repo:
            session.elsewhere.put(ref, Sighting(_state(item), None, session.now))
            session.sighted.add(ref)
    return [session.ref(item) for item in related]


def _state(item: Item) -> str:
    return "open" if item.is_open else "closed"
