"""The keys that order packages. A key is one row here: its value for a package, its reasons, and all its words.

The rows stand in the default order. After a change, refresh the schemas with `python -m tests.plan.test_keys`, and
raise `PLANNER_VERSION`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dsh_plan.model import LEVELS, Json, quick_record
from dsh_plan.plan.momentum import SIGNALS, Momentum, momentum_note, momentum_sentence
from dsh_plan.plan.options import WEIGHTS
from dsh_plan.plan.records import Facts, Reason
from dsh_plan.text.wording import count, quoted

# A package's value, of which the lower comes first, and the reasons that it adds to the package's rationale.
Score = tuple[int | str, Sequence[Reason]]


@quick_record
class Candidate:
    """Issues that are ranked as one. `leading` is the issue, here or waiting, whose importance they have.

    `pinned` is a pinned issue among them or waiting for them. `hints` and `make_up` are the reasons that the planner
    has on their place beside others, and on why they are one package. `unblocks` counts the packages that
    wait for them, and `waiting_inside` those of them that wait for another. `momentum` is that of the liveliest.

    Each key takes the best value among the issues, so that none ranks lower in a package than it would alone.
    """

    issues: tuple[int, ...]
    members: list[Facts]
    tier: str
    pinned: int | None
    leading: Facts
    importance: str
    unblocks: int
    waiting_inside: int
    momentum: Momentum
    hints: Sequence[Reason]
    make_up: Sequence[Reason]


class ReasonKind(NamedTuple):
    """`about` describes it in the plan's schema, with the schemas of its `facts` and of its `optional` ones.

    In words, it is a `note` beside a package, a `sentence` on why the package leads, or an `afterword` to those.
    """

    name: str
    about: str
    facts: Json
    optional: Mapping[str, Json] = {}
    note: Callable[[Json], str] | None = None
    sentence: Callable[[Json], str] | None = None
    afterword: Callable[[Json], str] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderKey:
    """`next` gives the sentence of a key's reason. Where the key decided and has no reason, it gives `plain`.

    `ahead` says what a package with the first value has over one with the second, after "which". People set a
    `deliberate` key on purpose, so its reason is always given, and a choice in which none had a say is weak.
    """

    name: str
    score: Callable[[Candidate], Score]
    kinds: tuple[ReasonKind, ...] = ()
    plain: str = ""
    ahead: Callable[[Any, Any], str]
    deliberate: bool = False


_ISSUE, _COUNT, _LEVEL, _PROBABILITY, _CORRECTED = (
    {"$ref": f"#/$defs/{name}"} for name in ("number", "count", "importance", "probability", "corrected")
)
_TEXT, _TEXT_OR_NULL = {"type": "string"}, {"type": ["string", "null"]}
_STATED_IN = {
    "block": "says so in its block",
    "field": "has the field {}",
    "label": "is labelled {}",
    "title": "has {} in its title",
    "form": "has {} in its body",
}
_NO_DATE = "~"  # sorts after every date
_TIERS = ("in_progress", "done", "pinned", "normal", "deferred")
_SIZE_OF = {weight: size for size, weight in WEIGHTS.items()}


def judged(facts: Json, finding: str) -> str:
    """A finding of the decision model, or the user's correction of it."""
    if "corrected" in facts:
        return f"You said that {finding.format(**facts)}"
    return f"The model finds that {finding.format(**facts)}" + (f" (p = {facts['p']:.2f})" if "p" in facts else "")


def stated_in(source: str, quote: str) -> str:
    """Where an issue gives its priority or size, to follow its name."""
    return _STATED_IN[source].format(quoted(quote))


def _labelled(facts: Json) -> str:
    return f", labelled {quoted(facts['label'])}," if facts["label"] else f", of {facts['importance']} priority,"


def _tier(candidate: Candidate) -> Score:
    value = _TIERS.index(candidate.tier)
    if candidate.tier == "pinned":
        kind = "pinned" if any(own.pinned for own in candidate.members) else "blocks-pinned"
        return value, [Reason(kind, {"issue": candidate.pinned})]
    return value, [Reason("deferred", {})] if candidate.tier == "deferred" else ()


def _importance(candidate: Candidate) -> Score:
    value, leading = LEVELS.index(candidate.importance), candidate.leading
    facts: Json = {"issue": leading.issue.number, "importance": candidate.importance}
    if leading.issue.number not in candidate.issues:
        return value, [Reason("inherits-priority", facts | {"label": leading.priority_label})]
    if stated := leading.stated.get("priority"):
        if label := leading.priority_label:
            return value, [Reason("priority", facts | {"label": label})]
        return value, [Reason("stated-priority", facts | {"source": stated.source, "quote": stated.quote})]
    judgment = leading.judged.get("importance")
    return value, [Reason("decision-importance", facts | judgment.evidence())] if judgment else ()


