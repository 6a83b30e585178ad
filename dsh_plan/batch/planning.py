"""`batch plan`: read the source and the earlier plans, decide, check, and only then write."""

from __future__ import annotations

import json
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from dsh_plan.authoring.front_matter import MAX_BODY, draft_text, render_draft
from dsh_plan.authoring.ordering import read_text
from dsh_plan.authoring.plans import is_checklist, read_plan
from dsh_plan.batch.actions import Decision, decide, decide_without_source
from dsh_plan.batch.checklist import render_checklist
from dsh_plan.batch.folder import PLANS, SPLIT, STATE, Folder, read_folder, write_all
from dsh_plan.batch.records import STDIN, BatchError
from dsh_plan.batch.source import Source, read_source
from dsh_plan.batch.split import Split, read_split
from dsh_plan.lint import MAX_DRAFT_BYTES
from dsh_plan.model import Json
from dsh_plan.times import to_iso


@dataclass(frozen=True, slots=True)
class PlanRun:
    """`checklist` is None where it was not refreshed. `constraints` are the headings that bind all modules."""

    source: str
    folder: Path
    checklist: Path | None
    decisions: list[Decision]
    constraints: list[str]
    warnings: list[str]

    def to_json(self) -> Json:
        return {
            "source": self.source,
            "plans": self.folder.as_posix(),
            "checklist": self.checklist and self.checklist.as_posix(),
            "checklist_refreshed": self.checklist is not None,
            "constraints": self.constraints,
            "modules": [decision.to_json() for decision in self.decisions],
            "warnings": self.warnings,
        }


def plan_batch(given: str, stdin: BinaryIO | None = None, modules_file: Path | None = None) -> PlanRun:
    """`given` is a requirements file, `-`, a plans folder or a plan. Raises `DshPlanError`, having written nothing."""
    folder, name, text = _locate(given, stdin)
    split = replace(read_split(read_text(modules_file), str(modules_file)), hashes=None) if modules_file else None
    if split and text is None:
        raise BatchError(f"--modules needs the requirements, and {folder.path} has none beside it.", "Name them.")
    source = None if text is None else source_of(folder, name, text, split)
    decisions = decide(folder, source, name) if source else decide_without_source(folder)
    warnings = [*folder.warnings, *(source.warnings if source else ())]
    new = {Path(one.plan.draft.name): render_draft(one.plan.draft) for one in decisions if one.action != "no-op"}
    for path, plan in new.items():
        _check_new(path, plan)
        if len(plan) > MAX_BODY:
            warnings.append(f"{path} is too long to file as an issue. Split its section, or shorten the constraints.")

    replaced = {folder.own(folder.path / SPLIT): source.split.to_text()} if source and source.split else {}
    active = [(one.relations.layer, one.plan) for one in decisions if one.relations.layer is not None]
    checklist = folder.own(folder.checklist(name)) if active and (source or name == STDIN) else None
    if checklist:
        if os.path.lexists(checklist) and not is_checklist(checklist):
            raise BatchError(f"{checklist} is not one that dsh-plan wrote.", "Rename it, and run this again.")
        earlier = read_text(checklist) if checklist.exists() else ""
        replaced[checklist] = render_checklist(
            active, "" if name == STDIN else f"{folder.path.absolute().name}/", earlier
        )
    else:
        warnings.append(f"{folder.beside(name)} is gone: only review notes count, and the checklist was not refreshed.")
    replaced[folder.path / STATE] = _state(
        name, source.hash if source else folder.state.get("requirement_hash"), decisions
    )
    write_all(folder.path, new, replaced)
    return PlanRun(name, folder.path, checklist, decisions, source.constraint_titles if source else [], warnings)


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


def source_of(folder: Folder, name: str, text: str, split: Split | None = None) -> Source:
    kept = folder.own(folder.path / SPLIT)
    split = split or (read_split(read_text(kept), str(kept)) if kept.exists() else None)
    known = {plan.lineage.heading for plan in folder.plans.values() if plan.lineage.is_active}
    return read_source(text, _spoken(name) if name == STDIN else str(folder.beside(name)), known, split)


def _locate(given: str, stdin: BinaryIO | None) -> tuple[Folder, str, str | None]:
    path = Path(given)
    if given == STDIN:
        name, text = STDIN, draft_text(stdin.read(MAX_DRAFT_BYTES + 1) if stdin else b"", "Standard input")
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
        raise BatchError(cause, f"Plan {_spoken(name)} in a folder of its own, or move {folder.path} away.")


def _check_new(path: Path, text: str) -> None:
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        raise BatchError(f"This locale has no way to name the file {path}.", "Set PYTHONUTF8=1.") from None
    if os.path.lexists(path):
        raise BatchError(f"{path} is in the way: it is not a plan that dsh-plan wrote.", "Move it, and run this again.")
    if len(text.encode()) > MAX_DRAFT_BYTES:
        raise BatchError(f"{path} would be over 2 MiB.", "Move the bulk of its section elsewhere.")
    # A plan born with a note would be revised in every run.
    if (file := read_plan(text, str(path))) is None or file.notes:
        raise BatchError(f'The text for {path} has a stray "<!--".', "Remove it, or put it in a code fence.")


def _state(name: str, source_hash: str | None, decisions: list[Decision]) -> str:
    modules = [
        {
            "slug": one.plan.slug,
            "title": one.plan.draft.title,
            "status": one.plan.lineage.status,
            "source_excerpt_hash": one.plan.lineage.source_excerpt_hash,
            "body_hash_without_heading": one.plan.lineage.body_hash_without_heading,
            "latest_plan_file": Path(one.plan.draft.name).name,
            "latest_rev": one.plan.lineage.rev,
            "last_action": one.action,
        }
        | one.relations.to_json()
        for one in decisions
    ]
    now = to_iso(time.time())
    state = {"requirement_source": name, "requirement_hash": source_hash, "run_at": now, "modules": modules}
    return json.dumps(state, indent=2, ensure_ascii=False) + "\n"
