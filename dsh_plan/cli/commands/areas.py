from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import stderr, stdout
from dsh_plan.cli.options import json_option, opened, repo_option
from dsh_plan.cli.views.writing import show_areas, show_notices
from dsh_plan.drafts.surroundings import look_around


@click.command("areas")
@repo_option
@json_option
@click.option("--offline", is_flag=True, help="Use no network. That is the default.")
@click.option("--refresh", is_flag=True, help="Sync first.")
def command(repo: str | None, as_json: bool, offline: bool, refresh: bool) -> None:
    """List the areas in use, with the number of open issues in each.

    They are the words in the areas setting, and in the blocks of the stored issues.
    """
    if refresh:
        with opened(repo, offline=offline, refresh=refresh) as workspace:
            workspace.sync()
    surroundings = look_around(repo, Path.cwd())
    areas = surroundings.vocabulary()
    show_notices(surroundings)
    if as_json:
        stdout().json({"areas": [area.to_json() for area in areas]})
    elif areas:
        show_areas(stdout(), areas)
    else:
        stderr().line("No areas yet. They come from the areas setting, and from issues' blocks after `dsh-plan sync`.")