def _unblocks(candidate: Candidate) -> Score:
    reasons = [Reason("unblocks", {"packages": candidate.unblocks})] if candidate.unblocks else ()
    return -candidate.unblocks - candidate.waiting_inside, reasons


# These run for every package, mostly of one issue, for which a loop is quicker than `min` or a comprehension.
def _size(candidate: Candidate) -> Score:
    least = candidate.members[0]
    for own in candidate.members:
        if own.rank_weight < least.rank_weight:
            least = own
    if least.rank_weight == WEIGHTS["S"]:
        return least.rank_weight, [Reason("small", {"issue": least.issue.number}), *candidate.make_up]
    return least.rank_weight, candidate.make_up


def _due(candidate: Candidate) -> Score:
    due, reasons = _NO_DATE, []
    for own in candidate.members:
        if own.issue.due and own.issue.due < due:
            due = own.issue.due
            reasons = [Reason("due", {"issue": own.issue.number, "date": due, "milestone": own.issue.milestone})]
    return due, reasons


def _bug(candidate: Candidate) -> Score:
    for own in candidate.members:
        if own.is_bug:
            return -1, [Reason("bug", {"issue": own.issue.number})]
    return 0, ()


def _votes(candidate: Candidate) -> Score:
    votes = 0
    for own in candidate.members:
        votes += own.issue.votes
    return -votes, [Reason("votes", {"votes": votes})] if votes else ()


def _activity(candidate: Candidate) -> Score:
    """One that is active comes before the rest even with no comment."""
    comments = -1
    for own in candidate.members:
        if own.is_active and own.issue.comment_count > comments:
            comments = own.issue.comment_count
    return -1 - comments, [Reason("activity", {"comments": comments})] if comments > 0 else ()


