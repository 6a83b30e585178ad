"""A plan as data. `schema/plan.schema.json` describes its JSON."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from dataclasses import KW_ONLY, asdict, dataclass, field
from functools import cache
from typing import Any, NamedTuple

from dsh_plan.backlog import Claim, Issue, Judgment, Override, Reading, Stated
from dsh_plan.errors import Action, worded
from dsh_plan.model import Json, Ref, quick_record

SCHEMA_VERSION = 1
STATUSES = ("in_progress", "done", "ready", "blocked")
# A note for programs. People who have not asked for a model need no reminder.
NOTHING_SENT = "Nothing is sent to a decision model. That needs allowExternalJudgment and decision.provider."
# The kind of a warning that stands below the packages that it is about.
LIKELY_DUPLICATE = "likely-duplicate"


def _present(**values: Any) -> Json:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in values.items() if value}


def _fields(row: Json) -> Json:
    """Keyword arguments for a record whose JSON has its fields in camel case."""
    return {_snake_case(key): tuple(value) if isinstance(value, list) else value for key, value in row.items()}


@cache
def _snake_case(key: str) -> str:
    return re.sub("(?=[A-Z])", "_", key).lower()


@quick_record
class Blocker:
    """Why an issue waits. `via` is the ancestor that hands it down, or the other issue on which the `quote` stands."""

    ref: Ref
    source: str
    quote: str = ""
    via: int | None = None
    by_stranger: bool = False
    is_pull_request: bool = False
    in_title: bool = False

    def to_json(self) -> Json:
        more = _present(quote=self.quote, via=self.via, byStranger=self.by_stranger, pullRequest=self.is_pull_request)
        return self.ref.to_json() | {"source": self.source} | more | _present(inTitle=self.in_title)

    @classmethod
    def from_json(cls, row: Json) -> Blocker:
        ref = Ref(row["issue"], row.get("repo", ""))
        flags = (key in row for key in ("byStranger", "pullRequest", "inTitle"))
        return cls(ref, row["source"], row.get("quote", ""), row.get("via"), *flags)


class PullRequest(NamedTuple):
    """An open or merged pull request that names an issue, and perhaps says that it `closes` it."""

    number: int
    title: str = ""
    merged: bool = False
    closes: bool = False
    by_stranger: bool = False

    def to_json(self) -> Json:
        more = _present(merged=self.merged, closes=self.closes, byStranger=self.by_stranger)
        return {"number": self.number, "title": self.title} | more


class Ignored(NamedTuple):
    """A stranger's statement that would count if they were trusted: what it is `about`, and the item that it names."""

    login: str | None
    about: str
    ref: str = ""

    def to_json(self) -> Json:
        return {"login": self.login, "about": self.about} | _present(ref=self.ref)


