"""The stored issues and pull requests, their relations, and which of those a sync has still to fetch."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from enum import Enum, IntEnum
from typing import TYPE_CHECKING, NamedTuple

from dsh_plan.backlog import Reading
from dsh_plan.model import Ref
from dsh_plan.store.codec import HAS_STATEMENTS, dump_fields, dump_reading, dump_ref, dump_refs
from dsh_plan.store.database import Database, dumps

if TYPE_CHECKING:
    from dsh_plan.github.parse import Item

AMONG = "IN (SELECT value FROM json_each(?))"


def _open_among(column: str) -> str:
    return f"""CASE own.{column} WHEN '[]' THEN 0 ELSE (SELECT count(*) FROM json_each(own.{column})
        WHERE CASE WHEN value GLOB '#*'
        THEN EXISTS (SELECT 1 FROM items WHERE number = CAST(substr(value, 2) AS INTEGER))
        ELSE EXISTS (SELECT 1 FROM elsewhere WHERE ref = value AND state = 'open') END) END"""


class Relation(Enum):
    """A list is due when it is flagged, or GitHub's count of its open issues is not the number `found` in the store.

    Once fetched, the count is set to that number, and the `unread` column says if more were counted. `due` and
    `lacking` are SQL about the item `own`. It is lacking if GitHub counts more open relatives than the store has.
    """

    BLOCKERS = "blockers", _open_among("blockers")
    CHILDREN = (
        "children",
        f"((SELECT count(*) FROM items WHERE parent = own.number) + {_open_among('children_elsewhere')})",
    )

    def __init__(self, name: str, found: str) -> None:
        self.flag, self.counted, self.unread, self.found = f"{name}_due", f"open_{name}", f"{name}_unread", found
        self.due = f"({self.flag} OR {self.counted} != {found})"
        self.lacking = f"({self.unread} OR ({self.counted} AND {self.counted} > {found}))"


class Check(IntEnum):
    """Why an item is to be fetched by itself: a listing left it out, or it is about to be started."""

    UNLISTED = 1
    SUSPECT = 2


class LastSeen(NamedTuple):
    """What the store last heard of an item, at `seen_at` on the server's clock."""

    digest: str
    seen_at: float
    updated_at: str
    all_blockers: int


class CachedPage(NamedTuple):
    etag: str
    next_url: str | None
    numbers: list[int]


