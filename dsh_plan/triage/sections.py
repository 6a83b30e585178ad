"""The lines under a heading of someone's working notes, which are seldom strict Markdown."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from dsh_plan.text.markdown import Leaf, leaves, unix_lines
from dsh_plan.text.untrusted import without_hidden

Kind = Literal["heading", "item", "row", "code", "text"]

# A line such as `**Tasks**` or `Tasks:` heads what follows, below any real heading.
_LABEL_LEVEL = 7
_LABEL = re.compile(r"(\*\*|__)[^*_]+\1:?|[^:|]{1,60}:|【.+】|[■◆].+")
_TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^#\s])", re.MULTILINE)
_OTHER_BULLET = re.compile(r"^([ \t]*)[・•●◦–—−][ \t]*", re.MULTILINE)
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[|:\s-]+")
_NUMBERING = re.compile(r"^\W*(?:(?:step|section|part) )?\d+(?:\.\d+)*\W*")
_ASIDE = re.compile(r"(?<=\S)\s*(?:[(:/]| [-–—] ).*")


@dataclass(frozen=True, slots=True)
class Line:
    """`depth` is a heading's level, or how many lists hold the line."""

    kind: Kind
    text: str
    depth: int = 0


def lines_of(text: str) -> list[Line]:
    text = without_hidden(unicodedata.normalize("NFKC", unix_lines(text)))
    text = _OTHER_BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\1 ", text))
    return [line for leaf in leaves(text) for line in _lines(text, leaf)]


def section(lines: list[Line], titles: tuple[str, ...]) -> list[Line] | None:
    """What stands under the headings with one of these titles, or None if there is none."""
    wanted = {_title(title) for title in titles}
    found: list[Line] | None = None
    level = 0
    for line in lines:
        is_heading = line.kind == "heading"
        if is_heading and line.depth <= level:
            level = 0
        if level:
            found = found if found is not None else []
            found.append(line)
        elif is_heading and _title(line.text) in wanted:
            level, found = line.depth, found or []
    return found


def _lines(text: str, leaf: Leaf) -> Iterator[Line]:
    own = [text[start:end].strip() for start, end in leaf.lines]
    if leaf.kind in ("fence", "indented", "pre"):
        yield from (Line("code", line, leaf.list_depth) for line in own if not line.startswith(("```", "~~~")))
    # A rule right below `key: value` lines would make a heading of them.
    elif leaf.kind == "heading" and len(own) == 1 and not re.match(r"\W*[a-z]+_\w+\W*:", own[0]):
        yield Line("heading", own[0], leaf.level)
    elif leaf.kind in ("paragraph", "heading"):
        in_table = False
        for at, line in enumerate(own):
            if _TABLE_RULE.fullmatch(line):
                in_table = True
            elif at == 0 and leaf.opens_item:
                yield Line("item", line, leaf.list_depth)
            elif in_table and "|" in line:
                yield Line("row", line, leaf.list_depth)
            elif not leaf.list_depth and _LABEL.fullmatch(line):
                yield Line("heading", line, _LABEL_LEVEL)
            else:
                yield Line("text", line, leaf.list_depth)


def _title(text: str) -> str:
    """Without case, numbering, marks, asides and a plural's s."""
    return re.sub(r"[\W_]+", "", _ASIDE.sub("", _NUMBERING.sub("", text[:200].casefold()))).removesuffix("s")
