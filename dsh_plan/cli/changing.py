"""What the commands that change the plan share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from dsh_plan.cli import completing
from dsh_plan.cli.console import stdout
from dsh_plan.cli.opening import opened
from dsh_plan.cli.views.outcome import show_outcome
from dsh_plan.cli.views.warnings import show_warnings

if TYPE_CHECKING:
    from dsh_plan.workspace.changing import Outcome
    from dsh_plan.workspace.repo import Workspace

issues_argument = click.argument(
    "issues", metavar="ISSUE...", nargs=-1, required=True, shell_complete=completing.issues
)
package_argument = click.argument(
    "package", metavar="[PACKAGE|ISSUE]", required=False, shell_complete=completing.packages
)


def run_change(
    change: Callable[[Workspace], Outcome], repo: str | None, as_json: bool, offline: bool, refresh: bool
) -> None:
    """It syncs only if asked to, or if there is no plan to change yet."""
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        if refresh or not (offline or workspace.has_issues()):
            workspace.sync()
        outcome = change(workspace)
    if as_json:
        stdout().json(outcome.to_json())
    else:
        show_outcome(stdout(), outcome)
        show_warnings(outcome.warnings)
