"""The stored issues and pull requests, their relations, and which of those a sync has still to fetch."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from dsh_plan.backlog import Reading
from dsh_plan.items import Item
from dsh_plan.model import Ref
from dsh_plan.store.codec import dump_fields, dump_reading, dump_refs, load_refs
from dsh_plan.store.database import Database, decoding, dumps

AMONG = "IN (SELECT value FROM json_each(?))"


class Due(IntEnum):
    """Whether a blocker list needs fetching. While it is `UNREAD`, the issue has an open blocker that we lack."""

    NO = 0
    AGAIN = 1
    UNREAD = 2


class Check(IntEnum):
    """Why an item is to be fetched by itself: a listing left it out, or it is about to be started."""

    UNLISTED = 1
    SUSPECT = 2


@dataclass(frozen=True, slots=True)
class Known:
    """What the store last heard of an item, at `seen_at` on the server's clock."""

    digest: str
    seen_at: float
    updated_at: str
    open_blockers: int
    all_blockers: int
    blockers: tuple[Ref, ...]


@dataclass(frozen=True, slots=True)
class CachedPage:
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

    @decoding()
    def known(self, numbers: Iterable[int]) -> dict[int, Known]:
        columns = "number, digest, seen_at, updated_at, open_blockers, all_blockers, blockers"
        rows = self._db.run(f"SELECT {columns} FROM items WHERE number {AMONG}", dumps(list(numbers)))
        return {row[0]: Known(row[1], row[2], row[3], row[4], row[5], load_refs(row[6])) for row in rows}

    def put(self, item: Item, reading: Reading, digest: str, seen_at: float) -> None:
        issue = item.issue
        values = {
            "digest": digest,
            "seen_at": seen_at,
            "is_pull_request": issue.is_pull_request,
            "created_at": issue.created_at,
            "updated_at": issue.updated_at,
            "parent": issue.parent,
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
            self.set_blockers(issue.number, ())
        if not item.all_children:
            self._db.run("UPDATE items SET children_elsewhere = '[]' WHERE number = ?", issue.number)

    def remove(self, number: int) -> None:
        self._db.run("DELETE FROM items WHERE number = ?", number)

    def clear(self) -> None:
        for table in ("items", "elsewhere", "pages"):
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
        self._db.run("UPDATE items SET blockers_due = max(blockers_due, 1) WHERE instr(blockers, ?)", name)
        self._db.run("UPDATE items SET children_due = 1 WHERE instr(children_elsewhere, ?)", name)

    def want_everything(self) -> None:
        self._db.run("UPDATE items SET blockers_due = max(blockers_due, all_blockers > 0), digest = ''")
        self._db.run("UPDATE items SET children_due = 1 WHERE children_elsewhere != '[]'")

    # Native blockers.

    def want_blockers(self, number: int, due: Due) -> None:
        self._db.run("UPDATE items SET blockers_due = max(blockers_due, ?) WHERE number = ?", int(due), number)

    def want_blockers_of_waiters(self, number: int) -> None:
        sql = "UPDATE items SET blockers_due = max(blockers_due, 1) WHERE instr(blockers, ?)"
        self._db.run(sql, dumps(str(Ref(number))))

    def blockers_due(self) -> list[int]:
        return self._db.column("SELECT number FROM items WHERE blockers_due ORDER BY blockers_due DESC, number")

    def set_blockers(self, number: int, refs: Iterable[Ref]) -> None:
        self._db.run("UPDATE items SET blockers = ?, blockers_due = 0 WHERE number = ?", dump_refs(refs), number)

    def give_up_blockers(self, number: int) -> None:
        """Those that are known stand, and the list is asked for again when the item is next listed."""
        self._db.run("UPDATE items SET blockers_due = 0, all_blockers = 0, digest = '' WHERE number = ?", number)

    def count_open(self, refs: Iterable[Ref]) -> int:
        here = "SELECT count(*) FROM items WHERE number = ?"
        elsewhere = "SELECT count(*) FROM elsewhere WHERE ref = ? AND state = 'open'"
        counts = (
            self._db.column(elsewhere, str(ref)) if ref.repo else self._db.column(here, ref.number) for ref in refs
        )
        return sum(count[0] for count in counts)

    # Sub-issues. A child names its parent, so a parent's list is fetched only where the two may disagree.

    def want_children(self, number: int) -> None:
        self._db.run("UPDATE items SET children_due = 1 WHERE number = ?", number)

    def children_due(self) -> list[int]:
        return self._db.column(
            """SELECT number FROM items AS own WHERE children_due OR open_children !=
                (SELECT count(*) FROM items WHERE parent = own.number)
                + (SELECT count(*) FROM json_each(own.children_elsewhere) JOIN elsewhere ON ref = value
                   WHERE state = 'open')"""
        )

    def set_children(self, number: int, refs: list[Ref] | None) -> None:
        """With None, the server has no such list, and what the children say stands."""
        if refs is not None:
            own, others = [ref.number for ref in refs if not ref.repo], [ref for ref in refs if ref.repo]
            self._db.run("UPDATE items SET parent = NULL WHERE parent = ?", number)
            self._db.run(f"UPDATE items SET parent = ? WHERE number {AMONG}", number, dumps(own))
            self._db.run("UPDATE items SET children_elsewhere = ? WHERE number = ?", dump_refs(others), number)
        stored = self._db.column("SELECT children_elsewhere FROM items WHERE number = ?", number)
        found = self._db.column("SELECT count(*) FROM items WHERE parent = ?", number)[0]
        found += sum(self.count_open(load_refs(text)) for text in stored)
        self._db.run("UPDATE items SET children_due = 0, open_children = ? WHERE number = ?", found, number)
