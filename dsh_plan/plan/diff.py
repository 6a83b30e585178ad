"""Where each issue stands in a plan, and what has changed since an earlier one."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import field
from typing import NamedTuple

from dsh_plan.model import Json, quick_record
from dsh_plan.plan.records import Changes, NeedsHuman, Package, Plan

NEEDS_HUMAN = "needs_human"


@quick_record
class Place:
    """Where an issue stands. `position` is its package's, from 1. An issue that needs a human has neither.

    `is_blocked` and `is_claimed` are about its package. They and the title make no place differ from another.
    """

    status: str = NEEDS_HUMAN
    package: str | None = None
    position: int | None = None
    is_blocked: bool = field(default=False, compare=False)
    is_claimed: bool = field(default=False, compare=False)
    title: str = field(default="", compare=False)

    def to_json(self) -> Json:
        return {"status": self.status, "package": self.package, "position": self.position}


# As much of a plan as a later one is compared with, by issue. It may be kept for weeks, and a whole plan is large.
Places = Mapping[int, Place]


def places(plan: Plan) -> dict[int, Place]:
    found: dict[int, Place] = {}
    for position, package in enumerate(plan.packages, 1):
        shared = package.status, package.id, position, _is_blocked(plan, package), is_claimed(package)
        for number in package.issues:
            found[number] = Place(*shared, plan.issues[number].title)
    return found | {number: Place(title=issue.title) for number, issue in plan.issues.items() if number not in found}


def bare_places(plan: Plan) -> dict[int, Place]:
    """With only what makes one place differ from another, which takes no look at the issues."""
    found = dict.fromkeys(plan.issues, Place())
    for position, package in enumerate(plan.packages, 1):
        place = Place(package.status, package.id, position)
        for number in package.issues:
            found[number] = place
    return found


def list_places(place_of: Places) -> dict[int, tuple[int, int]]:
    """Each planned issue's place among the packages of its status, as people see them listed, and their number."""
    lists = _lists(_in_order(place_of))
    return {n: (_listed_at(lists, one), len(lists[one.status])) for n, one in place_of.items() if one.position}


def _in_order(place_of: Places) -> list[Place]:
    """One place of each package."""
    at = {place.position: place for place in place_of.values() if place.position}
    return [at[position] for position in sorted(at)]


def _lists(in_order: Iterable[Place]) -> dict[str, list[int]]:
    """By status, the positions of its packages."""
    lists = defaultdict(list)
    for place in in_order:
        lists[place.status].append(place.position or 0)
    return lists


def _listed_at(lists: Mapping[str, list[int]], place: Place) -> int:
    return bisect_left(lists[place.status], place.position) + 1 if place.position else 0


def is_claimed(package: Package) -> bool:
    is_taken = package.status in ("in_progress", "done")
    return is_taken and bool(package.reason("started") or package.reason("marked-done"))


def _is_blocked(plan: Plan, package: Package) -> bool:
    """Work in progress keeps its status when something comes to block it."""
    if package.status in ("ready", "blocked"):
        return package.status == "blocked"
    blockers = (blocker.ref for number in package.issues for blocker in plan.issues[number].blocked_by)
    return any(ref.repo or ref.number not in package.issues for ref in blockers)


def claimed_titles(place_of: Places) -> list[dict[int, str]]:
    """For each claimed package, the titles of its issues."""
    found: dict[str | None, dict[int, str]] = {}
    for number, place in place_of.items():
        if place.is_claimed:
            found.setdefault(place.package, {})[number] = place.title
    return list(found.values())


class Move(NamedTuple):
    """`listed` are its places in the list of its status, before and after; 0 for none."""

    issue: int
    before: Place
    after: Place
    listed: tuple[int, int]

    def to_json(self) -> Json:
        return {"issue": self.issue, "before": self.before.to_json(), "after": self.after.to_json()}


def moves_between(before: Places, after: Places, named: Collection[int]) -> list[Move]:
    """The `named` issues that moved at all, and then the others that did more than make room, in the new order."""
    own = {side[number].package for side in (before, after) for number in named if number in side}
    was, now = _in_order(before), _in_order(after)
    others = [place.package for place in now if place.package and place.package not in own]
    moved = own.union(fewest_moved([place.package for place in was if place.package], others))
    old_lists, new_lists = _lists(was), _lists(now)
    moves = [
        Move(number, old, new, (_listed_at(old_lists, old), _listed_at(new_lists, new)))
        for number, new in after.items()
        if (old := before.get(number, new)).package != new.package
        or old.status != new.status
        or (new.package in moved and old != new)
    ]
    last = len(after) + 1
    return sorted(moves, key=lambda move: (move.issue not in named, move.after.position or last, move.issue))


class Diff:
    """A plan against an earlier one. With no `before`, nothing has changed.

    What a user is told of goes by issues, not by packages, whose ids change as issues come and go.
    """

    def __init__(self, before: Places | None, plan: Plan) -> None:
        self.plan, self.after = plan, places(plan)
        self.before = self.after if before is None else before

    def changes(self) -> Changes:
        before, after = self.before.keys(), self.after.keys()
        reordered = fewest_moved(package_order(self.before), package_order(self.after))
        return Changes(tuple(sorted(after - before)), tuple(sorted(before - after)), reordered)

    def unblocked(self) -> list[Package]:
        """The ready packages with an issue that was blocked, and now waits for nothing."""
        was_blocked = (number for number, place in self.before.items() if place.is_blocked and number in self.after)
        freed = {number for number in was_blocked if not self.plan.issues[number].blocked_by}
        return [package for package in self.plan.ready if freed.intersection(package.issues)]

    def blocked_claims(self) -> list[Package]:
        """The claimed packages that something has come to block."""
        was_free = {number for number, old in self.before.items() if old.status != NEEDS_HUMAN and not old.is_blocked}
        stuck = was_free.intersection(number for number, new in self.after.items() if new.is_claimed and new.is_blocked)
        return [package for package in self.plan.packages if stuck.intersection(package.issues)]

    def closed_claims(self) -> list[dict[int, str]]:
        """The titles in each claimed package whose issues have all closed."""
        return [titles for titles in claimed_titles(self.before) if self.after.keys().isdisjoint(titles)]

    def new_for_humans(self) -> list[NeedsHuman]:
        was_held = {number for number, old in self.before.items() if old.status == NEEDS_HUMAN}
        return [row for row in self.plan.needs_human if row.issue not in was_held]


def package_order(place_of: Places) -> list[str]:
    return [place.package for place in _in_order(place_of) if place.package]


def fewest_moved(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    was_at = {package: position for position, package in enumerate(old)}
    kept = [package for package in new if package in was_at]
    unmoved = _longest_rise([was_at[package] for package in kept])
    return tuple(package for index, package in enumerate(kept) if index not in unmoved)


def _longest_rise(values: list[int]) -> set[int]:
    """The indexes of a longest increasing subsequence. All the others are the fewest that must have moved."""
    ends: list[int] = []
    previous: list[int] = []
    for index, value in enumerate(values):
        rises = not ends or values[ends[-1]] < value
        length = len(ends) if rises else bisect_left(ends, value, key=values.__getitem__)
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    rise, index = set(), ends[-1] if ends else -1
    while index >= 0:
        rise.add(index)
        index = previous[index]
    return rise
