from __future__ import annotations

import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dsh_plan.cli.console import Cell, Console, Span, complain, stderr, stdout
from dsh_plan.cli.options import idle_offline_option, json_option, within
from dsh_plan.text.wording import count, listed

if TYPE_CHECKING:
    from dsh_plan.batch.actions import Decision
    from dsh_plan.batch.execution import Run
    from dsh_plan.batch.planning import PlanRun
    from dsh_plan.batch.status import ModuleStatus, Status


_ACTIONS = {
    "new-plan": ("new", "green"),
    "revise-plan": ("revised", "yellow"),
    "obsolete-plan": ("obsolete", "red"),
    "no-op": ("unchanged", "dim"),
}
_REASONS = {
    "returned": "back in the source",
    "renamed": "renamed",
    "text": "text changed",
    "dependencies": "dependencies changed",
    "constraints": "constraints changed",
    "edited": "its edited after is reset",
    "review": "review notes",
    "ticked": "ticked or struck out",
    "removed": "left the source",
}
_STYLES = {"merged": "green", "failed": "red", "conflict": "red", "stopped": "yellow", "blocked": "yellow"}
_LOG_LINES, _LOG_BYTES = 5, 4000

_INTERRUPTED = 130


@click.group("batch")
def command() -> None:
    """Turn a requirements file into ordered plans, and execute them.

    Plan, review the plans with HTML comments, and plan again. Then file them as issues with `dsh-plan publish`, or
    run a worker over them with `execute`.
    """


@command.command("plan")
@click.argument("source")
@click.option(
    "--modules",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Your own split, which later runs keep. See `dsh-plan schema modules`.",
)
@json_option
@idle_offline_option
def plan(source: str, modules: Path | None, as_json: bool) -> None:
    """Write a plan for each module, and a checklist.

    SOURCE is a requirements file, - for standard input, a plans folder or one plan in it. A plan is never
    overwritten: a change or a review note makes a new revision.
    """
    from dsh_plan.batch.planning import plan_batch

    run = plan_batch(source, sys.stdin.buffer if source == "-" and sys.stdin else None, modules)
    if as_json:
        stdout().json(run.to_json())
    else:
        show_planning(stdout(), run)
    _warn(run.warnings)


@command.command("status")
@click.argument("plans", default="plans")
@json_option
@idle_offline_option
def status(plans: str, as_json: bool) -> int:
    """Show whether the plans may be executed, and what is merged.

    PLANS is the plans folder, by default ./plans. The exit status is 1 if `execute` would refuse.
    """
    from dsh_plan.batch.status import read_status

    found = read_status(plans)
    if as_json:
        stdout().json(found.to_json())
    else:
        show_status(stdout(), found)
    _warn(found.warnings)
    return 1 if found.gates else 0


@command.command("execute")
@click.argument("plans")
@click.option("--worker", metavar="COMMAND", required=True, help="Does one module's work, in its worktree.")
@click.option("--verify", metavar="COMMAND", help="Must succeed in that worktree before the work is merged.")
@click.option("--jobs", metavar="N", callback=within(1), default=1, help="How many run at once; 1 by default.")
@json_option
@idle_offline_option
def execute_plans(plans: str, worker: str, verify: str | None, jobs: int, as_json: bool) -> int:
    """Run a worker on each module, and merge the work into a branch.

    PLANS is the plans folder. In a COMMAND, {plan} is the plan's path and {slug} the module's name; no shell is
    involved. Your branch and work tree stay as they are. After a failure or Ctrl-C, run it again to go on.
    """
    from dsh_plan.batch.execution import execute
    from dsh_plan.batch.processes import read_command
    from dsh_plan.batch.status import read_status

    commands = read_command(worker, "--worker"), None if verify is None else read_command(verify, "--verify")
    found = read_status(plans)
    _warn(found.warnings)
    run = execute(found, *commands, jobs, Ticker(stderr(), found))
    if as_json:
        stdout().json(run.to_json())
    else:
        show_run(stdout(), run)
    return 0 if run.succeeded else _INTERRUPTED if run.was_stopped else 1


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        complain("warning", warning)


