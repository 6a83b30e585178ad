"""Whether a plan that a long-running process keeps in memory is still the one that the store would give."""

from __future__ import annotations

from dsh_plan.store.database import Database
from dsh_plan.store.overrides import overrides_serial
from dsh_plan.store.plans import shown_outline
from dsh_plan.store.state import read_state
from dsh_plan.workspace.direct import with_store
from dsh_plan.workspace.repo import Workspace


def stamp(workspace: Workspace) -> object:
    """Equal to an earlier one only if `plan` would give the same. Take it before the plan that it stands for."""
    return with_store(workspace, _stored), workspace.settings


def _stored(database: Database) -> object:
    with database.reading():
        return database.revision, overrides_serial(database), read_state(database), shown_outline(database)
