"""The planner's six questions. Their wording is part of each cache key, so a change here has them asked again."""

from __future__ import annotations

import hashlib
import json
from functools import cache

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


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def cache_key(endpoint: Endpoint, question: str, state_digest: str) -> str:
    return digest([endpoint.provider, endpoint.model, _question_digest(question), state_digest])


@cache
def _question_digest(question: str) -> str:
    return digest([question, wire_question(question)])
