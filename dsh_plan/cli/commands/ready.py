from __future__ import annotations

import click

from dsh_plan.cli.console import Span, stdout
from dsh_plan.cli.options import narrowing_options, opened, reading_options
from dsh_plan.cli.views.rows import (
    show_duplicates,
    show_header,
    show_more,
    show_narrowing,
    show_packages,
    show_warnings,
)
from dsh_plan.errors import NothingReadyError
from dsh_plan.plan.next import Narrowing
from dsh_plan.text.wording import count

_COLLISIONS_SHOWN = 8


@click.command("ready")
@reading_options
@narrowing_options
@click.option(
    "--disjoint", is_flag=True, help="Only those that share no file with each other or with work in progress."
)
def command(repo: str | None, as_json: bool, offline: bool, refresh: bool, narrowing: Narrowing, disjoint: bool) -> int:
    """List the packages that can start now, best first.

    With none, it exits 3.
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        ready, age = workspace.ready(narrowing, disjoint=disjoint, offline=offline, refresh=refresh), workspace.age()
    console, plan, packages = stdout(), ready.plan, ready.packages
    if as_json:
        console.json(ready.to_json())
    else:
        show_header(console, plan.repo, plan.summary, age)
        show_narrowing(console, narrowing)
        if plan.ready:
            of_all = f"{len(packages):,} of " if disjoint or narrowing.terms() else ""
            title = "Ready side by side" if disjoint else "Ready"
            console.heading(title, Span(f" ({of_all}{count(len(plan.ready), 'package')})", "dim"))
            show_packages(console, packages, plan.issues)
            show_duplicates(console, plan.warnings)
        else:
            console.heading("Nothing is ready.", Span(" `dsh-plan next` says why.", "dim"))
        if ready.collisions:
            console.heading("Take care", Span(" (guesses from likely files)", "dim"))
        for collision in ready.collisions[:_COLLISIONS_SHOWN]:
            console.paragraph(str(collision), "  ")
        show_more(console, len(ready.collisions) - _COLLISIONS_SHOWN, "more, which --json lists")
        if ready.unknown:
            console.line()
            unknown = count(len(ready.unknown), "package")
            console.paragraph(f"Nothing is known about the files of {unknown}, which may clash unseen.")
    show_warnings([one for one in plan.warnings if one not in workspace.notices and not one.issue])
    return 0 if packages else NothingReadyError.exit_status
