from __future__ import annotations

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from dsh_plan.cli.console import stdout

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, issues and packages.

    For bash, put this in ~/.bashrc: eval "$(dsh-plan completion bash)"
    """
    stdout().write(_SHELLS[shell](context.find_root().command, {}, "dsh-plan", "_DSH_PLAN_COMPLETE").source() + "\n")
