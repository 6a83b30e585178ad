from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import package_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("stop")
@package_argument
@reading_options
def command(package: str | None, **shared: Any) -> None:
    """Give back a package that was started or marked done.

    By default, the package of the current branch. Its branch and worktree are kept.
    """
    run_change(lambda workspace: workspace.stop(package), **shared)
