"""Turn a pile of GitHub issues into ordered work packages, and say which is next and why.

The names in `__all__` are the library. Each is imported when first used, so that a hook pays for none of the rest.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_EXPORTS = {
    "block": "parse_block render_block",
    "errors": "ArgumentError BlockError DshPlanError LoginError NothingReadyError RefusalError "
    "RepoError SettingsError StoreError SyncError",
    "lint.linter": "Report lint_text",
    "backlog": "Author Backlog Claim Comment Issue Override Overrides",
    "model": "Block Finding Ref Repo",
    "plan.next": "Narrowing Next",
    "plan.why": "Why",
    "plan.records": "Package Plan",
    "sync.report": "SyncReport",
    "workspace.changing": "Outcome",
    "workspace.memory": "build_plan choose_next",
    "workspace.choosing": "Ready",
    "workspace.repo": "Workspace open_repo",
    "workspace.showing": "Shown",
    "workspace.starting": "Started",
    "workspace.brief": "IssueText",
}

__all__ = [
    "ArgumentError", "Author", "Backlog", "Block", "BlockError", "Claim", "Comment", "DshPlanError", "Finding",
    "Issue", "IssueText", "LoginError", "Narrowing", "Next", "NothingReadyError", "Outcome", "Override",
    "Overrides", "Package", "Plan", "Ready", "Ref", "RefusalError", "Repo", "RepoError", "Report", "SettingsError",
    "Shown", "Started", "StoreError", "SyncError", "SyncReport", "Why", "Workspace", "build_plan", "choose_next",
    "lint_text", "open_repo", "parse_block", "render_block",
]  # fmt: skip

if TYPE_CHECKING:
    from dsh_plan.backlog import Author, Backlog, Claim, Comment, Issue, Override, Overrides
    from dsh_plan.block import parse_block, render_block
    from dsh_plan.errors import (
        ArgumentError,
        BlockError,
        DshPlanError,
        LoginError,
        NothingReadyError,
        RefusalError,
        RepoError,
        SettingsError,
        StoreError,
        SyncError,
    )
    from dsh_plan.lint.linter import Report, lint_text
    from dsh_plan.model import Block, Finding, Ref, Repo
    from dsh_plan.plan.next import Narrowing, Next
    from dsh_plan.plan.records import Package, Plan
    from dsh_plan.plan.why import Why
    from dsh_plan.sync.report import SyncReport
    from dsh_plan.workspace.brief import IssueText
    from dsh_plan.workspace.changing import Outcome
    from dsh_plan.workspace.choosing import Ready
    from dsh_plan.workspace.memory import build_plan, choose_next
    from dsh_plan.workspace.repo import Workspace, open_repo
    from dsh_plan.workspace.showing import Shown
    from dsh_plan.workspace.starting import Started
else:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
