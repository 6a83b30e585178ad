"""Read the stored texts again, with no network, after the reader or the repo's name has changed."""

from __future__ import annotations

from collections.abc import Iterator

from dsh_plan.backlog import Reading
from dsh_plan.model import Repo
from dsh_plan.planner import READER_VERSION
from dsh_plan.store.backlog import Text, read_texts, replace_reading
from dsh_plan.store.database import Database
from dsh_plan.store.state import SyncState, read_state
from dsh_plan.text.references import RepoNames


def reader_stamp(state: SyncState) -> str:
    return " ".join([str(READER_VERSION), *sorted(state.names)])


def reread_if_outdated(database: Database, repo: Repo, state: SyncState | None = None) -> bool:
    """Whether it wrote to the store. Call it outside any transaction."""
    with database.reading():
        state = state or read_state(database)
        if database.get("read-with") == reader_stamp(state):
            return False
        changed = list(_changed_readings(database, RepoNames(tuple(state.names), repo.host)))
    with database.writing(derived=True):
        for text, reading in changed:
            replace_reading(database, text, reading)
        database.set("read-with", reader_stamp(state))
        database.revise()
    return True


def _changed_readings(database: Database, names: RepoNames) -> Iterator[tuple[Text, Reading]]:
    """The others are not kept, so memory does not grow with the length of the threads."""
    from dsh_plan.evidence.reading import read_body, read_comment

    for text in read_texts(database):
        if text.comment_id:
            reading = read_comment(text.body, names, text.number)
        else:
            reading = read_body(text.body, names, text.number, text.is_pull_request)
        if not text.is_read_as(reading):
            yield text, reading
