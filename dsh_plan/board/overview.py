"""The first view: the next package, the top of each column, and what changed. Its size does not grow with the plan."""

from __future__ import annotations

from collections.abc import Mapping

from dsh_plan.board.detail import detail
from dsh_plan.board.snapshot import COLUMNS, Snapshot, status_of
from dsh_plan.model import Json
from dsh_plan.planner.changes import Outline, changes_between

CARDS = 12
_CHANGES_SHOWN = 20
_WARNINGS_SHOWN = 20


def overview(snapshot: Snapshot, search: str, limits: Mapping[str, int]) -> Json:
    plan, found = snapshot.plan, snapshot.search(search)
    columns = {}
    for name, statuses in COLUMNS.items():
        own = [entry for entry in found if status_of(entry) in statuses]
        columns[name] = {"total": len(own), "cards": [snapshot.card(one) for one in own[: limits.get(name, CARDS)]]}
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
    """Since `plan` was last shown in a terminal, and since this board was opened or they were marked as seen."""
    plan, seen = snapshot.plan, snapshot.seen
    own = changes_between(Outline.of(seen), Outline.of(plan))
    was_blocked = {number for one in seen.packages if one.status == "blocked" for number in one.issues}
    moved = set(own.reordered or plan.changes.reordered)
    groups = {
        "ready": [one.issues[0] for one in plan.ready if one.issues[0] in was_blocked],
        "new": sorted({*own.new, *plan.changes.new}),
        "closed": sorted({*own.closed, *plan.changes.closed}),
        "moved": [one.issues[0] for one in plan.packages if one.id in moved],
    }

    def line(number: int) -> Json:
        if number in plan.issues:
            return snapshot.line(number)
        return {"number": number, "title": seen.issues[number].title if number in seen.issues else ""}

    return {
        kind: {"total": len(numbers), "rows": [line(number) for number in numbers[:_CHANGES_SHOWN]]}
        for kind, numbers in groups.items()
        if numbers
    }
