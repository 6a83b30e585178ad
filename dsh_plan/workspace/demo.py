"""A small made-up backlog that shows each thing the planner does."""

from __future__ import annotations

from dataclasses import replace

from dsh_plan.block import render_block
from dsh_plan.model import Backlog, Block, Comment, Issue, Ref, Repo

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
    return Backlog(Repo("example", "notes"), tuple(replace(one, updated_at=_NOW) for one in issues), synced_at=_NOW)
