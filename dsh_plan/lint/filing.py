"""What `publish` would refuse in some drafts, or file otherwise than it was meant, as far as no network is needed."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from dsh_plan.block.source import Piece
from dsh_plan.disk import MARKDOWN_SUFFIXES, MAX_DRAFT_BYTES, decode, read_file, real
from dsh_plan.drafts.faults import copies, lost_parent, lost_waits, past_limits
from dsh_plan.drafts.files import is_readme, plain_draft, read_plan
from dsh_plan.drafts.finding import markdown_under
from dsh_plan.drafts.front_matter import read_front_matter
from dsh_plan.drafts.records import Draft, DraftError, DraftFault, draft_name, parse_name, plan_name
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.git import git_output, run_git
from dsh_plan.gitrepo.staged import indexed_files, read_blobs
from dsh_plan.lint.gathering import readable_ledger
from dsh_plan.lint.inputs import WorkTree
from dsh_plan.lint.linter import LEVELS, Report
from dsh_plan.lint.rules import severity_of
from dsh_plan.model import Finding
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.wording import quoted

_MOST_REVISIONS = 1000


def filing_findings(tree: WorkTree, reports: Sequence[Report], is_staged: bool) -> Iterator[tuple[str, Finding]]:
    """Each with its report's path. If `is_staged`, the other drafts are read from git's index too."""
    name_in = cache(lambda folder: Path(os.path.relpath(real(folder))))
    own = {str(name_in((path := Path(report.path)).parent) / path.name): report for report in reports}
    drafts, faults = {}, []
    for name, report in own.items():
        try:
            if draft := _read(report.text, name):
                drafts[name] = draft
        except DraftFault as error:
            faults.append(error)
            # A warning must not hide the errors in the front matter.
            if error.rule == "missing-title":
                drafts[name] = read_front_matter(report.text, name)
        except DraftError as error:
            faults.append(DraftFault(name, 1, "front-matter", str(error)))
    current = _latest(list(drafts.values()))
    faults += [fault for draft in current for check in (past_limits, lost_waits) for fault in check(draft)]
    faults += copies([draft for draft in current if draft.title])
    if any(draft.named for draft in current):
        faults += _order_faults(tree, drafts, _texts_around(tree, own, is_staged))
    levels = tree.values["rules"]
    if not LEVELS.keys() >= set(map(str, levels.values())):
        levels = tree.settings.checked().values["rules"]
    for fault in faults:
        if fault.name in own and (severity := severity_of(fault.rule, levels)):
            place = _place(own[fault.name].text, fault)
            finding = Finding(place.line, place.column, fault.rule, fault.message, severity, max(1, len(place.text)))
            yield own[fault.name].path, finding


def left_waiting(tree: WorkTree, deleted: Sequence[str], changed: Container[str]) -> Iterator[Report]:
    """The drafts that a commit leaves alone, and that are after one which it deletes. Paths count from the top."""
    stems, indexed = {draft_name(name).casefold() for name in deleted}, indexed_files(tree.root, MARKDOWN_SUFFIXES)
    blobs = {name: blob for name, blob in indexed.items() if name not in changed and tree.root / name in tree.drafts}
    texts = {os.path.relpath(tree.root / name): decode(data, "replace") for name, data in read_blobs(tree.root, blobs)}
    suspects = {name: unix_lines(text) for name, text in texts.items() if any(map(text.casefold().count, stems))}
    reports = [Report(name, text=text) for name, text in suspects.items()]
    for name, finding in filing_findings(tree, reports, is_staged=True):
        if finding.rule == "deleted-draft":
            yield Report(name, findings=(finding,), text=suspects[name])


def _read(text: str, name: str) -> Draft | None:
    """None for what `publish` leaves out."""
    if is_readme(Path(name), text):
        return None
    if plan := read_plan(text, name):
        return plan.draft if plan.lineage.is_active else None
    return plain_draft(text, name)


def _latest(drafts: list[Draft]) -> list[Draft]:
    """Without the plans that a later revision has replaced."""
    replaced = {
        str(Path(draft.name).with_name(plan_name(draft.stem, revision)))
        for draft in drafts
        if draft.lineage
        for revision in range(min(draft.lineage.rev, _MOST_REVISIONS))
    }
    return [draft for draft in drafts if draft.name not in replaced]


def _texts_around(tree: WorkTree, own: Mapping[str, Report], is_staged: bool) -> dict[str, Callable[[], bytes]]:
    """How to read each of the work tree's drafts, and each file beside the linted ones, which `after` may name too."""
    folders = {Path(name).parent for name in own}
    if not is_staged:
        beside = (path for folder in folders for path in markdown_under(folder, tree.root) if path.parent == folder)
        paths = [*map(Path, map(os.path.relpath, tree.drafts.find())), *beside]
        return {str(path): partial(read_file, path, MAX_DRAFT_BYTES) for path in paths}
    indexed = indexed_files(tree.root, MARKDOWN_SUFFIXES).items()
    named = {os.path.relpath(tree.root / name): blob for name, blob in indexed}
    blobs = {name: blob for name, blob in named.items() if Path(name).parent in folders or Path(name) in tree.drafts}
    contents = cache(lambda: dict(read_blobs(tree.root, blobs)))
    return {name: partial(lambda name: contents().get(name, b""), name) for name in blobs}


