"""Put issues that touch the same files, or that a model would join, together, wherever that holds nothing up."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, filterfalse

from dsh_plan.backlog import Judgment, Overrides
from dsh_plan.model import Ref
from dsh_plan.plan.options import WEIGHTS, Options
from dsh_plan.plan.records import Facts
from dsh_plan.planner.dependencies import Dependencies
from dsh_plan.planner.graph import Graph, contract, cyclic_groups, in_order, reverse
from dsh_plan.planner.overlap import Overlap

# Up to this many pairs meet on an entry, each is weighed. A larger crowd is packed in the order of its numbers.
_MAX_PAIRS = 1024
# Of the crowds that a bundle is in, so many are searched for others that share two of them.
_MAX_CROWDS = 6

# Bundles by their lowest numbers. Each on the left overlaps with each on the right.
_Meeting = tuple[list[int], list[int]]


@dataclass(slots=True, eq=False)
class Bundle:
    """A package in the making. `waits` is what it waits for outside itself; `shared` the entries that joined it.

    `grouped` are the issues that the user joined, and `judged` the judgments that join two of its issues.
    """

    issues: list[int]
    lowest: int
    weight: int
    waits: frozenset[Ref] = frozenset()
    entries: frozenset[str] = frozenset()
    deferred: str | None = None
    shared: frozenset[str] = frozenset()
    grouped: frozenset[int] = frozenset()
    judged: tuple[Judgment, ...] = ()


def pack(
    facts: Mapping[int, Facts],
    outside: set[int],
    dependencies: Dependencies,
    graph: Graph,
    overrides: Overrides,
    options: Options,
    merges: Sequence[Judgment] = (),
) -> list[Bundle]:
    """A bundle for every issue that is not `outside` the packages."""
    # A stranger's files are left out altogether, so that they can neither cause a merge nor prevent one.
    files = {number: own.reading.files for number, own in facts.items() if own.reading.files and own.trusted}
    overlap = Overlap(files, options.ignore_files)
    joinable = {number for number, entries in overlap.entries.items() if entries}.union(*overrides.groups)
    joinable.update(number for judgment in merges if judgment.answer == "yes" for number in judgment.issues)
    free = {
        n: Bundle([n], n, WEIGHTS[own.size], frozenset(dependencies.of(n)), overlap.entries_of(n), _deferral(own))
        for n in sorted(joinable.difference(outside, dependencies.unread, overrides.apart))
        if (own := facts.get(n)) and not own.taken
    }
    packer = _Packer(free, overlap, options.max_package_size)
    for group in sorted(map(sorted, overrides.groups)):
        packer.group(in_order((number for number in group if number in free), graph, int))
    merges = [judgment for judgment in merges if all(number in free for number in judgment.issues)]
    packer.run(merges)
    for judgment in merges:
        if judgment.answer == "yes" and (bundle := free[judgment.issues[0]]) is free[judgment.issues[1]]:
            bundle.judged += (judgment,)
    bundles = [*dict.fromkeys(free.values()), *_claimed(facts, outside, graph, free)]
    placed = outside.union(*(bundle.issues for bundle in bundles))
    return bundles + [Bundle([n], n, WEIGHTS[own.size]) for n, own in facts.items() if n not in placed]


def _deferral(own: Facts) -> str | None:
    """The day on which it ends, which is empty if none was given. Only issues with the same one are merged."""
    return (own.mark.until or "") if own.mark and own.deferred else None


def _claimed(facts: Mapping[int, Facts], outside: set[int], graph: Graph, free: Mapping[int, Bundle]) -> list[Bundle]:
    """Started packages stay as they are, unless a later dependency leads out of one and back into it."""
    claims = dict.fromkeys(own.claim for own in facts.values() if own.claim)
    members = (
        [n for n in claim.issues if n in facts and n not in outside and facts[n].claim == claim] for claim in claims
    )
    whole = (list(dict.fromkeys(issues)) for issues in members if len(issues) > 1)
    bundles = [Bundle(issues, min(issues), sum(WEIGHTS[facts[n].size] for n in issues)) for issues in whole]
    if not bundles:
        return []
    leader = {number: bundle.issues[0] for bundle in [*bundles, *free.values()] for number in bundle.issues}
    on_cycles = {node for group in cyclic_groups(contract(graph, leader)) for node in group}
    return [bundle for bundle in bundles if bundle.issues[0] not in on_cycles]


def _is_crowd(meeting: _Meeting) -> bool:
    return len(meeting[0]) * len(meeting[1]) > _MAX_PAIRS


def _in_two(crowds: list[_Meeting]) -> list[_Meeting]:
    """The meetings of those that have two crowds in common, and so go before the rest of either."""
    both: defaultdict[tuple[int, int], _Meeting] = defaultdict(lambda: ([], []))
    for side in (0, 1):
        crowds_of = reverse({index: crowd[side] for index, crowd in enumerate(crowds)})
        for number, indexes in sorted(crowds_of.items()):
            for pair in combinations(indexes[:_MAX_CROWDS], 2):
                both[pair][side].append(number)
    return list(both.values())


class _Packer:
    def __init__(self, bundle_of: dict[int, Bundle], overlap: Overlap, capacity: int) -> None:
        self._bundle_of, self._overlap, self._capacity = bundle_of, overlap, capacity
        self._together: list[tuple[int, ...]] = []
        self._apart: dict[int, list[int]] = {}

    def group(self, numbers: list[int]) -> None:
        """Join these issues, given with blockers first, as far as the rule on waiting allows."""
        while True:
            heads: list[int] = []
            for number in numbers:
                if head := next((head for head in heads if self._join(head, number)), None):
                    self._bundle_of[head].grouped |= {head, number}
                else:
                    heads.append(number)
            if len(heads) == len(numbers):
                return
            numbers = heads

    def run(self, merges: Sequence[Judgment]) -> None:
        self._together = [judgment.issues for judgment in merges if judgment.answer == "yes"]
        for one, other in (judgment.issues for judgment in merges if judgment.answer == "no"):
            self._apart.setdefault(one, []).append(other)
            self._apart.setdefault(other, []).append(one)
        meetings = list(self._overlap.meetings())
        while self._round(meetings):
            pass

    def _round(self, meetings: list[tuple[set[int], set[int]]]) -> bool:
        # For each issue in a bundle that is not full, the bundle's lowest number.
        has_room = {n: bundle.lowest for n, bundle in self._bundle_of.items() if bundle.weight < self._capacity}

        def side(numbers: set[int]) -> list[int]:
            return sorted({has_room[number] for number in numbers if number in has_room})

        single = [(left := side(naming), left if covered == naming else side(covered)) for naming, covered in meetings]
        crowds = list(filter(_is_crowd, single))
        double = _in_two(crowds)
        lowest = ((self._bundle_of[a].lowest, self._bundle_of[b].lowest) for a, b in self._together)
        together = {(min(a, b), max(a, b)) for a, b in lowest if a != b}
        pairs = together.union(self._waiting_pairs())
        for left, right in filterfalse(_is_crowd, single + double):
            pairs.update([(a, b) if a < b else (b, a) for a in left for b in right if a != b])
        scored = sorted(
            (-len(self._overlap.shared(self._bundle_of[a].entries, self._bundle_of[b].entries)), a, b)
            for a, b in pairs
            if self._bundle_of[a].weight + self._bundle_of[b].weight <= self._capacity
        )
        merges = sum(self._merge(a, b) for score, a, b in scored if score < -1)
        merges += sum(self._pack_crowd(left, right) for left, right in filter(_is_crowd, double))
        merges += sum(self._merge(a, b) for score, a, b in scored if score == -1)
        merges += sum(self._pack_crowd(left, right) for left, right in crowds)
        merges += sum(self._merge(a, b) for score, a, b in scored if not score and (a, b) in together)
        return merges > 0

    def _waiting_pairs(self) -> Iterator[tuple[int, int]]:
        for bundle in set(self._bundle_of.values()):
            for ref in bundle.waits:
                if not ref.repo and ref.number in self._bundle_of:
                    a, b = bundle.lowest, self._bundle_of[ref.number].lowest
                    yield min(a, b), max(a, b)

    def _pack_crowd(self, left: list[int], right: list[int]) -> int:
        """Fill each bundle on the left with the lowest numbers on the right that wait for the same and fit."""
        shelves: defaultdict[tuple[frozenset[Ref], str | None], defaultdict[int, deque[int]]]
        shelves = defaultdict(lambda: defaultdict(deque))
        for number in right:
            bundle = self._bundle_of[number]
            shelves[bundle.waits, bundle.deferred][bundle.weight].append(number)
        merges = 0
        for number in left:
            refused: list[tuple[deque[int], int]] = []
            while True:
                bundle = self._bundle_of[number]
                fitting = (
                    queue
                    for weight, queue in shelves[bundle.waits, bundle.deferred].items()
                    if weight + bundle.weight <= self._capacity and self._has_candidate(queue, weight, bundle)
                )
                queue = min(fitting, key=lambda queue: queue[0], default=None)
                if queue is None:
                    break
                if self._merge(number, other := queue.popleft()):
                    merges += 1
                else:
                    refused.append((queue, other))
            for shelf, other in reversed(refused):
                shelf.appendleft(other)
        return merges

    def _has_candidate(self, queue: deque[int], weight: int, taker: Bundle) -> bool:
        """Drop from the front of a shelf the taker itself and what has merged since. A later round sees those again."""
        while queue and ((first := self._bundle_of[queue[0]]) is taker or first.weight != weight):
            queue.popleft()
        return bool(queue)

    def _merge(self, one: int, other: int) -> bool:
        own, theirs = self._bundle_of[one], self._bundle_of[other]
        if own.weight + theirs.weight > self._capacity:
            return False
        if self._apart and any(self._bundle_of[far] is theirs for n in own.issues for far in self._apart.get(n, ())):
            return False
        return self._join(one, other)

    def _join(self, one: int, other: int) -> bool:
        head, tail = self._bundle_of[one], self._bundle_of[other]
        if head is tail or head.deferred != tail.deferred:
            return False
        if not self._may_follow(tail, head):
            head, tail = tail, head
            if not self._may_follow(tail, head):
                return False
        head.shared |= tail.shared | self._overlap.shared(head.entries, tail.entries)
        head.grouped |= tail.grouped
        head.issues += tail.issues
        head.lowest = min(head.lowest, tail.lowest)
        head.weight += tail.weight
        head.entries |= tail.entries
        self._bundle_of.update(dict.fromkeys(tail.issues, head))
        return True

    def _may_follow(self, tail: Bundle, head: Bundle) -> bool:
        """Either way the whole waits for just what the head waits for, so no merge delays work or makes a cycle."""
        if len(tail.waits) > len(head.waits) + len(head.issues):
            return False
        others = {ref for ref in tail.waits if ref.repo or self._bundle_of.get(ref.number) is not head}
        return others <= head.waits if len(others) < len(tail.waits) else others == head.waits
