"""The ledger of a repo's published drafts. The script writes it; this only reads it.

A line is `NUMBER PATH MARK TEXT`, and has no TEXT in format 1. The number is `?` from just before gh is called until
its answer is known.
"""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from dsh_plan.block.placing import without_blocks
from dsh_plan.disk import MIB, decode, read_file, real
from dsh_plan.drafts.records import Draft, draft_name, plan_name
from dsh_plan.errors import BlockError
from dsh_plan.gitrepo.git import find_root
from dsh_plan.text.forms import composed
from dsh_plan.text.wording import listed, quoted

# The digest of a body that has nothing but a block.
NO_TEXT = "-"

_LINE = re.compile(r"^[# \t]*([1-9][0-9]{0,9}|\?)[ \t]+(\S+)[ \t]+(\S+)[ \t]*(\S*)", re.MULTILINE)
# What filing adds to a text, and what working on the issue changes.
_NOT_COMPARED = re.compile(r"\[[ xX]\]|^Depends on #[0-9]+(?:, #[0-9]+)*\.$", re.MULTILINE)


@dataclass(frozen=True)
class LedgerKey:
    """`mark` is a digest of the file's name and the title, or a module's id. `text` is a digest of the body."""

    path: str
    mark: str
    text: str

    @cached_property
    def file(self) -> str:
        return os.fsdecode(unquote_to_bytes(self.path))

    @cached_property
    def stem(self) -> str:
        return draft_name(self.file)


@dataclass(frozen=True, slots=True)
class LedgerClue:
    """A line that has something in common with a draft. `same_key` is for its path and mark."""

    number: int | None
    is_sure: bool
    same_key: bool
    same_text: bool
    why: str


def digest_of(body: str) -> str:
    with suppress(BlockError):
        body = without_blocks(body)
    words = "".join(_NOT_COMPARED.sub("", composed(body)).split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16] if words else NO_TEXT


def key_of(draft: Draft) -> LedgerKey:
    """The path counts from the top of the work tree, so all clones agree on it. A module's revisions share one key."""
    name = plan_name(draft.lineage.slug, 0) if draft.lineage else Path(draft.name).name
    place = real(Path(draft.name).parent) / name
    root = find_root(place.parent)
    path = place.relative_to(root) if root and place.is_relative_to(root) else place
    mark = draft.lineage.id if draft.lineage else _mark(draft.stem, draft.title)
    return LedgerKey(quote(os.fsencode(path.as_posix())), mark, digest_of(draft.body))


class Ledger:
    def __init__(self, path: Path | None) -> None:
        try:
            text = decode(read_file(path, 16 * MIB), "replace") if path else ""
        except FileNotFoundError:
            text = ""
        self.path = path
        self._root = find_root(Path()) or Path()
        self._lines = [(None if n == "?" else int(n), LedgerKey(*key)) for n, *key in _LINE.findall(text)]
        self.clues = cache(self._clues)

    def issue_of(self, draft: Draft) -> int | None:
        sure = (clue.number for clue in self.clues(draft) if clue.is_sure and clue.number not in draft.not_filed_as)
        return draft.filed_as or next(filter(None, sure), None)

    def settles(self, draft: Draft) -> bool:
        """Whether the draft names its issue, or is as it was when it was filed."""
        same = (clue.number for clue in self.clues(draft) if clue.same_key and clue.same_text)
        return bool(draft.filed_as) or any(number and number not in draft.not_filed_as for number in same)

    def files_of(self, number: int) -> list[Path]:
        return [self._root / key.file for own, key in self._lines if own == number]

    def number_of(self, draft: Draft, name: str) -> int | None:
        """The issue that a name in the draft's `after` has become. One from the draft's own folder comes first."""
        named = {key.path: n for n, key in self._lines if n and key.stem.casefold() == name.casefold()}
        folder = key_of(draft).path.rpartition("/")[0]
        numbers = {number for path, number in named.items() if path.rpartition("/")[0] == folder} or {*named.values()}
        if len(numbers) > 1:
            choices = listed([f"#{number}" for number in sorted(numbers)], "or")
            message = f"{quoted(name)} could be {choices}; give the right number instead, in dependsOn or parent"
            raise draft.fault("after" if name in draft.after else "parent", "unknown-draft", message, name)
        return next(iter(numbers), None)

    def _clues(self, draft: Draft) -> list[LedgerClue]:
        """The closest first, and then the latest."""
        own, clues = key_of(draft), []
        for number, key in reversed(self._lines):
            here, mark, text = key.path == own.path, key.mark == own.mark, key.text == own.text
            title, prose = mark or key.mark == _mark(key.stem, draft.title), text and own.text != NO_TEXT
            if here or title or prose:
                is_module = mark and bool(draft.lineage)
                moved = (mark or not key.text) and not os.path.lexists(self._root / key.file)
                is_sure = is_module or (title and (here or text or moved)) or (here and prose)
                changes = ["title"] * (not title) + ["text"] * (key.text not in ("", own.text))
                why = f"was filed from {key.file}" + (f" with another {listed(changes)}" if changes else "")
                clues.append(LedgerClue(number, is_sure, here and mark, text or not key.text or is_module, why))
        return sorted(clues, key=lambda clue: (not clue.same_key, not clue.same_text))


def _mark(stem: str, title: str) -> str:
    return hashlib.sha256(os.fsencode(stem) + b"\0" + title.encode()).hexdigest()[:16]
