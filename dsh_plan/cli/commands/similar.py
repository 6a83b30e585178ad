from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import Span, complain, stderr, stdout
from dsh_plan.cli.options import opened, reading_options, within
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.cli.views.writing import show_closed_twins, show_matches


@click.command("similar")
@click.argument("words", metavar="TEXT|ISSUE", nargs=-1, required=True)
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
    """Find the open issues that are most like a text, or like an issue.

    A score runs from 0 to 1. Weak results are listed too, with a warning if the best is below 0.3.
    """
    from dsh_plan.similar.search import IssueSearch
    from dsh_plan.similar.terms import RELATED
    from dsh_plan.workspace.searching import search_issues

    if not (text := " ".join(words).strip()):
        raise click.UsageError("TEXT is empty. Give a title, a few words or an issue's number.")
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        warnings = workspace.freshen(offline=offline, refresh=refresh)
        issue, matches = search_issues(workspace, text, limit)
    title, _, body = text.partition("\n")
    closed = IssueSearch(workspace.store).closed_twins(*((issue.title, issue.body) if issue else (title, body)))
    if cases and issue:
        raise click.UsageError(f"--capture keeps a search for words, and this is the issue #{issue.number}.")
    if text.isdecimal() and not issue:
        complain("warning", f"#{text} is not an open issue, so {text} was searched for as a word.")
    if cases:
        from dsh_plan.calibrate.cases import capture

        case = capture(cases, text, matches, IssueSearch(workspace.store))
        stderr().line(f'Added {case["id"]} to {cases}. Set its "relevant" to the issues that answer it, or to [].')
    weak = not matches or matches[0].score < RELATED
    if as_json:
        about = {"issue": issue.number} if issue else {}
        rows = {"results": [match.to_json() for match in matches], "closed": [match.to_json() for match in closed]}
        stdout().json(about | rows | {"lowRelevance": weak})
    elif not matches:
        stdout().line(
            f"No other open issue is like #{issue.number}." if issue else "No open issue matches. Try other words."
        )
    else:
        if issue:
            stdout().paragraph(Span(issue.title, "bold"), f"Like #{issue.number}: ")
        show_matches(stdout(), matches)
        if weak:
            complain("warning", f"These are weak matches: none reaches {RELATED}.")
    if not as_json:
        show_closed_twins(closed)
    show_warnings(warnings)
