"""Triage's rules, replayed on recorded scores against the tiers that the user set."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from dsh_plan.backlog import Tier
from dsh_plan.calibrate.sweep import Sweep, sweep
from dsh_plan.model import Json
from dsh_plan.triage.rules import SCORED_STAGES, TIERS, Condition, Criteria, Rule, Scores

_Case = tuple[Scores, str]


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
    sweeps = tuple(_sweep(criteria, stage, rule, one, cases) for rule in rules for one in rule.conditions)
    return Group(stage, source, steps.count(0), sum(n < 0 for n in steps), sum(n > 0 for n in steps), sweeps)


def _sweep(criteria: Criteria, stage: str, rule: Rule, condition: Condition, cases: list[_Case]) -> Sweep:
    """Only this condition moves. All the rules are run, since an earlier one or the band of doubt may overrule it."""

    def predict(threshold: float) -> list[bool]:
        conditions = tuple(replace(one, threshold=threshold) if one is condition else one for one in rule.conditions)
        rules = tuple(replace(one, conditions=conditions) if one is rule else one for one in criteria.rules)
        moved = replace(criteria, rules=rules)
        return [moved.decide(stage, scores).tier == rule.tier for scores, _ in cases]

    truths = [tier == rule.tier for _, tier in cases]
    return sweep(condition.question, condition.comparison, rule.tier, condition.threshold, truths, predict)
