"""The graph tab: one neighbourhood, laid out, and the places that are worth a look."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from dsh_plan.board.snapshot import Entry, Snapshot, numbers_of
from dsh_plan.model import Json
from dsh_plan.plan.records import Package

Pair = tuple[str, str]
Spot = tuple[int, float]
# A node, or the place where an edge crosses a column.
_Slot = str | tuple[Pair, int]

_CROSSING_HEIGHT = 0.2
_SWEEPS = 2

_PLACES_SHOWN = 8


def graph(snapshot: Snapshot, number: int | None) -> Json:
    """With no issue named, round the first package that has a dependency. `focus` is None if none has."""
    links = snapshot.links
    if number is None:
        linked = (name for name in links.nodes if name in links.waiters or name in links.blockers)
        focus = next(linked, None)
    else:
        focus = links.holder[numbers_of(snapshot.entry(number))[0]]
    if focus is None:
        return {"focus": None}
    names, edges = links.around(focus)
    layout = lay_out(names, [(edge.blocker, edge.waiter) for edge in edges])
    nodes = [
        _node(snapshot, name)
        | {
            "spot": layout.spots[name],
            "moreBlockers": sum(other not in names for other in links.blockers.get(name, ())),
            "moreWaiters": sum(other not in names for other in links.waiters.get(name, ())),
        }
        for name in sorted(names, key=layout.spots.__getitem__)
    ]
    hubs = sorted((entry for entry in snapshot.entries if _held_up(entry)), key=lambda entry: -_held_up(entry))
    chain = links.diagram.longest_chain
    return {
        "focus": focus,
        "nodes": nodes,
        "edges": [
            edge.to_json() | {"route": layout.routes[pair], "closesCycle": pair in layout.backward}
            for edge in edges
            if (pair := (edge.blocker, edge.waiter)) in layout.routes
        ],
        "height": layout.height,
        "hubs": [snapshot.card(entry) | {"holdsUp": _held_up(entry)} for entry in hubs[:_PLACES_SHOWN]],
        "chain": {"total": len(chain), "rows": [_node(snapshot, name) for name in chain[:_PLACES_SHOWN]]},
    }


def _node(snapshot: Snapshot, name: str) -> Json:
    node = snapshot.links.nodes[name]
    ref, title = node.issues[0]
    if title is None:
        return {"node": name, "status": node.kind, "name": str(ref)}
    return snapshot.card(snapshot.entry(ref.number)) | {"node": name}


def _held_up(entry: Entry) -> int:
    return entry.unblocks if isinstance(entry, Package) else entry.waiting


@dataclass(frozen=True, slots=True)
class Layout:
    """A spot is a column, and the height of its middle, where a node is 1 high.

    `routes` has the edges to draw, with the spots that each passes through from left to right. An edge that a longer
    path implies is left out. Those in `backward` close a cycle, and so point left.
    """

    spots: dict[str, Spot]
    routes: dict[Pair, list[Spot]]
    backward: list[Pair]
    height: float


def lay_out(names: Sequence[str], pairs: Sequence[Pair]) -> Layout:
    order = _blockers_first(names, pairs)
    backward = [pair for pair in pairs if order.index(pair[0]) > order.index(pair[1])]
    forward = _without_shortcuts(order, [pair for pair in pairs if pair not in backward])
    # An edge that points left is laid out as its reverse, and so finds a way between the nodes like any other.
    ends = {pair: pair for pair in forward} | {pair: (pair[1], pair[0]) for pair in backward}
    column = _columns(order, list(ends.values()))
    paths: dict[Pair, list[_Slot]] = {
        pair: [left, *((pair, at) for at in range(column[left] + 1, column[right])), right]
        for pair, (left, right) in ends.items()
    }
    stacks: list[list[_Slot]] = [[name for name in names if column[name] == at] for at in range(len(order))]
    for path in paths.values():
        for slot in path[1:-1]:
            stacks[int(slot[1])].append(slot)
    _reduce_crossings(stacks, [step for path in paths.values() for step in pairwise(path)])
    height = max(sum(map(_height, stack)) for stack in stacks)
    spots = {
        slot: (at, round(height / 2 + middle, 3))
        for at, stack in enumerate(stacks)
        for slot, middle in _middles(stack).items()
    }
    routes = {pair: [spots[slot] for slot in path[1:-1]] for pair, path in paths.items()}
    return Layout({name: spots[name] for name in names}, routes, backward, round(height, 3))


def _blockers_first(names: Sequence[str], pairs: Sequence[Pair]) -> list[str]:
    """Where all that are left wait for each other, one on a cycle goes first."""
    order: list[str] = []
    while left := [name for name in names if name not in order]:
        blocker_of = {waiter: blocker for blocker, waiter in pairs if blocker in left}
        name, passed = next((one for one in left if one not in blocker_of), left[0]), set()
        while name in blocker_of and name not in passed:
            passed.add(name)
            name = blocker_of[name]
        order.append(name)
    return order


def _without_shortcuts(order: Sequence[str], pairs: Sequence[Pair]) -> list[Pair]:
    direct = {name: {waiter for blocker, waiter in pairs if blocker == name} for name in order}
    in_turn: dict[str, set[str]] = {}
    for name in reversed(order):
        in_turn[name] = {far for near in direct[name] for far in direct[near] | in_turn[near]}
    return [(blocker, waiter) for blocker, waiter in pairs if waiter not in in_turn[blocker]]


def _columns(order: Sequence[str], pairs: Sequence[Pair]) -> dict[str, int]:
    column: dict[str, int] = {}
    for name in order:
        column[name] = max((column[blocker] + 1 for blocker, waiter in pairs if waiter == name), default=0)
    # Each blocker then moves up to its nearest waiter, which keeps the arrows short.
    for name in reversed(order):
        column[name] = min((column[waiter] - 1 for blocker, waiter in pairs if blocker == name), default=column[name])
    return column


def _reduce_crossings(stacks: list[list[_Slot]], steps: Sequence[tuple[_Slot, _Slot]]) -> None:
    """Sort each column by the mean height of its neighbours, sweeping to the right and back."""
    neighbours: defaultdict[_Slot, list[_Slot]] = defaultdict(list)
    for left, right in steps:
        neighbours[left].append(right)
        neighbours[right].append(left)
    for fixed, loose in [*pairwise(stacks), *pairwise(stacks[::-1])] * _SWEEPS:
        there, wanted = _middles(fixed), _middles(loose)
        for slot in loose:
            if heights := [there[other] for other in neighbours[slot] if other in there]:
                wanted[slot] = sum(heights) / len(heights)
        loose.sort(key=wanted.__getitem__)


def _middles(stack: Sequence[_Slot]) -> dict[_Slot, float]:
    """Measured from the middle of the stack."""
    top, middles = -sum(map(_height, stack)) / 2, {}
    for slot in stack:
        middles[slot] = top + _height(slot) / 2
        top += _height(slot)
    return middles


def _height(slot: _Slot) -> float:
    return 1 if isinstance(slot, str) else _CROSSING_HEIGHT
