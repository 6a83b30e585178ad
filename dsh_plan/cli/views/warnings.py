"""A plan's warnings, on stderr."""

from __future__ import annotations

from collections.abc import Sequence

from dsh_plan.cli.console import complain
from dsh_plan.planner.records import PlanWarning

_SHOWN = 5


def show_warnings(warnings: Sequence[PlanWarning], *, everything: bool = False) -> None:
    shown = warnings if everything or len(warnings) <= _SHOWN + 1 else warnings[:_SHOWN]
    for warning in shown:
        complain("warning", f"{warning.message} [{warning.kind}]")
    if hidden := len(warnings) - len(shown):
        complain("warning", f"There are {hidden:,} more. `dsh-plan plan --all` shows them.")
