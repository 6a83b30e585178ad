"""What is waited for and is no open item here: the issues of other repos, and this repo's closed ones."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from dsh_plan.backlog import Outside
from dsh_plan.model import Ref
from dsh_plan.store.codec import dump_ref, dump_refs, load_ref, load_refs
from dsh_plan.store.database import Database, decoding
from dsh_plan.store.items import AMONG


@dataclass(frozen=True, slots=True)
class Sighting:
    """`state` is `open`, `closed`, `duplicate` or `unreadable`. While `checked_at` is 0, a lookup is still due."""

    state: str
    etag: str | None = None
    checked_at: float = 0
    outside: Outside | None = None


class Elsewhere:
    def __init__(self, database: Database) -> None:
        self._db = database

    @decoding()
    def sightings(self) -> dict[Ref, Sighting]:
        found = {}
        sql = "SELECT ref, state, etag, checked_at, original, parent, blockers, blockers_unread FROM elsewhere"
        for ref, state, etag, checked_at, original, parent, blockers, unread in self._db.run(sql):
            outside = blockers and Outside(load_ref(original), load_ref(parent), load_refs(blockers), bool(unread))
            found[Ref.parse(ref)] = Sighting(state, etag, checked_at, outside)
        return found

    def put(self, ref: Ref, sighting: Sighting) -> None:
        original, parent, blockers, unread = sighting.outside or Outside()
        own = (str(ref), sighting.state, sighting.etag, sighting.checked_at)
        outside = (dump_ref(original), dump_ref(parent), sighting.outside and dump_refs(blockers), unread)
        self._db.run("INSERT OR REPLACE INTO elsewhere VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *own, *outside)

    def doubt(self, refs: Iterable[Ref]) -> None:
        self._db.run(f"UPDATE elsewhere SET etag = NULL, checked_at = 0 WHERE ref {AMONG}", dump_refs(refs))

    def keep_only(self, refs: Iterable[Ref]) -> None:
        self._db.run(f"DELETE FROM elsewhere WHERE ref NOT {AMONG}", dump_refs(refs))
