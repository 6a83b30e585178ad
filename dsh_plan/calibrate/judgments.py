"""The planner's thresholds, replayed on a model's recorded answers against those given with `feedback`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dsh_plan.backlog import Correction
from dsh_plan.calibrate.sweep import PROBABILITIES, Sweep, sweep
from dsh_plan.model import Json
from dsh_plan.planner.verdicts import SCALES, STILL_BLOCKED, kind_of
from dsh_plan.triage.rules import COMPARISONS

_LEVELS = tuple(step / 4 for step in range(1, 8))
_NO_ORDER = "none"


@dataclass(frozen=True, slots=True)
class _Threshold:
    """`answers` are those for which the `outcome` is right."""

    question: str
    comparison: str
    outcome: str
    answers: tuple[str, ...]
    grid: tuple[float, ...] = PROBABILITIES

    @property
    def current(self) -> float:
        return SCALES[self.question][0][0 if self.comparison == "<" else -1]


_THRESHOLDS = (
    _Threshold("merge", ">=", "merged", ("yes",)),
    _Threshold("direction", ">=", "order hint", ("a-first", "b-first")),
    _Threshold("actionable", "<", "needs a human", ("no",)),
    _Threshold(STILL_BLOCKED, "<", "dependency dropped", ("no",)),
    _Threshold("size", "<", "S", ("S",), _LEVELS),
    _Threshold("size", ">=", "L", ("L",), _LEVELS),
    _Threshold("importance", "<", "low", ("low",), _LEVELS),
    _Threshold("importance", ">=", "high", ("high",), _LEVELS),
)


@dataclass(frozen=True, slots=True)
class JudgmentReplay:
    cases: int
    sweeps: tuple[Sweep, ...]

    def to_json(self) -> Json:
        return {"cases": self.cases, "rows": [row for one in self.sweeps for row in one.rows()]}


def replay_judgments(corrections: Sequence[Correction]) -> JudgmentReplay:
    sweeps = (
        _sweep(threshold, own)
        for threshold in _THRESHOLDS
        if (own := [one for one in corrections if kind_of(one.question) == threshold.question])
    )
    return JudgmentReplay(len(corrections), tuple(sweeps))


def _sweep(threshold: _Threshold, cases: list[Correction]) -> Sweep:
    def predict(value: float) -> list[bool]:
        compare = COMPARISONS[threshold.comparison]
        return [case.recorded.choice != _NO_ORDER and compare(case.recorded.value, value) for case in cases]

    # A hint that points the wrong way is a false alarm, even where an order does exist.
    truths = [one.answer in threshold.answers and one.recorded.choice in (None, _NO_ORDER, one.answer) for one in cases]
    return sweep(
        threshold.question, threshold.comparison, threshold.outcome, threshold.current, truths, predict, threshold.grid
    )
