"""Lint files with the settings of their work tree."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from dsh_plan.authoring.drafts import Drafts, markdown_under
from dsh_plan.disk import is_inside, real
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.lint import MAX_DRAFT_BYTES, Report, lint_bytes, may_hold_block
from dsh_plan.model import Json, Severity
from dsh_plan.schemas import schema
from dsh_plan.settings.layers import read_settings

STDIN = "-"
_SEVERITIES: dict[str, Severity | None] = {"off": None, "warning": "warning", "error": "error"}


@dataclass(slots=True)
class LintRun:
    """`unreadable` has a message for each path that could not be linted; `notices` are about the settings."""

    draft_globs: list[str]
    reports: list[Report] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class _WorkTree:
    """A work tree's settings, as far as the linter uses them."""

    def __init__(self, root: Path) -> None:
        self.settings = read_settings(root)
        # Checking the settings costs the import of jsonschema, which a commit with no block in it should not pay.
        values = (self.settings if _look_usable(self.settings.values) else self.settings.checked()).values
        self.draft_globs: list[str] = values["drafts"]
        self.drafts = Drafts(root, self.draft_globs)
        self._for_drafts = _SEVERITIES[values["rules"]["missing-block"]]

    def missing_block(self, name: str) -> Severity | None:
        return self._for_drafts if Path(name) in self.drafts else None


def lint_paths(paths: Sequence[str], stdin: BinaryIO | None, *, require_block: bool = False) -> LintRun:
    """Lint files, folders and `-`; or, with no path, the drafts of the work tree round the current folder."""
    clone = find_root(Path.cwd())
    here = clone or Path.cwd()
    tree_at, root_of = cache(_WorkTree), cache(lambda folder: find_root(folder) or here)
    run, to_check = LintRun(tree_at(here).draft_globs), set() if paths else {here}
    notices = dict.fromkeys(tree_at(here).settings.warnings)
    names = _file_names(paths, here) if paths else [os.path.relpath(path) for path in tree_at(here).drafts.find()]
    for name in names:
        if clone and _links_out(name, clone):
            run.unreadable.append(f"{name} is behind a link that leads out of the work tree. Lint it by its real path.")
            continue
        root = root_of(Path(name).parent)
        notices |= dict.fromkeys(tree_at(root).settings.warnings)
        missing_block = "error" if require_block else tree_at(root).missing_block(name)
        try:
            with nullcontext(stdin) if name == STDIN and stdin else Path(name).open("rb") as file:
                report = _lint_stream(file, name, missing_block)
        except OSError as error:
            run.unreadable.append(f"Cannot read {name}: {error.strerror}. Check the path.")
            continue
        run.reports.append(report)
        to_check |= {root} if report.block else set()
    for root in sorted(to_check):
        tree_at(root).settings.checked()
    run.notices += notices
    return run


def lint_contents(files: Iterable[tuple[str, bytes]]) -> LintRun:
    """Lint contents as if they stood at their paths, in the work tree round the current folder."""
    tree = _WorkTree(find_root(Path.cwd()) or Path.cwd())
    reports = [lint_bytes(data, path=name, missing_block=tree.missing_block(name)) for name, data in files]
    if any(report.block for report in reports):
        tree.settings.checked()
    return LintRun(tree.draft_globs, reports, notices=tree.settings.warnings)


def _links_out(name: str, root: Path) -> bool:
    """A shell's `issues/*.md` names whatever links the repo holds, and findings quote lines."""
    place = Path(os.path.normpath(Path(name).absolute()))
    return place.is_relative_to(root) and real(place) != place and not is_inside(place, root)


def _look_usable(values: Json) -> bool:
    drafts, rules = values["drafts"], values["rules"]
    are_known = values.keys() <= schema("config")["properties"].keys()
    are_globs = isinstance(drafts, list) and all(isinstance(glob, str) and glob for glob in drafts)
    return are_known and are_globs and isinstance(rules, dict) and str(rules["missing-block"]) in _SEVERITIES


def _file_names(paths: Sequence[str], root: Path) -> list[str]:
    names: list[str] = []
    for path in paths:
        is_folder = path not in ("", STDIN) and Path(path).is_dir()
        names += map(str, markdown_under(Path(path), root)) if is_folder else [path]
    # `./a.md` and the `a.md` that a folder gives are one file.
    first_spellings: dict[str, str] = {}
    for name in names:
        first_spellings.setdefault(name if name == STDIN else str(Path(name).absolute()), name)
    return list(first_spellings.values())


def _lint_stream(stream: BinaryIO, name: str, missing_block: Severity | None) -> Report:
    head = stream.read(MAX_DRAFT_BYTES + 1)
    if len(head) > MAX_DRAFT_BYTES and not missing_block:
        # Too large to lint, which matters only if there is a block somewhere in it.
        rest = iter(partial(stream.read, MAX_DRAFT_BYTES), b"")
        missing_block = "error" if may_hold_block(chain([head], rest)) else None
    return lint_bytes(head, path=name, missing_block=missing_block)
