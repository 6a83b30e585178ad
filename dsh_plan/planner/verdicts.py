"""The judgments in force, under the names that the planner uses."""

from __future__ import annotations

from collections.abc import Iterable

from dsh_plan.backlog import Judgment, in_force, still_blocked

__all__ = ["Verdict", "Verdicts", "still_blocked"]

Verdict = Judgment


class Verdicts(dict[tuple[tuple[int, ...], str], Judgment]):
    def __init__(self, judgments: Iterable[Judgment] = (), corrections: Iterable[Judgment] = ()) -> None:
        super().__init__(in_force(judgments, corrections))

    def of(self, question: str, *issues: int) -> Judgment | None:
        return self.get((issues, question))

    def all(self) -> list[Judgment]:
        return [self[topic] for topic in sorted(self)]
