from __future__ import annotations

import click

from dsh_plan.cli.commands import install_skills
from dsh_plan.cli.console import stdout
from dsh_plan.github.extension import install_extension
from dsh_plan.settings.places import data_folder


@click.group("install")
def command() -> None:
    """Connect dsh-plan to another tool."""


@command.command("gh")
def install_gh() -> None:
    """Make `gh dsh-plan` run this dsh-plan.

    To undo it, run `gh extension remove dsh-plan`.
    """
    folder = install_extension(data_folder())
    stdout().line(f"The gh extension is installed, from {folder}. Try: gh dsh-plan next")


command.add_command(install_skills.command)
