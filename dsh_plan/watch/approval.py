"""Telling the user that an agent has a package to propose."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import closing

from dsh_plan.errors import StoreError
from dsh_plan.notify import Event, send
from dsh_plan.notify.log import log_path, write_log
from dsh_plan.store.announced import note_proposal
from dsh_plan.store.database import Database
from dsh_plan.watch.events import body
from dsh_plan.workspace.repo import Workspace

_BUSY_SECONDS = 5.0


def announce_proposal(workspace: Workspace, package_id: str, titles: Iterable[str] | Mapping[int, str]) -> None:
    """Send `approval`, if no agent was handed this package before. `titles` are its issues'. It never raises."""
    try:
        with closing(Database(workspace.store, _BUSY_SECONDS)) as database, database.writing():
            first = note_proposal(database, package_id)
    except StoreError as error:
        write_log(log_path(), f"failed: {error} [approval] {package_id}")
        return
    if first:
        lines = [f"#{n} {title}" for n, title in titles.items()] if isinstance(titles, Mapping) else list(titles)
        send([Event("approval", f"an agent proposes {package_id}", body(lines))], workspace.repo.slug)
