from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import issues_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("pin")
@issues_argument
@reading_options
def command(issues: tuple[str, ...], **shared: Any) -> None:
    """Put issues first, with all that they wait for.

    An ISSUE is 12, '#12' or its URL. The pin holds on this machine only, until `dsh-plan clear` takes it back.
    """
    run_change(lambda workspace: workspace.pin(*issues), **shared)
