"""The linter's pipeline: find the inputs, read them, fix them, gather facts, warn, and check the drafts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from dsh_plan.block.canonical import Rewrite
from dsh_plan.gitrepo.git import find_root
from dsh_plan.lint.checks import rewrite_of
from dsh_plan.lint.gathering import gather_facts
from dsh_plan.lint.inputs import STDIN, WorkTree, named_inputs, staged_inputs
from dsh_plan.lint.linter import Report, lint_bytes, lint_text
from dsh_plan.lint.rules import with_findings, with_warnings
from dsh_plan.model import Finding

if TYPE_CHECKING:
    from dsh_plan.drafts.surroundings import Surroundings

# A heading that opens a draft, and is its title beyond doubt. A longer draft may be past GitHub's limit.
_PLAIN_TITLE = re.compile(r"# ([^\s#<][^\n<]{0,200})\n")
_ANY_TITLE = re.compile(r"(?im)^(?:title *:|#+)(.*)")
_SHORT_DRAFT = 60_000


@dataclass(eq=False, repr=False)
class LintRun:
    """`unreadable` has a message for each path that could not be linted or fixed. `notices` fail nothing.

    `tree` is the work tree round the current folder, or else that folder. `fixes` are by path.
    """

    tree: WorkTree
    reports: list[Report] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    fixes: dict[str, Rewrite] = field(default_factory=dict)

    def fails(self, strict: bool = False) -> bool:
        return bool(self.unreadable) or any(one.has_errors or (strict and one.findings) for one in self.reports)


def lint(
    paths: Sequence[str] = (),
    *,
    stdin: BinaryIO | None = None,
    staged: Iterable[tuple[str, bytes]] | None = None,
    require_block: bool = False,
    fix: bool = False,
) -> LintRun:
    """Lint files, folders and `-`; or `staged` contents under their paths; or, given neither, the drafts."""
    # Find the inputs.
    here = WorkTree(find_root(Path.cwd()) or Path.cwd())
    run = LintRun(here)
    inputs = named_inputs(paths, stdin, here, run.unreadable.append) if staged is None else staged_inputs(staged, here)
    # Read each block, with its errors.
    trees: dict[str, WorkTree] = {}
    drafts: defaultdict[WorkTree, list[Report]] = defaultdict(list)
    for one in inputs:
        try:
            report, is_draft = one.read(require_block)
            run.reports.append(report)
            trees[one.name] = one.tree
            if is_draft and (report.text or not report.has_errors):
                drafts[one.tree].append(report)
        except OSError as error:
            run.unreadable.append(f"Cannot read {one.name}: {error.strerror}. Check the path.")
    # Fix the files. Bad settings stop the run, which must happen before it has changed one.
    for tree in _with_blocks(run.reports, trees):
        tree.settings.checked()
    if fix:
        run.reports = [_fixed(report, run) for report in run.reports]
    # Gather facts from git and the store, once for each work tree.
    facts = {tree: gather_facts(tree, reports) for tree, reports in _with_blocks(run.reports, trees).items()}
    # Warn.
    for at, report in enumerate(run.reports):
        if report.typed:
            tree = trees[report.path]
            run.reports[at] = with_warnings(report, facts[tree], tree.values["rules"])
    # Add what `publish` would refuse.
    refusals = _refusals(drafts, staged is not None)
    run.reports = [with_findings(report, refusals.get(report.path, ())) for report in run.reports]
    notices = [notice for tree in dict.fromkeys([here, *trees.values()]) for notice in tree.settings.warnings]
    notices += [notice for own in facts.values() for notice in own.notices]
    run.notices = list(dict.fromkeys(notices))
    return run


def lint_new(text: str, around: Surroundings) -> tuple[Finding, ...]:
    """What the hook would say of the block of a draft that has no file yet."""
    from dsh_plan.settings.places import data_folder
    from dsh_plan.store.database import store_path

    tree, report = WorkTree(around.root or around.folder, around.settings), lint_text(text)
    stored = (around.repo, store_path(data_folder(), around.repo)) if around.repo else None
    facts = gather_facts(tree, [report], stored)
    # The files of another repo's clone say nothing about this one's.
    return with_warnings(report, facts if around.root else facts._replace(checkout=None), tree.values["rules"]).findings


def _refusals(drafts: dict[WorkTree, list[Report]], is_staged: bool) -> dict[str, list[Finding]]:
    """By path. Most drafts open with a title of their own, and are spared the import of the drafts' reader."""
    found: defaultdict[str, list[Finding]] = defaultdict(list)
    for tree, reports in drafts.items():
        titles = [_plain_title(report.text) for report in reports]
        rest = (report.text for report, title in zip(reports, titles, strict=True) if not title)
        uses = Counter([*titles, *(line.strip().strip("\"'") for text in rest for line in _ANY_TITLE.findall(text))])
        if others := [report for report, title in zip(reports, titles, strict=True) if not title or uses[title] > 1]:
            from dsh_plan.lint.filing import filing_findings

            for path, finding in filing_findings(tree, others, is_staged):
                found[path].append(finding)
    return found


def _plain_title(text: str) -> str:
    heading = _PLAIN_TITLE.match(text) if len(text) < _SHORT_DRAFT else None
    return heading[1].strip() if heading else ""


def _with_blocks(reports: Iterable[Report], trees: dict[str, WorkTree]) -> dict[WorkTree, list[Report]]:
    by_tree: dict[WorkTree, list[Report]] = {}
    for report in reports:
        if report.typed:
            by_tree.setdefault(trees[report.path], []).append(report)
    return by_tree


def _fixed(report: Report, run: LintRun) -> Report:
    """The report on the file's new text."""
    from dsh_plan.lint.fix import fix_file

    if report.path == STDIN or not rewrite_of(report):
        return report
    try:
        data, rewrite = fix_file(Path(report.path))
    except OSError as error:
        remedy = "It is unchanged. --fix needs an ordinary file, in a folder that you can write to."
        run.unreadable.append(f"Cannot fix {report.path}: {error.strerror}. {remedy}")
        return report
    if rewrite:
        run.fixes[report.path] = rewrite
    return lint_bytes(data, path=report.path)
