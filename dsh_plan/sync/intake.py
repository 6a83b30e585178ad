"""Store the items of one page, and note which of their relations need fetching."""

from __future__ import annotations

import hashlib

from dsh_plan.evidence.reading import read_body
from dsh_plan.github.parse import Item
from dsh_plan.model import Ref
from dsh_plan.store.items import LastSeen, Relation
from dsh_plan.sync.endings import note_reopenings
from dsh_plan.sync.past import read_closed
from dsh_plan.sync.session import Session
from dsh_plan.times import to_seconds

# Times go by the second, so an item seen this soon after a change may have changed again with no sign of it.
_SAME_MOMENT = 2


class Intake:
    """Making one reads the texts, which is slow; `store` then needs the write lock only briefly."""

    def __init__(self, session: Session, items: list[Item], seen_at: float) -> None:
        self._session, self._seen_at = session, seen_at
        self._items = {item.issue.number: item for item in items}
        with session.database.reading():
            self._before = session.items.last_seen(self._items)
        self._closed = read_closed(session, items)
        self._digests = {n: _digest(item) for n, item in self._items.items() if item.is_open}
        self._readings = {
            number: read_body(item.issue.body, session.names, number, item.issue.is_pull_request, item.issue.title)
            for number, item in self._items.items()
            if item.is_open and (number not in self._before or self._before[number].digest != self._digests[number])
        }

    def store(self) -> None:
        note_reopenings(self._session, self._items.values())
        self._store_past()
        items = self._session.items
        for number, item in self._items.items():
            if number in self._readings:
                items.put(item, self._readings[number], self._digests[number], self._seen_at)
            elif not item.is_open:
                items.remove(number)
                self._session.elsewhere.put(Ref(number), self._session.sighting(item, self._seen_at))
            self._count(item, self._before.get(number))
        for number in self._digests:
            self._want_relations(self._items[number], self._before.get(number))
        changed = self._readings.keys() & self._before.keys()
        items.want_blockers_of_waiters({Ref(number): self._items[number].open_waiters for number in changed})
        items.mark_seen(self._digests, self._seen_at)

    def _store_past(self) -> None:
        past = self._session.past
        parents = past.parents(self._items)
        past.remove(parents)
        for item, reading in self._closed:
            past.put(item, reading)
        for number, item in self._items.items():
            # A closed sub-issue that comes or goes leaves its parent's count of open ones as it was.
            for parent in {parents.get(number)} ^ {None if item.is_open else item.issue.parent}:
                if parent:
                    self._session.items.want(Relation.CHILDREN, parent)

    def _count(self, item: Item, before: LastSeen | None) -> None:
        session, number = self._session, item.issue.number
        if item.issue.is_pull_request:
            return
        if before and not item.is_open:
            session.closed.add(number)
        elif before and before.updated_at != item.issue.updated_at:
            session.updated.add(number)
        elif not before and item.is_open:
            session.new.add(number)

    def _want_relations(self, item: Item, before: LastSeen | None) -> None:
        items, number, updated_at = self._session.items, item.issue.number, item.issue.updated_at
        touched = before is not None and (
            before.updated_at != updated_at or before.seen_at <= to_seconds(updated_at) + _SAME_MOMENT
        )
        if item.all_children and touched:
            items.want(Relation.CHILDREN, number)
        if item.all_blockers and (touched or before is None or before.all_blockers != item.all_blockers):
            items.want(Relation.BLOCKERS, number)


def _digest(item: Item) -> str:
    return hashlib.blake2b(repr(item).encode(), digest_size=12).hexdigest()
