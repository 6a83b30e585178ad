from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import issues_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("group")
@issues_argument
@reading_options
def command(issues: tuple[str, ...], **shared: Any) -> None:
    """Put issues in one package, whatever their files and size.

    It refuses if that would make one of them wait longer. `dsh-plan clear --grouping` undoes it.
    """
    run_change(lambda workspace: workspace.group(*issues), **shared)
