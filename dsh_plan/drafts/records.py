"""A draft as data."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from dsh_plan.errors import DshPlanError

# GitHub's limits, in characters.
MAX_TITLE, MAX_BODY = 256, 65536
KEYS = ("title", "labels", "milestone", "assignees", "type", "parent", "after", "filed-as")
_ISSUE = re.compile(r"[1-9][0-9]{0,9}|https?://\S+/issues/[0-9]+")


class DraftError(DshPlanError):
    """A draft cannot be read, or drafts cannot be put in order."""


class DraftFault(DraftError):
    """What is wrong at a line of one draft, under the linter's name for it. `word` is the text to underline there."""

    def __init__(self, name: str, line: int, rule: str, message: str, word: str = "") -> None:
        super().__init__(f"{name}:{line}: {message} [{rule}]")
        self.name, self.line, self.rule, self.message, self.word = name, line, rule, message, word


@dataclass(frozen=True, slots=True, kw_only=True)
class Lineage:
    """The `batch` key of a module's plan. `id` is the same in all its revisions, and `heading` follows a rename."""

    slug: str
    rev: int
    id: str
    status: str
    source: str
    language: str
    heading: str
    source_excerpt_hash: str
    body_hash_without_heading: str
    constraints_hash: str
    kind: str = ""
    depends_on: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    parallelizable_with: tuple[str, ...] = ()
    shared_change_owner: str = ""

    @property
    def is_active(self) -> bool:
        return self.status == "active"


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """`name` is the file's, as it was given. `body` starts on line `body_line`. `ignored` are unknown keys.

    `parent` is a number, an issue's URL or the name of a draft. `lines` has the line of each key that has a value.
    """

    name: str = ""
    title: str = ""
    labels: tuple[str, ...] = ()
    milestone: str | None = None
    assignees: tuple[str, ...] = ()
    type: str | None = None
    parent: str | None = None
    after: tuple[str, ...] = ()
    filed_as: int | None = None
    not_filed_as: tuple[int, ...] = ()
    body: str = ""
    body_line: int = 1
    ignored: tuple[str, ...] = ()
    lineage: Lineage | None = None
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)

    @property
    def stem(self) -> str:
        """What `after` calls this draft."""
        return self.lineage.slug if self.lineage else draft_name(self.name)

    @property
    def parent_draft(self) -> str | None:
        """The name in `parent`, unless that is an issue."""
        return draft_name(self.parent) if self.parent and not _ISSUE.fullmatch(self.parent) else None

    @property
    def named(self) -> tuple[str, ...]:
        """The drafts that must be filed before this one."""
        return (*self.after, self.parent_draft) if self.parent_draft else self.after

    def fault(self, key: str, rule: str, message: str, word: str = "") -> DraftFault:
        return DraftFault(self.name, self.lines.get(key, 1), rule, message, word)


def draft_name(path: str) -> str:
    name = re.split(r"[/\\]", path.strip())[-1]
    return unicodedata.normalize("NFC", re.sub(r"(?i)\.(?:md|markdown)$", "", name))


def plan_name(slug: str, revision: int) -> str:
    return f"{slug}.rev-{revision}.md" if revision else f"{slug}.md"


def parse_name(name: str) -> tuple[str, int]:
    """The slug and revision that a file's name stands for."""
    stem = draft_name(name)
    revision = re.search(r"\.rev-([1-9][0-9]{0,8})$", stem)
    return (stem[: revision.start()], int(revision[1])) if revision else (stem, 0)
