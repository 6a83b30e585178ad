"""The linter: bytes or text in, findings out."""

from dsh_plan.lint.linter import MAX_DRAFT_BYTES, Report, lint_bytes, lint_text, may_hold_block

__all__ = ["MAX_DRAFT_BYTES", "Report", "lint_bytes", "lint_text", "may_hold_block"]
