"""Lint files with the settings of their work tree."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from dsh_plan.authoring.drafts import Drafts, markdown_under
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.lint import MAX_DRAFT_BYTES, Report, lint_bytes, may_hold_block
from dsh_plan.model import Severity
from dsh_plan.settings.layers import Settings, read_settings

STDIN = "-"
_SEVERITIES: dict[str, Severity | None] = {"off": None, "warning": "warning", "error": "error"}


@dataclass(slots=True)
class LintRun:
    """`unreadable` has a message for each path that could not be linted; `notices` are about the settings."""

    draft_globs: list[str]
    reports: list[Report] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def lint_paths(paths: Sequence[str], stdin: BinaryIO | None, *, require_block: bool = False) -> LintRun:
    """Lint files, folders and `-`; or, with no path, the drafts of the work tree round the current folder."""
    root = find_root(Path.cwd()) or Path.cwd()
    settings = read_settings(root)
    # Checking the settings costs the import of jsonschema, which a commit with no block in it should not pay.
    values = (settings if paths and _has_usable_lint_settings(settings) else settings.checked()).values
    drafts, run = Drafts(root, values["drafts"]), LintRun(values["drafts"], notices=settings.warnings)
    for_drafts = _SEVERITIES[values["rules"].get("missing-block", "warning")]
    for name in _file_names(paths) if paths else [os.path.relpath(path) for path in drafts.find()]:
        missing_block = "error" if require_block else for_drafts if Path(name) in drafts else None
        try:
            if name == STDIN and stdin:
                run.reports.append(_lint_stream(stdin, name, missing_block))
            else:
                with Path(name).open("rb") as file:
                    run.reports.append(_lint_stream(file, name, missing_block))
        except OSError as error:
            run.unreadable.append(f"Cannot read {name}: {error.strerror}. Check the path.")
    if any(report.block for report in run.reports):
        settings.checked()
    return run


def _has_usable_lint_settings(settings: Settings) -> bool:
    drafts, rules = settings.values["drafts"], settings.values["rules"]
    are_globs = isinstance(drafts, list) and all(isinstance(glob, str) for glob in drafts)
    return are_globs and isinstance(rules, dict) and str(rules.get("missing-block", "off")) in _SEVERITIES


def _file_names(paths: Sequence[str]) -> list[str]:
    groups = (map(str, markdown_under(Path(path))) if path and Path(path).is_dir() else [path] for path in paths)
    return list(dict.fromkeys(chain.from_iterable(groups)))


def _lint_stream(stream: BinaryIO, name: str, missing_block: Severity | None) -> Report:
    head = stream.read(MAX_DRAFT_BYTES + 1)
    if len(head) > MAX_DRAFT_BYTES and not missing_block:
        # Too large to lint, which matters only if there is a block somewhere in it.
        rest = iter(partial(stream.read, MAX_DRAFT_BYTES), b"")
        missing_block = "error" if may_hold_block(chain([head], rest)) else None
    return lint_bytes(head, path=name, missing_block=missing_block)
