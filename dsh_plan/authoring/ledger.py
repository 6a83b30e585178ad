"""The ledger of a repo's published drafts. The script writes it; this only reads it.

A line is `NUMBER PATH MARK`. The number is `?` from just before gh is called until its answer is known.
"""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from dsh_plan.authoring.plans import plan_name
from dsh_plan.authoring.records import Draft, DraftError, draft_name
from dsh_plan.disk import decode, real
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.model import Repo
from dsh_plan.text.wording import listed, quoted

FOLDER, SUFFIX = "published", ".ledger"

_LINE = re.compile(r"^[# \t]*([1-9][0-9]{0,9}|\?)[ \t]+(\S+)[ \t]+(\S+)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Key:
    """Either part identifies a draft: `path` outlasts a new title, and `mark` a move to another folder."""

    path: str
    mark: str

    @property
    def file(self) -> str:
        return os.fsdecode(unquote_to_bytes(self.path))


def key_of(draft: Draft) -> Key:
    """The path counts from the top of the work tree, so all clones agree on it. A module's revisions share one key."""
    name = plan_name(draft.lineage.slug, 0) if draft.lineage else Path(draft.name).name
    place = real(Path(draft.name).parent) / name
    root = find_root(place.parent)
    path = place.relative_to(root) if root and place.is_relative_to(root) else place
    mark = draft.lineage.id if draft.lineage else _mark(draft.stem, draft.title)
    return Key(quote(os.fsencode(path.as_posix())), mark)


def ledger_path(data_folder: Path, repo: Repo) -> Path:
    return data_folder / FOLDER / repo.host / repo.owner / f"{repo.name}{SUFFIX}"


class Ledger:
    def __init__(self, path: Path | None) -> None:
        try:
            text = decode(path.read_bytes(), "replace") if path else ""
        except FileNotFoundError:
            text = ""
        self._lines = {Key(place, mark): number for number, place, mark in _LINE.findall(text)}
        self._numbers = {key: int(number) for key, number in self._lines.items() if number != "?"}
        self._gone_from = cache(self._gone)

    def find(self, key: Key) -> tuple[Key, int] | None:
        """The entry for a draft: by its path if there is one, or else by its mark."""
        entries = list(reversed(self._numbers.items()))
        by_mark = next((entry for entry in entries if entry[0].mark == key.mark), None)
        return next((entry for entry in entries if entry[0].path == key.path), by_mark)

    def key_before_rename(self, draft: Draft) -> Key | None:
        """For a draft with no line of its own, a line with its title whose file is gone."""
        own = key_of(draft)
        if draft.lineage or any(key.path == own.path or key.mark == own.mark for key in self._lines):
            return None
        gone = self._gone_from(find_root(Path(draft.name).parent) or Path())
        return next((key for key, stem in gone if key.mark == _mark(stem, draft.title)), None)

    def issue_of(self, draft: Draft) -> int | None:
        entry = self.find(self.key_before_rename(draft) or key_of(draft))
        return entry[1] if entry else None

    def number_of(self, draft: Draft, name: str) -> int | None:
        """The issue that a name in the draft's `after` has become. One from the draft's own folder comes first."""
        named = {key.path: n for key, n in self._numbers.items() if draft_name(key.file).casefold() == name.casefold()}
        folder = key_of(draft).path.rpartition("/")[0]
        numbers = {number for path, number in named.items() if path.rpartition("/")[0] == folder} or {*named.values()}
        if len(numbers) > 1:
            choices = listed([f"#{number}" for number in sorted(numbers)], "or")
            cause = f"{draft.name} is after {quoted(name)}, which could be {choices}."
            raise DraftError(cause, "Put the right number in the block's dependsOn instead.")
        return next(iter(numbers), None)

    def _gone(self, root: Path) -> list[tuple[Key, str]]:
        """The lines, with their stems, of the issues that have no file left."""
        here = {number for key, number in self._lines.items() if os.path.lexists(root / key.file)}
        return [(key, draft_name(key.file)) for key, number in reversed(self._lines.items()) if number not in here]


def _mark(stem: str, title: str) -> str:
    return hashlib.sha256(os.fsencode(stem) + b"\0" + title.encode()).hexdigest()[:16]
