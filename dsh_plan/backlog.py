"""What the planner takes: issues, what was read from them, a model's judgments, and what the user told us."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

from dsh_plan.model import Block, Json, Ref, Repo, quick_record

StatementKind = Literal["waits", "blocks", "lifts", "releases", "lifts-all"]

STILL_BLOCKED = "still_blocked"


@quick_record
class Statement:
    """What one sentence says about waiting.

    The issue that it stands on `waits` for `ref` or `blocks` it. `lifts` takes back a `waits`,
    `releases` takes back a `blocks`, and `lifts-all` says that the issue waits for nothing any more.
    """

    kind: StatementKind
    ref: Ref | None
    quote: str = ""


class Stated(NamedTuple):
    """A `priority` or a `size`, and the words that give it in a `block`, `field`, `label`, `title` or `form`."""

    fact: str
    value: str
    source: str
    quote: str = ""


@quick_record
class Reading:
    """All that the planner takes from a body or a comment, so that the text is parsed only once.

    `mentions` are the other issues and pull requests of this repo that its visible prose names. A text
    `says_something` unless it is a mere "+1", and an issue's body `is_concrete` if it shows code, output or steps.
    """

    statements: tuple[Statement, ...] = ()
    block: Block | None = None
    block_error: str | None = None
    files: tuple[str, ...] = ()
    closes: tuple[int, ...] = ()
    mentions: tuple[int, ...] = ()
    # Of a pull request: those of `closes` that it says it solves only in part or not at all, and what it reverts.
    hedged: tuple[int, ...] = ()
    reverts: tuple[int, ...] = ()
    says_something: bool = False
    is_concrete: bool = False
    # Of an issue: what its title and then its form state, and whether a bot's own words call it a dashboard.
    stated: tuple[Stated, ...] = ()
    is_dashboard: bool = False
    # The issue that it says it is part of, and the unticked and ticked issues of its task lists, open or closed.
    parent: int | None = None
    parts: tuple[Ref, ...] = ()
    ticked: tuple[Ref, ...] = ()
    # Beside those, it has unticked items that are no issue.
    more_to_do: bool = False
    # What opens its title, as `bug` in "[Bug] Totals are wrong".
    prefixes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Author:
    """Who wrote a text. `association` is GitHub's `author_association`; a deleted user has no login."""

    login: str | None = None
    association: str = "OWNER"
    bot: bool = False


@quick_record
class Comment:
    """A comment. Give `body`, or `reading` where the body has been read before."""

    body: str = ""
    _: KW_ONLY
    id: int = 0
    author: Author = Author()
    created_at: str = ""
    reading: Reading | None = None


@quick_record
class Issue:
    """An open issue or pull request. Give `body`, or `reading` where the body has been read before.

    Times are UTC, written `2026-10-22T05:00:00Z`. `due` is the date of an open milestone. `fields` are GitHub's issue
    fields, each a name and a value.
    """

    number: int
    title: str = ""
    body: str = ""
    _: KW_ONLY
    author: Author = Author()
    labels: tuple[str, ...] = ()
    type: str | None = None
    fields: tuple[tuple[str, str], ...] = ()
    milestone: str | None = None
    due: str | None = None
    assignees: tuple[str, ...] = ()
    assigned_to_bot: bool = False
    votes: int = 0
    comment_count: int = 0
    created_at: str = ""
    updated_at: str = ""
    is_pull_request: bool = False
    blocked_by: tuple[Ref, ...] = ()
    blockers_unread: bool = False
    parent: int | None = None
    sub_issues: tuple[Ref, ...] = ()
    sub_issues_unread: bool = False
    sub_issue_count: int = 0
    reopened: bool = False
    parent_elsewhere: Ref | None = None
    comments: tuple[Comment, ...] = ()
    reading: Reading | None = None


class Closed(NamedTuple):
    """A closed issue or pull request. Its `body` is loaded only on request.

    Its `ending` is `merged`, or GitHub's reason such as `completed`, `not_planned` or `duplicate`, or empty.
    `closed_by` is a person's login, and None for a bot. `parent` is the native one.
    """

    number: int
    title: str = ""
    author: Author = Author()
    labels: tuple[str, ...] = ()
    is_pull_request: bool = False
    ending: str = ""
    closed_by: str | None = None
    created_at: str = ""
    closed_at: str = ""
    updated_at: str = ""
    parent: int | None = None
    reading: Reading = Reading()
    body: str = ""

    @property
    def merged(self) -> bool:
        return self.ending == "merged"


class Outside(NamedTuple):
    """Of an issue that is not in the backlog: the `original` of a duplicate, or what a parent elsewhere hands down."""

    original: Ref | None = None
    parent: Ref | None = None
    blocked_by: tuple[Ref, ...] = ()
    blockers_unread: bool = False


