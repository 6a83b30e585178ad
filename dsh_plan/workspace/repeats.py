"""Duplicates at the top of the plan, so that nobody does the same work twice."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from dsh_plan.errors import StoreError
from dsh_plan.plan.records import LIKELY_DUPLICATE, STATUSES, Package, Plan, PlanWarning
from dsh_plan.similar.duplicates import duplicates_among
from dsh_plan.workspace.context import Context

FIRST = 10
_MOST_ISSUES = 100


def with_duplicates(context: Context, plan: Plan, packages: Iterable[Package]) -> Plan:
    """Their warnings come ahead of those about other issues, of which a face may show only the first few."""
    warnings = (*duplicate_warnings(context, packages), *plan.warnings)
    return replace(plan, warnings=tuple(sorted(warnings, key=lambda warning: warning.issue is not None)))


def duplicate_warnings(context: Context, packages: Iterable[Package]) -> tuple[PlanWarning, ...]:
    """For the first ten packages of each status. They are compared only with each other, which costs little."""
    packages = list(packages)
    first = (islice((one for one in packages if one.status == status), FIRST) for status in STATUSES)
    numbers = [number for group in first for package in group for number in package.issues][:_MOST_ISSUES]
    if len(numbers) < 2 or not context.may_index:
        return ()
    rulings = (one for one in context.state.overrides.rulings if one.kind == "duplicate" and not one.accepted)
    dismissed = {one.issue: int(one.basis[1:]) for one in rulings if one.issue in numbers and one.basis[1:].isdecimal()}
    try:
        found = duplicates_among(context.store, {*numbers, *dismissed.values()})
    except StoreError:
        return ()
    pairs = {(pair.issue, pair.original) for pair in found}
    # `groom` names only a cluster's original, so a dismissal covers the other copies of that too.
    oldest = {
        issue: original
        for issue, original in sorted(pairs, reverse=True)
        if original in numbers and original != dismissed.get(issue) and (original, dismissed.get(issue)) not in pairs
    }
    return tuple(
        PlanWarning(LIKELY_DUPLICATE, f"#{number} looks like a duplicate of #{oldest[number]}.", number)
        for number in numbers
        if number in oldest
    )
