from __future__ import annotations

import sys

import click

from dsh_plan.cli.console import complain, stderr, stdout
from dsh_plan.cli.views.findings import show_findings, show_fixes, tally
from dsh_plan.lint.inputs import STDIN
from dsh_plan.lint.pipeline import LintRun, lint
from dsh_plan.text.wording import listed


@click.command("lint")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--require-block", is_flag=True, help="Fail on any file that has no block.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Rewrite valid blocks in canonical form, and change nothing else.")
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif"]), help="How to print findings.")
@click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
def command(
    paths: tuple[str, ...], require_block: bool, strict: bool, fix: bool, form: str | None, as_json: bool
) -> int:
    """Check the dsh-plan blocks in Markdown files.

    A PATH is a file, a folder, or - for standard input. With none, it checks the repo's drafts.
    """
    if fix and STDIN in paths:
        raise click.UsageError("--fix rewrites files, and - is standard input. Save the text in a file and name that.")
    if as_json and form == "sarif":
        raise click.UsageError("--json and --format sarif ask for different output. Give one of them.")
    form = "json" if as_json else form or "text"
    run = lint(paths, stdin=sys.stdin.buffer if sys.stdin else None, require_block=require_block, fix=fix)
    for notice in run.notices:
        complain("warning", notice)
    show_fixes(stdout() if form == "text" else stderr(), run.fixes)
    if form == "json":
        files = [report.to_json() | ({"fixed": report.path in run.fixes} if fix else {}) for report in run.reports]
        stdout().json({"files": files})
    elif form == "sarif":
        from dsh_plan.cli.views.sarif import sarif_log

        stdout().json(sarif_log(run))
    else:
        _show_text(run, paths)
    for message in run.unreadable:
        complain("error", message)
    return int(run.fails(strict))


def _show_text(run: LintRun, paths: tuple[str, ...]) -> None:
    show_findings(stdout(), run.reports)
    if run.unreadable:
        return
    if not run.reports and not paths:
        places = listed(run.tree.values["drafts"], "or") or "the empty drafts setting"
        stderr().line(f"No drafts found in {places}. Name a file or folder to lint.")
    elif not run.reports:
        stderr().line(f"No Markdown files found in {listed(paths, 'or')}.")
    elif stderr().is_terminal:
        stderr().line(tally(run.reports))
