"""Graph algorithms, none of them recursive. A graph maps each node to the nodes that it waits for."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

Graph = Mapping[int, Collection[int]]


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


def tangles(graph: Graph) -> list[list[int]]:
    """The groups of nodes that lie on cycles with each other (Kosaraju's algorithm), sorted."""
    finished: list[int] = []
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
                stack.append((node, iter(graph.get(node, ()))))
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


def shortest_cycle(graph: Graph, tangle: list[int]) -> list[int]:
    """The nodes of a shortest cycle through the tangle's first node. The last waits for the first."""
    start, members = tangle[0], set(tangle)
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


def closing_edges(graph: Graph, candidates: list[tuple[int, int]]) -> set[tuple[int, int]]:
    """Add (node, blocker) edges in turn, and return those left out because they would close a cycle."""
    if not candidates:
        return set()
    everything = {node: list(blockers) for node, blockers in graph.items()}
    for node, blocker in candidates:
        everything.setdefault(node, []).append(blocker)
    # Only an edge inside a tangle of the whole can close a cycle, and only by a path inside that tangle.
    tangle_of = {node: tangle[0] for tangle in tangles(everything) for node in tangle}
    forward = {node: [b for b in graph.get(node, ()) if tangle_of.get(b) == own] for node, own in tangle_of.items()}
    backward = reverse(forward)
    refused = set()
    for node, blocker in candidates:
        if node not in tangle_of or tangle_of[node] != tangle_of.get(blocker):
            continue
        # Searching from both ends at once stops as soon as either side runs out, so a long chain costs little.
        if any(a == node or b == blocker for a, b in zip(_walk(forward, blocker), _walk(backward, node), strict=False)):
            refused.add((node, blocker))
        else:
            forward[node].append(blocker)
            backward.setdefault(blocker, []).append(node)
    return refused


def _walk(graph: Graph, start: int) -> Iterator[int]:
    seen, queue = {start}, deque([start])
    while queue:
        yield (node := queue.popleft())
        fresh = [other for other in graph.get(node, ()) if other not in seen]
        seen.update(fresh)
        queue += fresh


def in_order(nodes: Iterable[int], graph: Graph, key: Callable[[int], Any]) -> list[int]:
    """The nodes of an acyclic graph with blockers first; among those that are free, the lowest key first."""
    members = set(nodes)
    inner = {node: [blocker for blocker in graph[node] if blocker in members] for node in members if node in graph}
    waiters, unplaced = reverse(inner), {node: len(blockers) for node, blockers in inner.items()}
    free = [(key(node), node) for node in members if not unplaced.get(node)]
    heapq.heapify(free)
    order = []
    while free:
        order.append(node := heapq.heappop(free)[1])
        for waiter in waiters.get(node, ()):
            unplaced[waiter] -= 1
            if not unplaced[waiter]:
                heapq.heappush(free, (key(waiter), waiter))
    return order


def count_waiting(graph: Graph, weight: Callable[[int], int]) -> dict[int, int]:
    """For each blocker in an acyclic graph, the total weight of all that waits for it, each counted once."""
    waiters = reverse(graph)
    nodes = {*graph, *waiters}
    island = spread({node: [*graph.get(node, ()), *waiters.get(node, ())] for node in nodes}, nodes)
    # Bits are numbered per island, and a set is dropped once it is passed on: both keep the bitsets small.
    used: Counter[int] = Counter()
    behind: dict[int, int] = {}
    counts = {}
    for node in in_order(nodes, waiters, lambda node: (island[node], -node)):
        bits = behind.pop(node, 0)
        counts[node] = bits.bit_count()
        bits |= ((1 << weight(node)) - 1) << used[island[node]]
        used[island[node]] += weight(node)
        for blocker in graph.get(node, ()):
            behind[blocker] = behind[blocker] | bits if blocker in behind else bits
    return counts
