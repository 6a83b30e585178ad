"""What was worked out about each issue, so that a cache key needs no text parsed again. All of it can be made anew."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from dsh_plan.backlog import Comment, Issue
from dsh_plan.store.codec import load_author, load_fields, load_reading
from dsh_plan.store.database import Database, decoding, dumps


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


@decoding()
def read_thread(database: Database, number: int) -> Issue:
    """A stored item with its body, its reading and the bodies of all its comments."""
    body, fields, reading = database.run("SELECT body, fields, reading FROM items WHERE number = ?", number).fetchone()
    rows = database.run("SELECT body, id, author, created_at FROM comments WHERE number = ? ORDER BY id", number)
    comments = tuple(Comment(text, id=key, author=load_author(who), created_at=at) for text, key, who, at in rows)
    return Issue(number, body=body, **load_fields(fields), comments=comments, reading=load_reading(reading))
