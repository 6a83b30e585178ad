from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import issues_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("clear")
@issues_argument
@click.option("--grouping", is_flag=True, help="Undo `group` and `ungroup` for them too.")
@reading_options
def command(issues: tuple[str, ...], grouping: bool, **shared: Any) -> None:
    """Take back a pin or a deferral."""
    run_change(lambda workspace: workspace.clear(*issues, grouping=grouping), **shared)
