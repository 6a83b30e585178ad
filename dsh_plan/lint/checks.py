"""The check behind each warning. It yields places and messages; the table of rules gives them a name and a severity."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Set
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from dsh_plan.block.canonical import Rewrite, canonical_rewrite
from dsh_plan.block.source import Piece
from dsh_plan.lint.linter import Report
from dsh_plan.lint.typos import TrackedFiles, shared_start
from dsh_plan.schemas import schema
from dsh_plan.text.wording import nearest, quoted

if TYPE_CHECKING:
    from dsh_plan.backlog import Match

_NEXT_TEXT = re.compile(r"[^\s\x1a\ufeff].*")
_PLAN_HEADING = re.compile(r"""(?m)^ +heading: ["']?([^\s"']+)["']?\n +source_excerpt_hash:""")
_BEFORE_TITLE = r"""(?im)^(?:\s{0,3}#+ +|title *[:：] *["']?)?"""


class LintFacts(NamedTuple):
    """What the warnings are told of a work tree. A fact that is missing raises no warning.

    `open_numbers` are the open issues and pull requests at the last sync, and `highest_number` is the highest that a
    sync has seen. `duplicates` has, by path, a draft's title and the issue that looks like the same work.
    `notices` say why facts are missing.
    """

    checkout: TrackedFiles | None = None
    vocabulary: frozenset[str] = frozenset()
    open_numbers: Set[int] = frozenset()
    highest_number: int | None = None
    duplicates: Mapping[str, tuple[str, Match]] = {}
    notices: tuple[str, ...] = ()


Messages = Iterator[tuple[Piece, str]]
Check = Callable[[Report, LintFacts], Messages]


def rewrite_of(report: Report) -> Rewrite | None:
    """What a fix would change. A block with an error is left alone."""
    return canonical_rewrite(report.text, report.block, report.typed) if report.block and report.typed else None


def non_canonical(report: Report, facts: LintFacts) -> Messages:
    if rewrite := rewrite_of(report):
        at = shared_start(rewrite.old, rewrite.new)
        old, new = rewrite.old[at], rewrite.new[at]
        same = shared_start(old, new) if not new.startswith(old) else 0
        place = Piece(old[same:], rewrite.line + at, same + (1 if at else rewrite.column))
        yield place, f"the canonical form has {_wanted(old, new)}; `dsh-plan lint --fix` rewrites the block"
    if report.block and report.typed and (more := _NEXT_TEXT.search(report.text, report.typed.located.span[1])):
        line = Piece.at(report.text, *more.span()).line
        yield report.typed.located.marker, f"the block is not last: text follows on line {line}; move it to the end"


def _on_each(key: str) -> Callable[[Callable[[Any, LintFacts], str | None]], Check]:
    """Turns a function that gives the message about one value, if there is any, into a check of a key's values."""

    def decorate(message_about: Callable[[Any, LintFacts], str | None]) -> Check:
        def check(report: Report, facts: LintFacts) -> Messages:
            if typed := report.typed:
                for value in typed.valid(key):
                    if message := message_about(value, facts):
                        yield typed.place_of(key, value), message

        return check

    return decorate


@_on_each("size")
def size_large(size: str, facts: LintFacts) -> str | None:
    return "size L is a day or more; consider splitting the work into issues of size S or M" if size == "L" else None


def unknown_area(report: Report, facts: LintFacts) -> Messages:
    if not report.typed or not facts.vocabulary:
        return
    made = _PLAN_HEADING.search(report.text)
    for area in report.typed.valid("areas"):
        if area not in facts.vocabulary and not (made and _is_made_of(area, made[1])):
            cause = f"unknown area {quoted(area)}; {_guess_area(area, facts.vocabulary)}"
            yield report.typed.place_of("areas", area), f'{cause} If it is new, add it to the "areas" setting'


@_on_each("files")
def no_such_file(entry: str, facts: LintFacts) -> str | None:
    meant = facts.checkout.meant_by(entry) if facts.checkout else None
    return f"no tracked file matches {quoted(entry, 200)}; did you mean {quoted(meant, 200)}?" if meant else None


@_on_each("dependsOn")
def closed_dependency(number: int, facts: LintFacts) -> str | None:
    if facts.highest_number is None or number in facts.open_numbers or number > facts.highest_number:
        return None
    return f"#{number} was not open at the last sync, so it blocks nothing; check the number, or remove it"


@_on_each("dependsOn")
def unknown_dependency(number: int, facts: LintFacts) -> str | None:
    if facts.highest_number is None or number <= facts.highest_number:
        return None
    stored = f"the stored numbers end at #{facts.highest_number}" if facts.highest_number else "none is stored"
    return f"#{number} is not a known issue: {stored}; check the number, or run `dsh-plan sync`"


def similar_issue(report: Report, facts: LintFacts) -> Messages:
    if report.path in facts.duplicates and report.typed:
        title, other = facts.duplicates[report.path]
        found = title and re.search(_BEFORE_TITLE + f"({re.escape(title)})", report.text)
        place = Piece.at(report.text, *found.span(1)) if found else report.typed.located.marker
        cause = f"issue #{other.issue} {quoted(other.title)} looks like the same work (similarity {other.score:.2f})"
        if other.ending is None:
            yield place, f"open {cause}; add to that issue, or put it in dependsOn if this one follows it"
        else:
            from dsh_plan.plan.wording import ended

            remedy = f"reopen it, or name #{other.issue} in the text and say what is new"
            yield place, f"{cause}, and was {ended(other.ending)}; {remedy}"


def _is_made_of(area: str, heading: str) -> bool:
    """`batch plan` takes a plan's heading for its area, cut to fit."""
    is_cut = len(heading) > schema("block")["properties"]["areas"]["items"]["maxLength"] and heading.startswith(area)
    return is_cut or area == heading or (area, heading) == ("general", "module")


def _wanted(old: str, new: str) -> str:
    if not old.strip():
        return "no blank line"
    if old.rstrip() == new:
        return "no space at the end of a line"
    if old.strip() == new.strip():
        return "another indent" if new[0].isspace() else "no indent"
    return f"{quoted(new.strip(), 120)} here"


@lru_cache(maxsize=256)
def _guess_area(area: str, vocabulary: frozenset[str]) -> str:
    """Remembered, since it takes milliseconds and a new area tends to come in many drafts at once."""
    from difflib import get_close_matches

    if close := nearest(area, vocabulary):
        return f"did you mean {quoted(close)}?"
    return f"the nearest is {quoted(get_close_matches(area, vocabulary, n=1, cutoff=0)[0])}."
