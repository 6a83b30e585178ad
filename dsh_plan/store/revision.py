"""Triggers that give the store a new revision whenever its content changes, so that no writer has to remember to.

Every table and column is content unless it is named here. One that is missing costs a replan, and never a wrong plan.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

# Random, so that a new store does not repeat the revisions of the one that it replaces.
_REVISE = "DELETE FROM meta WHERE key = 'revision'; INSERT INTO meta VALUES ('revision', random())"

_NO_CONTENT = "name IN ('meta', 'pages', 'dossiers') OR name GLOB 'plan_*' OR name GLOB 'sqlite_*'"
# When and how a sync last saw a row.
_BOOKKEEPING = frozenset(("digest", "seen_at", "unlisted", "check_due", "etag", "checked_at"))


def watch_content(connection: sqlite3.Connection) -> None:
    """The triggers last as long as the connection, so they always fit the tables. Call it outside a transaction."""
    tables = connection.execute(f"SELECT name FROM sqlite_master WHERE type = 'table' AND NOT ({_NO_CONTENT})")
    for (table,) in tables.fetchall():
        columns = connection.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall()
        for trigger in _triggers(table, [name for (name,) in columns if name not in _BOOKKEEPING]):
            connection.execute(f"CREATE TEMP TRIGGER IF NOT EXISTS {trigger} BEGIN {_REVISE}; END")


def _triggers(table: str, columns: list[str]) -> Iterator[str]:
    def same_in(row: str) -> str:
        return " AND ".join(f"{row}.{name} IS NEW.{name}" for name in columns)

    # A row that replaces its equal changes nothing.
    yield f"{table}_insert BEFORE INSERT ON {table} WHEN NOT EXISTS (SELECT 1 FROM {table} WHERE {same_in(table)})"
    yield f"{table}_update AFTER UPDATE OF {', '.join(columns)} ON {table} WHEN NOT ({same_in('OLD')})"
    yield f"{table}_delete AFTER DELETE ON {table}"
