from __future__ import annotations

import click

from dsh_plan.cli.console import Span, stdout
from dsh_plan.cli.opening import json_option
from dsh_plan.cli.views.next import show_next
from dsh_plan.cli.views.plan import show_plan


@click.command("demo")
@json_option
def command(as_json: bool) -> None:
    """Show `plan` and `next` for a small made-up backlog.

    It needs no repo, token or network, and stores nothing.
    """
    from dsh_plan.workspace.demo import demo_backlog
    from dsh_plan.workspace.memory import build_plan, choose_next

    console, plan = stdout(), build_plan(demo_backlog())
    if as_json:
        console.json(plan.to_json())
        return
    console.line(Span("$ dsh-plan plan", "dim"))
    show_plan(console, plan, 0)
    console.line()
    console.line(Span("$ dsh-plan next", "dim"))
    show_next(console, choose_next(plan), 0)
    console.line()
    console.paragraph(Span("These issues are made up. For your own, run `dsh-plan next` in a clone.", "dim"))
