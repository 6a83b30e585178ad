"""The recent past: the closed issues and pull requests that were updated last."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dsh_plan.backlog import Closed, Reading
from dsh_plan.store.codec import dump_author, dump_reading, load_author, load_reading
from dsh_plan.store.database import Database, decoding, dumps
from dsh_plan.store.items import AMONG

if TYPE_CHECKING:
    from dsh_plan.github.parse import Item

_COLUMNS = """number, title, author, labels, is_pull_request, ending, closed_by, created_at, closed_at, updated_at,
              parent, reading"""


def dump_closed_reading(reading: Reading) -> str:
    """Every replan loads it, so it holds only what bears on other issues."""
    pull = Reading(closes=reading.closes, hedged=reading.hedged, reverts=reading.reverts)
    return dump_reading(replace(pull, mentions=reading.mentions, parent=reading.parent))


def _load(row: Sequence[Any]) -> Closed:
    number, title, author, labels, is_pull, *plain, reading, body = row
    head = number, title, load_author(author), tuple(json.loads(labels)), bool(is_pull)
    return Closed._make((*head, *plain, load_reading(reading), body))


class Past:
    def __init__(self, database: Database) -> None:
        self._db = database

    @decoding()
    def read(self, *, bodies: bool = False) -> tuple[Closed, ...]:
        """By number. One that is also among the open items is left out until a sync has settled which it is."""
        sql = f"SELECT {_COLUMNS}, {'body' if bodies else repr('')} FROM closed"
        rows = self._db.run(f"{sql} WHERE number NOT IN (SELECT number FROM items) ORDER BY number")
        return tuple(map(_load, rows))

    @decoding()
    def find(self, numbers: Iterable[int]) -> tuple[Closed, ...]:
        sql = f"SELECT {_COLUMNS}, '' FROM closed WHERE number {AMONG} ORDER BY number"
        return tuple(map(_load, self._db.run(sql, dumps(list(numbers)))))

    def put(self, item: Item, reading: Reading) -> None:
        issue = item.issue
        self._db.run(
            f"INSERT OR REPLACE INTO closed ({_COLUMNS}, body) VALUES (?{', ?' * 12})",
            *(issue.number, issue.title, dump_author(issue.author), dumps(issue.labels), issue.is_pull_request),
            *(item.ending, item.closed_by, issue.created_at, item.closed_at or issue.updated_at, issue.updated_at),
            *(issue.parent, dump_closed_reading(reading), issue.body),
        )

    def remove(self, numbers: Iterable[int]) -> None:
        self._db.run(f"DELETE FROM closed WHERE number {AMONG}", dumps(list(numbers)))

    def parents(self, numbers: Iterable[int]) -> dict[int, int | None]:
        return dict(self._db.run(f"SELECT number, parent FROM closed WHERE number {AMONG}", dumps(list(numbers))))

    def trim(self, most: int) -> bool:
        """Whether there were more."""
        beyond = "SELECT number FROM closed ORDER BY updated_at DESC, number DESC LIMIT -1 OFFSET ?"
        return bool(self._db.run(f"DELETE FROM closed WHERE number IN ({beyond})", most).rowcount)

    # A listing. What it does not name has been deleted, has been transferred or is too old.

    def begin_listing(self) -> None:
        self._db.run("UPDATE closed SET unlisted = 1")

    def listed(self) -> int:
        return int(self._db.column("SELECT count(*) FROM closed WHERE NOT unlisted")[0])

    def end_listing(self) -> None:
        self._db.run("DELETE FROM closed WHERE unlisted")
