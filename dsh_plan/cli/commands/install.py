from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.gitrepo.git import find_root
from dsh_plan.text.wording import listed

_REPORTS = {
    "installed": "Installed {}.",
    "current": "{} is up to date.",
    "upgraded": "Upgraded {}.",
    "kept": "{} has been edited, so it was kept. `--force` replaces it.",
    "replaced": "Replaced the edited {}.",
}


@click.group("install")
def command() -> None:
    """Connect dsh-plan to another tool."""


@command.command("gh")
def install_gh() -> None:
    """Make `gh dsh-plan` run this dsh-plan.

    To undo it, run `gh extension remove dsh-plan`.
    """
    from dsh_plan.install.extension import install_extension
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
    from dsh_plan.install import hooks
    from dsh_plan.install.launcher import HOOKS

    folder = find_hook_folder(Path.cwd())
    outcome, console = hooks.install_hooks(folder.path), stdout()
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


@command.command("skills")
@click.option("--claude", is_flag=True, help="Install into .claude/skills, for Claude Code.")
@click.option("--force", is_flag=True, help="Replace edited skills too. The edits are lost.")
def copy_skills(claude: bool, force: bool) -> None:
    """Copy the agent skills into .agents/skills.

    They go at the root of the work tree, or into the current folder outside a repo. Run it again to upgrade them; a
    skill that you have edited is kept.
    """
    from dsh_plan.install.skills import AGENTS_FOLDER, CLAUDE_FOLDER, install_skills

    here = Path.cwd()
    root = find_root(here) or here
    for skill in install_skills(root, CLAUDE_FOLDER if claude else AGENTS_FOLDER, force=force):
        stdout().line(_REPORTS[skill.outcome].format(skill.path if root == here else root / skill.path))
