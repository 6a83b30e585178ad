"""Turn bundles into packages: their status, their rank and reasons, and the order of both packages and issues."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from dsh_plan.backlog import Judgment
from dsh_plan.model import LEVELS
from dsh_plan.plan.keys import KEYS, Candidate
from dsh_plan.plan.momentum import Momentum
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import Cycle, Facts, Package, Reason, package_id
from dsh_plan.planner.dependencies import Dependencies
from dsh_plan.planner.graph import (
    Graph,
    closing_edges,
    contract,
    count_waiting,
    in_advised_order,
    in_order,
    reverse,
    spread,
)
from dsh_plan.planner.packing import Bundle

_LEVEL = {level: index for index, level in enumerate(LEVELS)}

Rank = tuple[int | str, ...]


class Ordering:
    def __init__(
        self,
        facts: Mapping[int, Facts],
        momentum: Mapping[int, Momentum],
        dependencies: Dependencies,
        graph: Graph,
        cycles: list[Cycle],
        options: Options,
        hints: Sequence[Judgment] = (),
    ) -> None:
        self._facts, self._momentum, self._dependencies, self._graph = facts, momentum, dependencies, graph
        self.keys = ("tier", *(key for key in options.order if hints or key != "hint"))
        self._scores = [(self.keys.index(name), key.score) for name, key in KEYS.items() if name in self.keys]
        self._hints: dict[int, list[tuple[int, int, Judgment]]] = {}
        for hint in hints:
            first, then = hint.issues if hint.answer == "a-first" else hint.issues[::-1]
            for number in hint.issues:
                self._hints.setdefault(number, []).append((first, then, hint))
        self._trusted = dependencies.graph(strangers=False)
        self._cycle_leader = {number: cycle.issues[0] for cycle in cycles for number in cycle.issues}
        marked = {number: own for number, own in facts.items() if own.mark or own.taken}
        self._pinned_by = spread(graph, [number for number, own in marked.items() if own.pinned])
        self._set_apart = {*marked, *self._pinned_by}
        self._dates = {n: own.mark.until for n, own in marked.items() if own.mark and own.mark.until and not own.taken}
        by_importance = sorted(self._trusted, key=lambda number: (_LEVEL[facts[number].lent_importance], number))
        lender: dict[int, int] = {}
        for number in by_importance if options.inherit_importance else ():
            for blocker in self._trusted[number]:
                lender.setdefault(blocker, number)
        self._lender = {number: facts[lender[seed]] for number, seed in spread(self._trusted, lender).items()}
        self._issues_waiting = count_waiting(contract(self._trusted, self._cycle_leader), lambda _: 1)

    def packages(self, bundles: list[Bundle]) -> list[Package]:
        """In the plan's order. In the graphs here, a package goes by its lowest issue."""
        by_lowest = {bundle.lowest: bundle for bundle in bundles}
        issues = {bundle.lowest: self._inner_order(bundle) for bundle in bundles}
        make_up = {bundle.lowest: _make_up(bundle) for bundle in bundles if len(bundle.issues) > 1}
        package_of = {number: lowest for lowest, own in issues.items() for number in own}
        leader = self._cycle_leader | package_of
        waits_for = contract(self._graph, leader)
        trusted = waits_for if self._trusted == self._graph else contract(self._trusted, leader)
        unblocks = count_waiting(trusted, issues.__contains__)
        candidates = {n: self._candidate(own, unblocks.get(n, 0), make_up.get(n, ())) for n, own in issues.items()}
        ranks: dict[int, Rank] = {}
        reasons: dict[int, list[Reason]] = {}
        for lowest, candidate in candidates.items():
            ranks[lowest], reasons[lowest] = self._score(candidate)

        outside = {lowest: self._outside(issues[lowest], package_of) for lowest in self._waiting_outside(package_of)}
        idle = {lowest for lowest, candidate in candidates.items() if candidate.tier not in ("in_progress", "done")}
        waiters = reverse({node: blockers for node, blockers in waits_for.items() if node in idle})
        last = spread(waiters, idle.intersection(outside))
        order = self._in_order(issues, waits_for, ranks, last)
        waiters_of = reverse(waits_for)
        depends_on: dict[int, list[str]] = {}
        for lowest in filter(waiters_of.__contains__, order):
            name = package_id(issues[lowest])
            for waiter in waiters_of[lowest]:
                depends_on.setdefault(waiter, []).append(name)

        packages = {}
        for lowest, candidate in candidates.items():
            waiting = "blocked" if lowest in depends_on or lowest in outside else "ready"
            packages[lowest] = Package(
                issues=candidate.issues,
                depends_on=tuple(depends_on.get(lowest, ())),
                size=by_lowest[lowest].weight,
                status=waiting if lowest in idle else candidate.tier,
                importance=candidate.importance,
                unblocks=candidate.unblocks,
                rationale=(*reasons[lowest], *outside.get(lowest, ())),
                rank=ranks[lowest],
            )
        return [packages[lowest] for lowest in order]

    def _in_order(
        self, issues: Mapping[int, Sequence[int]], graph: Graph, ranks: dict[int, Rank], last: Mapping[int, int]
    ) -> list[int]:
        """A hint counts between two that no earlier key tells apart. It sets its value in `ranks`."""

        def key(node: int) -> Rank:
            return (node in last, *ranks[node]) if last else ranks[node]

        if not self._hints:
            return in_order(issues, graph, key)
        at, node_of = self.keys.index("hint"), {number: node for node, own in issues.items() for number in own}
        hinted = (hint for number in node_of for hint in self._hints.get(number, ()))
        pairs = {(node_of[then], node_of[first]) for first, then, _ in hinted if first in node_of and then in node_of}
        edges = {(a, b) for a, b in pairs if a != b and (a in last, ranks[a][:at]) == (b in last, ranks[b][:at])}
        advice: dict[int, list[int]] = {}
        for node, ahead in sorted(edges - closing_edges({}, edges)):
            advice.setdefault(node, []).append(ahead)
        order, gave_way = in_advised_order(issues, graph, key, advice)
        ranks.update({node: (*ranks[node][:at], 1, *ranks[node][at + 1 :]) for node in gave_way})
        return order

    def _inner_order(self, bundle: Bundle) -> tuple[int, ...]:
        if len(bundle.issues) == 1 or self._facts[bundle.issues[0]].claim:
            return tuple(bundle.issues)
        ranks = {n: self._score(self._candidate((n,), self._issues_waiting.get(n, 0)))[0] for n in bundle.issues}
        return tuple(self._in_order({n: (n,) for n in bundle.issues}, self._graph, ranks, {}))

    def _candidate(self, issues: tuple[int, ...], unblocks: int, make_up: Sequence[Reason] = ()) -> Candidate:
        leading = self._facts[issues[0]]
        members, momentum, inside = [leading], self._momentum[issues[0]], 0
        if len(issues) > 1:
            members = [self._facts[number] for number in issues]
            leading = min(members, key=lambda own: _LEVEL[own.importance])
            momentum = max((self._momentum[number] for number in issues), key=lambda own: own.points)
            inside = sum(any(blocker in issues for blocker in self._trusted.get(number, ())) for number in issues)
        # On a tie an issue's own label is named, not one that it inherits.
        importance = leading.importance
        for number in issues:
            lender = self._lender.get(number)
            if lender and _LEVEL[lender.lent_importance] < _LEVEL[importance]:
                leading, importance = lender, lender.lent_importance
        tier, pin = ("normal", None) if self._set_apart.isdisjoint(issues) else self._tier(issues, members)
        advice = self._advice(issues) if self._hints else ()
        return Candidate(issues, members, tier, pin, leading, importance, unblocks, inside, momentum, advice, make_up)

    def _advice(self, issues: tuple[int, ...]) -> list[Reason]:
        hints = sorted({hint for number in issues for hint in self._hints.get(number, ())})
        return [Reason("decision-order", {"first": a, "then": b} | judgment.evidence()) for a, b, judgment in hints]

    def _tier(self, issues: tuple[int, ...], members: list[Facts]) -> tuple[str, int | None]:
        """It comes with a pinned issue among these or waiting for them."""
        pinned = [own.issue.number for own in members if own.pinned]
        pinned += [self._pinned_by[number] for number in sorted(issues) if number in self._pinned_by]
        if members[0].taken:
            tier = "done" if members[0].taken.kind == "marked-done" else "in_progress"
        elif pinned:
            tier = "pinned"
        else:
            tier = "deferred" if all(own.deferred for own in members) else "normal"
        return tier, pinned[0] if pinned else None

    def _score(self, candidate: Candidate) -> tuple[Rank, list[Reason]]:
        """The rank follows the `order` setting. The reasons always stand in the default order."""
        taken = candidate.members[0].taken
        reasons = [taken] if taken else []
        values: list[int | str] = [0] * len(self.keys)
        for at, score in self._scores:
            values[at], given = score(candidate)
            if given:
                reasons += given
        return tuple(values), reasons

    def _waiting_outside(self, package_of: Mapping[int, int]) -> set[int]:
        """The packages that wait for something which no package holds."""
        blockers = self._dependencies.blockers
        waiting = [n for n, own in blockers.items() for ref in own if ref.repo or ref.number not in package_of]
        return {package_of[n] for n in (*waiting, *self._dependencies.unread, *self._dates) if n in package_of}

    def _outside(self, issues: tuple[int, ...], package_of: Mapping[int, int]) -> list[Reason]:
        refs = {ref for n in issues for ref in self._dependencies.of(n) if ref.repo or ref.number not in package_of}
        reasons = [Reason("waits-outside", {"blockers": [ref.to_json() for ref in sorted(refs)]})] if refs else []
        reasons += (Reason("blockers-unread", {"issue": n}) for n in issues if n in self._dependencies.unread)
        if dates := [self._dates[n] for n in issues if n in self._dates]:
            reasons.append(Reason("deferred-until", {"date": max(dates)}))
        return reasons


def _make_up(bundle: Bundle) -> list[Reason]:
    """Why these issues are one package."""
    reasons = [Reason("grouped", {"issues": sorted(bundle.grouped)})] if bundle.grouped else []
    if bundle.shared:
        reasons.append(Reason("files-overlap", {"files": sorted(bundle.shared)}))
    return reasons + [Reason("decision-merge", {"issues": list(one.issues)} | one.evidence()) for one in bundle.judged]
