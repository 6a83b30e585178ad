from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dsh_plan.cli.commands.steer import package_argument
from dsh_plan.cli.console import Span, stderr, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.errors import NothingReadyError

if TYPE_CHECKING:
    from dsh_plan.workspace.starting import Started


@click.command("start")
@package_argument
@click.option("--worktree", is_flag=True, help="Put the branch in a new worktree, and stay where you are.")
@click.option("--no-branch", is_flag=True, help="Only claim it, and make no branch.")
@click.option("--force", is_flag=True, help="Start it even if it is blocked, taken, on hold or an epic.")
@click.option("--stack", is_flag=True, help="Start blocked work on the branch of its finished blocker.")
@reading_options
def command(
    package: str | None,
    worktree: bool,
    no_branch: bool,
    force: bool,
    stack: bool,
    repo: str | None,
    as_json: bool,
    offline: bool,
    refresh: bool,
) -> None:
    """Take a package, switch to its branch, and print what is to be done.

    By default it takes the best ready package that shares no file with work in progress. It first syncs, and runs
    `git fetch` to see what others have taken. With nothing ready, it exits 3.
    """
    if worktree and no_branch:
        raise click.UsageError("A worktree needs a branch. Give --worktree or --no-branch, not both.")
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        try:
            started = workspace.start(
                package, worktree=worktree, branch=not no_branch, force=force, stack=stack, offline=offline
            )
        except NothingReadyError:
            if as_json:
                keys = ("package", "branch", "base", "worktree", "stackedOn", "assignCommand", "brief")
                stdout().json(dict.fromkeys(keys) | {"warnings": []})
            raise
    if as_json:
        stdout().json(started.to_json())
    else:
        stdout().text(started.brief)
    show_warnings(started.warnings)
    stderr().line(Span(_summary(started), "bold green"))
    if started.assign_command:
        stderr().line(Span("To tell the team: ", "dim"), started.assign_command)


def _summary(started: Started) -> str:
    branch = f" on the new branch {started.branch}, from {started.base}" if started.base else ""
    branch = branch or (f" on its existing branch {started.branch}" if started.branch else "")
    return f"Started {started.package.id}{branch}{f', in {started.worktree}' if started.worktree else ''}"
