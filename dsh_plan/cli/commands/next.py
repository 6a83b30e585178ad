from __future__ import annotations

import click

from dsh_plan.cli.console import stdout
from dsh_plan.cli.options import narrowing_options, opened, reading_options
from dsh_plan.cli.views.next import show_next
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.errors import NothingReadyError
from dsh_plan.plan.next import Narrowing


@click.command("next")
@reading_options
@narrowing_options
def command(repo: str | None, as_json: bool, offline: bool, refresh: bool, narrowing: Narrowing) -> int:
    """Print the package to work on next, and why.

    It syncs first if the stored issues are over five minutes old. With nothing ready, it says why and exits 3.
    """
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
