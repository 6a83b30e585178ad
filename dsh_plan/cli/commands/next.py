from __future__ import annotations

import click

from dsh_plan.cli.console import stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.next import show_next
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.errors import NothingReadyError
from dsh_plan.plan.next import Narrowing


@click.command("next")
@reading_options
@click.option("--label", "labels", metavar="NAME", multiple=True, help="Only work with this label. Repeatable.")
@click.option("--area", "areas", metavar="WORD", multiple=True, help="Only work whose block has this area. Repeatable.")
@click.option("--milestone", metavar="TITLE", help="Only work in this milestone.")
@click.option("--assignee", metavar="LOGIN", help="Only work assigned to this user, or to @me.")
def command(
    repo: str | None,
    as_json: bool,
    offline: bool,
    refresh: bool,
    labels: tuple[str, ...],
    areas: tuple[str, ...],
    milestone: str | None,
    assignee: str | None,
) -> int:
    """Print the package to work on next, and why.

    It syncs first if the stored issues are over five minutes old. With nothing ready, it says why and exits 3.
    """
    login = assignee if assignee in (None, "@me") else str(assignee).removeprefix("@")
    narrowing = Narrowing(labels=labels, areas=areas, milestone=milestone, assignee=login)
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        answer, age = workspace.next(narrowing, offline=offline, refresh=refresh), workspace.age()
    if as_json:
        stdout().json(answer.to_json())
    else:
        show_next(stdout(), answer, age)
    about = answer.package.issues if answer.package and not as_json else ()
    warnings = (one for one in answer.warnings if one.issue in (None, *about) or one.kind == "idle-claim")
    show_warnings([warning for warning in warnings if warning not in workspace.notices])
    return 0 if answer.package else NothingReadyError.exit_status
