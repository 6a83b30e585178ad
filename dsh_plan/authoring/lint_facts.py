"""Gather what the warnings need from git and the store: once for all the blocks of a work tree, and only if needed."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from dsh_plan.authoring.front_matter import Draft, DraftError, read_draft, read_front_matter
from dsh_plan.authoring.ledger import Ledger, key_of, ledger_path
from dsh_plan.block.values import normal_area
from dsh_plan.disk import is_inside
from dsh_plan.errors import StoreError
from dsh_plan.gitrepo.worktree import git_output
from dsh_plan.lint import Report
from dsh_plan.lint.facts import Facts, Numbers, Twin
from dsh_plan.lint.rules import severity_of
from dsh_plan.lint.slips import Checkout
from dsh_plan.model import Json, Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.store.term_index import IndexFile, TermIndex
from dsh_plan.store.texts import Texts, reading_texts
from dsh_plan.text.similarity import RELATED, Terms, cosine, vector
from dsh_plan.workspace.peek import find_store

# Below this score, most pairs in real backlogs are neighbouring work, unless their titles agree as well.
_SAME_WORK, _SAME_TITLE = 0.5, 0.6
_SHORTLIST = 8
_STORE_RULES = ("unknown-area", "closed-dependency", "unknown-dependency", "similar-issue")


@dataclass(frozen=True, slots=True)
class _Stored:
    areas: set[str] = field(default_factory=set)
    numbers: Numbers | None = None
    twins: dict[str, Twin] = field(default_factory=dict)


def gather(root: Path, settings: Json, reports: Sequence[Report]) -> tuple[list[Facts], list[str]]:
    """The facts for each report, and a notice if the store cannot be read."""
    is_on = partial(severity_of, levels=settings["rules"])
    has_files = any(report.typed and report.typed.sound("files") for report in reports)
    checkout = _checkout(root) if has_files and is_on("no-such-file") else None
    try:
        found = find_store(root) if any(map(is_on, _STORE_RULES)) else None
        stored = _read_store(*found, reports if is_on("similar-issue") else ()) if found else _Stored()
    except StoreError as fault:
        # With half of the vocabulary, a known area would be called unknown.
        return [Facts(checkout=checkout)] * len(reports), [f"{fault} Until then, lint leaves the stored issues out."]
    # YAML takes a list with full-width commas for one item.
    configured = (word for item in settings["areas"] for word in re.split(r"[\s,，、]+", item) if word)
    vocabulary = stored.areas | set(map(normal_area, configured))
    return [Facts(vocabulary, checkout, stored.numbers, stored.twins.get(report.path)) for report in reports], []


def _checkout(root: Path) -> Checkout | None:
    def is_there(entry: str) -> bool:
        # The listing has the exact name, even where the disk ignores case.
        path = root / entry
        return os.path.lexists(path) and is_inside(path.parent, root) and path in path.parent.glob("*")

    names = git_output(root, "ls-files", "-z")
    # Git's names are UTF-8 in any locale.
    return Checkout(os.fsencode(names).decode(errors="replace").split("\0"), is_there) if names else None


def _read_store(repo: Repo, store: Path, to_compare: Sequence[Report]) -> _Stored:
    with reading_texts(store) as texts:
        if texts is None:
            return _Stored()
        return _Stored(
            set(map(str, texts.areas())), _numbers(texts), _twins(repo, store, texts, to_compare) if to_compare else {}
        )


def _numbers(texts: Texts) -> Numbers | None:
    """None until a sync has listed every open item: one that it has not reached would pass for closed."""
    rows = texts._run("SELECT value FROM meta WHERE key = 'sync'").fetchall()
    state = json.loads(rows[0][0]) if rows else {}
    if state.get("listed_at") is None:
        return None
    numbers = {number for (number,) in texts._run("SELECT number FROM items")}
    return Numbers(numbers, max([state.get("listed_up_to", 0), *numbers]))


def _twins(repo: Repo, store: Path, texts: Texts, reports: Sequence[Report]) -> dict[str, Twin]:
    """By path, the likeliest issue. One that the draft was published as, or that it depends on, is no twin."""
    try:
        ledger = Ledger(ledger_path(data_folder(), repo))
    except OSError:
        ledger = Ledger(None)

    def twins(index: TermIndex) -> dict[str, Twin]:
        found = {}
        for report in reports:
            draft = _draft(report)
            waits_for = [number for number, _ in report.typed.sound("dependsOn")] if report.typed else []
            scores = _scores(index, draft, waits_for)
            if scores and (published := ledger.find(key_of(draft))):
                scores.pop(published[1], None)
            for issue in texts.issues(sorted(scores, key=lambda number: (-scores[number], number))[:1]):
                found[report.path] = Twin(issue.number, issue.title, scores[issue.number], draft.title)
        return found

    with closing(IndexFile(store)) as index_file:
        return index_file.ask(texts, twins)


def _scores(index: TermIndex, draft: Draft, exclude: Sequence[int]) -> dict[int, float]:
    terms = index.terms_of_text(draft.title, draft.body)
    rarities = index.rarities([terms])
    query, title = vector(terms, rarities), vector(Terms(terms.title, {}), rarities)
    candidates = index.terms(index.shortlist(query, _SHORTLIST, exclude))
    rarities = index.rarities(candidates.values())
    scores = {number: cosine(query, vector(own, rarities)) for number, own in candidates.items()}

    def has_same_title(number: int) -> bool:
        return cosine(title, vector(Terms(candidates[number].title, {}), rarities)) >= _SAME_TITLE

    return {n: score for n, score in scores.items() if score >= _SAME_WORK or (score >= RELATED and has_same_title(n))}


def _draft(report: Report) -> Draft:
    """A text with no title, or with front matter that cannot be read, is compared as it is."""
    for read in (read_draft, read_front_matter):
        try:
            return read(report.text, report.path)
        except DraftError:
            continue
    return Draft(name=report.path, body=report.text)
