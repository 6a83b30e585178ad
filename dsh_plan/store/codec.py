"""Records as the JSON in the store's columns."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from dsh_plan.backlog import Answer, Author, Issue, Judgment, Reading, Stated, Statement
from dsh_plan.model import Block, Json, Ref
from dsh_plan.store.database import dumps

NOTHING_READ = "{}"
# In SQL, whether a row's text says anything about waiting.
HAS_STATEMENTS = "json_type(reading, '$.statements') NOT NULL"
_PLAIN_FIELDS = (
    "title",
    "labels",
    "type",
    "fields",
    "milestone",
    "due",
    "assignees",
    "assigned_to_bot",
    "votes",
    "comment_count",
    "sub_issue_count",
    "reopened",
)
# Few people write most of a repo's issues.
_author = lru_cache(maxsize=1024)(Author)


def dump_ref(ref: Ref | None) -> str | None:
    return str(ref) if ref else None


def load_ref(text: str | None) -> Ref | None:
    return Ref.parse(text) if text else None


def dump_refs(refs: Iterable[Ref]) -> str:
    return dumps([str(ref) for ref in sorted(set(refs))])


def load_refs(text: str) -> tuple[Ref, ...]:
    return () if text == "[]" else tuple(map(Ref.parse, json.loads(text)))


def dump_author(author: Author) -> str:
    return dumps([author.login, author.association, author.bot])


def load_author(text: str) -> Author:
    return _author(*json.loads(text))


def load_judgments(rows: Iterable[list[Any]]) -> tuple[Judgment, ...]:
    """A judgment is a tuple, and so is stored as it is."""
    return tuple(
        Judgment(question, tuple(numbers), answer, Answer(*recorded), *flags)
        for question, numbers, answer, recorded, *flags in rows
    )


def dump_fields(issue: Issue) -> str:
    """What no query looks at, and so has no column of its own."""
    author = [issue.author.login, issue.author.association, issue.author.bot]
    return dumps({"author": author} | {name: value for name in _PLAIN_FIELDS if (value := getattr(issue, name))})


def load_fields(text: str) -> Json:
    """Keyword arguments for `Issue`."""
    fields: Json = json.loads(text)
    fields["author"] = _author(*fields["author"])
    for name in ("labels", "assignees"):
        if name in fields:
            fields[name] = tuple(fields[name])
    if "fields" in fields:
        fields["fields"] = tuple(map(tuple, fields["fields"]))
    return fields


def dump_reading(reading: Reading) -> str:
    values: dict[str, Any] = {
        "statements": [[one.kind, dump_ref(one.ref), one.quote] for one in reading.statements],
        "block": reading.block and reading.block.to_json(),
        "blockError": reading.block_error,
        "files": reading.files,
        "closes": reading.closes,
        "mentions": reading.mentions,
        "hedged": reading.hedged,
        "reverts": reading.reverts,
        "says": reading.says_something,
        "concrete": reading.is_concrete,
        "stated": reading.stated,
        "dashboard": reading.is_dashboard,
        "parent": reading.parent,
        "parts": [str(ref) for ref in reading.parts],
        "ticked": [str(ref) for ref in reading.ticked],
        "moreToDo": reading.more_to_do,
    }
    return dumps({key: value for key, value in values.items() if value})


# Most texts have one of a few readings.
@lru_cache(maxsize=16)
def load_reading(text: str) -> Reading:
    values = json.loads(text)
    return Reading(
        tuple(Statement(kind, load_ref(ref), quote) for kind, ref, quote in values.get("statements", ())),
        Block.from_json(values["block"]) if "block" in values else None,
        values.get("blockError"),
        tuple(values.get("files", ())),
        tuple(values.get("closes", ())),
        mentions=tuple(values.get("mentions", ())),
        hedged=tuple(values.get("hedged", ())),
        reverts=tuple(values.get("reverts", ())),
        says_something="says" in values,
        is_concrete="concrete" in values,
        stated=tuple(Stated(*one) for one in values.get("stated", ())),
        is_dashboard="dashboard" in values,
        parent=values.get("parent"),
        parts=tuple(map(Ref.parse, values.get("parts", ()))),
        ticked=tuple(map(Ref.parse, values.get("ticked", ()))),
        more_to_do="moreToDo" in values,
    )
