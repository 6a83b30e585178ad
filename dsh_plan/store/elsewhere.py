"""What is waited for and is no open item here: the issues of other repos, and this repo's closed ones."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass

from dsh_plan.backlog import Outside
from dsh_plan.model import Ref
from dsh_plan.store.codec import dump_refs
from dsh_plan.store.database import Database, decoding, dumps
from dsh_plan.store.items import AMONG


@dataclass(frozen=True, slots=True)
class Sighting:
    """`state` is `open`, `closed`, `duplicate` or `unreadable`. While `checked_at` is 0, a lookup is still due."""

    state: str
    etag: str | None = None
    checked_at: float = 0
    outside: Outside | None = None


class Elsewhere:
    """The `state` column has the state, and after a space any `Outside` as JSON."""

    def __init__(self, database: Database) -> None:
        self._db = database

    @decoding()
    def sightings(self) -> dict[Ref, Sighting]:
        rows = self._db.run("SELECT ref, state, etag, checked_at FROM elsewhere")
        return {
            Ref.parse(ref): Sighting(state, etag, checked_at, _load(more) if more else None)
            for ref, text, etag, checked_at in rows
            for state, _, more in [text.partition(" ")]
        }

    def put(self, ref: Ref, sighting: Sighting) -> None:
        state = f"{sighting.state} {_dump(sighting.outside)}" if sighting.outside else sighting.state
        values = (str(ref), state, sighting.etag, sighting.checked_at)
        self._db.run("INSERT OR REPLACE INTO elsewhere VALUES (?, ?, ?, ?)", *values)

    def doubt(self, refs: Iterable[Ref]) -> None:
        self._db.run(f"UPDATE elsewhere SET etag = NULL, checked_at = 0 WHERE ref {AMONG}", dump_refs(refs))

    def keep_only(self, refs: Iterable[Ref]) -> None:
        self._db.run(f"DELETE FROM elsewhere WHERE ref NOT {AMONG}", dump_refs(refs))


def _dump(outside: Outside) -> str:
    original, parent, blockers, unread = outside
    return dumps([original and str(original), parent and str(parent), list(map(str, blockers)), unread])


def _load(text: str) -> Outside:
    original, parent, blockers, unread = json.loads(text)
    return Outside(
        original and Ref.parse(original), parent and Ref.parse(parent), tuple(map(Ref.parse, blockers)), unread
    )
