from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, show_document, stderr, stdout
from dsh_plan.cli.options import json_option, repo_option
from dsh_plan.cli.views.writing import show_outlook


@click.command("publish")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@repo_option
@json_option
@click.option("--offline", is_flag=True, help="Look for filed drafts among the stored issues, not on GitHub.")
def command(paths: tuple[str, ...], repo: str | None, as_json: bool, offline: bool) -> None:
    """Print a shell script that files drafts as issues, in order.

    A PATH is a draft, a folder of drafts, or the plans of `batch plan`. Nothing is sent: read the script, then run it
    with sh. Drafts that are already filed are skipped.
    """
    from dsh_plan.drafts.publish import prepare_publication

    if "" in paths:
        raise click.UsageError("A PATH is empty. Name a draft, or a folder of drafts.")
    publication = prepare_publication(paths, repo, Path.cwd(), offline=offline)
    warnings, drafts = list(publication.warnings), (step.draft for step in publication.steps)
    if plans := [draft for draft in drafts if draft.lineage and draft.name not in publication.published]:
        from dsh_plan.batch.status import check_sources

        warnings += check_sources(plans)
    if as_json:
        stdout().json(publication.to_json())
    else:
        show_document(publication.script)
        if stdout().is_terminal:
            show_outlook(stderr(), publication)
    for warning in warnings:
        complain("warning", warning)
