from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import issues_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("defer")
@issues_argument
@click.option("--until", metavar="YYYY-MM-DD", help="Offer them to nobody before this day.")
@reading_options
def command(issues: tuple[str, ...], until: str | None, **shared: Any) -> None:
    """Put issues last.

    It holds on this machine only, until the day given or until `dsh-plan clear` takes it back.
    """
    run_change(lambda workspace: workspace.defer(*issues, until=until), **shared)
