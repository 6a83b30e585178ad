"""The stored issues, as the planner takes them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from dsh_plan.backlog import Backlog, Comment, Issue, Reading
from dsh_plan.model import Json, Repo
from dsh_plan.store.codec import (
    HAS_STATEMENTS,
    NOTHING_READ,
    dump_reading,
    load_author,
    load_fields,
    load_reading,
    load_ref,
    load_refs,
)
from dsh_plan.store.comments import HAS_GAP
from dsh_plan.store.database import Database, decoding, dumps, loads
from dsh_plan.store.elsewhere import Elsewhere
from dsh_plan.store.items import AMONG, Relation
from dsh_plan.store.past import Past, dump_closed_reading
from dsh_plan.store.state import CHANGES, LISTING, SyncState
from dsh_plan.times import to_iso

_ITEMS = f"""SELECT number, is_pull_request, created_at, updated_at, fields, reading, json_array(parent,
             parent_elsewhere, blockers, children_elsewhere, {Relation.BLOCKERS.lacking}, {Relation.CHILDREN.lacking})
             FROM items AS own"""
_UNREAD = f"""SELECT number, {HAS_GAP} AS thread, {Relation.BLOCKERS.due} OR {Relation.CHILDREN.due} AS relations
              FROM items AS own WHERE thread OR relations"""
# Of one person's comments that read alike and state no dependency, only the last counts.
_COMMENTS = f"""SELECT number, max(id), max(created_at), author, reading FROM comments WHERE reading != ?
                GROUP BY number, author, reading, CASE WHEN {HAS_STATEMENTS} THEN id END"""


@decoding()
def read_backlog(database: Database, repo: Repo, state: SyncState) -> Backlog:
    sightings = Elsewhere(database).sightings()
    first_listing = state.walks.get(LISTING) if state.listed_at is None else None
    time = first_listing.started if first_listing else state.synced_until
    unread = database.run(_UNREAD).fetchall()
    return Backlog(
        repo,
        tuple(_issues(database)),
        closed=Past(database).read(),
        elsewhere={ref: sighting.state for ref, sighting in sightings.items()},
        outside={ref: sighting.outside for ref, sighting in sightings.items() if sighting.outside},
        looks_up=True,
        private=state.private,
        viewer=state.viewer,
        synced_at=None if time is None else to_iso(time),
        listed_up_to=state.listed_up_to if first_listing else None,
        partial=bool(first_listing or CHANGES in state.walks or unread),
        unread_threads=frozenset(number for number, thread, _ in unread if thread),
        unread_relations=frozenset(number for number, _, relations in unread if relations),
    )


@decoding()
def read_bodies(database: Database, numbers: Iterable[int]) -> dict[int, Issue]:
    """Some items with their bodies, and without their relations and comments."""
    rows = database.run(f"SELECT number, body, fields FROM items WHERE number {AMONG}", dumps(list(numbers)))
    return {number: Issue(number, body=body, **load_fields(fields)) for number, body, fields in rows}


def changed_readings(
    database: Database, of_body: Callable[[str, int, bool, str], Reading], of_comment: Callable[[str, int], Reading]
) -> Iterator[tuple[str, str, int, str]]:
    """Read each text again. Only what differs is given, so memory does not grow with the length of the threads."""
    items = "SELECT number, is_pull_request, coalesce(json_extract(fields, '$.title'), ''), body, reading FROM items"
    for number, is_pull, title, body, stored in database.run(items):
        if (reading := dump_reading(of_body(body, number, bool(is_pull), title))) != stored:
            yield "items", reading, number, body
    for one in Past(database).read(bodies=True):
        reading = dump_closed_reading(of_body(one.body, one.number, one.is_pull_request, one.title))
        if reading != dump_reading(one.reading):
            yield "closed", reading, one.number, one.body
    for identifier, number, body, stored in database.run("SELECT id, number, body, reading FROM comments"):
        if (reading := dump_reading(of_comment(body, number))) != stored:
            yield "comments", reading, identifier, body


def replace_readings(database: Database, changed: Iterable[tuple[str, str, int, str]]) -> None:
    """A text that a sync has changed in the meantime keeps its new reading."""
    for table, *values in changed:
        database.run(f"UPDATE {table} SET reading = ? WHERE rowid = ? AND body = ?", *values)


def _issues(database: Database) -> Iterator[Issue]:
    comments: defaultdict[int, list[Comment]] = defaultdict(list)
    for number, identifier, created_at, author, reading in database.run(_COMMENTS, NOTHING_READ):
        comments[number].append(
            Comment(id=identifier, author=load_author(author), created_at=created_at, reading=load_reading(reading))
        )
    for number, is_pull_request, created_at, updated_at, fields, reading, relations in database.run(_ITEMS):
        given = load_fields(fields)
        given.update(_relations(relations))
        if is_pull_request:
            given["is_pull_request"] = True
        if number in comments:
            given["comments"] = tuple(comments[number])
        yield Issue(number, **given, created_at=created_at, updated_at=updated_at, reading=load_reading(reading))


# Most items have none.
@lru_cache(maxsize=16)
def _relations(text: str) -> Json:
    """Keyword arguments for `Issue`, less those that would repeat its defaults."""
    parent, parent_elsewhere, blockers, children, lacks_blockers, lacks_children = loads(text)
    given = {
        "parent": parent,
        "parent_elsewhere": load_ref(parent_elsewhere),
        "blocked_by": load_refs(blockers),
        "blockers_unread": bool(lacks_blockers),
        "sub_issues": load_refs(children),
        "sub_issues_unread": bool(lacks_children),
    }
    return {name: value for name, value in given.items() if value}
