"""Which issues, open or recently closed, hold which terms: a cache beside the store, so that a search reads few issues.

It holds counts and no scores, so an updated index answers exactly as a new one does.
"""

from __future__ import annotations

import hashlib
import heapq
import json
import math
import sqlite3
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from dsh_plan.similar.terms import SHARED_BY, Terms, Vector, body_lines, rarity, terms_of
from dsh_plan.store.database import Database, create_private, dumps
from dsh_plan.store.items import AMONG
from dsh_plan.store.readonly import closed_digests, issue_digests, issues_stamp, stored_texts

_BUSY_SECONDS = 0.5

# Raise it when the tables change, or what `terms.py` takes for a line or a term.
INDEX_VERSION = 3

_TABLES = (
    "CREATE TABLE stamp (value TEXT NOT NULL, issues INTEGER NOT NULL)",
    "CREATE TABLE digests (number INTEGER PRIMARY KEY, digest TEXT NOT NULL)",
    "CREATE TABLE closed (number INTEGER PRIMARY KEY)",
    # `title` is JSON. `body` has terms with spaces between them, and `counts` 32 bits for each: that is much faster.
    """CREATE TABLE issues (
        number INTEGER PRIMARY KEY, title TEXT NOT NULL, counts BLOB NOT NULL, body TEXT NOT NULL, lines BLOB NOT NULL
    )""",
    # `holders` is an array of 64-bit entries: an issue's number, and in the low byte the term's weight in that issue.
    "CREATE TABLE terms (key TEXT PRIMARY KEY, holders BLOB NOT NULL)",
    "CREATE TABLE lines (key INTEGER PRIMARY KEY, holders BLOB NOT NULL)",
)
_APPEND = """INSERT INTO terms VALUES (?, ?)
             ON CONFLICT (key) DO UPDATE SET holders = CAST(holders || excluded.holders AS BLOB)"""
_ENTRY_BYTES, _WEIGHT_BITS, _TOP_WEIGHT = 8, 8, 255
# A shortlist is drawn from a query's rarest terms, until they have named this many holders.
_HOLDERS_READ = 20_000
_RARITIES_KEPT = 100_000

# Texts are indexed so many characters at a time. Each batch rewrites the holders of common terms; all at once, they
# would take several times their size in memory.
_BATCH_CHARACTERS = 5_000_000

_no_holders = partial(array, "q")

Result = TypeVar("Result")
Key = TypeVar("Key", str, int)


class TermIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._issues = 0
        self._rarities: dict[str, float] = {}

    def ask(self, store: Database, question: Callable[[TermIndex], Result]) -> Result:
        """Bring the index up to date with the store, and answer from that state of it."""
        stamp = issues_stamp(store)
        with self._db:
            self._db.execute("BEGIN")
            if self._stamp() == stamp:
                return question(self)
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if self._stamp() is None:
                for statement in (*_TABLES, f"PRAGMA user_version = {INDEX_VERSION}"):
                    self._db.execute(statement)
            self._update(store)
            self._db.execute("DELETE FROM stamp")
            self._db.execute("INSERT INTO stamp VALUES (?, ?)", (stamp, self._issues))
            return question(self)

    def terms(self, numbers: Iterable[int]) -> dict[int, Terms]:
        rows = self._among("SELECT number, title, counts, body FROM issues WHERE number", numbers)
        return {
            number: Terms(json.loads(title), dict(zip(body.split(), array("I", counts), strict=True)))
            for number, title, counts, body in rows
        }

    def titles(self) -> Iterator[tuple[int, Terms]]:
        """Every issue's terms without those of its body, by number."""
        for number, title in self._db.execute("SELECT number, title FROM issues ORDER BY number"):
            yield number, Terms(json.loads(title), {})

    def closed(self) -> set[int]:
        return {number for (number,) in self._db.execute("SELECT number FROM closed")}

    def __len__(self) -> int:
        return self._issues

    def terms_of_text(self, title: str, body: str) -> Terms:
        """The terms that a text would have as a stored issue."""
        lines = {_line_key(line): line for line in body_lines(body)}
        shared = {lines[key] for key, holders in self._counts("lines", lines).items() if holders >= SHARED_BY}
        return terms_of(title, lines.values(), shared)

    def rarities(self, texts: Iterable[Terms]) -> dict[str, float]:
        """Of these texts' terms, and perhaps of others."""
        if len(self._rarities) > _RARITIES_KEPT:
            self._rarities = {}
        known = self._rarities
        if wanted := {term for one in texts for part in (one.title, one.body) for term in part if term not in known}:
            counts = self._counts("terms", wanted)
            known.update({term: rarity(counts.get(term, 0), self._issues) for term in wanted})
        return known

    def shortlist(
        self,
        query: Vector,
        most: int,
        exclude: Collection[int],
        *,
        among: Collection[int] | None = None,
        effort: int | None = None,
    ) -> list[int]:
        """The issues that are likely to be nearest the query. It weighs at most `effort` holders, if that is given."""
        counts, rare, read = self._counts("terms", query), [], 0
        for term in sorted(counts, key=lambda term: (counts[term] / query[term], term)):
            if read < (effort or _HOLDERS_READ):
                rare.append(term)
                read += counts[term]
        promise: defaultdict[int, float] = defaultdict(float)
        for term, holders in sorted(self._holders("terms", rare).items()):
            weight = query[term] * rarity(len(holders), self._issues)
            for entry in holders[-effort:] if effort else holders:
                promise[entry >> _WEIGHT_BITS] += weight * (entry & _TOP_WEIGHT)
        wanted = promise.keys() if among is None else promise.keys() & among
        return heapq.nlargest(most, sorted(wanted - set(exclude)), key=promise.__getitem__)

    def _stamp(self) -> str | None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            return None
        if version != INDEX_VERSION:
            raise sqlite3.DatabaseError("the index is from another version")
        stamp, self._issues = self._db.execute("SELECT value, issues FROM stamp").fetchone()
        return str(stamp)

    def _update(self, store: Database) -> None:
        closed, indexed = closed_digests(store), dict(self._db.execute("SELECT number, digest FROM digests"))
        digests = issue_digests(store) | closed
        self._issues = len(digests)
        changed = {n for n in digests.keys() | indexed.keys() if not digests.get(n) or digests[n] != indexed.get(n)}
        if not changed:
            return
        kept, later = changed & digests.keys(), set(changed)
        for fresh in _in_batches(stored_texts(store, kept)):
            now = (later - kept) | fresh.keys()
            later -= now
            affected = self._update_lines(now, fresh) - later
            self._update_terms(now | affected, fresh | dict(map(_read, stored_texts(store, affected))))
        self._among("DELETE FROM digests WHERE number", changed)
        self._db.executemany("INSERT INTO digests VALUES (?, ?)", ((number, digests[number]) for number in kept))
        self._db.execute("DELETE FROM closed")
        self._db.executemany("INSERT INTO closed VALUES (?)", zip(closed))

    def _update_lines(self, changed: set[int], fresh: _Fresh) -> set[int]:
        """Returns the other issues in which a line has become shared, or has ceased to be."""
        added: defaultdict[int, array[int]] = defaultdict(_no_holders)
        for number, (_, lines) in fresh.items():
            for key in lines:
                added[key].append(number << _WEIGHT_BITS)
        rows = self._among("SELECT lines FROM issues WHERE number", changed)
        before, after = self._replace("lines", changed, {key for (keys,) in rows for key in array("q", keys)}, added)
        crossed = (old for key, old in before.items() if (len(old) >= SHARED_BY) != (len(after[key]) >= SHARED_BY))
        return {entry >> _WEIGHT_BITS for holders in crossed for entry in holders} - changed

    def _update_terms(self, changed: set[int], fresh: _Fresh) -> None:
        counts = self._counts("lines", {key for _, lines in fresh.values() for key in lines})
        former = {term for terms in self.terms(changed).values() for term in (*terms.title, *terms.body)}
        self._among("DELETE FROM issues WHERE number", changed)
        added: defaultdict[str, array[int]] = defaultdict(_no_holders)
        for number, (title, lines) in fresh.items():
            terms = terms_of(title, (line for key, line in lines.items() if counts[key] < SHARED_BY))
            body = array("I", list(terms.body.values())).tobytes(), " ".join(terms.body)
            row = (number, dumps(terms.title), *body, array("q", lines).tobytes())
            self._db.execute("INSERT INTO issues VALUES (?, ?, ?, ?, ?)", row)
            frequencies = terms.frequencies()
            scale, base = (_TOP_WEIGHT - 1) / (math.hypot(*frequencies.values()) or 1), (number << _WEIGHT_BITS) + 1
            entries = {frequency: base + int(frequency * scale) for frequency in set(frequencies.values())}
            # Each term's entry goes to its holders. As a loop, this was the largest cost of indexing long issues.
            holders = map(added.__getitem__, frequencies)
            deque(map(array.append, holders, map(entries.__getitem__, frequencies.values())), maxlen=0)
        self._replace("terms", changed, former, {term: added.pop(term) for term in former & added.keys()})
        # The other terms lose no holder, so theirs need not be read.
        self._db.executemany(_APPEND, ((term, added[term].tobytes()) for term in sorted(added)))

    def _replace(
        self, table: str, changed: set[int], former: set[Key], added: Mapping[Key, array[int]]
    ) -> tuple[dict[Key, array[int]], dict[Key, array[int]]]:
        """Swap the entries of the changed issues for new ones. Returns the holders of each key, before and after."""
        before, after = self._holders(table, former | added.keys()), dict(added)
        for key, holders in before.items():
            kept = (
                array("q", [one for one in holders if one >> _WEIGHT_BITS not in changed]) if key in former else holders
            )
            after[key] = kept + added[key] if key in added else kept
        self._among(f"DELETE FROM {table} WHERE key", before)
        rows = ((key, after[key].tobytes()) for key in sorted(after) if after[key])
        self._db.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
        return before, after

    def _holders(self, table: str, keys: Iterable[Key]) -> dict[Key, array[int]]:
        return {key: array("q", data) for key, data in self._among(f"SELECT * FROM {table} WHERE key", keys)}

    def _counts(self, table: str, keys: Iterable[Key]) -> dict[Key, int]:
        return dict(self._among(f"SELECT key, length(holders) / {_ENTRY_BYTES} FROM {table} WHERE key", keys))

    def _among(self, sql: str, values: Iterable[str | int]) -> sqlite3.Cursor:
        return self._db.execute(f"{sql} {AMONG}", [dumps(list(values))])


