"""Gather the facts of each issue: its size, its importance, and who has it."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta

from dsh_plan.backlog import Backlog, Claim, Issue, Judgments, Overrides, Reading
from dsh_plan.evidence.labels import hold_of, kinds_of, priority_of, size_of
from dsh_plan.plan.options import WEIGHTS, Options
from dsh_plan.plan.records import Facts, Reason
from dsh_plan.planner.trust import Trust

ACTIVE_PULL_REQUEST_DAYS = 14
ACTIVE_ISSUE_DAYS = 90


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
    pull_requests: dict[int, list[Issue]] = {}
    for item in items.values():
        for number in item.reading.closes if item.reading and item.is_pull_request else ():
            pull_requests.setdefault(number, []).append(item)
    active_since = days_before(backlog.synced_at, ACTIVE_ISSUE_DAYS)
    worked_on_since = days_before(backlog.synced_at, ACTIVE_PULL_REQUEST_DAYS)

    facts = {}
    # Many issues have the same labels.
    labelled: dict[tuple[str, ...], tuple[str | None, tuple[str, str] | None, str | None]] = {}
    for number, issue in items.items():
        if issue.is_pull_request:
            continue
        reading, trusted, kinds = issue.reading or Reading(), trust.trusts(issue.author), kinds_of(issue)
        if issue.labels not in labelled:
            priority, hold_label = priority_of(issue, options.priority_labels), hold_of(issue, options.hold_labels)
            labelled[issue.labels] = (size_of(issue) or (None,))[0], priority, hold_label
        labelled_size, priority, hold_label = labelled[issue.labels]
        size = reading.block.size if reading.block else labelled_size or "M"
        size_from = "block" if reading.block else "label" if labelled_size else "default"
        importance, priority_label = priority or ("medium", None)
        questions = open_questions(size_from, priority_label is not None) if judgments else ()
        judged = {question: found for question in questions if (found := judgments.get(((number,), question)))}
        # The model goes by the author's words, and a stranger's act on no other issue and win no place by size.
        ranked_size, lent_importance = size if trusted else labelled_size or "M", importance
        if judgment := judged.get("size"):
            size, size_from = judgment.answer, "feedback" if judgment.corrected else "model"
            ranked_size = size if trusted or judgment.corrected else ranked_size
        if judgment := judged.get("importance"):
            importance = judgment.answer
            lent_importance = importance if trusted or judgment.corrected else lent_importance
        linked = pull_requests.get(number, [])
        # A bot can open a pull request only where the project has let it in.
        vouched = (pr for pr in linked if pr.author.bot or trust.trusts(pr.author))
        active = [pr.number for pr in vouched if pr.updated_at >= worked_on_since]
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
            priority_label=priority_label,
            hold_label=hold_label,
            is_bug="bug" in kinds,
            is_umbrella="umbrella" in kinds,
            is_active=issue.updated_at >= active_since,
            mark=marks.get(number),
            claim=claims.get(number),
            taken=_taken(issue, claims.get(number), active, backlog),
            pull_requests=tuple(pr.number for pr in linked),
        )
    return facts


def open_questions(size_from: str, has_priority: bool) -> list[str]:
    """What no block or label settles about an issue."""
    is_open = {"size": size_from not in ("block", "label"), "actionable": size_from != "block"}
    return [question for question, asked in (is_open | {"importance": not has_priority}).items() if asked]


def _taken(issue: Issue, claim: Claim | None, pull_requests: list[int], backlog: Backlog) -> Reason | None:
    if claim:
        known = {"branch": claim.branch, "worktree": claim.worktree, "base": claim.base}
        place = {key: value for key, value in known.items() if value}
        return Reason("marked-done" if claim.done else "started", {"at": claim.at} | place)
    if pull_requests:
        return Reason("pull-request", {"issue": issue.number, "pullRequests": pull_requests})
    others = sorted(login for login in issue.assignees if login.lower() != (backlog.viewer or "").lower())
    # Whoever sends a coding agent is assigned beside it.
    if others and (issue.assigned_to_bot or len(others) == len(issue.assignees)):
        return Reason("assigned", {"issue": issue.number, "assignees": others})
    if branch := backlog.pushed.get(issue.number):
        return Reason("remote-branch", {"issue": issue.number, "branch": branch})
    return None


def days_before(time: str | None, days: int) -> str:
    """With no time to go by, everything counts as recent."""
    if not time:
        return ""
    return (datetime.fromisoformat(time[:19]) - timedelta(days=days)).isoformat() + "Z"
