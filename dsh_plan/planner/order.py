"""Turn bundles into packages: their status, their rank and reasons, and the order of both packages and issues."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dsh_plan.backlog import Issue
from dsh_plan.plan.options import LEVELS, WEIGHTS, Options
from dsh_plan.plan.records import Cycle, Package, Reason, package_id
from dsh_plan.planner.dependencies import Dependencies
from dsh_plan.planner.facts import Facts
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
from dsh_plan.planner.verdicts import Verdict

TIERS = ("in_progress", "done", "pinned", "normal", "deferred")
_NO_DATE = "~"  # sorts after every date
_LEVEL = {level: index for index, level in enumerate(LEVELS)}

Rank = tuple[int | str, ...]


class _Totals(NamedTuple):
    """What some issues add up to. `dated` is the one that is due first, and `bug` the first that is a bug."""

    size: int
    rank_weight: int
    dated: Issue | None
    bug: int | None
    votes: int
    activity: int


class _Candidate(NamedTuple):
    """Issues that are ranked as one. `leading` is the issue, here or waiting, whose importance they have."""

    members: list[Facts]
    tier: str
    leading: Facts
    importance: str
    unblocks: int
    totals: _Totals


# The lower value comes first. The `order` setting names these keys.
_KEYS: dict[str, Callable[[_Candidate], int | str]] = {
    "importance": lambda c: _LEVEL[c.importance],
    # A hint is about two packages, so its value is known only once they are placed: 1 for one that gave way.
    "hint": lambda c: 0,
    "unblocks": lambda c: -c.unblocks,
    "size": lambda c: c.totals.rank_weight,
    "due": lambda c: _due(c.totals.dated),
    "bug": lambda c: -(c.totals.bug is not None),
    "votes": lambda c: -c.totals.votes,
    "activity": lambda c: -c.totals.activity,
}


def _due(issue: Issue | None) -> str:
    return (issue and issue.due) or _NO_DATE


def _totals(members: list[Facts]) -> _Totals:
    size = rank_weight = votes = activity = 0
    dated = bug = None
    for own in members:
        issue = own.issue
        size, rank_weight, votes = size + WEIGHTS[own.size], rank_weight + own.rank_weight, votes + issue.votes
        if issue.due and issue.due < _due(dated):
            dated = issue
        if own.is_bug and bug is None:
            bug = issue.number
        if own.is_active:
            activity = max(activity, 1 + issue.comment_count)
    return _Totals(size, rank_weight, dated, bug, votes, activity)


def rank_keys(options: Options, hints: bool = False) -> tuple[str, ...]:
    return ("tier", *(key for key in options.order if hints or key != "hint"))


class Ordering:
    def __init__(
        self,
        facts: Mapping[int, Facts],
        dependencies: Dependencies,
        graph: Graph,
        cycles: list[Cycle],
        options: Options,
        hints: Sequence[Verdict] = (),
    ) -> None:
        self._facts, self._dependencies, self._graph = facts, dependencies, graph
        self.keys = rank_keys(options, bool(hints))
        self._keys = [_KEYS[key] for key in self.keys[1:]]
        self._hints: dict[int, list[tuple[int, int, Verdict]]] = {}
        for hint in hints:
            first, then = hint.issues if hint.answer == "a-first" else hint.issues[::-1]
            for number in hint.issues:
                self._hints.setdefault(number, []).append((first, then, hint))
        self._trusted = dependencies.graph(strangers=False)
        self._cycle_leader = {number: cycle.issues[0] for cycle in cycles for number in cycle.issues}
        self._pinned_by = spread(graph, [number for number, own in facts.items() if own.pinned])
        self._dates = {n: own.mark.until for n, own in facts.items() if own.mark and own.mark.until and not own.taken}
        by_importance = sorted(self._trusted, key=lambda number: (_LEVEL[facts[number].lent_importance], number))
        lender: dict[int, int] = {}
        for number in by_importance if options.inherit_importance else ():
            for blocker in self._trusted[number]:
                lender.setdefault(blocker, number)
        self._leading = {number: lender[seed] for number, seed in spread(self._trusted, lender).items()}
        self._issues_waiting = count_waiting(contract(self._trusted, self._cycle_leader), lambda _: 1)

    def packages(self, bundles: list[Bundle]) -> list[Package]:
        """In the plan's order. In the graphs here, a package goes by its lowest issue."""
        by_lowest = {bundle.lowest: bundle for bundle in bundles}
        issues = {lowest: self._inner_order(bundle) for lowest, bundle in by_lowest.items()}
        leader = self._cycle_leader | {number: lowest for lowest, own in issues.items() for number in own}
        waits_for = contract(self._graph, leader)
        unblocks = count_waiting(contract(self._trusted, leader), lambda node: node in issues)
        candidates = {lowest: self._candidate(own, unblocks.get(lowest, 0)) for lowest, own in issues.items()}
        ranks = {lowest: self._rank(candidate) for lowest, candidate in candidates.items()}

        in_packages = {number for own in issues.values() for number in own}
        waiting_issues = in_packages & {*self._dependencies.blockers, *self._dependencies.unread, *self._dates}
        outside = {node: list(self._outside(issues[node], in_packages)) for node in {leader[n] for n in waiting_issues}}
        idle = {lowest for lowest, candidate in candidates.items() if candidate.tier not in ("in_progress", "done")}
        last = spread(
            reverse({node: blockers for node, blockers in waits_for.items() if node in idle}),
            [lowest for lowest in idle if outside.get(lowest)],
        )
        order = self._in_order(issues, waits_for, ranks, last)
        position = {lowest: index for index, lowest in enumerate(order)}
        ids = {lowest: package_id(own) for lowest, own in issues.items()}

        packages = []
        for lowest in order:
            candidate, own = candidates[lowest], issues[lowest]
            blockers = sorted(issues.keys() & waits_for.get(lowest, ()), key=position.__getitem__)
            waiting = "blocked" if blockers or outside.get(lowest) else "ready"
            packages.append(
                Package(
                    issues=own,
                    depends_on=tuple(map(ids.__getitem__, blockers)),
                    size=candidate.totals.size,
                    status=waiting if lowest in idle else candidate.tier,
                    importance=candidate.importance,
                    unblocks=candidate.unblocks,
                    rationale=(*self._reasons(candidate, by_lowest[lowest]), *outside.get(lowest, ())),
                    rank=ranks[lowest],
                )
            )
        return packages

    def _in_order(
        self, issues: Mapping[int, Sequence[int]], graph: Graph, ranks: dict[int, Rank], last: Mapping[int, int]
    ) -> list[int]:
        """A hint counts between two that no earlier key tells apart. It sets its value in `ranks`."""

        def key(node: int) -> Rank:
            return node in last, *ranks[node]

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
        ranks = {n: self._rank(self._candidate((n,), self._issues_waiting.get(n, 0))) for n in bundle.issues}
        return tuple(self._in_order({n: (n,) for n in bundle.issues}, self._graph, ranks, {}))

    def _candidate(self, issues: tuple[int, ...], unblocks: int) -> _Candidate:
        members = [self._facts[number] for number in issues]
        # On a tie an issue's own label is named, not one that it inherits.
        leading = min(members, key=lambda own: _LEVEL[own.importance])
        importance = leading.importance
        for number in filter(self._leading.__contains__, issues):
            lender = self._facts[self._leading[number]]
            if _LEVEL[lender.lent_importance] < _LEVEL[importance]:
                leading, importance = lender, lender.lent_importance
        if members[0].taken:
            tier = "done" if members[0].taken.kind == "marked-done" else "in_progress"
        elif not self._pinned_by.keys().isdisjoint(issues):
            tier = "pinned"
        else:
            tier = "deferred" if all(own.deferred for own in members) else "normal"
        return _Candidate(members, tier, leading, importance, unblocks, _totals(members))

    def _rank(self, candidate: _Candidate) -> Rank:
        return (TIERS.index(candidate.tier), *[key(candidate) for key in self._keys])

    def _outside(self, issues: tuple[int, ...], in_packages: set[int]) -> Iterator[Reason]:
        """What the issues wait for that no package holds."""
        refs = {ref for n in issues for ref in self._dependencies.of(n) if ref.repo or ref.number not in in_packages}
        if refs:
            yield Reason("waits-outside", {"blockers": [ref.to_json() for ref in sorted(refs)]})
        yield from (Reason("blockers-unread", {"issue": n}) for n in issues if n in self._dependencies.unread)
        if dates := [self._dates[n] for n in issues if n in self._dates]:
            yield Reason("deferred-until", {"date": max(dates)})

    def _reasons(self, candidate: _Candidate, bundle: Bundle) -> Iterator[Reason]:
        members, leading, totals = candidate.members, candidate.leading, candidate.totals
        if members[0].taken:
            yield members[0].taken
        if candidate.tier == "pinned":
            pinned = [own.issue.number for own in members if own.pinned]
            source = next(self._pinned_by[n] for n in sorted(bundle.issues) if n in self._pinned_by)
            yield Reason("pinned", {"issue": pinned[0]}) if pinned else Reason("blocks-pinned", {"issue": source})
        if candidate.tier == "deferred":
            yield Reason("deferred")
        priority = {"issue": leading.issue.number, "importance": candidate.importance}
        if leading.issue.number not in bundle.issues:
            yield Reason("inherits-priority", priority | {"label": leading.priority_label})
        elif leading.priority_label:
            yield Reason("priority", priority | {"label": leading.priority_label})
        elif verdict := leading.judged.get("importance"):
            yield Reason("decision-importance", priority | verdict.evidence())
        hints = {hint for n in bundle.issues for hint in self._hints.get(n, ())} if self._hints else ()
        for first, then, hint in sorted(hints):
            yield Reason("decision-order", {"first": first, "then": then} | hint.evidence())
        if candidate.unblocks:
            yield Reason("unblocks", {"packages": candidate.unblocks})
        if bundle.grouped:
            yield Reason("grouped", {"issues": sorted(bundle.grouped)})
        if bundle.shared:
            yield Reason("files-overlap", {"files": sorted(bundle.shared)})
        for verdict in bundle.judged:
            yield Reason("decision-merge", {"issues": list(verdict.issues)} | verdict.evidence())
        if dated := totals.dated:
            yield Reason("due", {"issue": dated.number, "date": dated.due, "milestone": dated.milestone})
        if totals.bug:
            yield Reason("bug", {"issue": totals.bug})
        if totals.votes:
            yield Reason("votes", {"votes": totals.votes})
        if totals.activity > 1:
            yield Reason("activity", {"comments": totals.activity - 1})
