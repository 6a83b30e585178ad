"""Gather what the warnings need from git and the store: once for all the blocks of a work tree, and only if needed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_plan.block.normal import normal_area
from dsh_plan.disk import is_inside
from dsh_plan.errors import StoreError
from dsh_plan.gitrepo.git import git_output
from dsh_plan.lint.facts import Duplicate, LintFacts, Numbers
from dsh_plan.lint.linter import Report
from dsh_plan.lint.rules import severity_of
from dsh_plan.lint.typos import TrackedFiles
from dsh_plan.model import Json, Repo
from dsh_plan.settings.places import data_folder

if TYPE_CHECKING:
    from dsh_plan.store.readonly import Texts

_STORE_RULES = ("unknown-area", "closed-dependency", "unknown-dependency", "similar-issue")

# The areas, the numbers, and the twins by path.
_Stored = tuple[set[str], Numbers | None, dict[str, Duplicate]]


def gather(root: Path, settings: Json, reports: Sequence[Report]) -> tuple[list[LintFacts], list[str]]:
    """The facts for each report, and a notice if the store cannot be read."""
    is_on = partial(severity_of, levels=settings["rules"])
    has_files = any(report.typed and report.typed.sound("files") for report in reports)
    checkout = _checkout(root) if has_files and is_on("no-such-file") else None
    try:
        found = _find_store(root) if any(map(is_on, _STORE_RULES)) else None
        stored = _read_store(*found, reports if is_on("similar-issue") else ()) if found else None
    except StoreError as fault:
        # With half of the vocabulary, a known area would be called unknown.
        return [LintFacts(checkout=checkout)] * len(reports), [
            f"{fault} Until then, lint leaves the stored issues out."
        ]
    areas, numbers, twins = stored or (set(), None, {})
    # YAML takes a list with full-width commas for one item.
    configured = (word for item in settings["areas"] for word in re.split(r"[\s,，、]+", item) if word)
    vocabulary = frozenset((*areas, *map(normal_area, configured)))
    return [LintFacts(vocabulary, checkout, numbers, twins.get(report.path)) for report in reports], []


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


def _read_store(repo: Repo, store: Path, to_compare: Sequence[Report]) -> _Stored | None:
    from dsh_plan.lint.duplicates import find_duplicates
    from dsh_plan.store.readonly import reading_texts

    with reading_texts(store) as texts:
        if texts is None:
            return None
        areas, numbers = set(map(str, texts.areas())), _numbers(texts)
        return areas, numbers, find_duplicates(repo, store, texts, to_compare) if to_compare else {}


def _numbers(texts: Texts) -> Numbers | None:
    listed = texts.listed()
    return Numbers(*listed) if listed else None
