"""The part of the dependency graph that lies round one node: small enough to read, whatever the plan's size."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from dsh_plan.planner.diagram import Diagram, Edge

# How many nodes to take at one step from the focus, and at two.
_MOST = (6, 4)


class Links:
    """A diagram, indexed. Each node's blockers and waiters are in the plan's order."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.nodes = {node.id: node for node in diagram.nodes}
        self.holder = {ref.number: node.id for node in diagram.nodes for ref, _ in node.issues if not ref.repo}
        self._edges = {(edge.blocker, edge.waiter): edge for edge in diagram.edges}
        place = {name: at for at, name in enumerate(self.nodes)}
        blockers: defaultdict[str, list[str]] = defaultdict(list)
        waiters: defaultdict[str, list[str]] = defaultdict(list)
        for blocker, waiter in sorted(self._edges, key=lambda pair: (place[pair[0]], place[pair[1]])):
            blockers[waiter].append(blocker)
            waiters[blocker].append(waiter)
        self.blockers, self.waiters = dict(blockers), dict(waiters)

    def around(self, focus: str) -> tuple[list[str], list[Edge]]:
        """The focus first, then what it waits for and what waits for it, nearest first; and the edges among them."""
        names = list(dict.fromkeys([focus, *_reach(focus, self.blockers), *_reach(focus, self.waiters)]))
        return names, [self._edges[pair] for one in names for other in names if (pair := (one, other)) in self._edges]


def _reach(start: str, neighbours: Mapping[str, Sequence[str]]) -> list[str]:
    found, last = [start], [start]
    for most in _MOST:
        further = dict.fromkeys(other for one in last for other in neighbours.get(one, ()) if other not in found)
        last = list(further)[:most]
        found += last
    return found
