"""What has changed since the user last looked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from dsh_plan.plan.diff import Outline, changes_between
from dsh_plan.plan.records import Plan


@dataclass(frozen=True, slots=True)
class Baseline:
    """As much of a plan as later ones are compared with. It may be kept for weeks, and a whole plan is large."""

    outline: Outline
    blocked: frozenset[int]
    titles: Mapping[int, str]

    @classmethod
    def of(cls, plan: Plan) -> Baseline:
        blocked = frozenset(number for one in plan.packages if one.status == "blocked" for number in one.issues)
        return cls(Outline.of(plan), blocked, {number: issue.title for number, issue in plan.issues.items()})


def changes_since(baseline: Baseline, plan: Plan) -> dict[str, list[int]]:
    """By kind: issues, or the first issues of packages. It includes all since `plan` was last shown in a terminal."""
    own = changes_between(baseline.outline, Outline.of(plan))
    moved = set(own.reordered or plan.changes.reordered)
    return {
        "ready": [one.issues[0] for one in plan.ready if one.issues[0] in baseline.blocked],
        "new": sorted({*own.new, *plan.changes.new}),
        "closed": sorted({*own.closed, *plan.changes.closed}),
        "moved": [one.issues[0] for one in plan.packages if one.id in moved],
    }
