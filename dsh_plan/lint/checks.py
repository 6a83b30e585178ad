"""The check behind each warning. It yields places and messages; the table of rules gives them a name and a severity."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from dsh_plan.block.source import Piece
from dsh_plan.lint.facts import Facts
from dsh_plan.lint.fix import rewrite_of
from dsh_plan.lint.linter import Report
from dsh_plan.lint.slips import shared_start
from dsh_plan.text.wording import nearest, quoted

Remarks = Iterator[tuple[Piece, str]]

_NEXT_TEXT = re.compile(r"[^\s\x1a\ufeff].*")


def non_canonical(report: Report, facts: Facts) -> Remarks:
    if rewrite := rewrite_of(report):
        at = shared_start(rewrite.old, rewrite.new)
        old, new = rewrite.old[at], rewrite.new[at]
        same = shared_start(old, new) if not new.startswith(old) else 0
        place = Piece(old[same:], rewrite.line + at, same + (1 if at else rewrite.column))
        yield place, f"the canonical form has {_wanted(old, new)}; `dsh-plan lint --fix` rewrites the block"
    if report.block and report.typed and (more := _NEXT_TEXT.search(report.text, report.typed.located.span[1])):
        line = Piece.at(report.text, *more.span()).line
        yield report.typed.located.marker, f"the block is not last: text follows on line {line}; move it to the end"


def size_large(report: Report, facts: Facts) -> Remarks:
    for size, place in _sound(report, "size"):
        if size == "L":
            yield place, "size L is a day or more; consider splitting the work into issues of size S or M"


def unknown_area(report: Report, facts: Facts) -> Remarks:
    for area, place in _sound(report, "areas") if facts.vocabulary else ():
        if area not in facts.vocabulary:
            close = nearest(area, facts.vocabulary)
            guess = f"did you mean {quoted(close)}?" if close else f"the nearest is {quoted(_least_far(area, facts))}."
            yield place, f'unknown area {quoted(area)}; {guess} If it is new, add it to the "areas" setting'


def no_such_file(report: Report, facts: Facts) -> Remarks:
    for entry, place in _sound(report, "files"):
        if facts.checkout and (meant := facts.checkout.meant_by(entry)):
            yield place, f"no tracked file matches {quoted(entry, 200)}; did you mean {quoted(meant, 200)}?"


def closed_dependency(report: Report, facts: Facts) -> Remarks:
    for number, place in _sound(report, "dependsOn"):
        if facts.numbers and number not in facts.numbers.open and number <= facts.numbers.highest:
            yield (
                place,
                f"#{number} was not open at the last sync, so it blocks nothing; check the number, or remove it",
            )


def unknown_dependency(report: Report, facts: Facts) -> Remarks:
    for number, place in _sound(report, "dependsOn"):
        if facts.numbers and number > facts.numbers.highest:
            known = f"the stored numbers end at #{facts.numbers.highest}" if facts.numbers.highest else "none is stored"
            yield place, f"#{number} is not a known issue: {known}; check the number, or run `dsh-plan sync`"


def similar_issue(report: Report, facts: Facts) -> Remarks:
    if (twin := facts.twin) and report.typed:
        title = re.escape(twin.draft_title)
        found = title and re.search(rf"""(?im)^(?:\s{{0,3}}#+ +|title *[:：] *["']?)?({title})""", report.text)
        place = Piece.at(report.text, *found.span(1)) if found else report.typed.located.marker
        cause = f"open issue #{twin.issue} {quoted(twin.title)} looks like the same work (similarity {twin.score:.2f})"
        yield place, f"{cause}; add to that issue, or put it in dependsOn if this one follows it"


def _wanted(old: str, new: str) -> str:
    if not old.strip():
        return "no blank line"
    if old.rstrip() == new:
        return "no space at the end of a line"
    if old.strip() == new.strip():
        return "another indent" if new[0].isspace() else "no indent"
    return f"{quoted(new.strip(), 120)} here"


def _sound(report: Report, key: str) -> list[tuple[Any, Piece]]:
    return report.typed.sound(key) if report.typed else []


def _least_far(area: str, facts: Facts) -> str:
    from difflib import get_close_matches

    return get_close_matches(area, facts.vocabulary, n=1, cutoff=0)[0]
