"""One threshold, tried at each point of a grid."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dsh_plan.model import Json

PROBABILITIES = tuple(step / 10 for step in range(1, 10))


@dataclass(frozen=True, slots=True)
class Point:
    threshold: float
    missed: int
    false_alarms: int


@dataclass(frozen=True, slots=True)
class Sweep:
    """`outcome` is right in the `positives` cases, of which some are missed, and wrong in the `negatives`.

    `points` cover the grid, and the `current` threshold too.
    """

    question: str
    comparison: str
    outcome: str
    current: float
    positives: int
    negatives: int
    grid: tuple[float, ...]
    points: tuple[Point, ...]

    def at(self, threshold: float) -> Point:
        return next(point for point in self.points if point.threshold == threshold)

    def rows(self) -> list[Json]:
        return [
            {
                "question": self.question,
                "comparison": self.comparison,
                "outcome": self.outcome,
                "threshold": point.threshold,
                "current": point.threshold == self.current,
                "missed": point.missed,
                "positives": self.positives,
                "falseAlarms": point.false_alarms,
                "negatives": self.negatives,
            }
            for point in self.points
        ]


def sweep(
    question: str,
    comparison: str,
    outcome: str,
    current: float,
    truths: Sequence[bool],
    predict: Callable[[float], Iterable[bool]],
    grid: tuple[float, ...] = PROBABILITIES,
) -> Sweep:
    """For each case, `truths` says whether the outcome is right, and `predict` whether a threshold gives it."""
    points = []
    for threshold in sorted({*grid, current}):
        pairs = list(zip(truths, predict(threshold), strict=True))
        points.append(Point(threshold, pairs.count((True, False)), pairs.count((False, True))))
    return Sweep(question, comparison, outcome, current, sum(truths), len(truths) - sum(truths), grid, tuple(points))
