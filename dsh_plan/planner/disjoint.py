"""Ready packages that can be worked on side by side."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dsh_plan.plan.records import Package, Plan
from dsh_plan.planner.overlap import clashes


def disjoint(plan: Plan, ignore_files: Iterable[str]) -> Iterator[Package]:
    """Best first, each ready package that shares no file with work in progress or with one given before it."""
    busy = [package for package in plan.packages if package.status == "in_progress"]
    packages = [*busy, *plan.ready]
    files = {at: [path for n in one.issues for path in plan.issues[n].files] for at, one in enumerate(packages)}
    named: set[str] = set()
    named_or_above: set[str] = set()
    for at, (own, own_or_above) in clashes(files, ignore_files).items():
        if at >= len(busy):
            if not (own.isdisjoint(named_or_above) and own_or_above.isdisjoint(named)):
                continue
            yield packages[at]
        named |= own
        named_or_above |= own_or_above
