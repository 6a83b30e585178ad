"""Make an issue's text from a title, a body and the values of its block, and save it as a draft file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from dsh_plan.backlog import Match
from dsh_plan.block import read_block
from dsh_plan.block.given import block_from
from dsh_plan.block.placing import with_block
from dsh_plan.code.search import FileSearch, LikelyFile
from dsh_plan.disk import write_atomically
from dsh_plan.drafts.files import create_file, read_text, stream_text
from dsh_plan.drafts.front_matter import read_front_matter, render_draft
from dsh_plan.drafts.records import MAX_BODY, MAX_TITLE, Draft, DraftError, draft_name
from dsh_plan.drafts.surroundings import Surroundings
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Json
from dsh_plan.similar.terms import RELATED
from dsh_plan.text.wording import listed, quoted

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
    likely_files: tuple[LikelyFile, ...] = ()
    closed: tuple[Match, ...] = ()

    def to_json(self) -> Json:
        return {
            "title": self.title,
            "body": self.body,
            "block": self.block.to_json(),
            "knownAreas": list(self.known_areas),
            "newAreas": list(self.new_areas),
            "similar": [match.to_json() for match in self.similar],
            "closed": [match.to_json() for match in self.closed],
            "likelyFiles": [one.to_json() for one in self.likely_files],
        } | ({"after": list(self.after)} if self.after else {})

    def file_text(self, source: Draft) -> str:
        """With the rest of the source's front matter."""
        return render_draft(replace(source, title=self.title, body=self.body, after=self.after))

    def losses(self, source: Draft) -> Iterator[str]:
        """A warning for each part of the source that is not carried over."""
        if (old := read_block(source.body)).line and old.block != self.block:
            yield f"The new block replaces the one in {source.name}, and keeps none of its values."
        if source.ignored:
            yield f"Left out of the front matter: {listed([quoted(key) for key in source.ignored])}."


def new_draft(
    title: str,
    body: str,
    values: Mapping[str, object],
    surroundings: Surroundings,
    files: FileSearch,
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
    words = tuple(one.area for one in surroundings.vocabulary())
    matches = surroundings.search.similar(title, body, limit=_MOST_SIMILAR)
    new = tuple(area for area in block.areas if area not in words)
    similar = tuple(one for one in matches if one.score >= RELATED)
    closed = tuple(surroundings.search.closed_twins(title, body))
    return NewDraft(title, body, block, words, new, similar, names, files.offered(title, body, block.files), closed)


def checked_title(given: str) -> str:
    title = given.strip().replace("\t", " ")
    if not title:
        raise BlockError("title is empty; say in one line what the issue is about")
    if _CONTROL.search(title):
        raise BlockError(f"title {quoted(title)} holds a line break or a control character; keep it to one plain line")
    if len(title) > MAX_TITLE:
        raise BlockError(f"title has {len(title):,} characters; shorten it to {MAX_TITLE}")
    return title


def read_source(name: str | None, stdin: BinaryIO | None) -> Draft:
    """The text that goes above the block, with any front matter. The name `-` is standard input."""
    if name == "-":
        return read_front_matter(stream_text(stdin, "standard input"), "standard input")
    return read_front_matter(read_text(Path(name)), name) if name else Draft()


def checked_target(name: str, force: bool) -> Path:
    path = Path(name)
    if name.endswith(("/", os.sep)) or (os.path.lexists(path) and not path.is_file()):
        raise DraftError(f"{name} is not a file.", "Give -o the name of a new file, such as issues/login.md.")
    if path.exists() and not force:
        raise DraftError(f"{name} exists.", "Choose another name, or add --force to replace it.")
    return path


def save_draft(path: Path, draft: NewDraft, source: Draft, force: bool) -> None:
    if draft_name(path.name) in draft.after:
        raise DraftError(f"{path} cannot be after itself.", "Give --after the drafts to file first.")
    try:
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        if force and path.exists():
            write_atomically(path, draft.file_text(source), path.stat().st_mode & 0o777)
        else:
            create_file(path, draft.file_text(source))
    except OSError as error:
        raise DraftError(f"Cannot write {path}: {error.strerror}.", "Give -o another path.") from None
