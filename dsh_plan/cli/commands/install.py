from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, show_document, stderr, stdout
from dsh_plan.gitrepo.git import find_root
from dsh_plan.install import hooks, managers
from dsh_plan.install.extension import install_extension
from dsh_plan.install.launcher import HOOKS
from dsh_plan.install.skills import AGENTS_FOLDER, CLAUDE_FOLDER, install_skills
from dsh_plan.programs import find_program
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
    """Check drafts and messages at each commit.

    It goes through your hook manager, if you have one. A hook that is already there keeps running.
    """
    folder = hooks.find_hook_folder(Path.cwd())
    if manager := managers.manager_in_charge(folder):
        _install_through(manager, folder)
        return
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


def _install_through(manager: managers.Manager, folder: hooks.HookFolder) -> None:
    missing = [stage for stage in HOOKS if stage not in manager.stages()]
    if not missing:
        stdout().line(f"{manager.name} is set up to run dsh-plan already.")
    elif manager.name == "husky":
        changed = [str(path.relative_to(folder.root)) for path in managers.add_to_husky(manager, folder.root)]
        stdout().line(f"This repo uses husky, so a line was added to {listed(changed)}. Commit them to share it.")
        stdout().line("To undo it, run: dsh-plan uninstall hooks")
        # An earlier version's scripts would check everything twice, until husky wipes them.
        if folder.path.name == "_":
            hooks.uninstall_hooks(folder.path)
    else:
        place = "the repos in " * (manager.name == "pre-commit") + str(manager.files[0].relative_to(folder.root))
        stderr().line(f"This repo uses {manager.name}, so nothing was installed. Merge these lines into {place}:")
        show_document(manager.lines(missing) + "\n")
    if idle := [stage for stage in HOOKS if stage not in manager.called_at(folder.path)]:
        cause = f"Git does not call {manager.name} at {listed(idle, 'or')} yet."
        complain("warning", f"{cause} {manager.how_to_start(idle)}")
    if not find_program("dsh-plan"):
        complain("warning", f"{manager.name} will look for dsh-plan on PATH, which lacks it. Add its folder to PATH.")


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
    """Remove the hooks, and put any earlier ones back."""
    folder, console = hooks.find_hook_folder(Path.cwd()), stdout()
    # core.hooksPath may have been set after the hooks were installed.
    outcomes = {path: hooks.uninstall_hooks(path) for path in dict.fromkeys([folder.path, folder.usual])}
    managed = [manager for manager in managers.find_managers(folder) if manager.stages()]
    for manager in managed:
        for path in managers.remove_from_husky(manager, folder.root) if manager.name == "husky" else ():
            console.line(f"Removed dsh-plan's line from {path.relative_to(folder.root)}.")
        if left := [str(path) for path in manager.files if managers.stages_in(path)]:
            complain("warning", f"{manager.name} still runs dsh-plan. Take its lines out of {listed(left)}.")
    if not managed and not any(outcome.removed for outcome in outcomes.values()):
        console.line(f"dsh-plan has no hooks in {folder.path}.")
    for path, outcome in outcomes.items():
        if outcome.removed:
            console.line(f"Removed dsh-plan's {listed(outcome.removed)} from {path}.")
        if outcome.restored:
            console.line(f"Put back your {listed(outcome.restored)}.")
        for file in outcome.stranded:
            cause = f"{file} stays where it is, since another {file.name} has taken its place."
            complain("warning", f"{cause} Move or delete it.")
