"""Gather what the warnings need from git and the store: once for all the blocks of a work tree, and only if needed.

Until something has been synced, nothing of the store is imported.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_plan.block.vocabulary import vocabulary
from dsh_plan.disk import is_inside
from dsh_plan.errors import StoreError
from dsh_plan.gitrepo.git import git_output
from dsh_plan.lint.checks import LintFacts
from dsh_plan.lint.inputs import WorkTree
from dsh_plan.lint.linter import Report
from dsh_plan.lint.rules import severity_of
from dsh_plan.lint.typos import TrackedFiles
from dsh_plan.model import Repo
from dsh_plan.settings.places import data_folder, ledger_path

if TYPE_CHECKING:
    from dsh_plan.backlog import Match
    from dsh_plan.drafts.ledger import Ledger
    from dsh_plan.drafts.records import Draft
    from dsh_plan.store.database import Database

_STORE_RULES = ("unknown-area", "closed-dependency", "unknown-dependency", "similar-issue")


def gather_facts(tree: WorkTree, reports: Sequence[Report], stored: tuple[Repo, Path] | None = None) -> LintFacts:
    """`stored` is the repo and its store, if they are not to be found from the work tree."""
    is_on = partial(severity_of, levels=tree.values["rules"])
    has_files = any(report.typed and report.typed.valid("files") for report in reports)
    checkout = _checkout(tree.root) if has_files and is_on("no-such-file") else None
    if any(map(is_on, _STORE_RULES)) and (found := stored or _find_store(tree.root)):
        from dsh_plan.store.readonly import count_areas, listed_numbers, reading_only

        repo, store = found
        try:
            with reading_only(store) as database:
                if database:
                    areas = _areas(tree, count_areas(database))
                    open_numbers, highest = listed_numbers(database) or (set(), None)
                    duplicates = _duplicates(repo, store, database, reports) if is_on("similar-issue") else {}
                    return LintFacts(checkout, areas, open_numbers, highest, duplicates)
        except StoreError as fault:
            # With half of the vocabulary, an area that is in use would be called unknown.
            return LintFacts(checkout, notices=(f"{fault} Until then, lint leaves the stored issues out.",))
    return LintFacts(checkout, _areas(tree, {}))


def _areas(tree: WorkTree, counts: dict[str, int]) -> frozenset[str]:
    return frozenset(one.area for one in vocabulary(tree.values["areas"], counts))


def _checkout(root: Path) -> TrackedFiles | None:
    def is_there(entry: str) -> bool:
        # The listing has the exact name, even where the disk ignores case.
        path = root / entry
        return os.path.lexists(path) and is_inside(path.parent, root) and path in path.parent.glob("*")

    names = git_output(root, "ls-files", "-z")
    # Git's names are UTF-8 in any locale.
    return TrackedFiles(os.fsencode(names).decode(errors="replace").split("\0"), is_there) if names else None


def _find_store(root: Path) -> tuple[Repo, Path] | None:
    """Where nothing was ever synced, git is not asked which repo this is."""
    try:
        if not data_folder().is_dir():
            return None
    # `Path.home` raises RuntimeError for a user who has no home.
    except (OSError, RuntimeError):
        return None
    from dsh_plan.store.readonly import find_store

    return find_store(root)


def _duplicates(repo: Repo, store: Path, database: Database, reports: Sequence[Report]) -> dict[str, tuple[str, Match]]:
    """An issue that a draft was published as, or that it depends on, is no duplicate."""
    from dsh_plan.similar.search import find_duplicates

    # Few drafts have a duplicate, so few runs need the ledger.
    ledger = cache(partial(readable_ledger, repo))
    drafts = list(map(_draft, reports))
    blockers = [report.typed.valid("dependsOn") if report.typed else [] for report in reports]
    texts = [(draft.title, draft.body, numbers) for draft, numbers in zip(drafts, blockers, strict=True)]
    found = {}
    for report, draft, matches in zip(reports, drafts, find_duplicates(store, database, texts), strict=True):
        # A draft that names a closed twin was written with it in mind.
        unknown = (
            one for one in matches if one.ending is None or not re.search(rf"(?:#|/issues/){one.issue}\b", report.text)
        )
        if best := next((match for match in unknown if match.issue != ledger().issue_of(draft)), None):
            found[report.path] = draft.title, best
    return found


def readable_ledger(repo: Repo) -> Ledger:
    from dsh_plan.drafts.ledger import Ledger

    try:
        return Ledger(ledger_path(data_folder(), repo))
    except OSError:
        return Ledger(None)


def _draft(report: Report) -> Draft:
    """A text with no title, or with front matter that cannot be read, is compared as it is."""
    from dsh_plan.drafts.front_matter import read_draft, read_front_matter
    from dsh_plan.drafts.records import Draft, DraftError

    for read in (read_draft, read_front_matter):
        try:
            return read(report.text, report.path)
        except DraftError:
            continue
    return Draft(name=report.path, body=report.text)
