"""A draft as data."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from dsh_plan.errors import DshPlanError

# GitHub's limits, in characters.
MAX_TITLE, MAX_BODY = 256, 65536
KEYS = ("title", "labels", "milestone", "assignees", "after", "filed-as")


class DraftError(DshPlanError):
    """A draft cannot be read, or drafts cannot be put in order."""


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
    """`name` is the file's, as it was given. `body` starts on line `body_line`. `ignored` are unknown keys."""

    name: str = ""
    title: str = ""
    labels: tuple[str, ...] = ()
    milestone: str | None = None
    assignees: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    filed_as: int | None = None
    not_filed_as: tuple[int, ...] = ()
    body: str = ""
    body_line: int = 1
    ignored: tuple[str, ...] = ()
    lineage: Lineage | None = None

    @property
    def stem(self) -> str:
        """What `after` calls this draft."""
        return self.lineage.slug if self.lineage else draft_name(self.name)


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
