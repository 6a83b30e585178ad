from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.cli.views.findings import show_findings
from dsh_plan.hooks.commit_msg import lint_message


@click.group("hook")
def command() -> None:
    """Run a git hook. Git or pre-commit calls these."""


@command.command("commit-msg")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
def commit_msg(file: Path) -> int:
    """Fail if the commit message in FILE has a bad block."""
    report = lint_message(file)
    show_findings(stdout(), [report])
    if report.has_errors:
        complain("error", f"The message's block is invalid. To mend it, run: git commit --edit --file {_quoted(file)}")
    return int(report.has_errors)


def _quoted(file: Path) -> str:
    import shlex

    # Hooks run at the top of the work tree, and the user may be further down.
    return shlex.quote(str(file.absolute()))
