"""The words that the board shares with the terminal. They live in the layer above, which passes them in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from dsh_plan.plan.records import Blocker, Cycle, NeedsHuman, Package, PlannedIssue
from dsh_plan.plan.why import Why

Issues = Mapping[int, PlannedIssue]


@dataclass(frozen=True, slots=True, kw_only=True)
class Wording:
    """`note` and `trouble` are a few words for a card; `reasons` are whole sentences."""

    note: Callable[[Package, Issues], str]
    trouble: Callable[[NeedsHuman, dict[int, Cycle]], str]
    effort: Callable[[Package, Issues], str | None]
    reasons: Callable[[Why], list[str]]
    origin: Callable[[Blocker], str]
    stage: Callable[[str], str]
