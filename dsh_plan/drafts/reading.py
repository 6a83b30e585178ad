"""Read the drafts that a user names, as files or folders."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dsh_plan.block import read_block
from dsh_plan.disk import MAX_DRAFT_BYTES, absolute, links_out, real
from dsh_plan.drafts.finding import markdown_under
from dsh_plan.drafts.front_matter import draft_text, read_draft
from dsh_plan.drafts.module_plans import PlanFile, is_checklist, latest_names, read_plan
from dsh_plan.drafts.records import MAX_BODY, Draft, DraftError, draft_name
from dsh_plan.gitrepo.git import find_root


def read_drafts(paths: Iterable[str], root: Path) -> list[Draft]:
    """The files, and the Markdown files in the folders, each once. Raises `DraftError`, with a line for each fault.

    Any plan of a module stands for its latest revision. Left out are obsolete modules, the checklist, and a README
    with no block.
    """
    files: dict[Path, Path] = {}
    for given in map(Path, paths):
        for path in markdown_under(given, root) if given.is_dir() else [given]:
            files.setdefault(real(path), path)
    drafts: dict[Path, Draft] = {}
    faults = []
    latest_in = cache(
        lambda folder: latest_names(str(one) for one in markdown_under(folder, root) if one.parent == folder)
    )
    for path in (path for path in files.values() if not is_checklist(path)):
        try:
            text = read_text(path)
            if draft_name(path.name).lower() == "readme" and not read_block(text).line:
                continue
            if plan := read_plan(text, str(path)):
                path = Path(latest_in(path.parent).get(plan.lineage.slug, path))
                plan = _plan_at(path)
            if not plan or plan.lineage.is_active:
                drafts[real(path)] = plan.draft if plan else _draft(text, path)
        except DraftError as error:
            faults.append(str(error))
    if faults:
        raise DraftError("\n".join(dict.fromkeys(faults)))
    return list(drafts.values())


def _draft(text: str, path: Path) -> Draft:
    # Too long whatever its front matter takes, and reading megabytes as Markdown would take seconds.
    if len(text) > 2 * MAX_BODY:
        raise DraftError(f"{path} has {len(text):,} characters, and GitHub takes {MAX_BODY:,}.", "Shorten it.")
    return read_draft(text, str(path))


def _plan_at(path: Path) -> PlanFile:
    if plan := read_plan(read_text(path), str(path)):
        return plan
    raise DraftError(f'{path} is named as a revision, but has no "batch" front matter.', "Restore it, or move it away.")


def read_text(path: Path) -> str:
    holder = next((folder for folder in absolute(path).parents if os.path.lexists(folder / ".git")), None)
    if any(root and links_out(path, root) for root in (find_root(Path()), holder)):
        raise DraftError(f"{path} is behind a link that leads out of the work tree.", "Name it by its real path.")
    try:
        with path.open("rb") as file:
            return draft_text(file.read(MAX_DRAFT_BYTES + 1), str(path))
    except OSError as error:
        raise DraftError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
