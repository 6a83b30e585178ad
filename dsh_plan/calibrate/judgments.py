"""The planner's thresholds, replayed on a model's recorded answers against those given with `feedback`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dsh_plan.calibrate.sweep import PROBABILITIES, Sweep, sweep
from dsh_plan.model import Correction, Json
from dsh_plan.triage.rules import COMPARISONS

_LEVELS = tuple(step / 4 for step in range(1, 8))
_NO_ORDER = "none"


@dataclass(frozen=True, slots=True)
class _Threshold:
    """`answers` are those for which the `outcome` is right."""

    question: str
    comparison: str
    current: float
    outcome: str
    answers: tuple[str, ...]
    grid: tuple[float, ...] = PROBABILITIES


_THRESHOLDS = (
    _Threshold("merge", ">=", 0.6, "merged", ("yes",)),
    _Threshold("direction", ">=", 0.6, "order hint", ("a-first", "b-first")),
    _Threshold("actionable", "<", 0.35, "needs a human", ("no",)),
    _Threshold("still_blocked", "<", 0.5, "dependency dropped", ("no",)),
    _Threshold("size", "<", 0.5, "S", ("S",), _LEVELS),
    _Threshold("size", ">=", 1.5, "L", ("L",), _LEVELS),
    _Threshold("importance", "<", 0.67, "low", ("low",), _LEVELS),
    _Threshold("importance", ">=", 1.34, "high", ("high",), _LEVELS),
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
        if (own := [one for one in corrections if re.sub(r"_\d+$", "", one.question) == threshold.question])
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
