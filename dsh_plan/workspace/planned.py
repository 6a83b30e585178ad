"""Refuse a number that is not one of the plan's issues, and say what it is instead."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from dsh_plan.errors import RefusalError
from dsh_plan.store.items import Items
from dsh_plan.workspace.changing import require_open
from dsh_plan.workspace.upkeep import Upkeep


def require_planned(upkeep: Upkeep, numbers: Sequence[int], planned: Mapping[int, object]) -> None:
    if absent := [number for number in numbers if number not in planned]:
        with upkeep.database.reading():
            stored = Items(upkeep.database).known(absent)
        # Only what is open is stored, and every open issue is planned.
        if pull := min(stored, default=None):
            raise RefusalError(f"#{pull} is a pull request, and only issues are planned.", "Name its issue instead.")
        require_open(upkeep, absent, planned)
