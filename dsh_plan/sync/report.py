"""What a sync tells its caller."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from dsh_plan.model import Json

# Called with what is being fetched, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(stage: str, done: int, total: int | None) -> None:
    """For callers that show none."""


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


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncReport:
    """`issues` and `pull_requests` are open now. `new`, `updated` and `closed` count issues only."""

    repo: str
    synced_until: str | None
    issues: int
    pull_requests: int
    new: int
    updated: int
    closed: int
    requests: int
    judging: Judging | None = None
    rehearsal: Rehearsal | None = None

    def to_json(self) -> Json:
        return {
            "repo": self.repo,
            "syncedUntil": self.synced_until,
            "issues": self.issues,
            "pullRequests": self.pull_requests,
            "new": self.new,
            "updated": self.updated,
            "closed": self.closed,
            "requests": self.requests,
        } | {key: part.to_json() for key, part in (("decision", self.judging), ("dryRun", self.rehearsal)) if part}
