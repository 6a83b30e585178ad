from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import issues_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("ungroup")
@issues_argument
@reading_options
def command(issues: tuple[str, ...], **shared: Any) -> None:
    """Keep an issue in a package of its own.

    `dsh-plan clear --grouping` undoes it.
    """
    run_change(lambda workspace: workspace.ungroup(*issues), **shared)
