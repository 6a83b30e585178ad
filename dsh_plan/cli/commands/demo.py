from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from dsh_plan.cli.commands.board import run_board, serving_options
from dsh_plan.cli.console import Span, stdout
from dsh_plan.cli.options import json_option
from dsh_plan.cli.views.groom import show_closable, show_grooming
from dsh_plan.cli.views.next import show_next
from dsh_plan.cli.views.plan import show_plan


@click.command("demo")
@click.option("--board", is_flag=True, help="Open it on the board instead.")
@serving_options
@json_option
def command(board: bool, port: int | None, no_open: bool, as_json: bool) -> None:
    """Show `plan`, `next` and `groom` for a small made-up backlog.

    It needs no repo, token or network, and stores nothing.
    """
    if board and as_json:
        raise click.UsageError("--board opens a page, and --json prints the plan. Give one of them.")
    if not board and (no_open or port is not None):
        raise click.UsageError("--port and --no-open are for the board. Add --board.")
    if board:
        from dsh_plan.board.source import demo_source

        with demo_source() as source:
            run_board(lambda: source, port, no_open)
        return
    from dsh_plan.groom.closable import count_closable
    from dsh_plan.groom.grooming import groom
    from dsh_plan.workspace.demo import demo_backlog, open_demo
    from dsh_plan.workspace.memory import build_plan, choose_next

    console, plan = stdout(), build_plan(demo_backlog())
    if as_json:
        console.json(plan.to_json())
        return
    with TemporaryDirectory() as folder, open_demo(Path(folder)) as workspace:
        grooming, closable = groom(workspace, offline=True), count_closable(workspace, plan)
    console.line(Span("$ dsh-plan plan", "dim"))
    show_plan(console, plan, 0)
    show_closable(console, closable)
    console.line()
    console.line(Span("$ dsh-plan next", "dim"))
    show_next(console, choose_next(plan), 0)
    console.line()
    console.line(Span("$ dsh-plan groom", "dim"))
    show_grooming(console, replace(grooming, notes=()), 0)
    console.line()
    console.paragraph(Span("These issues are made up. For your own, run `dsh-plan next` in a clone.", "dim"))
