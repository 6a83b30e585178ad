"""Areas, similar issues, and what there is to say about a draft, a suggestion or a script."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dsh_plan.cli.console import Cell, Console, Span, complain, stderr
from dsh_plan.plan.wording import ended
from dsh_plan.text.wording import count, listed, nearest, quoted

if TYPE_CHECKING:
    from dsh_plan.backlog import Match
    from dsh_plan.block.vocabulary import Area
    from dsh_plan.code.search import LikelyFile
    from dsh_plan.drafts.new import NewDraft
    from dsh_plan.drafts.publish import Publication
    from dsh_plan.drafts.suggest import Evidence, Suggestion
    from dsh_plan.drafts.surroundings import Surroundings

AREAS_SHOWN = 12

_SOURCES = {
    "block": "kept from its block",
    "label": "the label {detail}",
    "similar": "as in the similar #{issue}, {detail}",
    "folder": "a folder of the first file",
    "flag": "as you gave it",
    "text": "the text has {detail}",
    "native": "marked as a blocker on GitHub",
}


def show_areas(console: Console, areas: Sequence[Area]) -> None:
    widest = max(len(f"{one.count:,}") for one in areas)
    mixed = any(one.configured for one in areas)
    rows: list[list[Cell]] = [
        [f"{one.count:>{widest},}", one.area, Span("not in the areas setting" * (mixed and not one.configured), "dim")]
        for one in areas
    ]
    console.table(rows, stretch=2)


def show_matches(console: Console, matches: Sequence[Match]) -> None:
    # Rounded down, so that a weak 0.297 is not shown as 0.30.
    rows: list[list[Cell]] = [
        [Span(f"{one.score:.3f}"[:-1], "dim"), Span(f"#{one.issue}", "cyan"), one.title] for one in matches
    ]
    console.table(rows, stretch=2)


def show_notices(surroundings: Surroundings) -> None:
    fault = surroundings.search.fault
    for message in [*surroundings.settings.warnings, *([str(fault)] if fault else [])]:
        complain("warning", message)


def show_advice(draft: NewDraft) -> None:
    for area in draft.new_areas if draft.known_areas else ():
        guess = nearest(area, draft.known_areas)
        hint = f"Did you mean {quoted(guess)}?" if guess else f"In use: {listed(draft.known_areas, most=AREAS_SHOWN)}."
        complain("warning", f"{quoted(area)} is a new area. {hint}")
    for match in draft.similar:
        complain("warning", f"This looks like #{match.issue}, {quoted(match.title)} ({match.score:.2f}).")
    show_closed_twins(draft.closed)
    show_offered(stderr(), draft.likely_files)


def show_closed_twins(matches: Sequence[Match]) -> None:
    for match in matches:
        twin = f"#{match.issue}, {quoted(match.title)} ({match.score:.2f})"
        complain("warning", f"This looks like {twin}, which was {ended(match.ending or '')}.")


def show_evidence(console: Console, suggestion: Suggestion) -> None:
    console.heading(f"#{suggestion.issue}", " ", suggestion.title)
    found = [one for one in suggestion.evidence if one not in suggestion.placeholders]
    console.table([[Span(one.key, "dim"), str(one.value), _why(one)] for one in found], stretch=1)
    show_offered(console, suggestion.likely_files)


def show_offered(console: Console, files: Sequence[LikelyFile]) -> None:
    if files:
        console.heading("Likely files", Span(" are guesses. To put one in the block, give it with --file.", "dim"))
    for one in files:
        console.line("  ", one.path, "  ", Span(one.reason, "dim"))


def _why(evidence: Evidence) -> str:
    if evidence.source == "text" and evidence.detail == evidence.value:
        return "named in the text"
    words = _SOURCES[evidence.source].format(detail=quoted(evidence.detail), issue=evidence.issue)
    return f"in #{evidence.issue}, {words}" if evidence.source == "text" and evidence.issue else words


def show_outlook(console: Console, publication: Publication) -> None:
    repo, done = publication.repo, len(publication.published)
    if not (left := len(publication.steps) - done):
        console.line(f"Every draft is filed in {repo} already, so this script creates nothing.")
        return
    skips = f", and skips {done:,} filed before" if done else ""
    console.line(f"Nothing was sent. Run this script with sh: it creates {count(left, 'issue')} in {repo}{skips}.")
