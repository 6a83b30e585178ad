"""From what the user names to a plans folder and the source that belongs to it."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO

from dsh_plan.batch.folder import PLANS, SPLIT, Folder, read_folder
from dsh_plan.batch.records import STDIN, BatchError
from dsh_plan.batch.source import Requirements, read_source
from dsh_plan.batch.split import Split, read_split
from dsh_plan.block import read_block
from dsh_plan.drafts.files import read_plan, read_text, stream_text
from dsh_plan.drafts.finding import is_checklist


def open_plans(given: str) -> tuple[Folder, str]:
    """The plans that a folder, a plan or a requirements file stands for, and the name of their source."""
    path = Path(given)
    if not given or not path.exists():
        raise BatchError(f"There are no plans at {given or 'an empty path'}.", "Write them with `dsh-plan batch plan`.")
    is_source = path.is_file() and not _is_plan(path)
    folder = read_folder(path.parent / PLANS if is_source else path if path.is_dir() else path.parent)
    if not folder.source or not folder.plans:
        remedy = "Name a plans folder, or run `dsh-plan batch plan` on a requirements file."
        raise BatchError(f"{folder.path} holds no plans.", remedy)
    if is_source:
        _check_owner(folder, path.name)
    return folder, folder.source


def source_text(folder: Folder, name: str) -> str | None:
    """None if the requirements came from standard input, or are gone."""
    path = folder.beside(name)
    return read_text(folder.own(path)) if name != STDIN and path.exists() else None


def source_of(folder: Folder, name: str, text: str, split: Split | None = None) -> Requirements:
    kept = folder.own(folder.path / SPLIT)
    split = split or (read_split(read_text(kept), str(kept)) if kept.exists() else None)
    active = [plan for plan in folder.plans.values() if plan.lineage.is_active]
    planned = {plan.lineage.heading for plan in active}
    blocks = {plan.lineage.source_excerpt_hash: read_block(plan.draft.body).block for plan in active}
    held = {excerpt: block.files for excerpt, block in blocks.items() if block}
    reviewed = {plan.lineage.heading for plan in active if plan.pending or plan.decisions}
    place = _spoken(name) if name == STDIN else str(folder.beside(name))
    return read_source(text, place, planned, split, held, reviewed)


def locate(given: str, stdin: BinaryIO | None) -> tuple[Folder, str, str | None]:
    """The plans so far, the name of their source, and its text if that can be had."""
    path = Path(given)
    if given == STDIN:
        name, text = STDIN, stream_text(stdin, "Standard input")
    elif not given or path.is_dir() or _is_plan(path):
        folder, name = open_plans(given)
        return folder, name, source_text(folder, name)
    elif is_checklist(path):
        raise BatchError(f"{path} is the checklist that dsh-plan writes.", "Name the requirements file.")
    else:
        text, name = read_text(path), _recordable(path.name)
    folder = read_folder(path.parent / PLANS)
    _check_owner(folder, name)
    return folder, name, text


def _recordable(name: str) -> str:
    """Spaces of other scripts are not printable to Python, and are fine in front matter."""
    if "".join(name.split()).isprintable() and not set(name) & set("\\\n\r\t") and name == name.strip():
        return name
    raise BatchError(f"A plan cannot record the file name {name!a}.", "Rename the file.")


def _is_plan(path: Path) -> bool:
    return path.suffix == ".md" and path.is_file() and read_plan(read_text(path), str(path)) is not None


def _spoken(name: str) -> str:
    return "standard input" if name == STDIN else name


def _check_owner(folder: Folder, name: str) -> None:
    if folder.source in (None, name):
        return
    other = folder.beside(folder.source or "")
    # Some file systems ignore case.
    if name == STDIN or not other.exists() or not other.samefile(folder.beside(name)):
        cause = f"{folder.path} belongs to another source, {_spoken(folder.source or '')}."
        remedy = f"Plan {_spoken(name)} in a folder of its own, or move {folder.path} away."
        if STDIN not in (name, folder.source) and not other.exists():
            remedy += " If it is that source renamed, give it its old name back."
        raise BatchError(cause, remedy)
