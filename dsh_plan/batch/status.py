"""Whether the plans may be executed, and how far each module has come."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from dsh_plan.batch.actions import OWN_REASONS, decide, graph_of
from dsh_plan.batch.clone import Clone, revision_of
from dsh_plan.batch.folder import Folder
from dsh_plan.batch.locating import open_plans, source_of, source_text
from dsh_plan.batch.plan_file import ModulePlan
from dsh_plan.batch.records import STDIN, BatchError, Relations
from dsh_plan.drafts.finding import STATE
from dsh_plan.drafts.records import Draft
from dsh_plan.errors import DshPlanError
from dsh_plan.model import Json
from dsh_plan.text.wording import count, listed

State = Literal["waiting", "kept", "merged", "obsolete", "failed", "conflict", "blocked", "stopped"]


@dataclass(frozen=True, slots=True)
class Gate:
    """One reason not to execute: `review`, `source`, `graph`, `ownership` or `git`."""

    gate: str
    message: str


@dataclass(frozen=True, slots=True)
class ModuleStatus:
    """Where a module stands. `worktree` and `log` are set where they exist."""

    plan: ModulePlan
    relations: Relations
    state: State
    detail: str = ""
    worktree: Path | None = None
    log: Path | None = None
    conflicts: tuple[str, ...] = ()

    def placed(self, clone: Clone) -> ModuleStatus:
        worktree, log = clone.worktree(self.plan.slug), clone.log(self.plan.slug)
        return replace(self, worktree=worktree if worktree.is_dir() else None, log=log if log.is_file() else None)

    def to_json(self) -> Json:
        return {
            "slug": self.plan.slug,
            "title": self.plan.draft.title,
            "file": Path(self.plan.draft.name).as_posix(),
            "layer": self.relations.layer,
            "state": self.state,
            "detail": self.detail,
            "review_notes": [note.text for note in self.plan.pending],
            "conflicts": list(self.conflicts),
            "worktree": self.worktree and str(self.worktree),
            "log": self.log and str(self.log),
        }


@dataclass(frozen=True, slots=True)
class Status:
    clone: Clone | None
    gates: list[Gate]
    modules: list[ModuleStatus]
    warnings: list[str]

    def to_json(self) -> Json:
        return {
            "may_execute": not self.gates,
            "gates": [asdict(gate) for gate in self.gates],
            "branch": self.clone and self.clone.branch,
            "modules": [module.to_json() for module in self.modules],
            "warnings": self.warnings,
        }


def read_status(given: str) -> Status:
    """Changes nothing. Raises `DshPlanError` if the plans cannot be read."""
    folder, name = open_plans(given)
    again, warnings = f"Run `dsh-plan batch plan {folder.path}`.", list(folder.warnings)
    gates = [
        Gate("review", f"{plan.draft.name} has {count(len(plan.pending), 'review note')}. {again}")
        for plan in folder.plans.values()
        if plan.pending
    ]
    gates += [Gate("source", f"{change} {again}") for change in _changes(folder, name, warnings)]
    relations: dict[str, Relations] = {}
    try:
        graph = graph_of(folder)
        relations = graph.relations()
        for one, other, paths in graph.unowned():
            cause = f"Ownership is unclear: {one} and {other} both name {listed(paths, most=5)}."
            gates.append(Gate("ownership", f"{cause} Put one after the other, or take the file out of one block."))
    except BatchError as error:
        gates.append(Gate("graph", str(error)))
    clone, merged = None, set[str]()
    try:
        clone = Clone(folder.path, name)
        gates += [Gate("git", obstacle) for obstacle in clone.obstacles()]
        merged = clone.merged()
        if not gates and any(one.lineage.is_active and revision_of(one) not in merged for one in folder.plans.values()):
            # The worker reads its plan from the user's own tree, so that need not be committed.
            warnings += clone.unseen_work([folder.path, folder.beside(name), folder.checklist(name)])
    except BatchError as error:
        gates.append(Gate("git", str(error)))
    modules = []
    for slug in [*relations, *(slug for slug in folder.plans if slug not in relations)]:
        plan = folder.plans[slug]
        state: State = "kept" if clone and clone.worktree(slug).is_dir() else "waiting"
        state = "obsolete" if not plan.lineage.is_active else "merged" if revision_of(plan) in merged else state
        progress = ModuleStatus(plan, relations.get(slug, Relations()), state)
        modules.append(progress.placed(clone) if clone else progress)
    return Status(clone, gates, modules, warnings)


def check_sources(plans: Iterable[Draft]) -> list[str]:
    """Raises `BatchError` if an edit of their source has outdated a module. Returns warnings, where none can tell."""
    paths, warnings = {Path(plan.name).parent for plan in plans}, []
    # A plan may have been copied to a folder that is no batch's.
    for path in sorted(path for path in paths if (path / STATE).exists()):
        try:
            folder, name = open_plans(str(path))
            text = source_text(folder, name)
            slugs, is_edited = ([], False) if text is None else _compare(folder, name, text)
        except DshPlanError as error:
            warnings.append(f"{path} cannot be compared with its source: {error}")
            continue
        if slugs and is_edited:
            raise BatchError(_has_changed(folder.beside(name), slugs), f"Run `dsh-plan batch plan {path}` first.")
    return warnings


def _changes(folder: Folder, name: str, warnings: list[str]) -> Iterator[str]:
    """The source is planned again in memory, so this needs no state, and an edited comment is no change."""
    path = folder.beside(name)
    try:
        if (text := source_text(folder, name)) is None:
            warnings += [f"{path} is gone, so the plans cannot be compared with it."] * (name != STDIN)
            return
        slugs, is_edited = _compare(folder, name, text)
    except DshPlanError as error:
        yield f"The source {path} has changed since planning, and cannot be planned: {' '.join(str(error).split())}"
        return
    if slugs or is_edited:
        yield _has_changed(path, slugs)


def _compare(folder: Folder, name: str, text: str) -> tuple[list[str], bool]:
    """The modules that planning `text` would change, and whether it differs from the source of the last run."""
    source = source_of(folder, name, text)
    decisions = decide(folder, source, name)
    slugs = [one.plan.slug for one in decisions if one.action == "new-plan" or set(one.reasons) - set(OWN_REASONS)]
    return slugs, folder.state.get("requirement_hash") not in (None, source.hash)


def _has_changed(source: Path, slugs: list[str]) -> str:
    return f"The source {source} has changed since planning{f', in {listed(slugs, most=5)}' if slugs else ''}."