@dataclass(frozen=True, slots=True)
class Backlog:
    """A repo's open issues and pull requests, and what else the last sync learned.

    `elsewhere` has the state of issues that are not among them: `open`, `closed`, `duplicate` or `unreadable`.
    With `looks_up`, a sync is still to ask after those that it lacks. `viewer` owns the token.
    `listed_up_to` is set while the first listing is incomplete: higher numbers may yet turn out to be open.
    `judgments` are a decision model's answers about the issues as they stand. `too_large` were triaged XL.
    `closed` are the most recently updated closed items, as far as they have been fetched.
    """

    repo: Repo
    issues: tuple[Issue, ...]
    _: KW_ONLY
    elsewhere: Mapping[Ref, str] = field(default_factory=dict)
    outside: Mapping[Ref, Outside] = field(default_factory=dict)
    closed: tuple[Closed, ...] = ()
    looks_up: bool = False
    private: bool = False
    viewer: str | None = None
    synced_at: str | None = None
    listed_up_to: int | None = None
    partial: bool = False
    # The items of which comments, or else blockers or sub-issues, are still to be fetched.
    unread_threads: frozenset[int] = frozenset()
    unread_relations: frozenset[int] = frozenset()
    judgments: tuple[Judgment, ...] = ()
    too_large: frozenset[int] = frozenset()
    # By issue, the branch on a remote with which someone else has claimed it.
    pushed: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Match:
    """An issue that is like some text, with a score above 0 and up to 1. Only a closed one has an `ending`."""

    issue: int
    title: str
    score: float
    ending: str | None = None

    def to_json(self) -> Json:
        row = {"issue": self.issue, "title": self.title, "score": self.score}
        return row if self.ending is None else row | {"ending": self.ending}


@dataclass(frozen=True, slots=True)
class Override:
    """A `pin` or a `defer`. A deferral ends on the date `until`, if it has one."""

    issue: int
    action: str
    at: str = ""
    until: str | None = None

    def to_json(self) -> Json:
        row = {"issue": self.issue, "action": self.action, "at": self.at}
        return row | {"until": self.until} if self.until else row


@dataclass(frozen=True, slots=True)
class Claim:
    """A package started on this machine, with its issues in order. `base` is the branch that it is stacked on."""

    issues: tuple[int, ...]
    at: str = ""
    done: bool = False
    branch: str | None = None
    worktree: str | None = None
    base: str | None = None


class Answer(NamedTuple):
    """A decision model's answer: the probability of yes, the expected level, or the probability of `choice`."""

    value: float
    choice: str | None = None


def still_blocked(blocker: int) -> str:
    """The id of the question whether an issue still waits for this one."""
    return f"{STILL_BLOCKED}_{blocker}"


def kind_of(question: str) -> str:
    return STILL_BLOCKED if question.startswith(STILL_BLOCKED) else question


class Judgment(NamedTuple):
    """The `answer` that the planner goes by to a question about one issue, or about two with the lower first.

    It is `yes` or `no`; for `size` `S`, `M` or `L`; for `importance` `low`, `medium` or `high`; and for `direction`
    `a-first`, `b-first` or `none`. A `question` is an id, such as `merge` or `still_blocked_12`.

    `recorded` is what the model said, perhaps of a text `by_stranger`. If `corrected`, the answer is the one that the
    user gave `at` that time.
    """

    question: str
    issues: tuple[int, ...]
    answer: str
    recorded: Answer
    corrected: bool = False
    by_stranger: bool = False
    at: str = ""

    @property
    def kind(self) -> str:
        return kind_of(self.question)

    def evidence(self) -> Json:
        choice = {"choice": self.recorded.choice} if self.recorded.choice else {}
        value = {"score" if self.question in ("size", "importance") else "p": self.recorded.value}
        return value | choice | ({"corrected": True} if self.corrected else {})

    def to_json(self) -> Json:
        return {"question": self.question, "issues": list(self.issues), "answer": self.answer} | self.evidence()


# By issues and question.
Judgments = Mapping[tuple[tuple[int, ...], str], Judgment]


def in_force(judgments: Iterable[Judgment], corrections: Iterable[Judgment]) -> Judgments:
    """The user's corrections overrule the model."""
    return {(one.issues, one.question): one for one in (*judgments, *corrections)}


@dataclass(frozen=True, slots=True)
class Tier:
    """One triage of an issue. A `human` one `corrects` the last scored record of each stage before it."""

    issue: int
    tier: str
    source: str
    stage: str
    scores: Mapping[str, float] = field(default_factory=dict, hash=False)
    at: str = ""
    corrects: tuple[Tier, ...] = ()

    @classmethod
    def from_json(cls, row: Json) -> Tier:
        corrects = tuple(map(cls.from_json, row["corrects"]))
        return cls(row["issue"], row["tier"], row["source"], row["stage"], dict(row["scores"]), row["at"], corrects)


class Ruling(NamedTuple):
    """The user accepted or dismissed a finding of `groom`, on the issue as it stood at `updated_at`.

    `basis` stands for the evidence. That of a duplicate is its original, as in `#12`.
    """

    issue: int
    kind: str
    basis: str
    accepted: bool
    updated_at: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Overrides:
    """What the user told us, which cannot be fetched again.

    `added` and `lifted` hold (issue, blocker) pairs. Each of `groups` is to be one package; an issue in `apart` is
    to be a package of its own. `corrections` are the judgments that the user made, and `tiers` those that the
    user set, oldest first.
    """

    marks: tuple[Override, ...] = ()
    claims: tuple[Claim, ...] = ()
    added: tuple[tuple[int, Ref], ...] = ()
    lifted: tuple[tuple[int, Ref], ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    apart: tuple[int, ...] = ()
    corrections: tuple[Judgment, ...] = ()
    tiers: tuple[Tier, ...] = ()
    rulings: tuple[Ruling, ...] = ()
