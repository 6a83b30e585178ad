"""What a decision model's numbers mean to the planner, and the user's corrections, which overrule them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from dsh_plan.backlog import Answer, Correction, Judgment
from dsh_plan.model import Json

STILL_BLOCKED = "still_blocked"
# By kind of question: the values from which the next answer holds, and the answers. None of these is tuned.
SCALES = {
    "size": ((0.5, 1.5), ("S", "M", "L")),
    "actionable": ((0.35,), ("no", "yes")),
    "importance": ((0.67, 1.34), ("low", "medium", "high")),
    "merge": ((0.6,), ("no", "yes")),
    "direction": ((0.6,), ("a-first", "b-first", "none")),
    STILL_BLOCKED: ((0.5,), ("no", "yes")),
}


class Verdict(NamedTuple):
    """The `answer` that the planner goes by, in the words of a `Correction`, and what the model said."""

    question: str
    issues: tuple[int, ...]
    answer: str
    recorded: Answer
    corrected: bool = False
    by_stranger: bool = False

    @property
    def kind(self) -> str:
        return kind_of(self.question)

    def evidence(self) -> Json:
        choice = {"choice": self.recorded.choice} if self.recorded.choice else {}
        value = {"score" if self.question in ("size", "importance") else "p": self.recorded.value}
        return value | choice | ({"corrected": True} if self.corrected else {})

    def to_json(self) -> Json:
        return {"question": self.question, "issues": list(self.issues), "answer": self.answer} | self.evidence()


def still_blocked(blocker: int) -> str:
    return f"{STILL_BLOCKED}_{blocker}"


def kind_of(question: str) -> str:
    return STILL_BLOCKED if question.startswith(STILL_BLOCKED) else question


def meaning(question: str, answer: Answer) -> str:
    thresholds, words = SCALES[kind_of(question)]
    level = sum(answer.value >= threshold for threshold in thresholds)
    if question == "direction":
        return answer.choice if level and answer.choice else "none"
    return words[level]


class Verdicts:
    def __init__(self, judgments: Iterable[Judgment] = (), corrections: Iterable[Correction] = ()) -> None:
        given = [
            Verdict(question, issues, meaning(question, answer), answer, by_stranger=by_stranger)
            for question, issues, answer, by_stranger in judgments
        ]
        given += [Verdict(one.question, one.issues, one.answer, one.recorded, corrected=True) for one in corrections]
        self._by_topic = {(verdict.issues, verdict.question): verdict for verdict in given}

    def __bool__(self) -> bool:
        return bool(self._by_topic)

    def of(self, question: str, *issues: int) -> Verdict | None:
        return self._by_topic.get((issues, question))

    def all(self) -> list[Verdict]:
        return [self._by_topic[topic] for topic in sorted(self._by_topic)]
