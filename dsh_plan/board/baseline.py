"""What the user last saw on the board. It is kept in the store, so that "What changed" outlives a restart."""

from __future__ import annotations

from dsh_plan.plan.diff import Place, Places
from dsh_plan.store.database import Database, decoding
from dsh_plan.store.state import read_state


@decoding()
def read_baseline(database: Database) -> Places | None:
    """None before the first, or if it was another repo's."""
    stored = database.get("board")
    if not stored or stored["repoId"] != read_state(database).repo_id:
        return None
    return {number: Place(*place) for number, *place in stored["places"]}


def write_baseline(database: Database, baseline: Places) -> None:
    rows = [
        [number, one.status, one.package, one.position, one.is_blocked, one.is_claimed, one.title]
        for number, one in baseline.items()
    ]
    with database.writing(derived=True):
        database.set("board", {"repoId": read_state(database).repo_id, "places": rows})
