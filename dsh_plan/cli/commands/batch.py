from __future__ import annotations

import sys
from pathlib import Path

import click

from dsh_plan.cli.console import complain, stderr, stdout
from dsh_plan.cli.options import idle_offline_option, json_option, within
from dsh_plan.cli.views.batch import Ticker, show_planning, show_run, show_status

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
    overwritten: a change or a review note makes a new revision. Nothing is executed.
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