_ROWS = (
    # This one is always first. The `order` setting moves the others.
    OrderKey(
        name="tier",
        score=_tier,
        kinds=(
            ReasonKind(
                "pinned",
                "the issue is pinned",
                {"issue": _ISSUE},
                note=lambda facts: "pinned",
                sentence=lambda facts: f"You pinned #{facts['issue']}",
            ),
            ReasonKind(
                "blocks-pinned",
                "the pinned issue waits for this package",
                {"issue": _ISSUE},
                note=lambda facts: f"blocks pinned #{facts['issue']}",
                sentence=lambda facts: f"The pinned #{facts['issue']} waits for it",
            ),
            ReasonKind("deferred", "all its issues are deferred", {}, note=lambda facts: "deferred"),
        ),
        plain="The other ready work is deferred",
        ahead=lambda tier, _: "is pinned, or blocks a pinned issue" if _TIERS[tier] == "pinned" else "is not deferred",
        deliberate=True,
    ),
    OrderKey(
        name="importance",
        score=_importance,
        kinds=(
            ReasonKind(
                "priority",
                "a label of the issue gives the importance",
                {"issue": _ISSUE, "importance": _LEVEL, "label": _TEXT},
                note=lambda facts: str(facts["label"] if len(facts["label"]) <= 4 else facts["importance"]),
                sentence=lambda facts: f"#{facts['issue']} is labelled {quoted(facts['label'])}",
            ),
            ReasonKind(
                "stated-priority",
                "a field, the title or a form gives the importance",
                {"issue": _ISSUE, "importance": _LEVEL, "source": _TEXT, "quote": _TEXT},
                note=lambda facts: str(facts["importance"]),
                sentence=lambda facts: f"#{facts['issue']} {stated_in(facts['source'], facts['quote'])}",
            ),
            ReasonKind(
                "inherits-priority",
                "the issue waits for this package and lends it its importance",
                {"issue": _ISSUE, "importance": _LEVEL, "label": _TEXT_OR_NULL},
                note=lambda facts: f"{facts['importance']} via #{facts['issue']}",
                sentence=lambda facts: f"#{facts['issue']}{_labelled(facts)} waits for it",
            ),
            ReasonKind(
                "decision-importance",
                "a judgment of the issue gives the importance",
                {
                    "issue": _ISSUE,
                    "importance": _LEVEL,
                    "score": {"description": "the model's, from 0 for low to 2 for high", "type": "number"},
                },
                optional={"corrected": _CORRECTED},
                note=lambda facts: "" if facts["importance"] == "medium" else f"judged {facts['importance']}",
                sentence=lambda facts: judged(facts, "#{issue} is of {importance} importance"),
            ),
        ),
        plain="The alternatives have a lower priority",
        ahead=lambda theirs, own: f"is more important ({LEVELS[theirs]}, against {LEVELS[own]})",
        deliberate=True,
    ),
    OrderKey(
        name="hint",
        # A hint is about two packages, so its value is known only once they are placed: 1 for one that gave way.
        score=lambda candidate: (0, candidate.hints),
        kinds=(
            ReasonKind(
                "decision-order",
                "advice on which of two issues goes first, which blocks nothing; p is that of the model's choice",
                {"first": _ISSUE, "then": _ISSUE, "p": _PROBABILITY},
                optional={
                    "choice": {"description": "the model's own, where a is the lower number", "type": "string"},
                    "corrected": _CORRECTED,
                },
                afterword=lambda facts: judged(facts, "#{first} is better done before #{then}"),
            ),
        ),
        plain="The alternatives are better done later",
        ahead=lambda theirs, own: "is better done first",
    ),
    OrderKey(
        name="unblocks",
        score=_unblocks,
        kinds=(
            ReasonKind(
                "unblocks",
                "so many packages wait for this one",
                {"packages": _COUNT},
                note=lambda facts: f"unblocks {facts['packages']:,}",
                sentence=lambda facts: f"It unblocks {count(facts['packages'], 'package')}",
            ),
        ),
        plain="Its first issue unblocks another of them",
        ahead=lambda theirs, own: "unblocks more work",
        deliberate=True,
    ),
    OrderKey(
        name="size",
        score=_size,
        kinds=(
            ReasonKind(
                "small",
                "the issue is of size S",
                {"issue": _ISSUE},
                sentence=lambda facts: f"#{facts['issue']} is small",
            ),
        ),
        plain="The alternatives are larger",
        ahead=lambda theirs, own: f"has a smaller issue ({_SIZE_OF[theirs]}, against {_SIZE_OF[own]})",
    ),
    OrderKey(
        name="due",
        score=_due,
        kinds=(
            ReasonKind(
                "due",
                "the earliest date of an open milestone",
                {"issue": _ISSUE, "date": _TEXT, "milestone": _TEXT_OR_NULL},
                note=lambda facts: f"due {facts['date']}",
                sentence=lambda facts: f"Its milestone {quoted(facts['milestone'] or '')} is due on {facts['date']}",
            ),
        ),
        ahead=lambda theirs, own: f"is due on {theirs}" + ("" if own == _NO_DATE else f", before {own}"),
        deliberate=True,
    ),
    OrderKey(
        name="momentum",
        score=lambda candidate: (-candidate.momentum.points, [Reason("momentum", candidate.momentum.to_json())]),
        kinds=(
            ReasonKind(
                "momentum",
                "its liveliest issue was filed, or discussed by a maintainer, so many days ago",
                {
                    "issue": _ISSUE,
                    "since": {"enum": ["filed", "discussed"]},
                    "days": _COUNT,
                    "signals": {"type": "array", "items": {"type": "string", "examples": list(SIGNALS)}},
                },
                optional={"commentDays": _COUNT, "mentionedIn": _ISSUE},
                note=momentum_note,
                sentence=momentum_sentence,
            ),
        ),
        ahead=lambda theirs, own: "has more momentum",
    ),
    OrderKey(
        name="bug",
        score=_bug,
        kinds=(
            ReasonKind(
                "bug",
                "the issue is a bug",
                {"issue": _ISSUE},
                note=lambda facts: "bug",
                sentence=lambda facts: f"#{facts['issue']} is a bug",
            ),
        ),
        ahead=lambda theirs, own: "fixes a bug",
    ),
    OrderKey(
        name="votes",
        score=_votes,
        kinds=(
            ReasonKind(
                "votes",
                "the thumbs-up of all its issues",
                {"votes": _COUNT},
                note=lambda facts: count(facts["votes"], "vote"),
                sentence=lambda facts: f"It has {count(facts['votes'], 'thumbs-up vote')}",
            ),
        ),
        ahead=lambda theirs, own: f"has more votes ({-theirs:,}, against {-own:,})",
    ),
    OrderKey(
        name="activity",
        score=_activity,
        kinds=(
            ReasonKind(
                "activity",
                "the most comments on one recently updated issue",
                {"comments": _COUNT},
                note=lambda facts: count(facts["comments"], "comment"),
                sentence=lambda facts: f"It has {count(facts['comments'], 'comment')}",
            ),
        ),
        plain="It was updated in the last 90 days",
        ahead=lambda theirs, own: "has more comments" if own else "was updated in the last 90 days",
    ),
)
KEYS = {key.name: key for key in _ROWS}
