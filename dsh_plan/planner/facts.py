"""Gather the facts of each issue: its size, its importance, and who has it."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache

from dsh_plan.backlog import Backlog, Claim, Issue, Judgments, Overrides, Reading
from dsh_plan.evidence.labels import hold_of, is_dashboard, kinds_of, label_meaning
from dsh_plan.plan.options import WEIGHTS, Options
from dsh_plan.plan.records import Facts, Reason
from dsh_plan.planner.stated import stated_facts
from dsh_plan.planner.trust import Trust

ACTIVE_PULL_REQUEST_DAYS = 14
ACTIVE_ISSUE_DAYS = 90
QUIET_ASSIGNMENT_DAYS = 183


def gather_facts(
    backlog: Backlog,
    items: Mapping[int, Issue],
    overrides: Overrides,
    options: Options,
    trust: Trust,
    judgments: Judgments,
) -> dict[int, Facts]:
    today = (backlog.synced_at or "")[:10]
    marks = {
        mark.issue: mark
        for mark in sorted(overrides.marks, key=lambda mark: (mark.at, mark.action, mark.until or ""))
        if not mark.until or mark.until > today
    }
    claims = {
        n: claim for claim in sorted(overrides.claims, key=lambda c: (c.at, c.issues, c.done)) for n in claim.issues
    }
    active_since = days_before(backlog.synced_at, ACTIVE_ISSUE_DAYS)
    worked_on_since = days_before(backlog.synced_at, ACTIVE_PULL_REQUEST_DAYS)
    pull_requests: dict[int, list[int]] = {}
    worked_on: dict[int, list[int]] = {}
    for pull in items.values():
        for number in pull.reading.closes if pull.is_pull_request and pull.reading else ():
            pull_requests.setdefault(number, []).append(pull.number)
            # A bot can open a pull request only where the project has let it in.
            if (pull.author.bot or trust.trusts(pull.author)) and pull.updated_at >= worked_on_since:
                worked_on.setdefault(number, []).append(pull.number)

    facts = {}
    # Many issues have the same labels.
    hold_labels: dict[tuple[str, ...], str | None] = {}
    for number, issue in items.items():
        if issue.is_pull_request:
            continue
        reading, trusted = issue.reading or Reading(), trust.trusts(issue.author)
        kinds = kinds_of(issue.type, issue.labels, reading.prefixes)
        if issue.labels not in hold_labels:
            hold_labels[issue.labels] = hold_of(issue, options.hold_labels)
        stated = stated_facts(issue, trusted, options.priority_labels)
        ranked_size, size_from = (stated["size"].value, stated["size"].source) if "size" in stated else ("M", "default")
        size, size_from = (reading.block.size, "block") if reading.block else (ranked_size, size_from)
        importance = lent_importance = stated["priority"].value if "priority" in stated else "medium"
        judged = {}
        for question in open_questions(size_from, "priority" in stated) if judgments else ():
            if found := judgments.get(((number,), question)):
                judged[question] = found
        # The model goes by the author's words, and a stranger's act on no other issue and win no place by size.
        if judgment := judged.get("size"):
            size, size_from = judgment.answer, "feedback" if judgment.corrected else "model"
            ranked_size = size if trusted or judgment.corrected else ranked_size
        if judgment := judged.get("importance"):
            importance = judgment.answer
            lent_importance = importance if trusted or judgment.corrected else lent_importance
        facts[number] = Facts(
            issue=issue,
            reading=reading,
            trusted=trusted,
            size=size,
            size_from=size_from,
            rank_weight=WEIGHTS[ranked_size],
            importance=importance,
            lent_importance=lent_importance,
            judged=judged,
            stated=stated,
            hold_label=hold_labels[issue.labels],
            is_bug="bug" in kinds and (trusted or "bug" in kinds_of(issue.type, issue.labels)),
            kinds=kinds,
            is_dashboard=is_dashboard(issue),
            is_active=issue.updated_at >= active_since,
            mark=marks.get(number),
            claim=claims.get(number),
            taken=_taken(issue, claims.get(number), worked_on.get(number), backlog),
            pull_requests=tuple(pull_requests.get(number, ())),
        )
    return facts


@cache
def open_questions(size_from: str, has_priority: bool) -> tuple[str, ...]:
    """What nobody has stated about an issue."""
    is_open = {"size": size_from in ("default", "model", "feedback"), "actionable": size_from != "block"}
    return tuple(question for question, asked in (is_open | {"importance": not has_priority}).items() if asked)


def _taken(issue: Issue, claim: Claim | None, pull_requests: list[int] | None, backlog: Backlog) -> Reason | None:
    if claim:
        known = {"branch": claim.branch, "worktree": claim.worktree, "base": claim.base}
        place = {key: value for key, value in known.items() if value}
        return Reason("marked-done" if claim.done else "started", {"at": claim.at} | place)
    if pull_requests:
        return Reason("pull-request", {"issue": issue.number, "pullRequests": pull_requests})
    others = issue.assignees and sorted(one for one in issue.assignees if one.lower() != (backlog.viewer or "").lower())
    # Whoever sends a coding agent is assigned beside it.
    if others and (issue.assigned_to_bot or len(others) == len(issue.assignees)):
        asleep = "" < issue.updated_at < days_before(backlog.synced_at, QUIET_ASSIGNMENT_DAYS)
        quiet = {"quietSince": issue.updated_at[:10]} if asleep else {}
        return Reason("assigned", {"issue": issue.number, "assignees": others} | quiet)
    if label := label_meaning(issue, "inprogress"):
        return Reason("in-progress-label", {"issue": issue.number, "label": label})
    if branch := backlog.pushed.get(issue.number):
        return Reason("remote-branch", {"issue": issue.number, "branch": branch})
    return None


def days_before(time: str | None, days: int) -> str:
    """The start of that day, so that a plan holds until midnight. With no time to go by, everything is recent."""
    if not time:
        return ""
    return (datetime.fromisoformat(time[:10]) - timedelta(days=days)).isoformat() + "Z"
