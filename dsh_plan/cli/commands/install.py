from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.gitrepo.git import find_root
from dsh_plan.install import hooks
from dsh_plan.install.extension import install_extension
from dsh_plan.install.launcher import HOOKS
from dsh_plan.install.skills import AGENTS_FOLDER, CLAUDE_FOLDER, install_skills
from dsh_plan.settings.places import data_folder
from dsh_plan.text.wording import listed

_REPORTS = {
    "installed": "Installed {}.",
    "current": "{} is up to date.",
    "upgraded": "Upgraded {}.",
    "kept": "{} has been edited, so it was kept. `--force` replaces it.",
    "replaced": "Replaced the edited {}.",
}


@click.group("install")
def install() -> None:
    """Connect dsh-plan to another tool."""


@install.command("gh")
def install_gh() -> None:
    """Make `gh dsh-plan` run this dsh-plan.

    To undo it, run `gh extension remove dsh-plan`.
    """
    folder = install_extension(data_folder())
    stdout().line(f"The gh extension is installed, from {folder}. Try: gh dsh-plan next")


@install.command("hooks")
def install_hooks() -> None:
    """Check drafts and messages at each commit, with plain git hooks.

    It needs neither pre-commit nor prek. A hook that is already there keeps running. To undo it, run `dsh-plan
    uninstall hooks`.
    """
    folder = hooks.find_hook_folder(Path.cwd())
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


@install.command("skills")
@click.option("--claude", is_flag=True, help="Install into .claude/skills, for Claude Code.")
@click.option("--force", is_flag=True, help="Replace edited skills too. The edits are lost.")
def copy_skills(claude: bool, force: bool) -> None:
    """Copy the agent skills into .agents/skills.

    They go at the root of the work tree, or into the current folder outside a repo. Run it again to upgrade them; a
    skill that you have edited is kept.
    """
    here = Path.cwd()
    root = find_root(here) or here
    for skill in install_skills(root, CLAUDE_FOLDER if claude else AGENTS_FOLDER, force=force):
        stdout().line(_REPORTS[skill.outcome].format(skill.path if root == here else root / skill.path))


@click.group("uninstall")
def uninstall() -> None:
    """Undo `install hooks`."""


@uninstall.command("hooks")
def uninstall_hooks() -> None:
    """Remove the plain git hooks, and put the earlier ones back."""
    folder, console = hooks.find_hook_folder(Path.cwd()), stdout()
    # core.hooksPath may have been set after the hooks were installed.
    outcomes = {path: hooks.uninstall_hooks(path) for path in dict.fromkeys([folder.path, folder.usual])}
    if not any(outcome.removed for outcome in outcomes.values()):
        console.line(f"dsh-plan has no hooks in {folder.path}.")
    for path, outcome in outcomes.items():
        if outcome.removed:
            console.line(f"Removed dsh-plan's {listed(outcome.removed)} from {path}.")
        if outcome.restored:
            console.line(f"Put back your {listed(outcome.restored)}.")
        for file in outcome.stranded:
            cause = f"{file} stays where it is, since another {file.name} has taken its place."
            complain("warning", f"{cause} Move or delete it.")