def _order_faults(
    tree: WorkTree, own: dict[str, Draft], around: Mapping[str, Callable[[], bytes]]
) -> Iterator[DraftFault]:
    from dsh_plan.drafts.ordering import linked

    drafts = _with_named(own, around)
    ledger = cache(partial(_ledger_lookup, tree.root))
    steps, faults = linked(drafts, lambda draft, name: ledger()(draft, name))
    yield from (lost_parent(step.draft) for step in steps if step.draft.parent and not step.parent)
    stems, deleted = {draft.stem.casefold() for draft in drafts}, cache(partial(_deleted_names, tree.root))
    for fault in faults:
        is_absent = fault.rule == "unknown-draft" and fault.word.casefold() not in stems
        # A teammate may have filed it, which only their ledger knows.
        if is_absent and ((names := deleted()) is None or fault.word.casefold() in names):
            remedy = "if it was filed, put its number in the block's dependsOn instead"
            message = f"the draft {quoted(fault.word)} is gone, and was not filed from this machine; {remedy}"
            yield DraftFault(fault.name, fault.line, "deleted-draft", message, fault.word)
        else:
            yield fault


def _with_named(own: dict[str, Draft], around: Mapping[str, Callable[[], bytes]]) -> list[Draft]:
    """All the drafts. Only those that the linted ones lead to are read; the rest have just their names."""
    drafts = {name: Draft(name=name) for name in around} | own
    unread: defaultdict[str, list[str]] = defaultdict(list)
    for name in around.keys() - own.keys():
        unread[parse_name(name)[0].casefold()].append(name)
    pending = [name for draft in own.values() for name in (draft.stem, *draft.named)]
    while pending:
        for name in unread.pop(parse_name(pending.pop())[0].casefold(), ()):
            # Its faults are reported when it is linted itself.
            with suppress(DshPlanError, OSError):
                drafts[name] = _read(decode(around[name](), "replace"), name) or drafts[name]
                pending += drafts[name].named
    return _latest([drafts[name] for name in sorted(drafts)])


def _ledger_lookup(root: Path) -> Callable[[Draft, str], int | None]:
    from dsh_plan.github.locate import find_repo

    try:
        return readable_ledger(find_repo(None, root, run_git)).number_of
    # `Path.home` raises RuntimeError for a user who has no home.
    except (DshPlanError, RuntimeError):
        return lambda draft, name: None


def _deleted_names(root: Path) -> set[str] | None:
    """Those of the Markdown files that a commit has deleted. None in a shallow clone, where any may have been."""
    if git_output(root, "rev-parse", "--is-shallow-repository") == "true\n":
        return None
    files = [f":(icase)*{suffix}" for suffix in MARKDOWN_SUFFIXES]
    deletions = ("--diff-filter=D", "--no-renames", "--name-only", "-z")
    log = git_output(root, "log", "--format=", *deletions, "--", *files) or ""
    staged = git_output(root, "diff", "--cached", *deletions, "--", *files) or ""
    return {draft_name(name).casefold() for name in f"{log}\0{staged}".split("\0")}


def _place(text: str, fault: DraftFault) -> Piece:
    """The fault's word, on its line or in the list below it; or else the whole line."""
    lines = text.split("\n")[fault.line - 1 :] or [""]
    for at, line in enumerate(lines if fault.word else ()):
        # A draft's name may be a part of the key's, or of another name.
        if found := re.search(rf"(?<![\w-]){re.escape(fault.word)}(?![\w-])", line):
            return Piece(fault.word, fault.line + at, found.start() + 1)
        if at and line.startswith("---"):
            break
    return Piece(lines[0], fault.line, 1)
