from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.commands import install_skills
from dsh_plan.cli.console import complain, stdout
from dsh_plan.text.wording import listed


@click.group("install")
def command() -> None:
    """Connect dsh-plan to another tool."""


@command.command("gh")
def install_gh() -> None:
    """Make `gh dsh-plan` run this dsh-plan.

    To undo it, run `gh extension remove dsh-plan`.
    """
    from dsh_plan.github.extension import install_extension
    from dsh_plan.settings.places import data_folder

    folder = install_extension(data_folder())
    stdout().line(f"The gh extension is installed, from {folder}. Try: gh dsh-plan next")


@command.command("hooks")
def install_hooks() -> None:
    """Check drafts and messages at each commit, with plain git hooks.

    It needs neither pre-commit nor prek. A hook that is already there keeps running. To undo it, run `dsh-plan
    uninstall hooks`.
    """
    from dsh_plan.gitrepo.hook_folder import find_hook_folder
    from dsh_plan.hooks import plain
    from dsh_plan.hooks.launcher import HOOKS

    folder = find_hook_folder(Path.cwd())
    outcome, console = plain.install_hooks(folder.path), stdout()
    if outcome.changed:
        console.line(f"Installed {listed(list(HOOKS))} in {folder.path}.")
    else:
        console.line(f"The hooks in {folder.path} are up to date.")
    for path in outcome.kept:
        console.line(f"Your earlier {path.name} is now {path}, and runs first.")
    console.line("To undo it, run: dsh-plan uninstall hooks")
    if folder.is_shared:
        complain("warning", "core.hooksPath is set for all your repos, so these hooks run in all of them.")
    if folder.is_versioned:
        remedy = "They name this machine's Python, so leave them out of your commits."
        complain("warning", f"The hooks are in the work tree, and show in `git status`. {remedy}")


command.add_command(install_skills.command)
