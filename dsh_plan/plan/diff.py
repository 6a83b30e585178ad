"""What changed since a plan was last shown."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dsh_plan.model import Json
from dsh_plan.plan.records import Changes, Plan

NEEDS_HUMAN = "needs_human"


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


class Place(NamedTuple):
    """Where an issue stands. `position` is its package's, from 1. An issue that needs a human has neither."""

    status: str = NEEDS_HUMAN
    package: str | None = None
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Move:
    issue: int
    before: Place
    after: Place

    def to_json(self) -> Json:
        return {"issue": self.issue, "before": self.before._asdict(), "after": self.after._asdict()}


def places(plan: Plan) -> dict[int, Place]:
    found = dict.fromkeys(plan.issues, Place())
    for position, package in enumerate(plan.packages, 1):
        found.update(dict.fromkeys(package.issues, Place(package.status, package.id, position)))
    return found


def moves_between(before: Mapping[int, Place], after: Mapping[int, Place], named: Collection[int]) -> list[Move]:
    """The `named` issues that moved at all, and then the others that did more than make room, in the new order."""
    own = {side[number].package for side in (before, after) for number in named if number in side}
    reordered = set(changes_between(_outline(before, own), _outline(after, own)).reordered)
    moves = [
        Move(number, old, new)
        for number, new in after.items()
        if (old := before.get(number, new)) != new
        and (new.package in own or new.package in reordered or (old.status, old.package) != (new.status, new.package))
    ]
    return sorted(moves, key=lambda move: (move.issue not in named, move.after.position or len(after) + 1, move.issue))


def _outline(place_of: Mapping[int, Place], left_out: set[str | None]) -> Outline:
    packages = {place.position: place.package for place in place_of.values() if place.position and place.package}
    return Outline([], [packages[position] for position in sorted(packages) if packages[position] not in left_out])
