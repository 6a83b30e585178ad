from __future__ import annotations

import click

from dsh_plan.cli.console import stdout
from dsh_plan.cli.opening import opened, reading_options
from dsh_plan.cli.views.plan import show_plan
from dsh_plan.cli.views.warnings import show_warnings


@click.command("plan")
@reading_options
@click.option("-a", "--all", "everything", is_flag=True, help="Show all of a long plan, not only its top.")
def command(repo: str | None, as_json: bool, offline: bool, refresh: bool, everything: bool) -> None:
    """Sync, and print the packages in order.

    It also says what has changed since the plan was last shown.
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        plan, age = workspace.plan(offline=offline, refresh=True, mark_shown=True), workspace.age()
    if as_json:
        stdout().json(plan.to_json())
    else:
        show_plan(stdout(), plan, age, everything=everything)
    warnings = [one for one in plan.warnings if one not in workspace.notices and not (as_json and one.issue)]
    show_warnings(warnings, everything=everything)
