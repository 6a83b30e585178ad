"""From scores to a tier, and from a plan's counts to a promotion."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import dataclass

from dsh_plan.model import Json
from dsh_plan.text.wording import count

TIERS = ("S", "M", "L", "XL")
MIDDLE = "M"
SCORED_STAGES = ("initial", "confirm")
COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
# What `promote` counts in a plan, and what one of each is called.
COUNTS = {"side_effect_identifiers": "side-effect identifier", "tasks": "task"}

Scores = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Condition:
    question: str
    comparison: str
    threshold: float

    def holds(self, scores: Scores) -> bool:
        return bool(COMPARISONS[self.comparison](scores[self.question], self.threshold))

    def told(self, scores: Scores) -> str:
        verb = self.comparison if self.holds(scores) else f"is not {self.comparison}"
        return f"{self.question} {scores[self.question]:g} {verb} {self.threshold:g}"


@dataclass(frozen=True, slots=True)
class TierRule:
    """With no `stage`, it applies at both scored stages."""

    tier: str
    conditions: tuple[Condition, ...]
    needs_all: bool = True
    stage: str | None = None

    def applies_at(self, stage: str) -> bool:
        return self.stage in (None, stage)

    def matches(self, scores: Scores) -> bool:
        return (all if self.needs_all else any)(condition.holds(scores) for condition in self.conditions)


@dataclass(frozen=True, slots=True)
class TierChoice:
    """`questions` are those to explain: the ones that scored high enough, or else stood in the way."""

    tier: str
    reason: str
    uncertain: bool = False
    questions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Criteria:
    """`questions` are as they go to a model. `promotions` has, by tier, the counts of which any one moves it up."""

    name: str
    questions: Mapping[str, Json]
    rules: tuple[TierRule, ...]
    doubt: tuple[float, float]
    promotions: Mapping[str, Mapping[str, int]]

    def decide(self, stage: str, scores: Scores) -> TierChoice:
        rules = [rule for rule in self.rules if rule.applies_at(stage)]
        rule = next((rule for rule in rules if rule.matches(scores)), None)
        if rule is None:
            return _unmatched(rules, scores)
        low, high = self.doubt
        for question in (condition.question for condition in rule.conditions):
            if low < scores[question] < high:
                reason = f"the rule for {rule.tier} matched, but {question} {scores[question]:g} is too close to call"
                return TierChoice(MIDDLE, reason, True, (question,))
        held = [condition for condition in rule.conditions if condition.holds(scores)]
        reason = ", ".join(condition.told(scores) for condition in held)
        return TierChoice(rule.tier, reason, False, tuple(one.question for one in held if ">" in one.comparison))

    def promote(self, tier: str, counts: Mapping[str, int]) -> TierChoice:
        limits = self.promotions.get(tier, {})
        for key, least in limits.items():
            if counts[key] >= least:
                reason = f"the plan lists {count(counts[key], COUNTS[key])}, and {tier} moves up at {least}"
                return TierChoice(TIERS[TIERS.index(tier) + 1], reason)
        found = " and ".join(count(counts[key], noun) for key, noun in COUNTS.items())
        needed = " or ".join(count(least, COUNTS[key]) for key, least in limits.items())
        return TierChoice(tier, f"the plan lists {found}; {tier} " + (f"moves up at {needed}" if needed else "stays"))


def _unmatched(rules: list[TierRule], scores: Scores) -> TierChoice:
    """Says what kept the issue from the last rule, which is that of the easiest tier."""
    if not rules:
        return TierChoice(MIDDLE, "no rule applies at this stage")
    failed = next(condition for condition in rules[-1].conditions if not condition.holds(scores))
    reason = f"no rule matched; for {rules[-1].tier}, {failed.told(scores)}"
    return TierChoice(MIDDLE, reason, False, (failed.question,))
