"""A small made-up backlog that shows each thing the planner does."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from dsh_plan.backlog import Backlog, Comment, Issue, Reading
from dsh_plan.block import render_block
from dsh_plan.github.parse import IssueComment, Item
from dsh_plan.model import Block, Ref, Repo
from dsh_plan.planner.facts import days_before
from dsh_plan.settings.layers import Settings
from dsh_plan.store.comments import Comments
from dsh_plan.store.database import Database, store_path
from dsh_plan.store.items import Items, Relation
from dsh_plan.store.state import SyncState, write_state
from dsh_plan.times import to_seconds
from dsh_plan.workspace.repo import Workspace

_NOW = "2026-10-22T05:00:00Z"
_RENEW = Block(("auth",), "M", files=("src/auth/*.ts",), acceptance="An expired token is renewed without a new login")
_RETRY = Block(("auth",), "S", files=("src/auth/token.ts",), depends_on=(12,))


def demo_backlog() -> Backlog:
    issues = (
        Issue(3, "Add a dark theme", labels=("enhancement",), votes=14),
        Issue(5, "Search ignores accents", labels=("bug", "size/S")),
        Issue(7, "Retry a request after renewing its token", render_block(_RETRY)),
        Issue(9, "Export notes as Markdown"),
        Issue(12, "Renew tokens before they expire", render_block(_RENEW)),
        Issue(15, "Sync notes in the background", "Blocked by #7.", labels=("P1",)),
        Issue(16, "Show sync conflicts side by side", blocked_by=(Ref(15),)),
        Issue(18, "Epic: Shared notebooks"),
        Issue(20, "Move attachments to object storage", "Depends on #21."),
        Issue(21, "Sign attachment URLs", comments=(Comment("This is blocked by #20.", id=1),)),
        Issue(22, "Preview PDF attachments", "Depends on #20."),
        Issue(24, "Tidy the settings page", "Not blocked by #3, but related.", labels=("priority: low",)),
        Issue(25, "Write Markdown files", "Closes #9", is_pull_request=True),
    )
    dated = (replace(one, created_at=days_before(_NOW, 30 - one.number), updated_at=_NOW) for one in issues)
    return Backlog(Repo("example", "notes"), tuple(dated), synced_at=_NOW)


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
        write_state(database, SyncState(names=[slug], listed_at=at, items_until=at, comments_until=at, finished_at=at))
