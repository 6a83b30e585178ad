"""What a sync hands from GitHub to the store."""

from __future__ import annotations

from dataclasses import dataclass

from dsh_plan.backlog import Comment, Issue


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """An issue or pull request as GitHub lists it: with counts in place of its blockers and sub-issues.

    One that `may_be_duplicate` was closed as a duplicate or as not planned. `open_waiters` counts the issues that it
    blocks, if the server does.
    """

    issue: Issue
    repo: str
    is_open: bool
    reopened: bool = False
    closed_at: str = ""
    merged: bool = False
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
