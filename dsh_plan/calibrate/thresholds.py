"""The planner's thresholds, replayed on a model's recorded answers against those given with `feedback`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from dsh_plan.backlog import Correction, Tier
from dsh_plan.model import Json
from dsh_plan.planner.verdicts import SCALES, STILL_BLOCKED, kind_of
from dsh_plan.triage.rules import COMPARISONS, SCORED_STAGES, TIERS, Condition, Criteria, Scores, TierRule

_Case = tuple[Scores, str]


PROBABILITIES = tuple(step / 10 for step in range(1, 10))

_LEVELS = tuple(step / 4 for step in range(1, 8))
_NO_ORDER = "none"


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


@dataclass(frozen=True, slots=True)
class Group:
    """The cases of one stage and one source. A model's 0.7 is not a heuristic's, so they are never pooled."""

    stage: str
    source: str
    right: int
    too_low: int
    too_high: int
    sweeps: tuple[Sweep, ...]

    @property
    def cases(self) -> int:
        return self.right + self.too_low + self.too_high


@dataclass(frozen=True, slots=True)
class TierReplay:
    """`skipped` records lack a score that the criteria need."""

    criteria_file: str
    groups: tuple[Group, ...]
    skipped: int

    def to_json(self) -> Json:
        groups, rows = [], []
        for group in self.groups:
            key = {"stage": group.stage, "source": group.source}
            groups.append(key | {"right": group.right, "tooLow": group.too_low, "tooHigh": group.too_high})
            rows += [key | row for one in group.sweeps for row in one.rows()]
        head = {"criteriaFile": self.criteria_file, "cases": sum(group.cases for group in self.groups)}
        return head | {"skipped": self.skipped, "groups": groups, "rows": rows}


def replay_tiers(corrected: Iterable[tuple[Tier, Tier]], criteria: Criteria) -> TierReplay:
    """Each pair is a scored record and the user's word on that issue."""
    cases: defaultdict[tuple[str, str], list[_Case]] = defaultdict(list)
    skipped = 0
    for scored, human in corrected:
        needed = (one.question for rule in criteria.rules if rule.applies_at(scored.stage) for one in rule.conditions)
        if scored.stage in SCORED_STAGES and all(question in scored.scores for question in needed):
            cases[scored.stage, scored.source].append((scored.scores, human.tier))
        else:
            skipped += 1
    keys = sorted(cases, key=lambda key: (SCORED_STAGES.index(key[0]), key[1]))
    return TierReplay(criteria.name, tuple(_group(criteria, *key, cases[key]) for key in keys), skipped)


def _group(criteria: Criteria, stage: str, source: str, cases: list[_Case]) -> Group:
    steps = [TIERS.index(criteria.decide(stage, scores).tier) - TIERS.index(tier) for scores, tier in cases]
    rules = (rule for rule in criteria.rules if rule.applies_at(stage))
    sweeps = tuple(_tier_sweep(criteria, stage, rule, one, cases) for rule in rules for one in rule.conditions)
    return Group(stage, source, steps.count(0), sum(n < 0 for n in steps), sum(n > 0 for n in steps), sweeps)


def _tier_sweep(criteria: Criteria, stage: str, rule: TierRule, condition: Condition, cases: list[_Case]) -> Sweep:
    """Only this condition moves. All the rules are run, since an earlier one or the band of doubt may overrule it."""

    def predict(threshold: float) -> list[bool]:
        conditions = tuple(replace(one, threshold=threshold) if one is condition else one for one in rule.conditions)
        rules = tuple(replace(one, conditions=conditions) if one is rule else one for one in criteria.rules)
        moved = replace(criteria, rules=rules)
        return [moved.decide(stage, scores).tier == rule.tier for scores, _ in cases]

    truths = [tier == rule.tier for _, tier in cases]
    return sweep(condition.question, condition.comparison, rule.tier, condition.threshold, truths, predict)