@quick_record
class PlannedIssue:
    """An open issue. `size_from` is the source of a `stated` size, or `model`, `feedback` or `default`."""

    _: KW_ONLY
    number: int
    title: str
    url: str
    size: str
    size_from: str
    importance: str
    stated: tuple[Stated, ...] = ()
    blocked_by: tuple[Blocker, ...] = ()
    labels: tuple[str, ...] = ()
    areas: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    acceptance: str | None = None
    milestone: str | None = None
    assignees: tuple[str, ...] = ()
    pull_requests: tuple[int, ...] = ()
    named_by: tuple[PullRequest, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    by_stranger: bool = False

    def to_json(self) -> Json:
        return {
            "title": self.title,
            "url": self.url,
            "size": self.size,
            "sizeFrom": self.size_from,
            "importance": self.importance,
            "blockedBy": [blocker.to_json() for blocker in self.blocked_by if blocker.source != "part"],
        } | _present(
            parts=[blocker.to_json() for blocker in self.blocked_by if blocker.source == "part"],
            stated=[one._asdict() for one in self.stated],
            labels=self.labels,
            areas=self.areas,
            files=self.files,
            acceptance=self.acceptance,
            milestone=self.milestone,
            assignees=self.assignees,
            pullRequests=self.pull_requests,
            namedBy=[one.to_json() for one in self.named_by],
            ignored=[one.to_json() for one in self.ignored],
            byStranger=self.by_stranger,
        )

    @classmethod
    def from_json(cls, number: int, row: Json) -> PlannedIssue:
        for key, record in (("namedBy", PullRequest), ("ignored", Ignored), ("stated", Stated)):
            if key in row:
                row = row | {key: [record(**_fields(one)) for one in row[key]]}
        blockers = list(map(Blocker.from_json, row["blockedBy"]))
        if "parts" in row:
            row = dict(row)
            blockers += map(Blocker.from_json, row.pop("parts"))
            blockers.sort(key=lambda one: (one.ref.repo, one.ref.number))
        return cls(number=number, **_fields(row | {"blockedBy": blockers}))


class Reason(NamedTuple):
    """One fact behind a package's make-up, status or place. `facts` has the JSON keys of its kind."""

    kind: str
    facts: Json

    def to_json(self) -> Json:
        return {"kind": self.kind, **self.facts}


@quick_record
class Facts:
    """What the planner knows of an issue apart from its dependencies, and so all that a key of the order can go by.

    `taken` says why the issue is in progress or done. `rank_weight` is its weight as the order sees it.
    `lent_importance` is what it passes to its blockers. `judged` has the judgments that count, by question.
    """

    issue: Issue
    reading: Reading
    trusted: bool
    size: str
    size_from: str
    rank_weight: int
    importance: str
    lent_importance: str
    judged: Mapping[str, Judgment]
    stated: Mapping[str, Stated]
    hold_label: str | None
    is_bug: bool
    kinds: Set[str]
    is_dashboard: bool
    is_active: bool
    mark: Override | None
    claim: Claim | None
    taken: Reason | None
    pull_requests: tuple[int, ...]

    @property
    def priority_label(self) -> str | None:
        priority = self.stated.get("priority")
        return priority.quote if priority and priority.source == "label" else None

    @property
    def is_umbrella(self) -> bool:
        return "umbrella" in self.kinds

    @property
    def pinned(self) -> bool:
        return self.mark is not None and self.mark.action == "pin"

    @property
    def deferred(self) -> bool:
        return self.mark is not None and self.mark.action == "defer"


@quick_record
class Package:
    """One sitting and one pull request. `importance` includes what it inherits from the issues that wait for it."""

    _: KW_ONLY
    issues: tuple[int, ...]
    depends_on: tuple[str, ...]
    size: int
    status: str
    importance: str
    unblocks: int
    rationale: tuple[Reason, ...]
    # Its value for each of the plan's `rank_keys`; the lower comes first.
    rank: tuple[int | str, ...] = ()

    @property
    def id(self) -> str:
        return package_id(self.issues)

    def reason(self, kind: str) -> Reason | None:
        for reason in self.rationale:
            if reason.kind == kind:
                return reason
        return None

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "issues": list(self.issues),
            "dependsOn": list(self.depends_on),
            "size": self.size,
            "status": self.status,
            "importance": self.importance,
            "unblocks": self.unblocks,
            "rationale": [reason.to_json() for reason in self.rationale],
        }


def package_id(issues: tuple[int, ...]) -> str:
    return f"wp-{issues[0]}" if len(issues) == 1 else "wp-" + "-".join(map(str, issues))


@dataclass(frozen=True, slots=True, kw_only=True)
class NeedsHuman:
    """An issue outside the packages. `waiting` issues wait behind it, the most important at `waiting_importance`.

    One that is probably done has the merged `pull_requests` that say so, or the number of its `parts`, all closed.
    """

    issue: int
    reason: str
    label: str | None = None
    cycle: int | None = None
    waiting: int = 0
    waiting_importance: str | None = None
    pull_requests: tuple[int, ...] = ()
    parts: int = 0

    def to_json(self) -> Json:
        more = _present(label=self.label, cycle=self.cycle, waitingImportance=self.waiting_importance)
        more |= _present(pullRequests=self.pull_requests, parts=self.parts)
        return {"issue": self.issue, "reason": self.reason, "waiting": self.waiting} | more

    @classmethod
    def from_json(cls, row: Json) -> NeedsHuman:
        return cls(**_fields(row))


