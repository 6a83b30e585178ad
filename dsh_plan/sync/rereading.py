"""Read the stored texts again, with no network, after the reader or the repo's name has changed."""

from __future__ import annotations

from dsh_plan.model import Repo
from dsh_plan.planner import READER_VERSION
from dsh_plan.store.backlog import changed_readings, replace_readings
from dsh_plan.store.database import Database
from dsh_plan.store.state import SyncState
from dsh_plan.text.references import RepoNames


def reader_stamp(state: SyncState) -> str:
    return " ".join([str(READER_VERSION), *sorted(state.names)])


def reread_if_outdated(database: Database, repo: Repo, state: SyncState) -> bool:
    """Whether it wrote to the store. Call it outside any transaction."""
    with database.reading():
        if database.get("read-with") == reader_stamp(state):
            return False
        from dsh_plan.evidence.reading import read_body, read_comment

        names = RepoNames(tuple(state.names), repo.host)
        changed = changed_readings(
            database,
            lambda body, number, is_pull_request, title: read_body(body, names, number, is_pull_request, title),
            lambda body, number: read_comment(body, names, number),
        )
        rows = list(changed)
    with database.writing(derived=True):
        replace_readings(database, rows)
        database.set("read-with", reader_stamp(state))
    return True
