"""What changed since a plan was last shown."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from dsh_plan.planner.records import Changes, Plan


@dataclass(frozen=True, slots=True)
class Outline:
    """As much of a plan as a later one is compared with."""

    issues: list[int]
    packages: list[str]

    @classmethod
    def of(cls, plan: Plan) -> Outline:
        return cls(list(plan.issues), [package.id for package in plan.packages])


def changes_between(old: Outline, new: Outline) -> Changes:
    before, after = set(old.issues), set(new.issues)
    was_at = {package: position for position, package in enumerate(old.packages)}
    kept = [package for package in new.packages if package in was_at]
    unmoved = _longest_rise([was_at[package] for package in kept])
    moved = tuple(package for index, package in enumerate(kept) if index not in unmoved)
    return Changes(tuple(sorted(after - before)), tuple(sorted(before - after)), moved)


def _longest_rise(values: list[int]) -> set[int]:
    """The indexes of a longest increasing subsequence. All the others are the fewest that must have moved."""
    ends: list[int] = []
    previous: list[int] = []
    for index, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__)
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    rise, index = set(), ends[-1] if ends else -1
    while index >= 0:
        rise.add(index)
        index = previous[index]
    return rise
