"""The pairs worth asking a decision model about, found without comparing every issue with every other."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set

from dsh_plan.backlog import Overrides
from dsh_plan.model import Ref
from dsh_plan.plan.options import WEIGHTS, Options
from dsh_plan.plan.records import Plan
from dsh_plan.planner.overlap import Overlap

# Of the issues that share something with one, so many on either side of its number are weighed.
_NEAREST = 6


class Candidates:
    """`free` are the issues that the planner could put with another at all."""

    def __init__(self, plan: Plan, trusted: Set[int], overrides: Overrides, options: Options) -> None:
        self._issues, self._capacity = plan.issues, options.max_package_size
        self._overlap = Overlap(
            {n: own.files for n, own in plan.issues.items() if own.files and n in trusted}, options.ignore_files
        )
        self._deferred = {mark.issue for mark in plan.overrides if mark.action == "defer"}
        idle = [package for package in plan.packages if package.status in ("ready", "blocked")]
        unread = {why.facts["issue"] for package in idle for why in package.rationale if why.kind == "blockers-unread"}
        roomy = {n for package in idle for n in package.issues if self._weight(n) < self._capacity}
        self.free = roomy.intersection(trusted).difference(unread, overrides.apart)
        self._waits = {n: frozenset(blocker.ref for blocker in plan.issues[n].blocked_by) for n in self.free}
        self._shelves: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
        self._linked: defaultdict[int, set[int]] = defaultdict(set)
        for number in sorted(self.free):
            for shelf in self._shelves_of(number, self._weight(number)):
                self._shelves[shelf].append(number)
            for ref in self._waits[number]:
                if not ref.repo and ref.number in self.free:
                    self._linked[number].add(ref.number)
                    self._linked[ref.number].add(number)

    def could_merge(self, one: int, other: int) -> bool:
        if one == other or one not in self.free or other not in self.free:
            return False
        return (
            self._weight(one) + self._weight(other) <= self._capacity
            and (one in self._deferred) == (other in self._deferred)
            and (self._waits[one] == self._waits[other] or self._follows(one, other) or self._follows(other, one))
        )

    def shortlist(self, number: int) -> set[int]:
        """Issues that may share a file, a folder or an area with this free one."""
        found = set(self._linked.get(number, ()))
        for weight in WEIGHTS.values():
            for key in self._shelves_of(number, weight):
                shelf = self._shelves.get(key, [])
                at = bisect_left(shelf, number)
                found.update(shelf[max(0, at - _NEAREST) : at + _NEAREST + 1])
        return found

    def best(self, number: int, others: Iterable[int], similarity: Mapping[int, float]) -> list[int]:
        """Those of the others that make a candidate pair with it, best first. `similarity` has only high scores."""
        ranked = []
        for other in others:
            if self.could_merge(number, other):
                ties = (*self._shared(number, other), similarity.get(other, 0))
                if any(ties):
                    ranked.append(([-tie for tie in ties], abs(other - number), other))
        return [other for _, _, other in sorted(ranked)]

    def _shared(self, one: int, other: int) -> tuple[int, int, int]:
        """How many files, folders and areas."""
        own, theirs = self._entries(one), self._entries(other)
        areas = set(self._issues[one].areas).intersection(self._issues[other].areas)
        return len(self._overlap.shared(own, theirs)), len(_folders(own) & _folders(theirs)), len(areas)

    def _shelves_of(self, number: int, weight: int) -> Iterator[tuple[object, ...]]:
        entries = self._entries(number)
        kinds = {
            "file": self._overlap.covering(entries),
            "folder": _folders(entries),
            "area": self._issues[number].areas,
        }
        for kind, names in kinds.items():
            for name in names:
                yield kind, name, weight, self._waits[number], number in self._deferred

    def _follows(self, tail: int, head: int) -> bool:
        return Ref(head) in self._waits[tail] and self._waits[tail] - {Ref(head)} <= self._waits[head]

    def _entries(self, number: int) -> Set[str]:
        return self._overlap.entries.get(number, set())

    def _weight(self, number: int) -> int:
        return WEIGHTS[self._issues[number].size]


def _folders(entries: Iterable[str]) -> set[str]:
    """The root of the repo is left out: it says nothing."""
    return {entry.rpartition("/")[0] for entry in entries} - {""}
