from __future__ import annotations

from typing import Any

import click

from dsh_plan.cli.changing import issues_argument, run_change
from dsh_plan.cli.opening import reading_options


@click.command("feedback")
@click.argument("question")
@issues_argument
@click.option("--answer", metavar="VALUE", help="The right answer.")
@click.option("--remove", is_flag=True, help="Take your answer back.")
@reading_options
def command(question: str, issues: tuple[str, ...], answer: str | None, remove: bool, **shared: Any) -> None:
    """Correct a judgment of the decision model.

    The plan goes by your answer from then on. `dsh-plan why` shows an issue's judgments.

    \b
    size N               S, M or L
    importance N         low, medium or high
    actionable N         yes or no
    merge N M            yes or no
    direction N M        the issue that goes first, or none
    still_blocked N M    yes or no: whether N still waits for M
    """
    if remove == (answer is not None):
        raise click.UsageError("Give either --answer VALUE or --remove.")
    run_change(lambda workspace: workspace.feedback(question, *issues, answer=answer), **shared)
