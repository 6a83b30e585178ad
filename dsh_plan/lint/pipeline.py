"""Lint files with the settings of their work tree."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import BinaryIO

from dsh_plan.block.canonical import Rewrite
from dsh_plan.disk import absolute, links_out, real
from dsh_plan.drafts.finding import Drafts
from dsh_plan.gitrepo.git import find_root
from dsh_plan.lint.fix import rewrite_of
from dsh_plan.lint.inputs import STDIN, by_relative_path, is_batch_checklist, lint_stream, named_files
from dsh_plan.lint.linter import Report, lint_bytes
from dsh_plan.lint.rules import LEVELS, severity_of, with_warnings
from dsh_plan.model import Json, Severity
from dsh_plan.schemas import schema
from dsh_plan.settings.layers import read_settings


@dataclass(eq=False, repr=False)
class LintRun:
    """`unreadable` has a message for each path that could not be linted or fixed. `notices` fail nothing.

    `root` is the top of the work tree round the current folder, or else that folder. `fixes` are by path.
    """

    draft_globs: list[str]
    reports: list[Report] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    fixes: dict[str, Rewrite] = field(default_factory=dict)
    root: Path = field(default_factory=Path.cwd)

    def fails(self, strict: bool = False) -> bool:
        return bool(self.unreadable) or any(one.has_errors or (strict and one.findings) for one in self.reports)


class _WorkTree:
    """A work tree's settings, as far as the linter uses them."""

    def __init__(self, root: Path) -> None:
        self.root, self.settings = root, read_settings(root)
        # Checking the settings costs the import of jsonschema, which a commit with no block in it should not pay.
        self.values = (self.settings if _look_usable(self.settings.values) else self.settings.checked()).values
        self.drafts = Drafts(root, self.values["drafts"])
        self._for_drafts = severity_of("missing-block", self.values["rules"])

    def missing_block(self, path: Path) -> Severity | None:
        return self._for_drafts if path in self.drafts else None

    def new_run(self) -> LintRun:
        return LintRun(self.values["drafts"], notices=self.settings.warnings, root=self.root)


def lint_paths(
    paths: Sequence[str], stdin: BinaryIO | None, *, require_block: bool = False, fix: bool = False
) -> LintRun:
    """Lint files, folders and `-`; or, with no path, the drafts of the work tree round the current folder.

    With `fix`, the files' blocks are rewritten first, and the reports are about the new texts.
    """
    clone = find_root(Path.cwd())
    here = clone or Path.cwd()
    # Most files share a folder, so what is asked of a folder is asked once.
    tree_at, root_of = cache(_WorkTree), cache(lambda parts: find_root(Path(*parts)) or here)
    is_behind_link = cache(lambda parts: real(place := absolute(Path(*parts))) != place)
    run, trees = tree_at(here).new_run(), []
    if not paths:
        tree_at(here).settings.checked()
    for name, path in named_files(paths, here) if paths else by_relative_path(tree_at(here).drafts.find()):
        folder = path.parts[:-1]
        may_link = is_behind_link(folder) or ".." in path.parts or os.path.islink(path)  # noqa: PTH114
        if clone and may_link and links_out(path, clone):
            run.unreadable.append(f"{name} is behind a link that leads out of the work tree. Lint it by its real path.")
            continue
        if is_batch_checklist(path):
            continue
        tree = tree_at(root_of(folder))
        missing_block = "error" if require_block else tree.missing_block(path)
        try:
            with nullcontext(stdin) if name == STDIN and stdin else path.open("rb") as file:
                run.reports.append(lint_stream(file, name, missing_block))
            trees.append(tree)
        except OSError as error:
            run.unreadable.append(f"Cannot read {name}: {error.strerror}. Check the path.")
    return _finished(run, trees, fix)


def lint_contents(files: Iterable[tuple[str, bytes]]) -> LintRun:
    """Lint contents as if they stood at their paths, in the work tree round the current folder."""
    tree = _WorkTree(find_root(Path.cwd()) or Path.cwd())
    run = tree.new_run()
    files = ((name, data) for name, data in files if not is_batch_checklist(Path(name)))
    run.reports += [lint_bytes(data, path=name, missing_block=tree.missing_block(Path(name))) for name, data in files]
    return _finished(run, [tree] * len(run.reports), fix=False)


def _finished(run: LintRun, trees: list[_WorkTree], fix: bool) -> LintRun:
    """Fix the blocks and add their warnings. `trees` has the work tree of each report."""
    with_blocks: defaultdict[_WorkTree, list[int]] = defaultdict(list)
    for at, tree in enumerate(trees):
        if run.reports[at].typed:
            with_blocks[tree].append(at)
    # Bad settings stop the run, which must happen before it has changed a file.
    for tree in with_blocks:
        tree.settings.checked()
    if fix:
        run.reports = [_fixed(report, run) for report in run.reports]
    run.notices += [notice for tree in dict.fromkeys(trees) for notice in tree.settings.warnings]
    for tree, indexes in with_blocks.items():
        from dsh_plan.lint.gathering import gather

        facts, notices = gather(tree.root, tree.values, [run.reports[at] for at in indexes])
        run.notices += notices
        for at, own in zip(indexes, facts, strict=True):
            run.reports[at] = with_warnings(run.reports[at], own, tree.values["rules"])
    run.notices = list(dict.fromkeys(run.notices))
    return run


def _fixed(report: Report, run: LintRun) -> Report:
    if report.path == STDIN or not rewrite_of(report):
        return report
    from dsh_plan.lint.fix import fix_file

    try:
        data, rewrite = fix_file(Path(report.path))
    except OSError as error:
        remedy = "It is unchanged. --fix needs an ordinary file, in a folder that you can write to."
        run.unreadable.append(f"Cannot fix {report.path}: {error.strerror}. {remedy}")
        return report
    if rewrite:
        run.fixes[report.path] = rewrite
    return lint_bytes(data, path=report.path)


def _look_usable(values: Json) -> bool:
    drafts, rules = values["drafts"], values["rules"]
    are_known = values.keys() <= schema("config")["properties"].keys()
    are_globs = isinstance(drafts, list) and all(isinstance(glob, str) and glob for glob in drafts)
    return are_known and are_globs and isinstance(rules, dict) and str(rules["missing-block"]) in LEVELS
