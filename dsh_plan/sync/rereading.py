"""Read the stored texts again, with no network, after the reader or the repo's name has changed."""

from __future__ import annotations

from dsh_plan.model import Repo
from dsh_plan.planner import READER_VERSION
from dsh_plan.store.backlog import read_texts, replace_reading
from dsh_plan.store.database import Database
from dsh_plan.store.state import SyncState, read_state


def reader_stamp(state: SyncState) -> str:
    return " ".join([str(READER_VERSION), *sorted(state.names)])


def reread_if_outdated(database: Database, repo: Repo) -> None:
    with database.reading():
        state = read_state(database)
        if database.get("read-with") == reader_stamp(state):
            return
        texts = list(read_texts(database))
    from dsh_plan.planner.reading import read_body, read_comment
    from dsh_plan.text.references import Home

    home = Home(tuple(state.names), repo.host)
    readings = [
        read_comment(text.body, home, text.number)
        if text.comment_id
        else read_body(text.body, home, text.number, text.is_pull_request)
        for text in texts
    ]
    with database.writing():
        for text, reading in zip(texts, readings, strict=True):
            replace_reading(database, text, reading)
        database.set("read-with", reader_stamp(state))
        database.revise()
