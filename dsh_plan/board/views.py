"""What the page shows of a plan: the overview, and one package or held issue in full."""

from __future__ import annotations

from collections.abc import Mapping

from dsh_plan.board.remedies import offered
from dsh_plan.board.snapshot import COLUMNS, Snapshot, numbers_of, status_of
from dsh_plan.model import Json, Ref
from dsh_plan.plan.records import Blocker, PlannedIssue, PlanWarning
from dsh_plan.plan.why import explain
from dsh_plan.plan.wording import pull_request_note, reasons, whole_origin
from dsh_plan.workspace.details import IssueDetails, Post, fitted, pull_state
from dsh_plan.workspace.showing import Shown

_CARDS = 12
_CHANGES_SHOWN = 20
_WARNINGS_SHOWN = 20

_ROWS_SHOWN = 50
_NAMES_SHOWN = 12
_BODY_CHARACTERS, _THREAD_CHARACTERS = 10_000, 20_000


def overview(snapshot: Snapshot, search: str, limits: Mapping[str, int], offline: bool = False) -> Json:
    plan, found = snapshot.plan, snapshot.search(search)
    columns = {}
    for name, statuses in COLUMNS.items():
        own = [entry for entry in found if status_of(entry) in statuses]
        columns[name] = {"total": len(own), "cards": [snapshot.card(one) for one in own[: limits.get(name, _CARDS)]]}
    return {
        "summary": plan.summary.to_json(),
        "next": snapshot.next and detail(snapshot, snapshot.next.issues[0], offline),
        "search": search,
        "columns": columns,
        "changes": _changes(snapshot),
        "warnings": {
            "total": len(plan.warnings),
            "rows": [_warning(one, offline) for one in plan.warnings[:_WARNINGS_SHOWN]],
        },
        "notes": plan.notes,
    }


def _warning(warning: PlanWarning, offline: bool) -> list[str | Json]:
    return offered(warning.parts or warning.message, offline=offline)


def _changes(snapshot: Snapshot) -> Json:
    return {
        kind: {"total": len(numbers), "rows": [snapshot.line(number) for number in numbers[:_CHANGES_SHOWN]]}
        for kind, numbers in snapshot.changes.items()
        if numbers
    }


def detail(snapshot: Snapshot, number: int, offline: bool = False) -> Json:
    plan, entry = snapshot.plan, snapshot.entry(number)
    why, own = explain(plan, number), set(numbers_of(entry))
    blockers = [
        _link(snapshot, blocker.ref, waiter, blocker)
        for waiter in numbers_of(entry)
        for blocker in plan.issues[waiter].blocked_by
        if blocker.ref.repo or blocker.ref.number not in own
    ]
    waiters = [
        (waiter, blocker)
        for waiter, issue in plan.issues.items()
        for blocker in issue.blocked_by
        if waiter not in own and not blocker.ref.repo and blocker.ref.number in own
    ]
    return snapshot.card(entry) | {
        "issues": [_issue(snapshot, plan.issues[one]) for one in numbers_of(entry)[:_ROWS_SHOWN]],
        "position": why.places[number].position,
        "packages": why.packages,
        "listed": why.listed,
        "reasons": [sentence.replace("`dsh-plan pin`", "Pin") for sentence in reasons(why)],
        "waitsFor": {"total": len(blockers), "rows": blockers[:_ROWS_SHOWN]},
        "waiting": {
            "total": len(waiters),
            "rows": [_link(snapshot, Ref(waiter), waiter, blocker) for waiter, blocker in waiters[:_ROWS_SHOWN]],
        },
        "warnings": [_warning(warning, offline) for warning in plan.warnings if warning.issue in own][:_NAMES_SHOWN],
    }


def texts(shown: Shown, *, links: bool) -> Json:
    """What the plan's rows leave out: each issue's text, thread and pull requests, and the package's likely files."""
    return {
        "issues": [_texts(one, links) for one in shown.details[:_NAMES_SHOWN]],
        "likelyFiles": [file.to_json() for file in shown.likely_files],
    }


def _texts(details: IssueDetails, links: bool) -> Json:
    def post(own: Post, most: int) -> Json:
        return own.to_json() | {"text": own.text[:most], "isCut": len(own.text) > most, "url": links and own.url}

    comments, left_out = fitted(details.thread, _THREAD_CHARACTERS)
    repo_url, pulls = details.issue.url.rpartition("/issues/")[0], details.pull_requests
    rows = [
        pull.to_json() | {"state": pull_state(pull), "url": links and f"{repo_url}/pull/{pull.number}"}
        for pull in pulls[:_NAMES_SHOWN]
    ]
    return {
        "number": details.issue.number,
        "body": post(details.body, _BODY_CHARACTERS),
        "thread": {"total": len(comments) + left_out, "rows": [post(*one) for one in comments]},
        "pullRequests": {"total": len(pulls), "rows": rows},
    }


def _issue(snapshot: Snapshot, issue: PlannedIssue) -> Json:
    return {
        "number": issue.number,
        "title": issue.title,
        "url": issue.url if snapshot.has_links else None,
        "acceptance": issue.acceptance,
        "labels": issue.labels[:_NAMES_SHOWN],
        "files": issue.files[:_NAMES_SHOWN],
        "milestone": issue.milestone,
        "assignees": issue.assignees[:_NAMES_SHOWN],
        "seeAlso": pull_request_note(issue),
    }


def _link(snapshot: Snapshot, other: Ref, waiter: int, blocker: Blocker) -> Json:
    """The far end of a dependency, and where the dependency came from."""
    row = {"name": str(other), "origin": f"#{waiter} waits for {blocker.ref}: {whole_origin(blocker)}"}
    if other.repo or other.number not in snapshot.plan.issues:
        return row | {
            "status": "other-repo" if other.repo else "pull-request" if blocker.is_pull_request else "unfetched"
        }
    return row | snapshot.line(other.number) | {"status": status_of(snapshot.entry(other.number))}
