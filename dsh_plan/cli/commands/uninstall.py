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
    from dsh_plan.hooks import plain

    folder = find_hook_folder(Path.cwd()).path
    outcome, console = plain.uninstall_hooks(folder), stdout()
    if outcome.removed:
        console.line(f"Removed dsh-plan's {listed(outcome.removed)} from {folder}.")
    else:
        console.line(f"dsh-plan has no hooks in {folder}.")
    if outcome.restored:
        console.line(f"Put back your {listed(outcome.restored)}.")
    for path in outcome.stranded:
        complain(
            "warning", f"{path} stays where it is, since another {path.name} has taken its place. Move or delete it."
        )
