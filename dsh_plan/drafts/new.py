"""Make an issue's text from a title, a body and the values of its block."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dsh_plan.block.given import block_from
from dsh_plan.block.normal import normal_area
from dsh_plan.block.placing import with_block
from dsh_plan.drafts.records import MAX_BODY, MAX_TITLE, draft_name
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Json
from dsh_plan.similar.terms import RELATED
from dsh_plan.text.wording import quoted

if TYPE_CHECKING:
    from dsh_plan.backlog import Match
    from dsh_plan.similar.search import IssueSearch

_MOST_SIMILAR = 5
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class NewDraft:
    """`body` ends in the block. `known_areas` is the vocabulary, and `new_areas` are the block's that it lacks."""

    title: str
    body: str
    block: Block
    known_areas: tuple[str, ...]
    new_areas: tuple[str, ...]
    similar: tuple[Match, ...]
    after: tuple[str, ...] = ()

    def to_json(self) -> Json:
        return {
            "title": self.title,
            "body": self.body,
            "block": self.block.to_json(),
            "knownAreas": list(self.known_areas),
            "newAreas": list(self.new_areas),
            "similar": [match.to_json() for match in self.similar],
        } | ({"after": list(self.after)} if self.after else {})


def make_draft(
    title: str,
    body: str,
    values: Mapping[str, object],
    *,
    vocabulary: Iterable[str],
    known: IssueSearch | None = None,
    after: Iterable[str] = (),
) -> NewDraft:
    """`values` has the block's JSON keys, and replaces any block in the body. Raises `BlockError`, naming the field."""
    title, block = checked_title(title), block_from(values)
    if _NOT_TEXT.search(body):
        raise BlockError("body is not valid text; give it in UTF-8")
    if len(body) > MAX_BODY or len(body := with_block(body, block)) > MAX_BODY:
        raise BlockError(f"body has {len(body):,} characters, and GitHub takes {MAX_BODY:,}; shorten it")
    names = tuple(dict.fromkeys(map(draft_name, after)))
    for name in names:
        if not name or _CONTROL.search(name):
            raise BlockError(f"after {quoted(name)} is not the name of a draft; give its file's name without .md")
    words = tuple(dict.fromkeys(map(normal_area, vocabulary)))
    matches = known.similar(title, body, limit=_MOST_SIMILAR) if known else []
    new = tuple(area for area in block.areas if area not in words)
    return NewDraft(title, body, block, words, new, tuple(one for one in matches if one.score >= RELATED), names)


def checked_title(given: str) -> str:
    title = given.strip().replace("\t", " ")
    if not title:
        raise BlockError("title is empty; say in one line what the issue is about")
    if _CONTROL.search(title):
        raise BlockError(f"title {quoted(title)} holds a line break or a control character; keep it to one plain line")
    if len(title) > MAX_TITLE:
        raise BlockError(f"title has {len(title):,} characters; shorten it to {MAX_TITLE}")
    return title
