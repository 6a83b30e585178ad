from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import stdout
from dsh_plan.gitrepo.worktree import find_root

_REPORTS = {
    "installed": "Installed {}.",
    "current": "{} is up to date.",
    "upgraded": "Upgraded {}.",
    "kept": "{} has been edited, so it was kept. `--force` replaces it.",
    "replaced": "Replaced the edited {}.",
}


@click.command("skills")
@click.option("--claude", is_flag=True, help="Install into .claude/skills, for Claude Code.")
@click.option("--force", is_flag=True, help="Replace edited skills too. The edits are lost.")
def command(claude: bool, force: bool) -> None:
    """Copy the agent skills into .agents/skills.

    They go at the root of the work tree, or into the current folder outside a repo. Run it again to upgrade them; a
    skill that you have edited is kept.
    """
    from dsh_plan.authoring.skills import AGENTS_FOLDER, CLAUDE_FOLDER, install_skills

    here = Path.cwd()
    root = find_root(here) or here
    for skill in install_skills(root, CLAUDE_FOLDER if claude else AGENTS_FOLDER, force=force):
        stdout().line(_REPORTS[skill.outcome].format(skill.path if root == here else root / skill.path))
