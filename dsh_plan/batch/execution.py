"""`batch execute`: run the worker over the modules, layer by layer, and merge what passes."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from dsh_plan.batch.clone import Clone, revision_of
from dsh_plan.batch.plan_file import ModulePlan
from dsh_plan.batch.processes import Command, Processes
from dsh_plan.batch.records import BatchError, digest
from dsh_plan.batch.status import ModuleStatus, State, Status
from dsh_plan.batch.worktree import ConflictError, Worktree
from dsh_plan.model import Json
from dsh_plan.notify.sending import notify
from dsh_plan.text.wording import listed

# Takes a module's slug and what is happening to it. Several threads may call it at once.
Report = Callable[[str, str], None]
# A state, and the words for it.
_Outcome = tuple[State, str]


@dataclass(frozen=True, slots=True)
class Run:
    branch: str
    modules: list[ModuleStatus]

    @property
    def succeeded(self) -> bool:
        return all(module.state == "merged" for module in self.modules)

    @property
    def was_stopped(self) -> bool:
        return any(module.state in ("stopped", "waiting", "kept") for module in self.modules)

    @property
    def summary(self) -> str:
        merged = sum(module.state == "merged" for module in self.modules)
        return f"{merged:,} of {len(self.modules):,} merged into {self.branch}."

    def to_json(self) -> Json:
        return {"branch": self.branch, "ok": self.succeeded, "modules": [one.to_json() for one in self.modules]}


def execute(status: Status, worker: Command, verify: Command | None, jobs: int, report: Report) -> Run:
    """Raises `BatchError`, having changed nothing, if a gate is closed or another run is at work."""
    if status.gates or not (clone := status.clone):
        raise BatchError("\n".join(gate.message for gate in status.gates))
    with clone.running():
        # Another run may have ended since the status was read.
        merged, processes = clone.merged(), Processes()
        modules = {
            one.plan.slug: replace(one, state="merged", detail="in an earlier run")
            if revision_of(one.plan) in merged
            else replace(one, state="waiting")
            for one in status.modules
            if one.plan.lineage.is_active
        }
        try:
            with processes.stopping_on_signals(), ThreadPoolExecutor(jobs) as pool:
                try:
                    _Execution(clone, worker, verify, processes, report).layers(modules, pool)
                finally:
                    # Otherwise an error here would wait for every worker.
                    processes.stop()
        finally:
            run = Run(clone.branch, [one.placed(clone) for one in modules.values()])
            failed = [one.plan.slug for one in run.modules if one.state in ("failed", "conflict")]
            title = "Batch finished" if run.succeeded else "Batch stopped" if run.was_stopped else "Batch failed"
            notify("workflow", title, run.summary + (f" Failed: {listed(failed, most=5)}." if failed else ""))
    return run


@dataclass(frozen=True, slots=True)
class _Execution:
    clone: Clone
    worker: Command
    verify: Command | None
    processes: Processes
    report: Report

    def layers(self, modules: dict[str, ModuleStatus], pool: ThreadPoolExecutor) -> None:
        """A layer starts from one commit and is merged in the plans' order, so timing decides no conflict."""
        held_by: dict[str, set[str]] = {}
        for _, layer in groupby(list(modules.values()), lambda one: one.relations.layer):
            if self.processes.stopped:
                return
            base, started = self.clone.tip(), []
            for module in layer:
                slug, tree = module.plan.slug, Worktree(self.clone, module.plan, self.processes)
                held_by[slug] = set().union(*(held_by[other] for other in module.relations.depends_on))
                if module.state == "merged":
                    with suppress(OSError):
                        tree.tidy()
                elif held_by[slug]:
                    modules[slug] = replace(module, state="blocked", detail=f"by {listed(sorted(held_by[slug]))}")
                else:
                    started.append((module, tree, pool.submit(self._attempt, module, tree, partial(self._build, base))))
            for module, tree, future in started:
                outcome = modules[module.plan.slug] = future.result()
                if outcome.state == "kept":
                    outcome = modules[module.plan.slug] = self._attempt(module, tree, self._merge)
                if outcome.state != "merged":
                    held_by[module.plan.slug] = {module.plan.slug}

    def _attempt(
        self, module: ModuleStatus, tree: Worktree, step: Callable[[ModulePlan, Worktree], _Outcome]
    ) -> ModuleStatus:
        conflicts = list[str]()
        try:
            state, detail = step(module.plan, tree)
        except (BatchError, OSError) as error:
            conflicts = error.files if isinstance(error, ConflictError) else []
            state, detail = "conflict" if conflicts else "failed", str(error)
            if self.processes.stopped and not conflicts:
                state, detail = "stopped", ""
            tree.note(str(error))
        if state not in ("waiting", "kept"):
            self.report(module.plan.slug, state)
        return replace(module, state=state, detail=detail, conflicts=tuple(conflicts))

    def _build(self, base: str, plan: ModulePlan, tree: Worktree) -> _Outcome:
        """`kept` means that the work is committed and verified."""
        if self.processes.stopped:
            return "waiting", ""
        is_resumed = tree.open(base)
        stamp, work = tree.mark("worked"), digest(revision_of(plan), self.worker.words)
        # A worker that has finished is not run again: it would undo the user's resolution of a conflict.
        if not stamp.exists() or stamp.read_text() != work:
            stamp.unlink(missing_ok=True)
            self.report(plan.slug, "working in its kept worktree" if is_resumed else "working")
            try:
                tree.run("The worker", _arguments(self.worker, plan, tree))
                stamp.write_text(work)
            finally:
                if not self.processes.stopped:
                    title = f"Worker {'finished' if stamp.exists() else 'failed'}: {plan.slug}"
                    notify("turnComplete", title, plan.draft.title, subagent=True)
        tree.commit()
        if self.verify:
            self.report(plan.slug, "verifying")
            tree.verify(_arguments(self.verify, plan, tree))
        return "kept", ""

    def _merge(self, plan: ModulePlan, tree: Worktree) -> _Outcome:
        return "merged", tree.merge(_arguments(self.verify, plan, tree) if self.verify else None)


def _arguments(command: Command, plan: ModulePlan, tree: Worktree) -> list[str]:
    return command.arguments(tree.folder, {"slug": plan.slug, "plan": str(Path(plan.draft.name).absolute())})
