"""Draft files on disk: read those that a user names, the plans of a batch among them, and create new ones."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

from dsh_plan.block import read_block
from dsh_plan.disk import MAX_DRAFT_BYTES, absolute, decode, links_out, real, write_atomically
from dsh_plan.drafts.comments import HtmlComment, split_comments
from dsh_plan.drafts.finding import is_checklist, markdown_under, plan_order
from dsh_plan.drafts.front_matter import read_draft
from dsh_plan.drafts.records import MAX_BODY, Draft, DraftError, DraftFault, Lineage, draft_name, parse_name, plan_name
from dsh_plan.gitrepo.git import find_root
from dsh_plan.text.markdown import unix_lines

_BLOCK = re.compile(r"<!--\s*dsh-plan\s(?:.*\n)*?\s*(?:v|areas|size)\s*[:：]", re.IGNORECASE)
_LINEAGE = re.compile(r"^[ \t]*(?:source_excerpt_hash|body_hash_without_heading) *[:：]", re.MULTILINE)
_SLUG = re.compile(r"[^\W_][^\x00-\x2c./:-@\[-^`{-\x9f]*")


@dataclass(frozen=True, slots=True)
class PlanFile:
    """A plan. Its draft has the block, and no review notes."""

    draft: Draft
    lineage: Lineage
    notes: tuple[HtmlComment, ...] = ()


def read_drafts(paths: Iterable[str], root: Path) -> list[Draft]:
    """The files, and the Markdown files in the folders, each once. Raises `DraftError`, with a line for each fault.

    Any plan of a module stands for its latest revision. Left out are obsolete modules, the checklist, and a README
    with no block.
    """
    files: dict[Path, Path] = {}
    for given in map(Path, paths):
        for path in markdown_under(given, root) if given.is_dir() else [given]:
            files.setdefault(real(path), path)
    drafts: dict[Path, Draft] = {}
    faults = []
    latest_in = cache(partial(_latest_revisions, root))
    for path in (path for path in files.values() if not is_checklist(path)):
        try:
            text = read_text(path)
            if is_readme(path, text):
                continue
            if plan := read_plan(text, str(path)):
                path = latest_in(path.parent).get(plan.lineage.slug, path)
                plan = _plan_at(path)
            if not plan or plan.lineage.is_active:
                drafts[real(path)] = plan.draft if plan else plain_draft(text, str(path))
        except DraftError as error:
            faults.append(str(error))
    if faults:
        raise DraftError("\n".join(dict.fromkeys(faults)))
    return _in_source_order(list(drafts.values()))


def _in_source_order(drafts: list[Draft]) -> list[Draft]:
    """The plans of one folder trade places, so that they stand as their modules do in the source."""
    for folder in {Path(draft.name).parent for draft in drafts if draft.lineage}:
        rank = {slug: at for at, slug in enumerate(plan_order(folder))}
        places = [at for at, draft in enumerate(drafts) if draft.lineage and Path(draft.name).parent == folder]
        plans = sorted((drafts[at] for at in places), key=lambda draft: rank.get(draft.stem, len(rank)))
        for at, plan in zip(places, plans, strict=True):
            drafts[at] = plan
    return drafts


def is_readme(path: Path, text: str) -> bool:
    return draft_name(path.name).lower() == "readme" and not read_block(text).line


def plain_draft(text: str, name: str) -> Draft:
    # Too long whatever its front matter takes, and reading megabytes as Markdown would take seconds.
    if len(text) > 2 * MAX_BODY:
        message = f"the draft has {len(text):,} characters, and GitHub takes {MAX_BODY:,}; shorten it"
        raise DraftFault(name, 1, "too-large", message)
    return read_draft(text, name)


def _latest_revisions(root: Path, folder: Path) -> dict[str, Path]:
    """By slug."""
    paths = (path for path in markdown_under(folder, root) if path.parent == folder and path.suffix == ".md")
    return {parse_name(path.name)[0]: path for path in sorted(paths, key=lambda path: parse_name(path.name))}


def _plan_at(path: Path) -> PlanFile:
    if plan := read_plan(read_text(path), str(path)):
        return plan
    raise DraftError(f'{path} is named as a revision, but has no "batch" front matter.', "Restore it, or move it away.")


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


def read_text(path: Path) -> str:
    holder = next((folder for folder in absolute(path).parents if os.path.lexists(folder / ".git")), None)
    if any(root and links_out(path, root) for root in (find_root(Path()), holder)):
        raise DraftError(f"{path} is behind a link that leads out of the work tree.", "Name it by its real path.")
    try:
        with path.open("rb") as file:
            return stream_text(file, str(path))
    except OSError as error:
        raise DraftError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None


def stream_text(stream: BinaryIO | None, name: str) -> str:
    """A closed standard input is None, and reads as empty."""
    data = stream.read(MAX_DRAFT_BYTES + 1) if stream else b""
    if len(data) > MAX_DRAFT_BYTES:
        raise DraftError(f"{name} is over 2 MiB.", "Move the bulk elsewhere.")
    try:
        if "\0" not in (text := decode(data)):
            return text
    except UnicodeDecodeError:
        pass
    raise DraftError(f"{name} is not text in a readable encoding.", "Save it as UTF-8.")


def create_file(path: Path, text: str, mode: int | None = None) -> None:
    """Whole or not at all, and never in another's place. With no `mode`, it has the one that the umask asks for."""
    # By this suffix, `write_atomically` sweeps up one that a kill has left.
    temporary = path.with_name(f".{os.getpid()}.dsh-plan.tmp")
    temporary.unlink(missing_ok=True)
    temporary.touch(exist_ok=False)
    try:
        write_atomically(temporary, text, mode or temporary.stat().st_mode & 0o777)
        try:
            os.link(temporary, path)
        except OSError:
            if os.path.lexists(path):
                raise
            # Some file systems have no hard links.
            temporary.rename(path)
    finally:
        temporary.unlink(missing_ok=True)
