"""The first view: the next package, the top of each column, and what changed. Its size does not grow with the plan."""

from __future__ import annotations

from collections.abc import Mapping

from dsh_plan.board.detail import detail
from dsh_plan.board.snapshot import COLUMNS, Snapshot, status_of
from dsh_plan.model import Json

_CARDS = 12
_CHANGES_SHOWN = 20
_WARNINGS_SHOWN = 20


def overview(snapshot: Snapshot, search: str, limits: Mapping[str, int]) -> Json:
    plan, found = snapshot.plan, snapshot.search(search)
    columns = {}
    for name, statuses in COLUMNS.items():
        own = [entry for entry in found if status_of(entry) in statuses]
        columns[name] = {"total": len(own), "cards": [snapshot.card(one) for one in own[: limits.get(name, _CARDS)]]}
    return {
        "summary": plan.summary.to_json(),
        "next": snapshot.next and detail(snapshot, snapshot.next.issues[0]),
        "search": search,
        "columns": columns,
        "changes": _changes(snapshot),
        "warnings": {"total": len(plan.warnings), "rows": [one.to_json() for one in plan.warnings[:_WARNINGS_SHOWN]]},
        "notes": plan.notes,
    }


def _changes(snapshot: Snapshot) -> Json:
    return {
        kind: {"total": len(numbers), "rows": [snapshot.line(number) for number in numbers[:_CHANGES_SHOWN]]}
        for kind, numbers in snapshot.changes.items()
        if numbers
    }
