"""What the commands that work on a repo share: their options, and opening it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from dsh_plan.cli.console import ProgressBar, complain, stderr

if TYPE_CHECKING:
    from dsh_plan.workspace.repo import Workspace


Function = TypeVar("Function", bound=Callable[..., Any])

repo_option = click.option(
    "-R", "--repo", metavar="[HOST/]OWNER/REPO", help="Work on this repo, in place of the current clone's."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
# For a command that never uses the network, so that a script may pass the flag to it as to any other.
idle_offline_option = click.option("--offline", is_flag=True, expose_value=False, hidden=True)


def reading_options(function: Function) -> Function:
    """`-R`, `--json`, `--offline` and `--refresh`."""
    offline = click.option("--offline", is_flag=True, help="Use the stored issues, and no network.")
    refresh = click.option("--refresh", is_flag=True, help="Sync first, however recent the last sync is.")
    return repo_option(json_option(offline(refresh(function))))


def narrowing_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """`--label`, `--area`, `--milestone` and `--assignee`, which the command gets as one `narrowing`."""

    @click.option("--label", "labels", metavar="NAME", multiple=True, help="Only work with this label. Repeatable.")
    @click.option("--area", "areas", metavar="WORD", multiple=True, help="Only work with this area. Repeatable.")
    @click.option("--milestone", metavar="TITLE", help="Only work in this milestone.")
    @click.option("--assignee", metavar="LOGIN", help="Only work assigned to this user, or to @me.")
    @wraps(function)
    def command(**given: Any) -> Any:
        from dsh_plan.plan.next import Narrowing

        terms = {name: given.pop(name) for name in ("labels", "areas", "milestone", "assignee")}
        return function(narrowing=Narrowing(**terms), **given)

    return command


@contextmanager
def opened(repo: str | None, *, offline: bool = False, refresh: bool = False) -> Iterator[Workspace]:
    """Shows progress while the repo is open. Its notices are printed even if the command fails."""
    if offline and refresh:
        raise click.UsageError("--refresh needs the network, and --offline forbids it. Give one of them.")
    from dsh_plan.workspace.repo import open_repo

    bar = ProgressBar(stderr())
    with open_repo(repo, progress=bar) as workspace:
        try:
            yield workspace
        finally:
            bar.clear()
            for notice in workspace.notices:
                complain("warning", notice.message)


def within(least: int, most: int | None = None) -> Callable[[click.Context, click.Parameter, int | None], int | None]:
    """An option's callback, in place of `click.IntRange`, whose help and errors say `x>=1`."""

    def check(_context: click.Context, _parameter: click.Parameter, number: int | None) -> int | None:
        if number is not None and (number < least or (most is not None and number > most)):
            span = f"of at least {least}" if most is None else f"from {least} to {most}"
            raise click.BadParameter(f"give a number {span}, not {number}.")
        return number

    return check
