"""What one run of triage found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from dsh_plan.model import Json


@dataclass(frozen=True, slots=True)
class State:
    """What is judged. `origin` is `issue`, `research.md` or `plan.md`; `note` says why it is not as asked."""

    values: Json = field(default_factory=dict)
    origin: str | None = None
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Assessment:
    """`fallback` is the code and the words for why no model answered."""

    tier: str
    source: str
    reason: str
    state: State = field(default_factory=State)
    scores: Mapping[str, float] = field(default_factory=dict)
    uncertain: bool = False
    model: str | None = None
    fallback: tuple[str, str] | None = None

    def to_json(self) -> Json:
        code, words = self.fallback or (None, None)
        optional = {"model": self.model, "fallback_reason": code, "fallback_detail": words, "note": self.state.note}
        return {
            "tier": self.tier,
            "source": self.source,
            "reason": self.reason,
            **{key: value for key, value in optional.items() if value},
            "scores": dict(self.scores),
            "uncertain": self.uncertain,
            "state_from": self.state.origin,
            "state": self.state.values,
        }
