"""Who scores the questions: the caller, a model, or failing that the heuristic."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from dsh_plan.decision.providers import DecisionError
from dsh_plan.model import Json
from dsh_plan.text.wording import listed
from dsh_plan.triage.heuristic import QUESTIONS, guess
from dsh_plan.triage.rules import Criteria, Scores

if TYPE_CHECKING:
    from dsh_plan.workspace.repo import Workspace


_MOST_CLUES = 4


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


def by_scores(criteria: Criteria, stage: str, state: State, scores: Scores, source: str) -> Assessment:
    verdict = criteria.decide(stage, scores)
    return Assessment(verdict.tier, source, verdict.reason, state, scores, verdict.uncertain)


def by_model(criteria: Criteria, stage: str, state: State, workspace: Workspace, offline: bool) -> Assessment:
    from dsh_plan.decision.client import connect

    try:
        with closing(connect(workspace.settings.values, workspace.repo)) as client:
            if offline:
                raise DecisionError("offline", "--offline forbids asking the model.")
            answers = client.ask(state.values, criteria.questions).answers
    except DecisionError as error:
        return replace(by_heuristic(criteria, stage, state), fallback=(error.reason, str(error)))
    scores = {question: answers[question].value for question in criteria.questions}
    return replace(by_scores(criteria, stage, state, scores, "model"), model=client.endpoint.model)


def by_heuristic(criteria: Criteria, stage: str, state: State) -> Assessment:
    scores, clues = guess(state.values, criteria.questions)
    verdict = criteria.decide(stage, scores)
    deciding = sorted((clue for clue in clues if clue.question in verdict.questions), key=lambda clue: -clue.points)
    words = [clue.what for clue in deciding if clue.points > 0]
    reason = verdict.reason
    if words:
        reason += f" (clues: {listed(list(dict.fromkeys(words)), most=_MOST_CLUES)})"
    if unknown := [question for question in scores if question not in QUESTIONS]:
        reason += f"; the heuristic does not know {listed(unknown, 'or')}, and gives 0.5"
    return Assessment(verdict.tier, "heuristic", reason, state, scores, verdict.uncertain)
