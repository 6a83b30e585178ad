from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.errors import DshPlanError, RepoError

_MESSAGE = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.group("hook")
def command() -> None:
    """Run a git hook. Git or your hook manager calls these."""


@command.command("pre-commit")
def pre_commit() -> int:
    """Lint the staged content of Markdown files."""
    from dsh_plan.disk import MARKDOWN_SUFFIXES
    from dsh_plan.gitrepo.git import find_root
    from dsh_plan.gitrepo.staged import read_blobs, staged_files

    if not (root := find_root(Path.cwd())):
        raise RepoError("This folder is not in a git repo.", "To lint files, run `dsh-plan lint`.")
    blobs, deleted = staged_files(root, MARKDOWN_SUFFIXES)
    if not blobs and not deleted:
        return 0
    from dsh_plan.cli.views.findings import show_findings
    from dsh_plan.lint.pipeline import lint

    run = lint(staged=((os.path.relpath(root / name), data) for name, data in read_blobs(root, blobs)))
    if any(root / name in run.tree.drafts for name in deleted):
        from dsh_plan.lint.filing import left_waiting

        run.reports += left_waiting(run.tree, deleted, blobs)
    for notice in run.notices:
        complain("warning", notice)
    show_findings(stdout(), run.reports)
    if failed := run.fails():
        complain("error", "dsh-plan found errors in what is staged. Fix them, `git add` the files, and commit again.")
    return int(failed)


@command.command("prepare-commit-msg")
@_MESSAGE
@click.argument("ignored", metavar="[SOURCE [COMMIT]]", nargs=-1)
def prepare_commit_msg(file: Path, ignored: tuple[str, ...]) -> None:
    """Offer Closes lines as comments in FILE."""
    from dsh_plan.hooks.message import editor_runs

    if editor_runs():
        from dsh_plan.hooks.offer import offer_closes

        # Not even --no-verify skips this hook, so it must not stop a commit.
        with suppress(DshPlanError, OSError):
            offer_closes(file, Path.cwd())


@command.command("commit-msg")
@_MESSAGE
def commit_msg(file: Path) -> int:
    """Check the commit message in FILE."""
    from dsh_plan.hooks.commit_msg import check_message

    report = check_message(file, Path.cwd())
    if not report or not report.findings:
        return 0
    from dsh_plan.cli.views.findings import show_findings
    from dsh_plan.hooks.message import command_to_reopen

    show_findings(stdout(), [report])
    if report.has_errors:
        remedy = f"To fix it, with any -a or --amend that you gave, run: {command_to_reopen(file)}"
        complain("error", f"dsh-plan refused the message. {remedy}")
    return int(report.has_errors)
