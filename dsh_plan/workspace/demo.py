"""A small made-up backlog that shows each thing the planner does."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from dsh_plan.backlog import Author, Backlog, Closed, Comment, Issue, Reading
from dsh_plan.block import render_block
from dsh_plan.github.parse import IssueComment, Item
from dsh_plan.model import Block, Ref, Repo
from dsh_plan.planner.facts import days_before
from dsh_plan.settings.layers import Settings
from dsh_plan.store.comments import Comments
from dsh_plan.store.database import Database, store_path
from dsh_plan.store.items import Items, Relation
from dsh_plan.store.past import Past
from dsh_plan.store.state import SyncState, write_state
from dsh_plan.times import to_seconds
from dsh_plan.workspace.repo import Workspace

_NOW = "2026-10-22T05:00:00Z"
_MAINTAINER = Author("maintainer")
_RENEW = Block(("auth",), "M", files=("src/auth/*.ts",), acceptance="An expired token is renewed without a new login")
_RETRY = Block(("auth",), "S", files=("src/auth/token.ts",), depends_on=(12,))


def demo_backlog() -> Backlog:
    issues = (
        Issue(2, "Print a notebook"),
        Issue(3, "Add a dark theme", labels=("enhancement",), votes=14),
        Issue(5, "Search ignores accents", labels=("bug", "size/S")),
        Issue(7, "Retry a request after renewing its token", render_block(_RETRY)),
        Issue(9, "Export notes as Markdown"),
        Issue(11, "Restore a note from the trash"),
        Issue(12, "Renew tokens before they expire", render_block(_RENEW)),
        Issue(15, "Sync notes in the background", "Blocked by #7.", labels=("P1",)),
        Issue(16, "Show sync conflicts side by side", blocked_by=(Ref(15),)),
        Issue(18, "Epic: Shared notebooks"),
        Issue(20, "Move attachments to object storage", "Depends on #21."),
        Issue(21, "Sign attachment URLs", comments=(Comment("This is blocked by #20.", id=1, author=_MAINTAINER),)),
        Issue(22, "Preview PDF attachments", "Depends on #20."),
        Issue(24, "Tidy the settings page", "Not blocked by #3, but related.", labels=("priority: low",)),
        Issue(25, "Write Markdown files", "Closes #9", is_pull_request=True),
        Issue(26, "The search ignores accents", labels=("bug",)),
    )
    at, closes = days_before(_NOW, 6), Reading(closes=(11,), mentions=(11,))
    merged = Closed(
        23, "Add a Restore button", _MAINTAINER, (), True, "merged", None, at, at, at, None, closes, "Fixes #11"
    )
    return Backlog(Repo("example", "notes"), tuple(map(_dated, issues)), closed=(merged,), synced_at=_NOW)


def _dated(issue: Issue) -> Issue:
    is_forgotten = issue.number == 2
    filed = days_before(_NOW, 500 if is_forgotten else 30 - issue.number)
    return replace(issue, author=_MAINTAINER, created_at=filed, updated_at=filed if is_forgotten else _NOW)


def open_demo(folder: Path) -> Workspace:
    """The backlog in a store of its own under `folder`, which the first call fills. Use it offline only."""
    backlog = demo_backlog()
    store = store_path(folder, backlog.repo)
    if not store.exists():
        _fill_store(store, backlog)
    return Workspace(backlog.repo, Settings(), store, folder=folder)


def _fill_store(store: Path, backlog: Backlog) -> None:
    """As a sync would, except that the texts are left for the first plan to read."""
    at, slug = to_seconds(backlog.synced_at or ""), backlog.repo.slug
    with closing(Database(store)) as database, database.writing():
        items, comments = Items(database), Comments(database)
        for issue in backlog.issues:
            counted = replace(issue, comment_count=len(issue.comments))
            items.put(Item(issue=counted, repo=slug, is_open=True), Reading(), "", at)
            comments.put([(IssueComment(issue.number, comment), Reading()) for comment in issue.comments])
        for issue in backlog.issues:
            items.set_related(Relation.BLOCKERS, issue.number, list(issue.blocked_by), 0, True)
        for one in backlog.closed:
            pull = Issue(one.number, one.title, one.body, author=one.author, is_pull_request=True)
            pull = replace(pull, created_at=one.created_at, updated_at=one.updated_at)
            Past(database).put(Item(issue=pull, repo=slug, is_open=False, ending=one.ending), one.reading)
        write_state(database, SyncState(names=[slug], listed_at=at, items_until=at, comments_until=at, finished_at=at))