class Cycle(NamedTuple):
    """Issues that wait for each other, named by the lowest. `path` is one way round, as (issue, its blocker)."""

    issues: tuple[int, ...]
    path: tuple[tuple[int, Blocker], ...]

    def to_json(self) -> Json:
        path = [{"issue": issue, "blockedBy": blocker.to_json()} for issue, blocker in self.path]
        return {"id": self.issues[0], "issues": list(self.issues), "path": path}

    @classmethod
    def from_json(cls, row: Json) -> Cycle:
        path = tuple((step["issue"], Blocker.from_json(step["blockedBy"])) for step in row["path"])
        return cls(tuple(row["issues"]), path)


@dataclass(frozen=True, slots=True)
class PlanWarning:
    """If `message` names a command, `parts` have it as data, for a face with other words than the terminal's."""

    kind: str
    message: str
    issue: int | None = None
    parts: tuple[str | Action, ...] = field(default=(), compare=False, repr=False)

    def worded(self, words: Mapping[str, str]) -> str:
        return worded(self.parts or self.message, words)

    def to_json(self) -> Json:
        return {"kind": self.kind} | _present(issue=self.issue) | {"message": self.message}

    @classmethod
    def from_json(cls, row: Json) -> PlanWarning:
        parts = tuple(part if isinstance(part, str) else Action(*part) for part in row.get("parts", ()))
        return cls(row["kind"], row["message"], row.get("issue"), parts)


@dataclass(frozen=True, slots=True)
class Changes:
    """What differs from the plan last shown."""

    new: tuple[int, ...] = ()
    closed: tuple[int, ...] = ()
    reordered: tuple[str, ...] = ()

    def to_json(self) -> Json:
        return {key: list(values) for key, values in asdict(self).items()}


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """A plan's size, and how much its issues gave it to go by. The mappings count by status and by reason."""

    issues: int
    packages: Mapping[str, int]
    needs_human: Mapping[str, int]
    with_priority: int
    with_block: int
    with_dependency: int

    def to_json(self) -> Json:
        return {
            "issues": self.issues,
            "packages": dict(self.packages),
            "needsHuman": dict(self.needs_human),
            "withPriority": self.with_priority,
            "withBlock": self.with_block,
            "withDependency": self.with_dependency,
        }

    @classmethod
    def from_json(cls, row: Json) -> Summary:
        return cls(**_fields(row))


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """Every open issue, in exactly one of `packages` or in `needs_human`. `verdicts` are the judgments in force."""

    repo: str
    generated_at: str | None
    synced_until: str | None
    packages: tuple[Package, ...]
    issues: Mapping[int, PlannedIssue]
    needs_human: tuple[NeedsHuman, ...]
    cycles: tuple[Cycle, ...]
    warnings: tuple[PlanWarning, ...]
    notes: tuple[str, ...]
    overrides: tuple[Override, ...]
    summary: Summary
    rank_keys: tuple[str, ...]
    changes: Changes = Changes()
    verdicts: tuple[Judgment, ...] = ()

    @property
    def ready(self) -> list[Package]:
        """The packages that can start now, best first."""
        return [package for package in self.packages if package.status == "ready"]

    def to_json(self) -> Json:
        return {
            "schema": SCHEMA_VERSION,
            "repo": self.repo,
            "generatedAt": self.generated_at,
            "syncedUntil": self.synced_until,
            "summary": self.summary.to_json(),
            "workPackages": [package.to_json() for package in self.packages],
            "issues": {str(number): issue.to_json() for number, issue in self.issues.items()},
            "needsHuman": [row.to_json() for row in self.needs_human],
            "cycles": [cycle.to_json() for cycle in self.cycles],
            "warnings": [warning.to_json() for warning in self.warnings],
            "notes": list(self.notes),
            "overrides": [override.to_json() for override in self.overrides],
            "changesSinceLast": self.changes.to_json(),
        }
