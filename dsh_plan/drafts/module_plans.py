"""The files that `batch plan` writes, as drafts: which is a module's latest, and which is only the checklist."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from dsh_plan.disk import decode, read_file
from dsh_plan.drafts.comments import HtmlComment, split_comments
from dsh_plan.drafts.front_matter import read_draft
from dsh_plan.drafts.records import Draft, DraftError, Lineage, draft_name
from dsh_plan.errors import DshPlanError
from dsh_plan.text.markdown import unix_lines

CHECKLIST = "checklist.md"
CHECKLIST_MARK = "<!-- Written by dsh-plan batch plan, which keeps your ticks and the lines that you add. -->"

MARKED = re.compile(r"<!--\s*Written\s+by\s+dsh-plan\s+batch\s+plan\b")
_BLOCK = re.compile(r"<!--\s*dsh-plan\s(?:.*\n)*?\s*(?:v|areas|size)\s*[:：]", re.IGNORECASE)
_LINEAGE = re.compile(r"^[ \t]*(?:source_excerpt_hash|body_hash_without_heading) *[:：]", re.MULTILINE)
_REVISION = re.compile(r"\.rev-([1-9][0-9]{0,8})$")
_SLUG = re.compile(r"[^\W_][^\x00-\x2c./:-@\[-^`{-\x9f]*")


@dataclass(frozen=True, slots=True)
class PlanFile:
    """A plan. Its draft has the block, and no review notes."""

    draft: Draft
    lineage: Lineage
    notes: tuple[HtmlComment, ...] = ()


def is_checklist(path: Path) -> bool:
    if path.name != CHECKLIST or not path.is_file():
        return False
    try:
        return bool(MARKED.search(decode(read_file(path), "replace")))
    except (OSError, DshPlanError):
        return False


def plan_name(slug: str, revision: int) -> str:
    return f"{slug}.rev-{revision}.md" if revision else f"{slug}.md"


def parse_name(name: str) -> tuple[str, int]:
    """The slug and revision that a file's name stands for."""
    stem = draft_name(name)
    revision = _REVISION.search(stem)
    return (stem[: revision.start()], int(revision[1])) if revision else (stem, 0)


def read_plan(text: str, name: str) -> PlanFile | None:
    """None for a text that is no plan. Raises `DraftError` if its name and its lineage disagree."""
    text = unix_lines(text)
    if not _LINEAGE.search(text):
        return None
    # Reviewers write above the front matter and inside it too.
    bare, comments = split_comments(text)
    draft = read_draft(bare, name)
    if not (lineage := draft.lineage):
        return None
    expected = plan_name(lineage.slug, lineage.rev)
    if not _SLUG.fullmatch(lineage.slug):
        raise DraftError(f"{name} has a damaged slug in its front matter.", "Restore the file.")
    if unicodedata.normalize("NFC", Path(name).name) != expected:
        cause = f"The lineage of {name} is ambiguous: its front matter says that it is {expected}."
        raise DraftError(cause, "Give it that name, or move it out of the folder.")
    block = next((one for one in reversed(comments) if _BLOCK.match(one.raw)), None)
    body = draft.body.rstrip() + (f"\n\n{block.raw}\n" if block else "\n")
    notes = tuple(one for one in comments if one is not block and one.text)
    return PlanFile(replace(draft, body=body), lineage, notes)


def latest_names(names: Iterable[str]) -> dict[str, str]:
    """Among the names of a folder's files, the last revision's for each slug."""
    return {parse_name(name)[0]: name for name in sorted(names, key=parse_name) if name.endswith(".md")}
