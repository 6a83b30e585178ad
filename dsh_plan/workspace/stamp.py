"""Whether a plan that a long-running process keeps in memory is still the one that the store would give."""

from __future__ import annotations

from contextlib import closing

from dsh_plan.planner.records import PlanWarning
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.store.overrides import overrides_serial
from dsh_plan.store.plans import shown_outline
from dsh_plan.store.state import read_state
from dsh_plan.workspace.repo import Workspace


def stamp(workspace: Workspace) -> object:
    """Equal to an earlier one only if `plan` would give the same. Take it before the plan that it stands for."""
    try:
        with closing(Database(workspace.store)) as database, database.reading():
            stored = database.revision, overrides_serial(database), read_state(database), shown_outline(database)
    except StoreDamaged as damage:
        workspace.notices.append(PlanWarning("damaged-store", str(damage)))
        workspace.close()
        return object()
    return *stored, workspace.settings
