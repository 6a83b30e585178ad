"""What has been put to a decision model, and what was worked out about each issue on the way. All can be made again."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from dsh_plan.backlog import Comment, Issue
from dsh_plan.store.codec import load_author, load_fields, load_reading
from dsh_plan.store.database import Database, decoding, dumps


class Topic(NamedTuple):
    """A question about one issue, or two with the lower first. If `vouched`, it is asked without a stranger's words."""

    question: str
    issues: tuple[int, ...]
    vouched: bool = False


@dataclass(slots=True)
class Inputs:
    """`source` is a digest of the stored texts, `wording` of the title and body, and `views` of each state.

    `similar` has the number, score and `wording` of the issues most like it, once they have been looked for.
    `partners` are those that it has put forward for merging.
    """

    source: str
    wording: str
    views: dict[str, str]
    mentions: list[int]
    similar: list[tuple[int, float, str]] | None = None
    partners: list[int] = field(default_factory=list)


@decoding()
def read_inputs(database: Database) -> dict[int, Inputs]:
    return {number: Inputs(**json.loads(data)) for number, data in database.run("SELECT number, data FROM dossiers")}


def write_inputs(database: Database, by_issue: Mapping[int, Inputs]) -> None:
    rows = ((dumps(asdict(inputs)), number) for number, inputs in by_issue.items())
    database.run_many("INSERT OR REPLACE INTO dossiers SELECT number, ? FROM items WHERE number = ?", rows)


def read_topics(database: Database) -> set[Topic]:
    """Those about issues that are open. The others are kept for the day that one is reopened."""
    # Not `IN`, for which SQLite would look up every pair of open numbers in the primary key.
    is_open = "EXISTS (SELECT 1 FROM items WHERE number = {})".format
    rows = database.run(f"SELECT * FROM topics WHERE {is_open('one')} AND {is_open('other')}")
    return {Topic(question, tuple(sorted({one, other})), bool(vouched)) for one, other, question, vouched in rows}


def write_topics(database: Database, topics: Iterable[Topic]) -> None:
    if rows := [(topic.issues[0], topic.issues[-1], topic.question, topic.vouched) for topic in topics]:
        database.run_many("INSERT OR REPLACE INTO topics VALUES (?, ?, ?, ?)", rows)
        database.revise()


@decoding()
def read_thread(database: Database, number: int) -> Issue:
    """A stored item with its body, its reading and the bodies of all its comments."""
    body, fields, reading = database.run("SELECT body, fields, reading FROM items WHERE number = ?", number).fetchone()
    rows = database.run("SELECT body, id, author, created_at FROM comments WHERE number = ? ORDER BY id", number)
    comments = tuple(Comment(text, id=key, author=load_author(who), created_at=at) for text, key, who, at in rows)
    return Issue(number, body=body, **load_fields(fields), comments=comments, reading=load_reading(reading))
