from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import package_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("done")
@package_argument
@reading_options
def command(package: str | None, **shared: Any) -> None:
    """Mark a package finished.

    By default, the package of the current branch. What waits for it goes on waiting until its issues are closed.
    """
    run_change(lambda workspace: workspace.done(package), **shared)
