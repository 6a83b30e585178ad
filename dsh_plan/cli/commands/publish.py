from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, show_document, stderr, stdout
from dsh_plan.cli.options import json_option, repo_option
from dsh_plan.cli.views.writing import show_outlook
from dsh_plan.text.wording import listed


@click.command("publish")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@repo_option
@json_option
@click.option("--offline", is_flag=True, help="Look for filed drafts among the stored issues, not on GitHub.")
def command(paths: tuple[str, ...], repo: str | None, as_json: bool, offline: bool) -> None:
    """Print a shell script that files drafts as issues, in order.

    A PATH is a draft, a folder of drafts, or the plans of `batch plan`. Nothing is sent: read the script, then run it
    with sh. It calls `gh issue create` once for each draft that is not among the repo's issues yet.
    """
    from dsh_plan.drafts.publish import prepare_publication
    from dsh_plan.drafts.reading import read_drafts
    from dsh_plan.drafts.records import DraftError
    from dsh_plan.drafts.surroundings import look_around
    from dsh_plan.github.locate import find_repo
    from dsh_plan.gitrepo.git import find_root
    from dsh_plan.plan.options import Options

    if "" in paths:
        raise click.UsageError("A PATH is empty. Name a draft, or a folder of drafts.")
    here = Path.cwd()
    surroundings = look_around(repo, here)
    drafts = read_drafts(paths, find_root(here) or here)
    if not drafts:
        raise DraftError(f"No drafts found in {listed(paths, 'or')}.", "Write one with `dsh-plan draft -o`.")
    target = surroundings.repo or find_repo(repo, here)
    options = Options.from_settings(surroundings.settings.values)
    publication = prepare_publication(drafts, target, options, offline=offline)
    if as_json:
        stdout().json(publication.to_json())
    else:
        show_document(publication.script)
        if stdout().is_terminal:
            show_outlook(stderr(), publication, str(target))
    for warning in publication.warnings:
        complain("warning", warning)
