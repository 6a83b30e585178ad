"""What the warnings know of a block's surroundings. What is not known raises no warning."""

from __future__ import annotations

from collections.abc import Collection, Set
from typing import NamedTuple

from dsh_plan.lint.typos import TrackedFiles


class Numbers(NamedTuple):
    """The open issues and pull requests at the last sync, and the highest number that a sync has seen."""

    open: Set[int]
    highest: int


class Duplicate(NamedTuple):
    """An open issue that looks like the same work as a draft, whose own title is `draft_title`."""

    issue: int
    title: str
    score: float
    draft_title: str = ""


class LintFacts(NamedTuple):
    vocabulary: Collection[str] = ()
    checkout: TrackedFiles | None = None
    numbers: Numbers | None = None
    twin: Duplicate | None = None
