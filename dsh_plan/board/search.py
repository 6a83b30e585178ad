"""The board's search: what a query asks for, and the text of a card that it is matched with."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dsh_plan.model import Ref
from dsh_plan.plan.records import NeedsHuman, Package, PlannedIssue
from dsh_plan.plan.wording import STATUS_WORDS
from dsh_plan.text.references import REFERENCE, RepoNames

# A phrase whose closing quote is still to be typed runs to the end.
_TERM = re.compile(r'["“”„「]([^"“”„」]*)["“”„」]?|([^\s,;、"“”„「]+)')
_PUNCTUATION = ".:!?()[]<>'`‘’。"
_MARKS = {"pin": "pinned", "defer": "deferred"}


@dataclass(frozen=True, slots=True)
class Query:
    """A card matches if it has all the `texts`, and one of the `issues` if any are named. None is on another host."""

    texts: tuple[str, ...]
    issues: frozenset[Ref | None]

    def names_one_of(self, numbers: Sequence[int]) -> bool:
        return not self.issues or not self.issues.isdisjoint(map(Ref, numbers))


def read_query(typed: str, home: RepoNames) -> Query:
    texts, issues = [], set()
    for phrase, word in _TERM.findall(_folded(typed)):
        bare = word.strip(_PUNCTUATION)
        if reference := REFERENCE.fullmatch(bare):
            issues.add(home.resolve(reference))
        # A leading dot is a part of `.net` or `.github`.
        elif text := phrase.strip() or word.rstrip(_PUNCTUATION).lstrip(_PUNCTUATION.replace(".", "")):
            texts.append(text)
    return Query(tuple(texts), frozenset(issues))


def searchable(entry: Package | NeedsHuman, issues: Sequence[PlannedIssue], marks: Mapping[int, str]) -> str:
    """A line for each fact, so that no phrase runs from one into the next."""
    return "\n".join(map(_folded, _facts(entry, issues, marks)))


def _facts(entry: Package | NeedsHuman, issues: Sequence[PlannedIssue], marks: Mapping[int, str]) -> Iterator[str]:
    if isinstance(entry, Package):
        yield from (entry.id, entry.importance, STATUS_WORDS[entry.status])
    else:
        yield from (entry.reason, "needs a human")
    for issue in issues:
        yield from (str(issue.number), issue.title, issue.importance, issue.milestone or "")
        yield from (*issue.labels, *issue.areas, *issue.files, *(f"@{login}" for login in issue.assignees))
        yield _MARKS.get(marks.get(issue.number, ""), "")


def _folded(text: str) -> str:
    """Without case, width, Latin accents or runs of spaces."""
    return " ".join(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold().split())
