"""What ties an open or recently closed issue to others. It is read from a store of any format, without a plan."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from dsh_plan.backlog import Author
from dsh_plan.store.codec import load_author, load_fields, load_reading, load_refs
from dsh_plan.store.database import Database


class Tied(NamedTuple):
    """`relatives` are its parents, its parts and what it waits for or blocks. `files` are those of its block."""

    number: int
    title: str
    body: str
    author: Author
    ending: str | None
    mentions: tuple[int, ...]
    parents: set[int]
    relatives: set[int]
    files: set[str]


def read_tied(database: Database, number: int) -> Tied:
    """The issue must be stored."""
    sql = "SELECT fields, blockers, parent, reading, body FROM items WHERE number = ?"
    if row := database.run(sql, number).fetchone():
        fields, refs, ending = load_fields(row[0]), list(load_refs(row[1])), None
        title, author = fields.get("title", ""), fields["author"]
    else:
        sql = "SELECT title, author, ending, parent, reading, body FROM closed WHERE number = ?"
        row = database.run(sql, number).fetchone()
        title, author, refs, ending = row[0], load_author(row[1]), [], row[2]
    reading, body = load_reading(row[-2]), row[-1]
    refs += [*reading.parts, *reading.ticked, *(one.ref for one in reading.statements if one.ref)]
    parents, block = {parent for parent in (row[-3], reading.parent) if parent}, reading.block
    relatives = parents.union((ref.number for ref in refs if not ref.repo), block.depends_on if block else ())
    files = set(block.files if block else ())
    return Tied(number, title, body, author, ending, reading.mentions, parents, relatives, files)


def has_edge(database: Database, one: int, other: int) -> bool:
    """Whether either waits for the other in the stored plan, which also knows of comments and of `depend`."""
    sql = """SELECT 1 FROM plan_issues, json_each(data, '$.blockedBy') WHERE number = ?
             AND json_extract(value, '$.issue') = ? AND json_extract(value, '$.repo') IS NULL"""
    return bool(database.column(sql, one, other) or database.column(sql, other, one))


def listers(database: Database) -> dict[int, set[int]]:
    """By issue, the open issues whose task lists hold it."""
    found = defaultdict(set)
    sql = """SELECT number, reading FROM items
             WHERE NOT is_pull_request AND (instr(reading, '"parts":') OR instr(reading, '"ticked":'))"""
    for number, text in database.run(sql):
        reading = load_reading(text)
        for ref in (*reading.parts, *reading.ticked):
            if not ref.repo:
                found[ref.number].add(number)
    return dict(found)
