"""What a plan tells of each issue."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from operator import attrgetter

from dsh_plan.model import Repo
from dsh_plan.plan.records import Facts, PlannedIssue
from dsh_plan.planner.dependencies import Dependencies
from dsh_plan.planner.past import History

_BY_REF = attrgetter("ref.repo", "ref.number")


class PlannedIssues(Mapping[int, PlannedIssue]):
    """Each is made when it is first asked for: a replan after a pin or a claim needs only the few that moved."""

    def __init__(self, repo: Repo, facts: Mapping[int, Facts], dependencies: Dependencies, history: History) -> None:
        self._repo, self._facts, self._dependencies, self._history = repo, facts, dependencies, history
        self._made: dict[int, PlannedIssue] = {}

    def __iter__(self) -> Iterator[int]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)

    def __getitem__(self, number: int) -> PlannedIssue:
        if number not in self._made:
            self._made[number] = self._make(number, self._facts[number])
        return self._made[number]

    def _make(self, number: int, facts: Facts) -> PlannedIssue:
        issue, block = facts.issue, facts.reading.block
        blockers, stated = self._dependencies.of(number), (facts.stated.get("priority"), facts.stated.get("size"))
        return PlannedIssue(
            number=number,
            title=issue.title,
            url=f"https://{self._repo.host}/{self._repo.slug}/issues/{number}",
            size=facts.size,
            size_from=facts.size_from,
            importance=facts.importance,
            stated=tuple(one for one in stated if one and (one.fact != "size" or one.source == facts.size_from)),
            blocked_by=tuple(sorted(blockers.values(), key=_BY_REF)) if blockers else (),
            labels=tuple(sorted(issue.labels)),
            areas=block.areas if block else (),
            files=facts.reading.files,
            acceptance=block.acceptance if block else None,
            milestone=issue.milestone,
            assignees=tuple(sorted(issue.assignees)),
            pull_requests=facts.pull_requests,
            named_by=tuple(self._history.named_by.get(number, ())),
            ignored=tuple(self._history.ignored.get(number, ())),
            by_stranger=not facts.trusted,
        )
