from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli import completing
from dsh_plan.cli.changing import run_change
from dsh_plan.cli.opening import reading_options


@click.command("depend")
@click.argument("issue", shell_complete=completing.issues)
@click.option(
    "--on",
    metavar="ISSUE",
    multiple=True,
    required=True,
    shell_complete=completing.issues,
    help="The blocker. Repeatable.",
)
@click.option("--remove", is_flag=True, help="Lift the dependency, wherever it came from.")
@reading_options
def command(issue: str, on: tuple[str, ...], remove: bool, **shared: Any) -> None:
    """Make an issue wait for another, or lift a dependency.

    It holds on this machine only: nothing is changed on GitHub.
    """
    run_change(lambda workspace: workspace.depend(issue, *on, remove=remove), **shared)
