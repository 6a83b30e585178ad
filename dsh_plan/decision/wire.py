"""System One's requests and replies, and the totals that a sync reports of them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from dsh_plan.backlog import Answer
from dsh_plan.model import Json

Questions = Mapping[str, Mapping[str, Any]]

_QUESTION_KEYS = ("type", "instructions", "criteria")
_MOST_TOKENS = 10**9
# Credentials that their form gives away. In pasted JSON, a line break is spelled out.
_CREDENTIAL = re.compile(
    r"(?:\b|(?<=\\[nrt]))"
    r"(?:gh[oprsu]_|github_pat_|glpat-|npm_|pypi-Ag|hf_|[rs]k[-_]|xox[a-z]-|AIza|A[KS]IA|eyJ|Bearer )"
    r"(?=[\w.~+/=-]{0,40}[0-9])[\w.~+/=-]{16,}"
    r'|(?<=://)[^\s"\\/:@]*:[^\s"\\/@]+(?=@)'
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----).)*(?=-----END)|[\w\s+/=\\>]*)",
    re.ASCII | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class ModelReply:
    """`answers` has only those that are valid, by question id."""

    answers: Mapping[str, Answer]
    input_tokens: int
    output_tokens: int


def request_body(model: str, state: Json, questions: Questions) -> Json:
    asked = {name: {key: own[key] for key in _QUESTION_KEYS if key in own} for name, own in questions.items()}
    return {"model": model, "state": _masked(state), "questions": asked}


def without_secrets(text: str) -> str:
    return _CREDENTIAL.sub("[secret]", text)


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {key: _masked(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_masked, value))
    return without_secrets(value) if isinstance(value, str) else value


def encode(body: Json) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")


def read_reply(content: bytes, questions: Questions) -> ModelReply | None:
    """None unless it has the shape of a reply."""
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        return None
    if not isinstance(reply, dict) or not isinstance(reply.get("answers"), dict):
        return None
    answers = {name: _answer(question, reply["answers"].get(name)) for name, question in questions.items()}
    usage = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
    tokens = (int(_within(usage.get(key), _MOST_TOKENS) or 0) for key in ("input_tokens", "output_tokens"))
    return ModelReply({name: answer for name, answer in answers.items() if answer}, *tokens)


def _answer(question: Mapping[str, Any], given: Any) -> Answer | None:
    kind = question["type"]
    if not isinstance(given, dict) or given.get("type", kind) != kind:
        return None
    if kind != "choice":
        value = _within(given.get(kind), len(question["criteria"]) - 1 if kind == "score" else 1)
        return None if value is None else Answer(value)
    choice, probabilities = given.get("choice"), given.get("probabilities")
    if not isinstance(choice, str) or choice not in question["criteria"]:
        return None
    stated = (probabilities.get(choice) if isinstance(probabilities, dict) else None, given.get("confidence"))
    # A server may give a choice and nothing else, which is then taken at its word.
    value = _within(next((one for one in stated if one is not None), 1), 1)
    return None if value is None else Answer(value, choice)


def _within(value: Any, most: int) -> float | None:
    """NaN fails the comparison too."""
    return float(value) if type(value) in (int, float) and 0 <= value <= most else None


class Judging(NamedTuple):
    """What a sync asked a decision model. With `more`, questions are left for the next one."""

    model: str
    questions: int
    requests: int
    input_tokens: int
    output_tokens: int
    more: bool
    failure: str | None

    def to_json(self) -> Json:
        tokens = {"inputTokens": self.input_tokens, "outputTokens": self.output_tokens}
        asked = {"model": self.model, "questions": self.questions, "requests": self.requests}
        return asked | tokens | {"more": self.more, "failure": self.failure}


class Rehearsal(NamedTuple):
    """The bodies of the requests that a sync would send to `host`, if it is `allowed` to."""

    requests: list[Json]
    more: bool
    host: str
    allowed: bool

    @property
    def questions(self) -> int:
        return sum(len(request["questions"]) for request in self.requests)

    @property
    def characters(self) -> int:
        return sum(len(json.dumps(request, ensure_ascii=False, separators=(",", ":"))) for request in self.requests)

    def to_json(self) -> Json:
        return self._asdict() | {"questions": self.questions, "characters": self.characters}