def show_planning(console: Console, run: PlanRun) -> None:
    shown = [one for one in run.decisions if one.plan.lineage.is_active or one.action != "no-op"]
    tally = Counter[str](one.action for one in shown)
    counts = ", ".join(f"{tally[action]:,} {word}" for action, (word, _) in _ACTIONS.items() if tally[action])
    console.line(Span(count(len(shown), "module"), "bold"), f" in {run.folder}: {counts}")
    console.line()
    layers = _layers([one.relations.layer for one in shown])
    rows: list[list[Cell]] = [
        [layer, Span(*_ACTIONS[one.action]), Path(one.plan.draft.name).name, Span(_explanation(one), "dim")]
        for layer, one in zip(layers, shown, strict=True)
    ]
    console.table(rows, stretch=3)
    console.line()
    owners = {path: owner for one in shown for path, owner in one.relations.shared_files.items()}
    if owners:
        console.paragraph(listed([f"{path} ({owner} owns it)" for path, owner in owners.items()], most=5), "Shared: ")
    if run.context:
        console.paragraph("; ".join(run.context), "Taken as context: ")
    if labels := sorted({label for one in shown if one.action == "new-plan" for label in one.plan.draft.labels}):
        console.paragraph(f"{listed(labels)}, which the repo must have before you publish", "Labels: ")
    console.line("Checklist: ", str(run.checklist or "not refreshed, since the source is gone"))
    if tally.keys() - {"no-op"}:
        advice = "To review a plan, add <!-- a note --> to it and plan again. Then run `dsh-plan publish` or"
        console.paragraph(Span(f"{advice} `dsh-plan batch execute` on {run.folder}.", "dim"))


def show_status(console: Console, status: Status) -> None:
    _show_modules(console, status.modules)
    console.line()
    if status.gates:
        console.line(Span("Not ready to execute", "bold red"))
        for gate in status.gates:
            console.paragraph(gate.message, "  ")
    elif status.clone and all(one.state in ("merged", "obsolete") for one in status.modules):
        console.line(Span("Nothing is left to execute.", "bold green"), f" The work is on {status.clone.branch}.")
    elif status.clone:
        console.line(Span("Ready to execute", "bold green"), f" into {status.clone.branch}.")
    for module in status.modules:
        if module.worktree:
            console.line(f"The worktree of {module.plan.slug} is {module.worktree}")


def show_run(console: Console, run: Run) -> None:
    _show_modules(console, run.modules)
    for module in (one for one in run.modules if one.worktree or one.state in ("failed", "conflict", "stopped")):
        console.heading(module.plan.slug, ": ", module.detail or module.state.capitalize() + ".")
        for line in _last_lines(module.log) if module.log and module.state == "failed" else ():
            console.line(Span(f"  | {line}", "dim"))
        for label, path in (("Worktree", module.worktree), ("Log", module.log)):
            if path:
                console.line(f"  {label}: {path}")
    console.heading(run.summary, "" if run.succeeded else " Run the same command again to go on.")


class Ticker:
    """A line for each step of each module, with the time since the start. Workers take too long for a bar."""

    def __init__(self, console: Console, status: Status) -> None:
        self._console, self._start, self._lock = console, time.monotonic(), threading.Lock()
        self._logs = status.clone.folder if status.clone else None
        self._total = sum(one.state in ("waiting", "kept") for one in status.modules)
        self._ended = 0

    def __call__(self, slug: str, event: str) -> None:
        # A terminal that has gone must not fail a module.
        with self._lock, suppress(OSError):
            if logs := self._logs:
                self._logs = None
                self._console.line(f"Executing {count(self._total, 'module')}. Logs and worktrees are in {logs}")
            self._ended += event in _STYLES
            minutes, seconds = divmod(int(time.monotonic() - self._start), 60)
            lead = Span(f"{minutes:>3}:{seconds:02} [{self._ended}/{self._total}] ", "dim")
            self._console.line(lead, f"{slug}: ", Span(event, _STYLES.get(event, "")))


def _explanation(decision: Decision) -> str:
    after = decision.relations.depends_on
    return "; ".join([*(_REASONS[one] for one in decision.reasons), *([f"after {', '.join(after)}"] if after else [])])


def _layers(layers: Sequence[int | None]) -> list[Span]:
    """Each is named on its first row only."""
    return [
        Span("" if layer is None or layer in layers[:at] else f"Layer {layer}", "bold")
        for at, layer in enumerate(layers)
    ]


def _show_modules(console: Console, modules: Sequence[ModuleStatus]) -> None:
    def detail(module: ModuleStatus) -> str:
        if module.plan.pending:
            return count(len(module.plan.pending), "review note")
        return module.detail if module.state in ("merged", "blocked") else ""

    rows: list[list[Cell]] = [
        [layer, Path(one.plan.draft.name).name, Span(one.state, _STYLES.get(one.state, "")), Span(detail(one), "dim")]
        for layer, one in zip(_layers([one.relations.layer for one in modules]), modules, strict=True)
    ]
    console.table(rows, stretch=3)


def _last_lines(log: Path) -> list[str]:
    """The end of what the last command printed."""
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_BYTES))
        text = file.read().decode(errors="replace")
    output = text.rpartition("[exit status")[0].rpartition("\n$ ")[2].partition("\n")[2]
    return [line for line in output.splitlines() if line.strip()][-_LOG_LINES:]
