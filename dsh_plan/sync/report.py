"""What a sync tells its caller."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dsh_plan.model import Json

if TYPE_CHECKING:
    from dsh_plan.decision.wire import Judging, Rehearsal

# Called with what is being fetched, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]
_STAGE_WORDS = {
    "repo": "Asking GitHub",
    "another sync": "Waiting for another sync of this repo",
    "another start": "Waiting for another start",
    "index": "Indexing the issues",
    "commits": "Indexing the git log",
    "files": "Indexing the files",
    "history": "Reading the git log",
    "deletions": "Looking for deleted files",
    "duplicates": "Looking for duplicates",
    "judgments": "Asking the decision model",
}


def stage_words(stage: str) -> str:
    return _STAGE_WORDS.get(stage, f"Fetching {stage}")


def no_progress(stage: str, done: int, total: int | None) -> None:
    """For callers that show none."""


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
