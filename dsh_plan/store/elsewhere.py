"""Issues of other repos that something here waits for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from dsh_plan.model import Ref
from dsh_plan.store.codec import WAITS_ELSEWHERE, dump_refs, load_reading, load_refs
from dsh_plan.store.database import Database, decoding
from dsh_plan.store.items import AMONG


@dataclass(frozen=True, slots=True)
class Sighting:
    """`state` is `open`, `closed` or `unreadable`."""

    state: str
    etag: str | None
    checked_at: float


class Elsewhere:
    def __init__(self, database: Database) -> None:
        self._db = database

    @decoding()
    def wanted(self) -> set[Ref]:
        relations = "SELECT blockers, children_elsewhere FROM items WHERE instr(blockers || children_elsewhere, '/')"
        refs = {ref for row in self._db.run(relations) for text in row for ref in load_refs(text)}
        readings = self._db.column(
            """SELECT reading FROM items WHERE NOT is_pull_request AND reading GLOB ?1
               UNION ALL SELECT comments.reading FROM comments JOIN items USING (number)
               WHERE NOT is_pull_request AND comments.reading GLOB ?1""",
            WAITS_ELSEWHERE,
        )
        statements = (statement for text in readings for statement in load_reading(text).statements)
        refs |= {statement.ref for statement in statements if statement.ref and statement.kind == "waits"}
        return {ref for ref in refs if ref.repo}

    @decoding()
    def sightings(self) -> dict[Ref, Sighting]:
        rows = self._db.run("SELECT ref, state, etag, checked_at FROM elsewhere")
        return {Ref.parse(ref): Sighting(*rest) for ref, *rest in rows}

    def put(self, ref: Ref, sighting: Sighting) -> None:
        values = (str(ref), sighting.state, sighting.etag, sighting.checked_at)
        self._db.run("INSERT OR REPLACE INTO elsewhere VALUES (?, ?, ?, ?)", *values)

    def keep_only(self, refs: Iterable[Ref]) -> None:
        self._db.run(f"DELETE FROM elsewhere WHERE ref NOT {AMONG}", dump_refs(refs))