# By number: an issue's title, and its lines by their keys.
_Fresh = dict[int, tuple[str, dict[int, str]]]


def _in_batches(texts: Iterable[tuple[int, str, str]]) -> Iterator[_Fresh]:
    """At least one, which may be empty."""
    batch: _Fresh = {}
    characters = 0
    for text in texts:
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = {}, 0
        batch.update([_read(text)])
        characters += len(text[2])
    yield batch


def _read(text: tuple[int, str, str]) -> tuple[int, tuple[str, dict[int, str]]]:
    number, title, body = text
    return number, (title, {_line_key(line): line for line in body_lines(body)})


def _line_key(line: str) -> int:
    return int.from_bytes(hashlib.blake2b(line.encode(errors="replace"), digest_size=7).digest(), "big")


class IndexFile:
    """A damaged file is made anew. Where none can be used, the index lives in memory until `close`."""

    def __init__(self, store: Path) -> None:
        self.path = store.with_suffix(".index")
        self._memory: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._memory:
            self._memory.close()
        self._memory = None

    def ask(self, store: Database, question: Callable[[TermIndex], Result]) -> Result:
        for _ in range(0 if self._memory else 2):
            try:
                create_private(self.path)
                with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
                    return TermIndex(connection).ask(store, question)
            except (sqlite3.Error, OSError, ValueError, LookupError, TypeError) as fault:
                if "locked" in str(fault):
                    break
                with suppress(OSError):
                    self.path.unlink()
        self._memory = self._memory or sqlite3.connect(":memory:", isolation_level=None)
        return TermIndex(self._memory).ask(store, question)
