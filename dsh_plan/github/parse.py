"""GitHub's JSON into records. Any field may be missing, null or of a kind not seen before."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from dsh_plan.backlog import Author, Comment, Issue
from dsh_plan.model import Json, Ref
from dsh_plan.text.forms import encodable

_REPO = re.compile(r"/repos/([^/]+/[^/]+)/?$")
_PLACE = re.compile(r"/([^/]+/[^/]+)/(?:issues|pull)/([0-9]{1,15})/?$")
_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """An issue or pull request as GitHub lists it: with counts in place of its blockers and sub-issues.

    One that `may_be_duplicate` was closed as a duplicate or as not planned. `open_waiters` counts the issues that it
    blocks, if the server does. `closed_by` and `ending` are as in `Closed`.
    """

    issue: Issue
    repo: str
    is_open: bool
    closed_at: str = ""
    closed_by: str | None = None
    ending: str = ""
    is_duplicate: bool = False
    may_be_duplicate: bool = False
    open_waiters: int | None = None
    open_blockers: int = 0
    all_blockers: int = 0
    open_children: int = 0
    all_children: int = 0


@dataclass(frozen=True, slots=True)
class IssueComment:
    """A comment, and the number of the issue or pull request that it is on."""

    number: int
    comment: Comment


def text(value: Any) -> str:
    # JSON can carry half of a surrogate pair.
    return encodable(value) if isinstance(value, str) else ""


def count(value: Any) -> int:
    return value if type(value) is int and 0 < value < 2**63 else 0


def parse_item(row: Any) -> Item | None:
    row = _object(row)
    number = count(row.get("number"))
    if not number:
        return None
    place = _REPO.search(text(row.get("repository_url")))
    repo = place[1].lower() if place else ""
    milestone, parent = _object(row.get("milestone")), _PLACE.search(text(row.get("parent_issue_url")))
    blockers, children = _object(row.get("issue_dependencies_summary")), _object(row.get("sub_issues_summary"))
    assignees = row.get("assignees") or [row.get("assignee")]
    issue = Issue(
        number,
        text(row.get("title")),
        text(row.get("body")),
        author=_author(row),
        labels=_names(row.get("labels"), "name"),
        type=_name(row.get("type"), "name") or None,
        fields=_fields(row.get("issue_field_values")),
        milestone=text(milestone.get("title")) or None,
        due=(_time(milestone.get("due_on"))[:10] or None) if milestone.get("state") != "closed" else None,
        assignees=_names(assignees, "login"),
        assigned_to_bot=isinstance(assignees, list) and any(_is_bot(_object(user)) for user in assignees),
        votes=count(_object(row.get("reactions")).get("+1")),
        comment_count=count(row.get("comments")),
        created_at=_time(row.get("created_at")),
        updated_at=_time(row.get("updated_at")),
        sub_issue_count=count(children.get("total")),
        reopened=_was_reopened(row),
        is_pull_request=row.get("pull_request") is not None,
        parent=int(parent[2]) if parent and parent[1].lower() == repo else None,
        parent_elsewhere=Ref(int(parent[2]), parent[1].lower()) if parent and parent[1].lower() != repo else None,
    )
    reason = row.get("state_reason") if row.get("state") == "closed" else None
    is_duplicate = reason == "duplicate" or (reason is not None and "duplicate" in map(str.lower, issue.labels))
    closer, merged = _object(row.get("closed_by")), _object(row.get("pull_request")).get("merged_at")
    return Item(
        issue=issue,
        repo=repo,
        is_open=row.get("state") != "closed",
        closed_at=_time(row.get("closed_at")),
        closed_by=None if _is_bot(closer) else text(closer.get("login")) or None,
        ending="merged" if merged else "duplicate" if is_duplicate else text(reason),
        is_duplicate=is_duplicate,
        may_be_duplicate=is_duplicate or reason == "not_planned",
        open_waiters=count(blockers["blocking"]) if "blocking" in blockers else None,
        open_blockers=count(blockers.get("blocked_by")),
        all_blockers=max(count(blockers.get("total_blocked_by")), count(blockers.get("blocked_by"))),
        open_children=max(0, count(children.get("total")) - count(children.get("completed"))),
        all_children=count(children.get("total")),
    )


def parse_comment(row: Any) -> IssueComment | None:
    row = _object(row)
    place, identifier, author = _PLACE.search(text(row.get("issue_url"))), count(row.get("id")), _author(row)
    if not place or not identifier:
        return None
    # A bot's comment, or a hidden one, is kept only so that the counts add up.
    body = "" if author.bot or row.get("minimized") not in (None, False) else text(row.get("body"))
    return IssueComment(
        int(place[2]), Comment(body, id=identifier, author=author, created_at=_time(row.get("created_at")))
    )


def _author(row: Json) -> Author:
    user = _object(row.get("user"))
    return Author(text(user.get("login")) or None, text(row.get("author_association")) or "NONE", _is_bot(user))


def _fields(rows: Any) -> tuple[tuple[str, str], ...]:
    """The name and value of each issue field that is filled in."""
    pairs = []
    for row in map(_object, rows if isinstance(rows, list) else ()):
        value = row.get("value")
        # The value of a choice may be its id.
        typed = str(value) if row.get("data_type") == "number" and type(value) in (int, float) else text(value)
        pairs.append((text(row.get("issue_field_name")), _name(row.get("single_select_option"), "name") or typed[:100]))
    return tuple(sorted(pair for pair in pairs if all(pair)))


def _is_bot(user: Json) -> bool:
    return user.get("type") == "Bot" or text(user.get("login")).endswith("[bot]")


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _time(value: Any) -> str:
    match = _TIME.match(text(value))
    return f"{match[0]}Z" if match else ""


def _name(value: Any, key: str) -> str:
    return text(value.get(key) if isinstance(value, dict) else value)


def _names(values: Any, key: str) -> tuple[str, ...]:
    return tuple(filter(None, (_name(value, key) for value in values))) if isinstance(values, list) else ()


def _was_reopened(row: Json) -> bool:
    """One that was reopened before GitHub kept reasons may have none, but still names who closed it."""
    has_closer = row.get("state") == "open" and "pull_request" not in row and bool(row.get("closed_by"))
    return has_closer or row.get("state_reason") == "reopened"
