"""Why one issue stands where it does."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dsh_plan.backlog import Judgment
from dsh_plan.model import Json, Ref
from dsh_plan.plan.diff import Place, bare_places, list_places
from dsh_plan.plan.next import Standing, standing
from dsh_plan.plan.records import Blocker, Cycle, NeedsHuman, Package, Plan, PlannedIssue, PlanWarning

Step = tuple[int, Blocker]


@dataclass(frozen=True, slots=True)
class Below:
    """What put a package under the one `above` it: a key of the order, or `dependency`, `outside` or `number`.

    For a key of the order, `own` and `theirs` are the two packages' values in the plan's ranks.
    """

    above: Package
    key: str
    own: int | str = 0
    theirs: int | str = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Why:
    """`chain` has every dependency that the issue waits on, the nearest first; `waiting` those that lead to it.

    `standing` is set for the first ready package. `lifted` are the blockers that the user took away from the issue.
    `listed` is the package's place among those of its status, and their number.
    """

    issue: PlannedIssue
    package: Package | None
    packages: int
    listed: tuple[int, int] | None = None
    below: Below | None
    standing: Standing | None
    needs_human: NeedsHuman | None
    cycle: Cycle | None
    chain: tuple[Step, ...]
    waiting: tuple[Step, ...]
    lifted: tuple[Ref, ...]
    issues: Mapping[int, PlannedIssue]
    places: Mapping[int, Place]
    warnings: tuple[PlanWarning, ...]
    judgments: tuple[Judgment, ...] = ()

    def to_json(self) -> Json:
        own = self.issue.to_json()
        return {
            "issue": self.issue.number,
            "title": own["title"],
            "url": own["url"],
            "status": self.places[self.issue.number].status,
            "package": self.package and self.package.to_json(),
            "position": self.places[self.issue.number].position,
            "below": self.below and {"package": self.below.above.id, "key": self.below.key},
            "blockedBy": own["blockedBy"],
            "namedBy": own.get("namedBy", []),
            "ignored": own.get("ignored", []),
            "chain": [{"issue": number, "blockedBy": blocker.to_json()} for number, blocker in self.chain],
            "blocks": [number for number, _ in self.waiting],
            "lifted": [ref.to_json() for ref in self.lifted],
            "needsHuman": self.needs_human and self.needs_human.to_json(),
            "cycle": self.cycle and self.cycle.to_json(),
            "judgments": [judgment.to_json() for judgment in self.judgments],
            "warnings": [warning.to_json() for warning in self.warnings],
        }


def explain(plan: Plan, number: int, lifted: tuple[Ref, ...] = ()) -> Why:
    """`number` must be one of the plan's issues."""
    place_of = bare_places(plan)
    position, ready = place_of[number].position, plan.ready
    package = plan.packages[position - 1] if position else None
    is_next = bool(ready) and package is ready[0]
    return Why(
        issue=plan.issues[number],
        package=package,
        packages=len(plan.packages),
        listed=list_places(place_of).get(number),
        below=_below(plan, position - 1) if position else None,
        standing=standing(plan.rank_keys, [one.rank for one in ready]) if is_next else None,
        needs_human=next((row for row in plan.needs_human if row.issue == number), None),
        cycle=next((cycle for cycle in plan.cycles if number in cycle.issues), None),
        chain=tuple(blockers_behind(plan, number)),
        waiting=tuple(
            (other, blocker)
            for other, issue in plan.issues.items()
            for blocker in issue.blocked_by
            if blocker.ref == Ref(number)
        ),
        lifted=lifted,
        issues=plan.issues,
        places=place_of,
        warnings=tuple(warning for warning in plan.warnings if warning.issue in (None, number)),
        judgments=tuple(judgment for judgment in plan.verdicts if number in judgment.issues),
    )


def blockers_behind(plan: Plan, number: int) -> Iterator[Step]:
    """Each dependency that an issue waits on, directly or in turn, once and the nearest first."""
    seen, queue = {number}, deque([number])
    while queue:
        for blocker in plan.issues[current := queue.popleft()].blocked_by:
            yield current, blocker
            if not blocker.ref.repo and blocker.ref.number in plan.issues and blocker.ref.number not in seen:
                seen.add(blocker.ref.number)
                queue.append(blocker.ref.number)


def path_to(plan: Plan, start: int, goal: int) -> list[Step]:
    """The shortest way in which `start` waits for `goal`; empty if it does not."""
    reached_by: dict[Ref, Step] = {}
    for step in blockers_behind(plan, start):
        reached_by.setdefault(step[1].ref, step)
    path = [reached_by[Ref(goal)]] if Ref(goal) in reached_by else []
    while path and path[-1][0] != start:
        path.append(reached_by[Ref(path[-1][0])])
    return path[::-1]


def _below(plan: Plan, index: int) -> Below | None:
    """Against the package above it in the list of its status, or a blocker that stands nearer."""
    own = plan.packages[index]
    earlier = (one for one in reversed(plan.packages[:index]) if one.status == own.status or one.id in own.depends_on)
    above = next(earlier, plan.packages[index - 1] if index and own.status == "blocked" else None)
    if not above:
        return None
    if above.id in own.depends_on:
        return Below(above, "dependency")
    last: set[str] = set()
    for package in plan.packages[: index + 1]:
        waits_outside = any(map(package.reason, ("waits-outside", "blockers-unread", "deferred-until")))
        if package.status == "blocked" and (waits_outside or not last.isdisjoint(package.depends_on)):
            last.add(package.id)
    if own.id in last and above.id not in last:
        return Below(above, "outside")
    differences = (Below(above, *values) for values in zip(plan.rank_keys, own.rank, above.rank, strict=True))
    hints = (reason.facts for reason in own.rationale if reason.kind == "decision-order")
    advised = any(hint["first"] in above.issues and hint["then"] in own.issues for hint in hints)
    for below in differences:
        # That the one above gave way to a third says nothing about these two.
        if (below.own and (advised or not below.theirs)) if below.key == "hint" else below.own != below.theirs:
            return below
    return Below(above, "number")
