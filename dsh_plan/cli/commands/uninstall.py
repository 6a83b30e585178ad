from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.text.wording import listed


@click.group("uninstall")
def command() -> None:
    """Undo `install hooks`."""


@command.command("hooks")
def uninstall_hooks() -> None:
    """Remove the plain git hooks, and put the earlier ones back."""
    from dsh_plan.gitrepo.hook_folder import find_hook_folder
    from dsh_plan.install import hooks

    folder, console = find_hook_folder(Path.cwd()), stdout()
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
