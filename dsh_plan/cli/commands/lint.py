from __future__ import annotations

import sys

import click

from dsh_plan.authoring.linting import lint_paths
from dsh_plan.cli.console import complain, stderr, stdout
from dsh_plan.cli.views.findings import show_findings, tally
from dsh_plan.text.wording import listed


@click.command("lint")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--require-block", is_flag=True, help="Fail on any file that has no block.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="How to print findings.")
@click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
def command(paths: tuple[str, ...], require_block: bool, strict: bool, form: str, as_json: bool) -> int:
    """Check the dsh-plan blocks in Markdown files.

    A PATH is a file, a folder, or - for standard input. With none, it checks the repo's drafts.
    """
    run = lint_paths(paths, sys.stdin.buffer if sys.stdin else None, require_block=require_block)
    for notice in run.notices:
        complain("warning", notice)
    if as_json or form == "json":
        stdout().json({"files": [report.to_json() for report in run.reports]})
    else:
        show_findings(stdout(), run.reports)
        if not paths and not run.reports:
            places = listed(run.draft_globs, "or") or "the empty drafts setting"
            stderr().line(f"No drafts found in {places}. Name a file or folder to lint.")
        elif not run.reports and not run.unreadable:
            stderr().line(f"No Markdown files found in {listed(paths, 'or')}.")
        elif stderr().is_terminal and not run.unreadable:
            stderr().line(tally(run.reports))
    for message in run.unreadable:
        complain("error", message)
    return int(bool(run.unreadable) or any(r.has_errors or (strict and r.findings) for r in run.reports))
