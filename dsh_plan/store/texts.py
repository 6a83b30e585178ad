"""The stored issues' titles, bodies, labels and blocks, read without making, migrating or moving the store."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dsh_plan.backlog import Issue
from dsh_plan.errors import StoreError
from dsh_plan.store.codec import load_fields, load_reading
from dsh_plan.store.database import connect_to_read, dumps
from dsh_plan.store.layout import MIGRATIONS

_BUSY_SECONDS = 0.5
# The ways in which a damaged row fails to load.
_FAULTS = (sqlite3.Error, OSError, ValueError, LookupError, TypeError, AttributeError)


class Texts:
    """One snapshot of the open issues. Pull requests are left out."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def stamp(self) -> str:
        """Changes whenever an issue may have. A new store counts revisions anew, so the sync's state is part of it."""
        return repr(self._run("SELECT value FROM meta WHERE key IN ('revision', 'sync') ORDER BY key").fetchall())

    def digests(self) -> dict[int, str]:
        """By number. An empty digest vouches for nothing."""
        return dict(self._run("SELECT number, digest FROM items WHERE NOT is_pull_request"))

    def issues(self, numbers: Iterable[int]) -> Iterator[Issue]:
        sql = """SELECT number, fields, reading, body FROM items
                 WHERE number IN (SELECT value FROM json_each(?)) AND NOT is_pull_request ORDER BY number"""
        for number, fields, reading, body in self._run(sql, [dumps(list(numbers))]):
            yield Issue(number, **load_fields(fields), body=body, reading=load_reading(reading))

    def listed(self) -> tuple[set[int], int] | None:
        """The numbers of the open issues and pull requests, and the highest ever listed.

        None until a sync has listed every open item: one that it has not reached would pass for closed.
        """
        sql = """SELECT json_extract(value, '$.listed_at'), json_extract(value, '$.listed_up_to')
                 FROM meta WHERE key = 'sync'"""
        listed_at, up_to = self._run(sql).fetchone() or (None, 0)
        if listed_at is None:
            return None
        numbers = {number for (number,) in self._run("SELECT number FROM items")}
        return numbers, max([up_to, *numbers])

    def areas(self) -> dict[str, int]:
        """How many blocks name each area, commonest first."""
        sql = """SELECT area.value, count(*) FROM items, json_each(items.reading, '$.block.areas') AS area
                 WHERE NOT is_pull_request GROUP BY 1 ORDER BY 2 DESC, 1"""
        return dict(self._run(sql))


@contextmanager
def reading_texts(store: Path) -> Iterator[Texts | None]:
    """None if nothing is stored yet. Raises `StoreError` if the store cannot be read."""
    try:
        if not store.exists():
            yield None
            return
        with closing(connect_to_read(store, _BUSY_SECONDS)) as connection:
            connection.execute("BEGIN")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise StoreError(f"{store} was written by a later dsh-plan.", "Upgrade dsh-plan.")
            yield Texts(connection) if version > 0 else None
    except _FAULTS as fault:
        raise StoreError(f"Cannot read the stored issues in {store}: {fault}.", "Run `dsh-plan sync`.") from None
