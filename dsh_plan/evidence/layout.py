"""A body as lines under headings, which is how forms, task lists and links to a parent are laid out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dsh_plan.evidence.labels import name_of
from dsh_plan.evidence.prose.sentences import plain
from dsh_plan.text.untrusted import without_hidden
from dsh_plan.text.visible import plain_spaces, spoken

_MAX_LINE = 500
_MAX_LINES = 5000
# GitHub once showed these fences as task lists, and older issues still hold them.
_TASKLIST = re.compile(r"^```\[tasklist\] *\n((?:(?!```).*\n)*)```", re.MULTILINE)
_CHECKBOX = re.compile(r"\[([ xX])\] ?")
_BOLD = re.compile(r"(\*\*|__)[^*_]{1,60}\1")
_TWO_CELLS = re.compile(r"\|([^|]+)\|([^|]+)\|")


class Line(NamedTuple):
    """A line as it is displayed. `ticked` is None where it has no checkbox.

    `headings` are the names of what it stands under, the nearest last. A line such as "Tasks:" is one of them.
    The `first` line under one is its answer, if that is a question in a form.
    """

    text: str
    headings: tuple[str, ...] = ()
    first: bool = False
    depth: int = 0
    ticked: bool | None = None

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""


def lines_of(text: str) -> list[Line]:
    """What the author says in a text with `\\n` line ends. A table's row of two cells reads as `name: value`."""
    lines: list[Line] = []
    headings: dict[int, str] = {}
    label: tuple[str, int] | None = None
    first = False
    for level, depth, opens_item, typed in _typed_lines(text):
        box = _CHECKBOX.match(typed) if opens_item else None
        cells = _TWO_CELLS.fullmatch(typed)
        shown = plain(f"{cells[1].strip()}: {cells[2]}" if cells else typed[box.end() if box else 0 :])
        if level:
            headings, label = {own: name for own, name in headings.items() if own < level}, None
        elif label and depth <= label[1] and not first:
            label = None
        above = (*headings.values(), *(label[:1] if label else ()))
        lines.append(Line(shown, above, first and not level, depth, box and box[1] != " "))
        first = True
        if level:
            headings[level] = name_of(shown)
        elif not box and (shown.endswith(":") or (not depth and _BOLD.fullmatch(typed))):
            label = name_of(shown), depth
        else:
            first = False
        if len(lines) == _MAX_LINES:
            break
    return lines


def _typed_lines(text: str) -> Iterator[tuple[int, int, bool, str]]:
    """Each line with its level as a heading, its depth in lists, and whether it opens an item."""
    for leaf, lines in spoken(plain_spaces(without_hidden(_TASKLIST.sub(r"\1", text))), keep_code=True):
        for index, line in enumerate(filter(None, lines) if leaf.kind != "rule" else ()):
            level = leaf.level if leaf.kind == "heading" else 0
            yield level, leaf.list_depth, leaf.opens_item and not index, line[:_MAX_LINE]
