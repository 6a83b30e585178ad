from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, stderr, stdout
from dsh_plan.cli.options import opened, reading_options, within
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.cli.views.writing import show_matches


@click.command("similar")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@reading_options
@click.option("--limit", metavar="N", callback=within(1), default=10, show_default=True, help="The most to list.")
@click.option(
    "--capture",
    "cases",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Append the search to a file of cases, for `calibrate search`.",
)
def command(
    words: tuple[str, ...],
    repo: str | None,
    as_json: bool,
    offline: bool,
    refresh: bool,
    limit: int,
    cases: Path | None,
) -> None:
    """Find the open issues that are most like a text.

    A score runs from 0 to 1. Weak results are listed too, with a warning if the best is below 0.3.
    """
    from dsh_plan.similar.search import IssueSearch
    from dsh_plan.similar.terms import RELATED

    if not (text := " ".join(words).strip()):
        raise click.UsageError("TEXT is empty. Give a title, or a few words.")
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        warnings = workspace.freshen(offline=offline, refresh=refresh)
        search = IssueSearch(workspace.store)
        matches = search.search(text, limit=limit)
    if search.fault:
        raise search.fault
    if cases:
        from dsh_plan.calibrate.cases import capture

        case = capture(cases, text, matches, search)
        stderr().line(f'Added {case["id"]} to {cases}. Set its "relevant" to the issues that answer it, or to [].')
    weak = not matches or matches[0].score < RELATED
    if as_json:
        stdout().json({"results": [match.to_json() for match in matches], "lowRelevance": weak})
    elif not matches:
        stdout().line("No open issue matches. Try other words.")
    else:
        show_matches(stdout(), matches)
        if weak:
            complain("warning", f"These are weak matches: none reaches {RELATED}.")
    show_warnings(warnings)
