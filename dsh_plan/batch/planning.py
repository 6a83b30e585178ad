"""`batch plan`: read the source and the earlier plans, decide, check, and only then write."""

from __future__ import annotations

import json
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from dsh_plan.batch.actions import Decision, decide, decide_without_source
from dsh_plan.batch.checklist import line_keys, render_checklist, with_edits
from dsh_plan.batch.folder import SPLIT, Folder, holds, write_all
from dsh_plan.batch.locating import locate, source_of
from dsh_plan.batch.records import STDIN, BatchError
from dsh_plan.batch.split import read_split
from dsh_plan.disk import MAX_DRAFT_BYTES
from dsh_plan.drafts.files import read_plan, read_text
from dsh_plan.drafts.finding import STATE, is_checklist, plan_order
from dsh_plan.drafts.front_matter import render_draft
from dsh_plan.drafts.records import MAX_BODY
from dsh_plan.model import Json
from dsh_plan.times import to_iso


@dataclass(frozen=True, slots=True)
class PlanRun:
    """`checklist` is None where it was not refreshed. `constraints` are the headings that bind all modules.

    `context` is those, and the places of text that binds them with no heading of its own.
    """

    source: str
    folder: Path
    checklist: Path | None
    decisions: list[Decision]
    constraints: list[str]
    context: list[str]
    warnings: list[str]

    def to_json(self) -> Json:
        return {
            "source": self.source,
            "plans": self.folder.as_posix(),
            "checklist": self.checklist and self.checklist.as_posix(),
            "checklist_refreshed": self.checklist is not None,
            "constraints": self.constraints,
            "context": self.context,
            "modules": [decision.to_json() for decision in self.decisions],
            "warnings": self.warnings,
        }


def plan_batch(given: str, stdin: BinaryIO | None = None, modules_file: Path | None = None) -> PlanRun:
    """`given` is a requirements file, `-`, a plans folder or a plan. Raises `DshPlanError`, having written nothing."""
    folder, name, text = locate(given, stdin)
    split = replace(read_split(read_text(modules_file), str(modules_file)), hashes=None) if modules_file else None
    if split and text is None:
        raise BatchError(f"--modules needs the requirements, and {folder.path} has none beside it.", "Name them.")
    source = None if text is None else source_of(folder, name, text, split)
    decisions = decide(folder, source, name) if source else decide_without_source(folder)
    if not decisions:
        raise BatchError(
            "Every module is ticked or struck out, so there is nothing to plan.", "Unmark what is still to do."
        )
    warnings = [*folder.warnings, *(source.warnings if source else ())]
    warnings += [one.warning for one in decisions if one.warning]
    new = {Path(one.plan.draft.name): render_draft(one.plan.draft) for one in decisions if one.action != "no-op"}
    for path, plan in new.items():
        _check_new(path, plan)
        if len(plan) > MAX_BODY:
            warnings.append(f"{path} is too long to file as an issue. Split its section, or shorten the constraints.")

    # The split goes first: after a kill, plans without it would be taken for modules that have left the source.
    texts = ({folder.own(folder.path / SPLIT): source.split.to_text()} if source and source.split else {}) | new
    active = [(one.relations.layer, one.plan) for one in decisions if one.relations.layer is not None]
    checklist = folder.own(folder.checklist(name)) if source or name == STDIN else None
    written = folder.state.get("checklist_lines", [])
    if checklist:
        if os.path.lexists(checklist) and not is_checklist(checklist):
            raise BatchError(f"{checklist} is not one that dsh-plan wrote.", "Rename it, and run this again.")
        way = "" if name == STDIN else f"{folder.path.absolute().name}/"
        texts[checklist] = fresh = render_checklist(active, way)
        if checklist.exists():
            texts[checklist] = with_edits(fresh, read_text(checklist), {*written, *_planned_lines(folder, way)})
        written = line_keys(fresh)
    else:
        warnings.append(f"{folder.beside(name)} is gone: only review notes count, and the checklist was not refreshed.")
    # No run may write what the next would refuse to read.
    for path in (path for path, one in texts.items() if len(one.encode()) > MAX_DRAFT_BYTES):
        raise BatchError(f"{path} would be over 2 MiB.", "Move the bulk of the requirements elsewhere.")
    source_hash = source.hash if source else folder.state.get("requirement_hash")
    order = [one.plan.slug for one in sorted(decisions, key=lambda one: one.position)]
    texts[folder.path / STATE] = _state(
        name, source_hash, decisions, order if source else plan_order(folder.path), written
    )
    write_all(folder.path, texts, new)
    titles, context = (source.constraint_titles, source.context) if source else ([], [])
    return PlanRun(name, folder.path, checklist, decisions, titles, context, warnings)


def _planned_lines(folder: Folder, way: str) -> list[str]:
    """What the plans so far put into the checklist, for when the state is lost or behind."""
    plans = [(0, plan) for plan in folder.plans.values() if plan.lineage.is_active]
    return line_keys(render_checklist(plans, way))


def _check_new(path: Path, text: str) -> None:
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        raise BatchError(f"This locale has no way to name the file {path}.", "Set PYTHONUTF8=1.") from None
    if os.path.lexists(path) and not holds(path, text):
        raise BatchError(f"{path} is in the way: it is not a plan that dsh-plan wrote.", "Move it, and run this again.")
    # A plan born with a note would be revised in every run.
    if (file := read_plan(text, str(path))) is None or file.notes:
        raise BatchError(f'The text for {path} has a stray "<!--".', "Remove it, or put it in a code fence.")


def _state(name: str, source_hash: str | None, decisions: list[Decision], order: list[str], written: list[str]) -> str:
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
    return json.dumps(state | {"order": order, "checklist_lines": written}, indent=2, ensure_ascii=False) + "\n"
