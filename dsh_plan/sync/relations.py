"""Native blockers and sub-issues."""

from __future__ import annotations

from functools import partial

from dsh_plan.github.parse import Item
from dsh_plan.model import Ref
from dsh_plan.store.items import Relation
from dsh_plan.sync.session import Session

STAGES = {Relation.BLOCKERS: "blockers", Relation.CHILDREN: "sub-issues"}


def fetch_relations(session: Session) -> None:
    with session.database.reading():
        numbers = session.items.due(Relation.BLOCKERS)
    session.each(STAGES[Relation.BLOCKERS], numbers, partial(fetch_related, session, Relation.BLOCKERS))
    asked: set[int] = set()
    # A child that turns out to have moved leaves its old parent with a count that no longer adds up.
    while True:
        with session.database.reading():
            numbers = [number for number in session.items.due(Relation.CHILDREN) if number not in asked]
        if not numbers:
            return
        asked.update(numbers)
        session.each(STAGES[Relation.CHILDREN], numbers, partial(fetch_related, session, Relation.CHILDREN))


def fetch_related(session: Session, relation: Relation, number: int) -> list[Ref]:
    are_blockers = relation is Relation.BLOCKERS
    related = session.api.blockers(number) if are_blockers else session.api.children(number)
    counted = sum(item.is_open for item in related or ())
    with session.database.reading():
        falls_short = related is None or session.items.expects_more(relation, number, counted, len(related))
    if falls_short:
        # Either the stored count is out of date, or the list leaves out what this login may not see.
        counts = (item.open_blockers if are_blockers else item.open_children for item in session.api.item(number).rows)
        counted = max(counted, next(counts, counted + 1))
    with session.step():
        refs = None if related is None else _refs(session, related, are_blockers)
        session.items.set_related(relation, number, refs, counted, falls_short)
    return refs or []


def _refs(session: Session, related: list[Item], are_blockers: bool) -> list[Ref]:
    """A list of related issues gives their state too, which saves looking them up."""
    for item in related:
        ref = session.ref(item)
        if ref not in session.looked_up and (ref.repo or (are_blockers and not item.is_open)):
            session.elsewhere.put(ref, session.sighting(item, session.now))
            session.sighted.add(ref)
    return [session.ref(item) for item in related]
