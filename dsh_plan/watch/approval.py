"""Telling the user that an agent has a package to propose."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing

from dsh_plan.errors import StoreError
from dsh_plan.notify import send
from dsh_plan.notify.log import log_path, write_log
from dsh_plan.store.announced import forget_proposal, note_proposal
from dsh_plan.store.database import Database
from dsh_plan.watch.events import proposal
from dsh_plan.workspace.repo import Workspace

_BUSY_SECONDS = 5.0


def announce_proposal(workspace: Workspace, package_id: str, titles: Mapping[int, str]) -> None:
    """Send `approval`, if no agent was handed this package before. `titles` are its issues'. It never raises."""
    try:
        with closing(Database(workspace.store, _BUSY_SECONDS)) as database:
            with database.writing():
                first = note_proposal(database, package_id)
            if first and send([proposal(package_id, titles)], workspace.repo.slug).worth_retrying:
                with database.writing():
                    forget_proposal(database, package_id)
    except StoreError as error:
        write_log(log_path(), f"failed: {error} [approval] {package_id}")
