"""The planner's six questions, and what a model's answers to them mean.

Their wording is part of each cache key, so a change to it has them asked again.
"""

from __future__ import annotations

import hashlib
import json
from functools import cache
from typing import NamedTuple

from dsh_plan.backlog import STILL_BLOCKED, Answer, kind_of
from dsh_plan.decision.providers import Endpoint
from dsh_plan.model import Json

_QUESTIONS: dict[str, Json] = {
    "size": {
        "type": "score",
        "instructions": "How long would a developer who knows the code need to resolve this issue, tests included?",
        "criteria": ["About an hour", "About half a day", "A day or more"],
    },
    "actionable": {
        "type": "noul",
        "instructions": "Could a developer begin work on this issue without first asking what is meant?",
        "criteria": {"true": "It names a fault or a wanted change", "false": "It is vague, empty or only a remark"},
    },
    "importance": {
        "type": "score",
        "instructions": "How much harm does leaving this issue open do? Go by the facts given, not by the tone.",
        "criteria": [
            "Little: cosmetic, rare or merely nice to have",
            "Some: a real fault or gap that users can work around",
            "Much: crashes, lost data, a security hole or a main feature unusable",
        ],
    },
    "merge": {
        "type": "noul",
        "instructions": "Should issues a and b be resolved in one pull request?",
        "criteria": {"true": "They have one cause or need one change", "false": "Each is a change of its own"},
    },
    "direction": {
        "type": "choice",
        "instructions": "Issues a and b mention each other. Is one of them better done first?",
        "criteria": {"a-first": "b builds on a", "b-first": "a builds on b", "none": "The order does not matter"},
    },
}

# By kind of question: the values from which the next answer holds, and the answers. None of these is tuned.
# A change here changes plans, so raise `PLANNER_VERSION` with it.
SCALES = {
    "size": ((0.5, 1.5), ("S", "M", "L")),
    "actionable": ((0.35,), ("no", "yes")),
    "importance": ((0.67, 1.34), ("low", "medium", "high")),
    "merge": ((0.6,), ("no", "yes")),
    "direction": ((0.6,), ("a-first", "b-first", "none")),
    STILL_BLOCKED: ((0.5,), ("no", "yes")),
}

_dumps = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Topic(NamedTuple):
    """A question about one issue, or two with the lower first. If `vouched`, it is asked without a stranger's words."""

    question: str
    issues: tuple[int, ...]
    vouched: bool = False


def wire_question(question: str) -> Json:
    if question in _QUESTIONS:
        return _QUESTIONS[question]
    # The statement may have been trimmed from the thread, or stand on another, so silence must mean yes.
    blocker = f"#{question.rpartition('_')[2]}"
    return {
        "type": "noul",
        "instructions": f"This issue was said to wait for {blocker}, which is open. Does that still hold?",
        "criteria": {
            "true": "Nothing in the thread takes it back",
            "false": f"The thread shows that the work can go ahead without {blocker}",
        },
    }


def meaning(question: str, answer: Answer) -> str:
    thresholds, words = SCALES[kind_of(question)]
    level = sum(answer.value >= threshold for threshold in thresholds)
    if question == "direction":
        return answer.choice if level and answer.choice else "none"
    return words[level]


def digest(value: object) -> str:
    return hashlib.sha256(_dumps(value).encode()).hexdigest()[:32]


def cache_key(endpoint: Endpoint, question: str, state_digest: str) -> str:
    return digest([endpoint.provider, endpoint.model, _question_digest(question), state_digest])


@cache
def _question_digest(question: str) -> str:
    return digest([question, wire_question(question)])
