"""Issue numbers and package ids for the shell's completion, from the stored plan."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dsh_plan.cli.cells import cut, safe
from dsh_plan.errors import DshPlanError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_MOST = 200
# The packages that each command can take.
_STATUSES = {"start": ("ready",), "done": ("in_progress",), "stop": ("in_progress", "done")}


def issues(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    mark = "#" if typed.startswith("#") else ""
    return _items([(f"{mark}{number}", title) for number, _, _, title in _stored(context)], typed)


def packages(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """Ids; or issue numbers, once the user has begun one."""
    rows = [row for row in _stored(context) if row[2] in _STATUSES[context.command.name or ""]]
    by_number = typed[:1].isdigit()
    return _items([(str(number) if by_number else package or "", title) for number, package, _, title in rows], typed)


def _stored(context: click.Context) -> list[tuple[int, str | None, str, str]]:
    """Completion never syncs, complains, or makes, migrates or moves a store."""
    from dsh_plan.store.plans import read_titles
    from dsh_plan.store.readonly import reading_only
    from dsh_plan.workspace.repo import open_repo

    try:
        with open_repo(context.params.get("repo")) as workspace, reading_only(workspace.store) as database:
            return read_titles(database) if database else []
    except (DshPlanError, OSError):
        return []


def _items(choices: list[tuple[str, str]], typed: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    titles: dict[str, str] = {}
    for value, title in choices:
        if value.startswith(typed) and len(titles) < _MOST:
            titles.setdefault(value, title)
    return [CompletionItem(value, help=cut(safe(title), 60)) for value, title in titles.items()]