class Items:
    def __init__(self, database: Database) -> None:
        self._db = database

    def counts(self) -> tuple[int, int]:
        """How many issues, and how many pull requests."""
        total, pulls = self._db.run("SELECT count(*), total(is_pull_request) FROM items").fetchone()
        return total - int(pulls), int(pulls)

    def last_seen(self, numbers: Iterable[int]) -> dict[int, LastSeen]:
        sql = f"SELECT number, digest, seen_at, updated_at, all_blockers FROM items WHERE number {AMONG}"
        return {number: LastSeen(*rest) for number, *rest in self._db.run(sql, dumps(list(numbers)))}

    def put(self, item: Item, reading: Reading, digest: str, seen_at: float) -> None:
        issue = item.issue
        values = {
            "digest": digest,
            "seen_at": seen_at,
            "is_pull_request": issue.is_pull_request,
            "created_at": issue.created_at,
            "updated_at": issue.updated_at,
            "parent": issue.parent,
            "parent_elsewhere": dump_ref(issue.parent_elsewhere),
            "blockers_unread": False,
            "children_unread": False,
            "open_blockers": item.open_blockers,
            "all_blockers": item.all_blockers,
            "open_children": item.open_children,
            "comments_expected": issue.comment_count,
            "fields": dump_fields(issue),
            "reading": dump_reading(reading),
            "body": issue.body,
        }
        self._db.run(
            f"INSERT INTO items (number, {', '.join(values)}) VALUES (?{', ?' * len(values)}) "
            f"ON CONFLICT (number) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in values)}",
            issue.number,
            *values.values(),
        )
        if not issue.comment_count:
            self._db.run("DELETE FROM comments WHERE number = ?", issue.number)
        if not item.all_blockers:
            self._db.run("UPDATE items SET blockers = '[]', blockers_due = 0 WHERE number = ?", issue.number)
        if not item.all_children:
            self._db.run("UPDATE items SET children_elsewhere = '[]' WHERE number = ?", issue.number)

    def remove(self, number: int) -> None:
        self._db.run("DELETE FROM items WHERE number = ?", number)

    def clear(self) -> None:
        for table in ("items", "closed", "elsewhere", "pages", "tiers"):
            self._db.run(f"DELETE FROM {table}")

    # The listing of open items. What it does not name is checked one by one.

    def begin_listing(self) -> None:
        self._db.run("UPDATE items SET unlisted = 1")

    def mark_seen(self, numbers: Iterable[int], seen_at: float | None) -> None:
        sql = f"UPDATE items SET unlisted = 0, check_due = 0, seen_at = coalesce(?, seen_at) WHERE number {AMONG}"
        self._db.run(sql, seen_at, dumps(list(numbers)))

    def end_listing(self, first_url: str) -> None:
        self._db.run("UPDATE items SET unlisted = 0, check_due = ? WHERE unlisted", int(Check.UNLISTED))
        self._db.run(
            "DELETE FROM pages WHERE url != ?1 AND url NOT IN (SELECT next_url FROM pages WHERE next_url IS NOT NULL)",
            first_url,
        )

    def want_check(self, numbers: Iterable[int]) -> None:
        """Have these items and their ancestors fetched again, with their blockers."""
        self._db.run(
            """WITH RECURSIVE family (number) AS (
                   SELECT value FROM json_each(?) UNION SELECT parent FROM items JOIN family USING (number)
               )
               UPDATE items SET check_due = coalesce(nullif(check_due, 0), ?),
                   blockers_due = max(blockers_due, all_blockers > 0)
               WHERE number IN family""",
            dumps(list(numbers)),
            int(Check.SUSPECT),
        )

    def checks_due(self) -> dict[int, int]:
        return dict(self._db.run("SELECT number, check_due FROM items WHERE check_due"))

    def page(self, url: str) -> CachedPage | None:
        """None once its items have changed in the store: a 304 would then vouch for what we no longer have."""
        row = self._db.run("SELECT etag, next_url, numbers, digests FROM pages WHERE url = ?", url).fetchone()
        return CachedPage(row[0], row[1], json.loads(row[2])) if row and row[3] == self._digests(row[2]) else None

    def set_page(self, url: str, page: CachedPage | None) -> None:
        self._db.run("DELETE FROM pages WHERE url = ?", url)
        if page:
            numbers = dumps(page.numbers)
            values = (url, page.etag, page.next_url, numbers, self._digests(numbers))
            self._db.run("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", *values)

    def forget_pages(self) -> None:
        self._db.run("DELETE FROM pages")

    def _digests(self, numbers: str) -> str:
        return " ".join(self._db.column(f"SELECT digest FROM items WHERE number {AMONG} ORDER BY number", numbers))

    def doubt(self, number: int) -> None:
        """Have the item taken in afresh when it is next listed."""
        self._db.run("UPDATE items SET digest = '' WHERE number = ?", number)

    def want_relations_in(self, repo: str) -> None:
        name = f'"{repo}#'
        self._db.run("UPDATE items SET blockers_due = 1 WHERE instr(blockers, ?)", name)
        self._db.run("UPDATE items SET children_due = 1 WHERE instr(children_elsewhere, ?)", name)

    def want_everything(self) -> None:
        self._db.run("UPDATE items SET blockers_due = max(blockers_due, all_blockers > 0), digest = ''")
        self._db.run("UPDATE items SET children_due = 1 WHERE children_elsewhere != '[]'")

    # Native blockers and sub-issues. A child names its parent, so most parents' lists are never fetched.

    def want(self, relation: Relation, number: int) -> None:
        self._db.run(f"UPDATE items SET {relation.flag} = 1 WHERE number = ?", number)

    def want_blockers_of_waiters(self, counts: Mapping[Ref, int | None]) -> None:
        """A swapped blocker leaves the waiter's counts as they were, but the old one now blocks fewer than we hold."""
        if counted := {str(ref): count for ref, count in counts.items() if count is not None}:
            waiters: dict[str, list[int]] = {}
            for number, ref in self._db.run(
                f"SELECT number, value FROM items, json_each(blockers) WHERE blockers != '[]' AND value {AMONG}",
                dumps(list(counted)),
            ):
                waiters.setdefault(ref, []).append(number)
            doubted = [number for ref, own in waiters.items() if len(own) > counted[ref] for number in own]
            self._db.run(f"UPDATE items SET blockers_due = 1 WHERE number {AMONG}", dumps(doubted))

    def due(self, relation: Relation) -> list[int]:
        sql = f"SELECT number FROM items AS own WHERE {relation.due} ORDER BY {relation.counted} = 0, number"
        return self._db.column(sql)

    def expects_more(self, relation: Relation, number: int, open_count: int, total: int) -> bool:
        """Whether a list with so many issues is shorter than GitHub has led us to expect."""
        more = f"{relation.counted} + {relation.unread} > ?2"
        whole = "all_blockers <= ?3" if relation is Relation.BLOCKERS else "?3 IS NULL"
        sql = f"SELECT 1 FROM items WHERE number = ?1 AND {more} AND NOT {whole}"
        return bool(self._db.column(sql, number, open_count, total))

    def set_related(self, relation: Relation, number: int, refs: list[Ref] | None, counted: int, asked: bool) -> None:
        """With no `refs`, those that are known stand. `counted` are open; the item itself was `asked` for that."""
        if refs is not None and relation is Relation.BLOCKERS:
            self._db.run("UPDATE items SET blockers = ? WHERE number = ?", dump_refs(refs), number)
        elif refs is not None:
            own, others = [ref.number for ref in refs if not ref.repo], [ref for ref in refs if ref.repo]
            self._db.run("UPDATE items SET parent = NULL WHERE parent = ?", number)
            self._db.run(
                f"UPDATE items SET parent = ?, parent_elsewhere = NULL WHERE number {AMONG}", number, dumps(own)
            )
            self._db.run("UPDATE items SET children_elsewhere = ? WHERE number = ?", dump_refs(others), number)
        if refs is not None and relation is Relation.CHILDREN and counted <= self._found(relation, number):
            # A parent's `updated_at` does not show that it has gained or lost a closed sub-issue.
            self._db.run(
                """UPDATE items SET digest = '', fields = json_set(fields, '$.sub_issue_count', ?2)
                   WHERE number = ?1 AND coalesce(json_extract(fields, '$.sub_issue_count'), 0) != ?2""",
                number,
                len(refs),
            )
        sql = f"SELECT {relation.counted}, {relation.found} FROM items AS own WHERE number = ?"
        for stored, found in self._db.run(sql, number).fetchall():
            unread = counted > found
            # The next listing is to bring GitHub's count back, unless that would only show the same hidden issues.
            if refs is None or (not asked if unread else stored != found):
                self.doubt(number)
            changes = f"{relation.flag} = 0, {relation.counted} = ?, {relation.unread} = ?"
            self._db.run(f"UPDATE items SET {changes} WHERE number = ?", found, unread, number)

    def _found(self, relation: Relation, number: int) -> int:
        return sum(self._db.column(f"SELECT {relation.found} FROM items AS own WHERE number = ?", number))

    def name_others(self) -> bool:
        """Whether any item or comment may name a blocker, or a relative that is not stored."""
        sql = f"""SELECT 1 FROM items WHERE blockers != '[]' OR children_elsewhere != '[]' OR parent_elsewhere NOT NULL
                     OR {HAS_STATEMENTS} OR json_type(reading, '$.block.dependsOn') NOT NULL
                     OR instr(json_extract(reading, '$.parts'), '/')
                 UNION ALL SELECT 1 FROM comments WHERE {HAS_STATEMENTS} LIMIT 1"""
        return bool(self._db.column(sql))

    def with_blockers(self) -> list[int]:
        return self._db.column("SELECT number FROM items WHERE all_blockers")
