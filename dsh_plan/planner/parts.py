"""Which of the links between parents and parts that bodies state count, given who wrote them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from dsh_plan.backlog import Issue
from dsh_plan.model import Ref
from dsh_plan.plan.records import Blocker
from dsh_plan.planner.trust import Trust, same_person


def written_parts(issues: Mapping[int, Issue], trust: Trust) -> Iterator[tuple[int, Blocker]]:
    """Each parent with a part that may be open: first those that name their parent, then those in its task lists.

    A parent waits for its parts, so a stranger can give parts only to an issue of their own.
    """
    for number, issue in issues.items():
        parent = issues.get(issue.reading.parent or 0) if issue.reading else None
        if parent and ((trusted := trust.trusts(issue.author)) or same_person(issue.author, parent.author)):
            yield parent.number, Blocker(Ref(number), "part", via=number, by_stranger=not trusted)
    for number, issue in issues.items():
        for ref in issue.reading.parts if issue.reading else ():
            if ref.repo or ref.number in issues:
                yield number, Blocker(ref, "part", by_stranger=not trust.trusts(issue.author))
