"""Graph algorithms, none of them recursive. A graph maps each node to the nodes that it waits for."""

from __future__ import annotations

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import reduce
from operator import or_
from typing import Any

Graph = Mapping[int, Collection[int]]
Edge = tuple[int, int]


def reverse(graph: Graph) -> dict[int, list[int]]:
    waiters: dict[int, list[int]] = {}
    for node, blockers in graph.items():
        for blocker in blockers:
            waiters.setdefault(blocker, []).append(node)
    return waiters


def contract(graph: Graph, leader: Mapping[int, int]) -> dict[int, set[int]]:
    """The graph with each node replaced by its leader, if it has one."""
    contracted: defaultdict[int, set[int]] = defaultdict(set)
    for node, blockers in graph.items():
        own = leader.get(node, node)
        if others := {leader.get(blocker, blocker) for blocker in blockers} - {own}:
            contracted[own] |= others
    return dict(contracted)


def cyclic_groups(graph: Graph) -> list[list[int]]:
    """The groups of nodes that lie on cycles with each other (Kosaraju's algorithm), sorted."""
    finished: list[int] = []
    # Only what both waits and is waited for can lie on a cycle.
    inner = graph.keys() & set().union(*graph.values())
    graph = {node: inner.intersection(graph[node]) for node in inner}
    seen: set[int] = set()
    for root in graph:
        stack = [] if root in seen else [(root, iter(graph[root]))]
        seen.add(root)
        while stack:
            node = next((blocker for blocker in stack[-1][1] if blocker not in seen), None)
            if node is None:
                finished.append(stack.pop()[0])
            else:
                seen.add(node)
                stack.append((node, iter(graph[node])))
    groups: defaultdict[int, list[int]] = defaultdict(list)
    for node, root in spread(reverse(graph), reversed(finished)).items():
        groups[root].append(node)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def spread(graph: Graph, seeds: Iterable[int]) -> dict[int, int]:
    """For each seed and all that it reaches, the first seed that does so."""
    source: dict[int, int] = {}
    for seed in seeds:
        stack = [seed]
        while stack:
            if (node := stack.pop()) not in source:
                source[node] = seed
                stack += graph.get(node, ())
    return source


def shortest_cycle(graph: Graph, group: list[int]) -> list[int]:
    """The nodes of a shortest cycle through the group's first node. The last waits for the first."""
    start, members = group[0], set(group)
    came_from, queue = {start: start}, deque([start])
    while start not in graph[node := queue.popleft()]:
        for blocker in sorted(graph[node]):
            if blocker in members and blocker not in came_from:
                came_from[blocker] = node
                queue.append(blocker)
    path = [node]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def closing_edges(graph: Graph, candidates: Iterable[Edge]) -> set[Edge]:
    """The candidates to leave out so that the others close no cycle. Each would close one if it were put back."""
    offered: dict[int, list[int]] = {}
    for node, blocker in sorted(candidates):
        offered.setdefault(node, []).append(blocker)
    if not offered:
        return set()
    refused: set[Edge] = set()
    # Only an edge inside a cyclic group of the whole can close a cycle, and only by a path inside that group.
    for group in cyclic_groups({node: [*graph.get(node, ()), *offered.get(node, ())] for node in {*graph, *offered}}):
        members = set(group)
        if inside := [(node, b) for node in group for b in offered.get(node, ()) if b in members]:
            refused.update(_back_edges({n: [b for b in graph.get(n, ()) if b in members] for n in group}, inside))
    return refused


def _back_edges(graph: Graph, candidates: list[Edge]) -> Iterator[Edge]:
    """Walk depth first, and refuse each candidate from which the graph's own edges lead back onto the path."""
    leader = {node: group[0] for group in cyclic_groups(graph) for node in group}
    fixed = contract(graph, leader)
    nodes = in_order({leader.get(node, node) for node in graph}, fixed, int)
    place = {node: index for index, node in enumerate(nodes)}
    reach: dict[int, int] = {}
    for node in nodes:
        reach[node] = reduce(or_, (reach[blocker] for blocker in fixed.get(node, ())), 1 << place[node])
    steps = {node: [(node, blocker) for blocker in sorted(fixed.get(node, ()))] for node in nodes}
    for edge in candidates:
        steps[leader.get(edge[0], edge[0])].append(edge)
    for root in sorted(nodes):
        if root not in steps:
            continue
        path, on_path = [(root, iter(steps.pop(root)))], 1 << place[root]
        while path:
            if (step := next(path[-1][1], None)) is None:
                on_path ^= 1 << place[path.pop()[0]]
            elif reach[node := leader.get(step[1], step[1])] & on_path:
                yield step
            elif node in steps:
                path.append((node, iter(steps.pop(node))))
                on_path |= 1 << place[node]


def in_order(nodes: Iterable[int], graph: Graph, key: Callable[[int], Any]) -> list[int]:
    """The nodes of an acyclic graph with blockers first; among those that are free, the lowest key first."""
    return in_advised_order(nodes, graph, key, {})[0]


def in_advised_order(
    nodes: Iterable[int], graph: Graph, key: Callable[[int], Any], advice: Graph
) -> tuple[list[int], set[int]]:
    """As `in_order`, but a node lets those that `advice` names go first if they are free too; and those that did so.

    `advice` must be acyclic by itself. It may run against the graph.
    """
    # Keys are compared in one sort. The heap then holds only places in it, which are much cheaper to compare.
    ranked = sorted(sorted(set(nodes)), key=key)
    place = {node: index for index, node in enumerate(ranked)}
    inner = {node: [blocker for blocker in graph[node] if blocker in place] for node in ranked if node in graph}
    waiters, unplaced = reverse(inner), {node: len(blockers) for node, blockers in inner.items()}
    free = {node for node in ranked if not unplaced.get(node)}
    queue = sorted(place[node] for node in free)
    standing_back: dict[int, list[int]] = {}
    order, gave_way = [], set()
    while queue:
        node = ranked[heapq.heappop(queue)]
        if node in advice and (ahead := [other for other in advice[node] if other in free]):
            standing_back.setdefault(ahead[0], []).append(node)
            gave_way.add(node)
            continue
        order.append(node)
        free.remove(node)
        released = standing_back.pop(node, [])
        for waiter in waiters.get(node, ()):
            unplaced[waiter] -= 1
            if not unplaced[waiter]:
                released.append(waiter)
        for other in released:
            free.add(other)
            heapq.heappush(queue, place[other])
    return order, gave_way


def count_waiting(graph: Graph, weight: Callable[[int], int]) -> dict[int, int]:
    """For each blocker in an acyclic graph, the total weight of all that waits for it, each counted once."""
    waiters = reverse(graph)
    island = spread({**waiters, **{node: [*own, *waiters.get(node, ())] for node, own in graph.items()}}, graph)
    uncounted = {node: len(own) for node, own in waiters.items()}
    # The newest is taken first: blockers tend to be older than what waits for them, so few sets are alive at once.
    free = sorted(graph.keys() - waiters.keys())
    # Bits are numbered per island, and a set is dropped once it is passed on: both keep the bitsets small.
    used = dict.fromkeys(island.values(), 0)
    behind: dict[int, int] = {}
    counts = {}
    while free:
        bits = behind.pop(node := free.pop(), 0)
        counts[node] = bits.bit_count()
        width, own = weight(node), island[node]
        bits |= ((1 << width) - 1) << used[own]
        used[own] += width
        for blocker in graph.get(node, ()):
            behind[blocker] = behind[blocker] | bits if blocker in behind else bits
            uncounted[blocker] -= 1
            if not uncounted[blocker]:
                free.append(blocker)
    return counts
