from __future__ import annotations

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.graph import advice, as_dot, as_mermaid
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.plan.diagram import diagram_of

_LANGUAGES = {"mermaid": as_mermaid, "dot": as_dot}


@click.command("graph")
@reading_options
@click.option(
    "--format",
    "language",
    type=click.Choice(list(_LANGUAGES), case_sensitive=False),
    default="mermaid",
    help="Mermaid (the default), or dot for Graphviz.",
)
@click.option("--connected", is_flag=True, help="Leave out what neither waits nor is waited for.")
def command(repo: str | None, as_json: bool, offline: bool, refresh: bool, language: str, connected: bool) -> None:
    """Print the packages and their dependencies as a diagram.

    Arrows lead from a blocker to what waits for it, and the longest chain is marked.

    For a picture: dsh-plan graph --format dot | dot -Tsvg > plan.svg
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        plan = workspace.plan(offline=offline, refresh=refresh)
    whole = diagram_of(plan)
    shown = whole.connected() if connected else whole
    if as_json:
        stdout().json(shown.to_json())
    else:
        text = _LANGUAGES[language](shown)
        stdout().write(text)
        for message in advice(whole, shown, text if language == "mermaid" else None):
            complain("warning", message)
    show_warnings([one for one in plan.warnings if one not in workspace.notices and not one.issue])
