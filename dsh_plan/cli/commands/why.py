from __future__ import annotations

import click

from dsh_plan.cli import completing
from dsh_plan.cli.console import stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.cli.views.why import show_why


@click.command("why")
@click.argument("issue", shell_complete=completing.issues)
@reading_options
@click.option("-a", "--all", "everything", is_flag=True, help="Show all of a long chain.")
def command(issue: str, repo: str | None, as_json: bool, offline: bool, refresh: bool, everything: bool) -> None:
    """Say why an issue stands where it does.

    It quotes the sentence or link behind each dependency.
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        why = workspace.why(issue, offline=offline, refresh=refresh)
    if as_json:
        stdout().json(why.to_json())
    else:
        show_why(stdout(), why, everything=everything)
    show_warnings([warning for warning in why.warnings if warning not in workspace.notices])
