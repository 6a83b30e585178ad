"""A plan as nodes and edges, with its longest chain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise

from dsh_plan.model import Json, Ref
from dsh_plan.plan.records import NeedsHuman, Package, Plan


@dataclass(frozen=True, slots=True)
class Node:
    """`kind` is `package`, `needs-human`, `pull-request`, `other-repo`, or `unfetched` during a first sync.

    `status` is a package's status, or the reason why an issue needs a human. Only the planned issues have titles.
    """

    id: str
    kind: str
    status: str | None
    issues: tuple[tuple[Ref, str | None], ...]

    def to_json(self) -> Json:
        issues = [ref.to_json() | ({} if title is None else {"title": title}) for ref, title in self.issues]
        return {"id": self.id, "kind": self.kind, "status": self.status, "issues": issues}


@dataclass(frozen=True, slots=True)
class Edge:
    blocker: str
    waiter: str
    on_longest_chain: bool

    def to_json(self) -> Json:
        return {"from": self.blocker, "to": self.waiter, "onLongestChain": self.on_longest_chain}


@dataclass(frozen=True, slots=True)
class Diagram:
    """`longest_chain` has package ids, blockers first. It is empty if no package waits for another."""

    repo: str
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    longest_chain: tuple[str, ...]

    def connected(self) -> Diagram:
        """Without the nodes that neither wait nor are waited for."""
        ends = {end for edge in self.edges for end in (edge.blocker, edge.waiter)}
        return replace(self, nodes=tuple(node for node in self.nodes if node.id in ends))

    def to_json(self) -> Json:
        return {
            "repo": self.repo,
            "nodes": [node.to_json() for node in self.nodes],
            "edges": [edge.to_json() for edge in self.edges],
            "longestChain": list(self.longest_chain),
        }


def diagram_of(plan: Plan) -> Diagram:
    """The packages in the plan's order, then the issues that need a human, then whatever else these wait for."""
    planned = [*(_package(plan, one) for one in plan.packages), *(_held(plan, row) for row in plan.needs_human)]
    holder = {ref: node for node in planned for ref, _ in node.issues}
    outside = list(_outside(plan))
    holder |= {node.issues[0][0]: node for node in outside}
    chain = longest_chain(plan)
    links = set(pairwise(chain))
    pairs = dict.fromkeys(
        (holder[blocker.ref].id, node.id)
        for node in planned
        for ref, _ in node.issues
        for blocker in plan.issues[ref.number].blocked_by
        if holder[blocker.ref] is not node
    )
    return Diagram(plan.repo, (*planned, *outside), tuple(Edge(*pair, pair in links) for pair in pairs), chain)


def longest_chain(plan: Plan) -> tuple[str, ...]:
    """The most packages that wait one for the next. Of equal chains the heavier wins, then the earlier in the plan."""
    score: dict[str, tuple[int, int, int]] = {}
    previous: dict[str, str | None] = {}
    # The plan's order has blockers first, so one pass is enough.
    for place, package in enumerate(plan.packages):
        own = package.id
        previous[own] = blocker = max(package.depends_on, key=score.__getitem__, default=None)
        length, weight, _ = score[blocker] if blocker else (0, 0, 0)
        score[own] = (length + 1, weight + package.size, -place)
    chain, last = [], max(score, key=score.__getitem__, default=None)
    while last:
        chain.append(last)
        last = previous[last]
    return tuple(reversed(chain)) if len(chain) > 1 else ()


def _package(plan: Plan, package: Package) -> Node:
    return Node(package.id, "package", package.status, tuple((Ref(n), plan.issues[n].title) for n in package.issues))


def _held(plan: Plan, row: NeedsHuman) -> Node:
    return Node(f"issue-{row.issue}", "needs-human", row.reason, ((Ref(row.issue), plan.issues[row.issue].title),))


def _outside(plan: Plan) -> Iterator[Node]:
    blockers = [blocker for issue in plan.issues.values() for blocker in issue.blocked_by]
    pull_requests = {blocker.ref for blocker in blockers if blocker.is_pull_request}
    # A repo's name may hold what no diagram language allows in an id.
    serial = count(1)
    for ref in sorted({one.ref for one in blockers if one.ref.repo or one.ref.number not in plan.issues}):
        if ref.repo:
            yield Node(f"other-{next(serial)}", "other-repo", None, ((ref, None),))
        elif ref in pull_requests:
            yield Node(f"pr-{ref.number}", "pull-request", None, ((ref, None),))
        else:
            yield Node(f"issue-{ref.number}", "unfetched", None, ((ref, None),))
