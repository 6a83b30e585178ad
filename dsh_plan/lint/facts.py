"""What the warnings know of a block's surroundings. What is not known raises no warning."""

from __future__ import annotations

from collections.abc import Collection, Set
from typing import NamedTuple

from dsh_plan.lint.slips import Checkout


class Numbers(NamedTuple):
    """The open issues and pull requests at the last sync, and the highest number that a sync has seen."""

    open: Set[int]
    highest: int


class Twin(NamedTuple):
    """An open issue that looks like the same work as a draft, whose own title is `draft_title`."""

    issue: int
    title: str
    score: float
    draft_title: str = ""


class Facts(NamedTuple):
    vocabulary: Collection[str] = ()
    checkout: Checkout | None = None
    numbers: Numbers | None = None
    twin: Twin | None = None
