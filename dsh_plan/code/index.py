"""The cache behind likely files: an inverted index of blobs, paths and commits, and a view of it for each checkout.

A document is never changed once it is written, so every worktree and branch can share it.
"""

from __future__ import annotations

import sqlite3
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

# Raise it when the tables, the terms or the files left out change.
CODE_INDEX_VERSION = 1

Kind = Literal["blob", "path", "commit"]

_MOST_VIEWS = 16
_KEYS_AT_ONCE = 500
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, kind TEXT, key TEXT, length INTEGER, time INTEGER, subject TEXT, paths BLOB,
    UNIQUE (kind, key)
);
CREATE TABLE IF NOT EXISTS postings (
    kind TEXT, first INTEGER, term TEXT, entries BLOB, PRIMARY KEY (kind, term, first)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS views (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, root TEXT, paths BLOB, path_ids BLOB, blob_ids BLOB, churn BLOB,
    lengths BLOB, totals BLOB
);
PRAGMA user_version = {CODE_INDEX_VERSION};
COMMIT;
"""


class NewDocument(NamedTuple):
    """A document to add. `terms` is None for a blob that is left out. The last three belong to a commit."""

    key: str
    terms: Mapping[str, int] | None
    time: int = 0
    subject: str = ""
    paths: Sequence[int] = ()


class Change(NamedTuple):
    """A commit, with the ids of its paths."""

    time: int
    subject: str
    paths: Sequence[int]


@dataclass(frozen=True, slots=True)
class IndexView:
    """What one commit sees of the index. The first four have an item for each file; a blob's id is 0 if it is missing.

    `lengths` has each document's number of terms at its id, and 0 for those of other checkouts. `totals` has the
    number of blobs, paths and commits, each followed by their terms in all.
    """

    paths: Sequence[str]
    path_ids: Sequence[int]
    blob_ids: Sequence[int]
    churn: Sequence[float]
    lengths: Sequence[int]
    totals: Sequence[int]

    def size(self, kind: Kind) -> tuple[int, int]:
        at = 2 * ("blob", "path", "commit").index(kind)
        return self.totals[at], self.totals[at + 1]


class CodeIndex:
    """Raises `sqlite3.Error`; and `ValueError` or `zlib.error` if what it holds is garbled."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def prepare(self, *, may_write: bool) -> None:
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if not version and may_write:
            self._connection.executescript(_TABLES)
        elif version != CODE_INDEX_VERSION:
            raise ValueError("The index is of another version.")

    def find(self, kind: Kind, keys: Iterable[str]) -> dict[str, tuple[int, int]]:
        """The id and length of each document that is there. The length is -1 for a blob that is left out."""
        wanted, found = sorted(keys), {}
        for at in range(0, len(wanted), _KEYS_AT_ONCE):
            some = wanted[at : at + _KEYS_AT_ONCE]
            query = f"SELECT key, id, length FROM documents WHERE kind = ? AND key IN ({','.join('?' * len(some))})"
            found.update({key: (id, length) for key, id, length in self._connection.execute(query, (kind, *some))})
        return found

    def add(self, kind: Kind, entries: Sequence[NewDocument]) -> None:
        """All or none. Those that another process has added meanwhile are passed over."""
        with self._writing():
            there, first = self.find(kind, (entry.key for entry in entries)), self.last_id() + 1
            postings: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
            rows = []
            for id, entry in enumerate((entry for entry in entries if entry.key not in there), first):
                for term, times in (entry.terms or {}).items():
                    postings[term].append(id << 8 | (times if times < 255 else 255))
                length = -1 if entry.terms is None else sum(entry.terms.values())
                rows.append((id, kind, entry.key, length, entry.time, entry.subject, array("I", entry.paths)))
            self._connection.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            by_term = ((kind, first, term, postings[term]) for term in sorted(postings))
            self._connection.executemany("INSERT INTO postings VALUES (?, ?, ?, ?)", by_term)

    def postings(self, kind: Kind, term: str) -> Sequence[int]:
        """For each document with the term, in order: its id times 256, plus how often it has the term."""
        rows = self._connection.execute(
            "SELECT entries FROM postings WHERE kind = ? AND term = ? ORDER BY first", (kind, term)
        )
        return array("I", b"".join(entries for (entries,) in rows))

    def change(self, id: int) -> Change:
        [(time, subject, paths)] = self._connection.execute(
            "SELECT time, subject, paths FROM documents WHERE id = ?", (id,)
        )
        return Change(time, subject, array("I", paths))

    def last_id(self) -> int:
        return int(self._connection.execute("SELECT max(id) FROM documents").fetchone()[0] or 0)

    def blobs_read(self) -> int:
        query = "SELECT count(*) FROM documents WHERE kind = 'blob' AND length > 0"
        return int(self._connection.execute(query).fetchone()[0])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Takes the lock once, for many statements."""
        self._connection.execute("BEGIN")
        with self._connection:
            yield

    def view(self, key: str) -> IndexView | None:
        return self._view("WHERE key = ?", key)

    def latest_view(self, root: str) -> IndexView | None:
        """That of this work tree, or else of any."""
        return self._view("WHERE id = (SELECT id FROM views ORDER BY root = ? DESC, id DESC LIMIT 1)", root)

    def save(self, key: str, root: str, view: IndexView) -> None:
        parts = (
            "\0".join(view.paths).encode(),
            array("I", view.path_ids),
            array("I", view.blob_ids),
            array("d", view.churn),
            array("I", view.lengths),
            array("Q", view.totals),
        )
        row = (key, root, *(zlib.compress(part, 1) for part in parts))
        with self._writing():
            self._connection.execute("REPLACE INTO views VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            self._connection.execute("DELETE FROM views WHERE id <= last_insert_rowid() - ?", (_MOST_VIEWS,))

    def _view(self, condition: str, value: str) -> IndexView | None:
        query = f"SELECT paths, path_ids, blob_ids, churn, lengths, totals FROM views {condition}"
        if not (rows := self._connection.execute(query, (value,)).fetchall()):
            return None
        paths, path_ids, blob_ids, churn, lengths, totals = map(zlib.decompress, rows[0])
        return IndexView(
            paths.decode().split("\0") if paths else [],
            array("I", path_ids),
            array("I", blob_ids),
            array("d", churn),
            array("I", lengths),
            array("Q", totals),
        )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield
