"""Reaching a workspace's store over a connection of one's own."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from dsh_plan.plan.records import PlanWarning
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.workspace.repo import Workspace

Result = TypeVar("Result")


def with_store(workspace: Workspace, attempt: Callable[[Database], Result]) -> Result:
    """A damaged store is noted, the workspace lets go of it, and `attempt` is made again on the new one."""
    with closing(Database(workspace.store)) as database:
        try:
            return attempt(database)
        except StoreDamaged as damage:
            workspace.notices.append(PlanWarning("damaged-store", str(damage)))
            workspace.close()
            return attempt(database)
