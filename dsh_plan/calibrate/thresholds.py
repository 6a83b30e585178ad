"""The thresholds of the planner and of triage, replayed on recorded scores against the user's own answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from dsh_plan.backlog import STILL_BLOCKED, Judgment, Tier
from dsh_plan.decision.questions import SCALES
from dsh_plan.model import Json
from dsh_plan.triage.rules import COMPARISONS, SCORED_STAGES, TIERS, Condition, Criteria, Scores, TierRule

_Case = tuple[Scores, str]

PROBABILITIES = tuple(step / 10 for step in range(1, 10))
_LEVELS = tuple(step / 4 for step in range(1, 8))
_NO_ORDER = "none"


@dataclass(frozen=True, slots=True)
class Sweep:
    """`outcome` is right in the `positives` cases, of which some are missed, and wrong in the `negatives`.

    `missed` and `false_alarms` are by threshold, for those of the grid and the `current` one.
    """

    question: str
    comparison: str
    outcome: str
    current: float
    positives: int
    negatives: int
    grid: tuple[float, ...]
    missed: dict[float, int]
    false_alarms: dict[float, int]

    def rows(self) -> list[Json]:
        return [
            {
                "question": self.question,
                "comparison": self.comparison,
                "outcome": self.outcome,
                "threshold": threshold,
                "current": threshold == self.current,
                "missed": missed,
                "positives": self.positives,
                "falseAlarms": self.false_alarms[threshold],
                "negatives": self.negatives,
            }
            for threshold, missed in self.missed.items()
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
    missed, false_alarms = {}, {}
    for threshold in sorted({*grid, current}):
        pairs = list(zip(truths, predict(threshold), strict=True))
        missed[threshold], false_alarms[threshold] = pairs.count((True, False)), pairs.count((False, True))
    return Sweep(
        question, comparison, outcome, current, truths.count(True), truths.count(False), grid, missed, false_alarms
    )


# A kind of question, a comparison with its threshold, the outcome, and the answers for which that is right.
_OUTCOMES = (
    ("merge", ">=", "merged", ("yes",)),
    ("direction", ">=", "order hint", ("a-first", "b-first")),
    ("actionable", "<", "needs a human", ("no",)),
    (STILL_BLOCKED, "<", "dependency dropped", ("no",)),
    ("size", "<", "S", ("S",)),
    ("size", ">=", "L", ("L",)),
    ("importance", "<", "low", ("low",)),
    ("importance", ">=", "high", ("high",)),
)


@dataclass(frozen=True, slots=True)
class JudgmentReplay:
    cases: int
    sweeps: tuple[Sweep, ...]

    def to_json(self) -> Json:
        return {"cases": self.cases, "rows": [row for one in self.sweeps for row in one.rows()]}


def replay_judgments(corrections: Sequence[Judgment]) -> JudgmentReplay:
    sweeps = (
        _judgment_sweep(kind, comparison, outcome, answers, own)
        for kind, comparison, outcome, answers in _OUTCOMES
        if (own := [one for one in corrections if one.kind == kind])
    )
    return JudgmentReplay(len(corrections), tuple(sweeps))


def _judgment_sweep(kind: str, comparison: str, outcome: str, answers: Sequence[str], cases: list[Judgment]) -> Sweep:
    def predict(threshold: float) -> list[bool]:
        compare = COMPARISONS[comparison]
        return [case.recorded.choice != _NO_ORDER and compare(case.recorded.value, threshold) for case in cases]

    thresholds = SCALES[kind][0]
    current = thresholds[0] if comparison == "<" else thresholds[-1]
    # A hint that points the wrong way is a false alarm, even where an order does exist.
    truths = [one.answer in answers and one.recorded.choice in (None, _NO_ORDER, one.answer) for one in cases]
    return sweep(kind, comparison, outcome, current, truths, predict, _LEVELS if len(thresholds) > 1 else PROBABILITIES)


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
