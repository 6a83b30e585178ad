"""Which of the threads and relations that a sync has not fetched yet can change what comes first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from dsh_plan.backlog import Backlog, Comment, Issue, Reading
from dsh_plan.model import LEVELS, Ref
from dsh_plan.plan.records import Package, Plan
from dsh_plan.planner.dependencies import stated_blockers
from dsh_plan.planner.trust import Trust

_ANSWER = Reading(says_something=True)


def at_best(backlog: Backlog) -> Backlog:
    """As if each unread thread ended with a maintainer's answer, as late as it can. Its issue has no more momentum."""

    def answered(issue: Issue) -> Issue:
        return replace(issue, comments=(*issue.comments, Comment(created_at=issue.updated_at, reading=_ANSWER)))

    issues = (answered(one) if one.number in backlog.unread_threads else one for one in backlog.issues)
    return replace(backlog, issues=tuple(issues))


def by_rank(plan: Plan) -> list[Package]:
    """What nobody has taken. A blocked package stands where it would if it turned out to be ready."""
    free = (package for package in plan.packages if package.status in ("ready", "blocked"))
    return sorted(free, key=lambda package: (package.rank, min(package.issues)))


def bearing_on(plan: Plan, chosen: Package | None) -> list[int]:
    """The issues on which it depends whether a package is the one to take. The plan is that of the backlog `at_best`.

    They are its own and those that rank above it; those whose words make them wait for it, its parents among them;
    and the more important ones, which would lend their importance to any blocker.
    """
    found: list[int] = []
    for package in by_rank(plan):
        found += package.issues
        if package is chosen:
            break
    if chosen:
        found += _waiting_for(plan, chosen)
        higher = LEVELS[: LEVELS.index(chosen.importance)]
        found += (number for number, issue in plan.issues.items() if issue.importance in higher)
    return list(dict.fromkeys(found))


def named_by(issue: Issue, trust: Trust) -> list[Ref]:
    """Its blockers, open or not, as far as trusted people give them, and its parent in another repo."""
    stated = stated_blockers({issue.number: issue}, trust)
    refs = [blocker.ref for _, blocker in stated if not blocker.by_stranger]
    return [*refs, issue.parent_elsewhere] if issue.parent_elsewhere else refs


def still_unread(backlog: Backlog, trust: Trust, numbers: list[int]) -> list[int]:
    """Those of the issues whose thread or relations are missing, or which name one that has not been looked up."""
    items, unread = {item.number: item for item in backlog.issues}, backlog.unread_threads | backlog.unread_relations

    def is_known(ref: Ref) -> bool:
        return ref in backlog.elsewhere or (not ref.repo and ref.number in items)

    return [number for number in numbers if number in unread or not all(map(is_known, named_by(items[number], trust)))]


def _waiting_for(plan: Plan, package: Package) -> Iterator[int]:
    waiters: dict[Ref, list[int]] = {}
    for number, issue in plan.issues.items():
        for blocker in issue.blocked_by:
            if blocker.source in ("text", "sub-issue", "part"):
                waiters.setdefault(blocker.ref, []).append(number)
    stack = list(package.issues)
    while stack:
        stack += (found := waiters.pop(Ref(stack.pop()), []))
        yield from found
