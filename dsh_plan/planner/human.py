"""The issues that no order can help, and what waits behind them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from dsh_plan.evidence.labels import label_meaning
from dsh_plan.model import LEVELS, Ref
from dsh_plan.plan.records import Cycle, Facts, NeedsHuman
from dsh_plan.planner.dependencies import Dependencies
from dsh_plan.planner.graph import Graph, contract, count_waiting, cyclic_groups, shortest_cycle, spread


def find_cycles(dependencies: Dependencies, graph: Graph) -> list[Cycle]:
    cycles = []
    for group in cyclic_groups(graph):
        path = shortest_cycle(graph, group)
        steps = zip(path, [*path[1:], path[0]], strict=True)
        cycles.append(Cycle(tuple(group), tuple((issue, dependencies.of(issue)[Ref(to)]) for issue, to in steps)))
    return cycles


def find_needs_human(
    facts: Mapping[int, Facts],
    dependencies: Dependencies,
    graph: Graph,
    cycles: list[Cycle],
    done: Mapping[int, NeedsHuman],
) -> list[NeedsHuman]:
    """Those that hold up the most important work come first."""
    leader = {number: cycle.issues[0] for cycle in cycles for number in cycle.issues}
    reasons: dict[int, tuple[str, str | None]] = dict.fromkeys(leader, ("dependency-cycle", None))
    for number, own in facts.items():
        blocked = number in dependencies.blockers or number in dependencies.unread
        if number in done and not (number in leader or own.pinned or own.claim or _has_pull_request(own)):
            reasons[number] = done[number].reason, None
        elif number not in leader and (reason := _reason(own, blocked, number in dependencies.duplicates)):
            reasons[number] = reason
    if not reasons:
        return []

    acyclic = contract(graph, leader)
    sizes = {cycle.issues[0]: len(cycle.issues) for cycle in cycles}
    waiting = count_waiting(acyclic, lambda node: sizes.get(node, 1))
    # Seeded with the blockers of the most important issues first.
    level_of: dict[int, str] = {}
    unseeded = dict(acyclic)
    for number in sorted(graph, key=lambda number: LEVELS.index(facts[number].importance)):
        # A cycle's blockers are seeded once, by its most important issue.
        for blocker in unseeded.pop(leader.get(number, number), ()):
            level_of.setdefault(blocker, facts[number].importance)
    reached = spread(acyclic, level_of)
    levels = {node: level_of[seed] for node, seed in reached.items()}
    rows = [
        replace(
            done[number] if reason == "probably-done" else NeedsHuman(issue=number, reason=reason),
            label=label,
            cycle=leader.get(number),
            waiting=waiting.get(leader.get(number, number), 0),
            waiting_importance=levels.get(leader.get(number, number)),
        )
        for number, (reason, label) in reasons.items()
    ]
    return sorted(rows, key=_urgency)


def _has_pull_request(facts: Facts) -> bool:
    return facts.taken is not None and facts.taken.kind == "pull-request"


def _reason(facts: Facts, blocked: bool, waits_for_duplicate: bool) -> tuple[str, str | None] | None:
    if facts.pinned or facts.claim:
        return None
    if facts.is_dashboard:
        return "dashboard", None
    if facts.is_umbrella and not blocked:
        return "umbrella", None
    label = facts.hold_label or (None if blocked else label_meaning(facts.issue, "blocked"))
    if label:
        return "held-by-label", label
    if waits_for_duplicate:
        return "duplicate-blocker", None
    actionable = facts.judged.get("actionable")
    return ("unclear", None) if actionable and actionable.answer == "no" else None


def _urgency(row: NeedsHuman) -> tuple[int, ...]:
    level = LEVELS.index(row.waiting_importance) if row.waiting_importance else len(LEVELS)
    return level, -row.waiting, row.cycle is None, row.reason != "umbrella", row.cycle or row.issue, row.issue
