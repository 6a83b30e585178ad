"""Records as the JSON in the store's columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from dsh_plan.backlog import Answer, Author, Issue, Judgment, Reading, Stated, Statement
from dsh_plan.model import Block, Json, Ref
from dsh_plan.store.database import dumps, loads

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
    return dumps(_written(sorted(set(refs))))


def load_refs(text: str) -> tuple[Ref, ...]:
    return () if text == "[]" else _parsed(loads(text))


def dump_author(author: Author) -> str:
    return dumps([author.login, author.association, author.bot])


def load_author(text: str) -> Author:
    return _author(*loads(text))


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
    fields: Json = loads(text)
    fields["author"] = _author(*fields["author"])
    for name in ("labels", "assignees"):
        if name in fields:
            fields[name] = tuple(fields[name])
    if "fields" in fields:
        fields["fields"] = tuple(map(tuple, fields["fields"]))
    return fields


def dump_reading(reading: Reading) -> str:
    values = ((key, dump, getattr(reading, name)) for key, (name, dump, _) in _READING.items())
    return dumps({key: dump(value) if dump else value for key, dump, value in values if value})


# Most texts have one of a few readings.
@lru_cache(maxsize=16)
def load_reading(text: str) -> Reading:
    fields = {}
    for key, value in loads(text).items():
        # A later release may read more from a text.
        if key in _READING:
            name, _, load = _READING[key]
            fields[name] = load(value)
    return Reading(**fields)


def _written(refs: Iterable[Ref]) -> list[str]:
    return list(map(str, refs))


def _parsed(refs: Iterable[str]) -> tuple[Ref, ...]:
    return tuple(map(Ref.parse, refs))


# By its key in the column: a field of `Reading`, what makes JSON of it unless it is JSON already, and the way back.
_READING: dict[str, tuple[str, Callable[[Any], Any] | None, Callable[[Any], Any]]] = {
    "statements": (
        "statements",
        lambda statements: [[one.kind, dump_ref(one.ref), one.quote] for one in statements],
        lambda rows: tuple([Statement(kind, load_ref(ref), quote) for kind, ref, quote in rows]),
    ),
    "block": ("block", Block.to_json, Block.from_json),
    "blockError": ("block_error", None, str),
    "files": ("files", None, tuple),
    "closes": ("closes", None, tuple),
    "mentions": ("mentions", None, tuple),
    "hedged": ("hedged", None, tuple),
    "reverts": ("reverts", None, tuple),
    "says": ("says_something", None, bool),
    "concrete": ("is_concrete", None, bool),
    "stated": ("stated", None, lambda rows: tuple(map(Stated._make, rows))),
    "dashboard": ("is_dashboard", None, bool),
    "parent": ("parent", None, int),
    "parts": ("parts", _written, _parsed),
    "ticked": ("ticked", _written, _parsed),
    "moreToDo": ("more_to_do", None, bool),
    "prefixes": ("prefixes", None, tuple),
}
