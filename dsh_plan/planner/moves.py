"""What one change did to the plan."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dsh_plan.model import Json
from dsh_plan.planner.changes import Outline, changes_between
from dsh_plan.planner.records import Plan

NEEDS_HUMAN = "needs_human"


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
