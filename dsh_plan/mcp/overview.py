"""The top of a plan, in as much detail as fits a small result."""

from __future__ import annotations

from dsh_plan.mcp.replies import wire_size
from dsh_plan.mcp.rows import NOTICE, Rows, short_id
from dsh_plan.model import Json
from dsh_plan.plan.next import standing
from dsh_plan.plan.records import Plan
from dsh_plan.text.wording import count

# 8 KB, less room for the protocol's envelope.
_MOST_BYTES = 7500
# How many packages, and in what detail. The first that fits is used.
_LEVELS = (
    (10, Rows(3, 120)),
    (10, Rows(3, 60)),
    (5, Rows(3, 60)),
    (5, Rows(2, 40)),
    (3, Rows(2, 30)),
    (3, Rows(1, 20)),
    (1, Rows(1, 10)),
)


def overview(plan: Plan, limit: int | None) -> Json:
    """A `limit` is met whatever room it takes."""
    if limit is not None:
        return _overview(plan, limit, Rows(items=min(10, max(3, limit // 4))))
    for most, rows in _LEVELS:
        if wire_size(result := _overview(plan, most, rows)) <= _MOST_BYTES:
            break
    return result


def _overview(plan: Plan, most: int, rows: Rows) -> Json:
    busy = [short_id(package.id) for package in plan.packages if package.status == "in_progress"]
    # Work that is under way or done leads the plan, and could crowd out all that is left to do.
    to_do = [package for package in plan.packages if package.status in ("ready", "blocked")]
    humans = sorted(plan.needs_human, key=lambda row: -row.waiting)
    return {
        "notice": NOTICE,
        "repo": plan.repo,
        "syncedUntil": plan.synced_until,
        **rows.warnings(plan.warnings),
        **_next(plan, rows),
        **rows.some("inProgress", busy),
        "workPackages": [rows.package(package, plan.issues) for package in to_do[:most]],
        "workPackagesOmitted": max(0, len(to_do) - most),
        **rows.some_of("needsHuman", humans, rows.needs_human),
        "summary": plan.summary.to_json(),
        **rows.some("notes", plan.notes),
    }


def _next(plan: Plan, rows: Rows) -> Json:
    if not (ready := plan.ready):
        return {"next": None, "nothingReady": _why_not(plan)}
    package, how = ready[0], standing(plan.rank_keys, [package.rank for package in ready])
    row = rows.whole_package(package)
    titles = [rows.issue(plan.issues[number]) for number in row["issues"]]
    return {"next": row | {"titles": titles, "decidedBy": [cut.key for cut in how.cuts], "tiedWith": how.tied}}


def _why_not(plan: Plan) -> str:
    if not plan.issues:
        return "There are no open issues."
    states = [f"{count(total, 'package')} {status}" for status, total in plan.summary.packages.items() if total]
    humans = [f"{count(len(plan.needs_human), 'issue')} for a human"] if plan.needs_human else []
    return f"Nothing is ready: {', '.join([*states, *humans]).replace('_', ' ')}."
