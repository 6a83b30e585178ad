"""The canonical form of a typed block: what the writer makes of its values, with each comment by what it is about."""

from __future__ import annotations

import re
from collections import Counter, deque
from typing import TYPE_CHECKING, NamedTuple

from dsh_plan.block.reader import Typed, read_block
from dsh_plan.block.source import Piece
from dsh_plan.block.writer import render_entry, render_item
from dsh_plan.model import Block
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import leaves

if TYPE_CHECKING:
    from dsh_plan.block.values import Value

_LIST_MARGIN = re.compile(r"[ \t]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]+)*")


class Rewrite(NamedTuple):
    """`new` is to replace `old`, which starts at this line and column. Both are split into lines."""

    line: int
    column: int
    old: tuple[str, ...]
    new: tuple[str, ...]


def canonical_rewrite(text: str, block: Block, typed: Typed) -> Rewrite | None:
    """None if the block is canonical, or if that form would not read back the same, as when it passes 16 KiB."""
    if typed.is_as_written:
        return None
    (start, end), marker = typed.located.span, typed.located.marker
    before, margin = text[start - marker.column + 1 : start], ""
    if before and _is_in_list(text, start):
        # A line that left the list item would end the comment, and GitHub would show the rest.
        margin = re.sub(r"\S", " ", own[0]) if (own := _LIST_MARGIN.match(before)) else ""
    elif before.isspace():
        start, before = start - len(before), ""
    lines = _lines(typed)
    new = f"\n{margin}".join(["<!-- dsh-plan", *lines, "-->"])
    if new == text[start:end]:
        return None
    again = read_block(text[:start] + new + text[end:])
    if again.block != block or not again.typed or not (again.typed.is_as_written or _lines(again.typed) == lines):
        return None
    return Rewrite(marker.line, len(before) + 1, tuple(text[start:end].split("\n")), tuple(new.split("\n")))


def _is_in_list(text: str, offset: int) -> bool:
    return any(leaf.list_depth and leaf.start <= offset < leaf.end for leaf in leaves(text))


def _lines(typed: Typed) -> list[str]:
    """A comment on a line of its own goes with the key below it."""
    taken = {line.line for entry in typed.entries.values() for line in entry.lines}
    alone = [line for line in typed.located.lines or () if line.text and line.line not in taken]
    order, values = schema("block")["properties"], typed.values
    if not alone and not any(value.comments for value in values.values()):
        return [render_entry(name, values[name].data) for name in order if name in values and values[name].data]
    first = [_comment(line) for line in alone if line.line == typed.located.marker.line]
    by_key, reached = {}, typed.located.marker.line
    for name, entry in typed.entries.items():
        above = [_comment(line) for line in alone if reached < line.line < entry.key.line]
        reached = entry.lines[-1].line
        inside = [line for line in alone if entry.key.line < line.line < reached]
        by_key[name] = above + _entry_lines(name, typed.values[name], entry.key.line, inside)
    last = [_comment(line) for line in alone if line.line > reached]
    return [*first, *(line for name in order for line in by_key.get(name, ())), *last]


def _entry_lines(name: str, value: Value, key_line: int, inside: list[Piece]) -> list[str]:
    comments = sorted([*value.comments, *inside], key=lambda comment: comment.line)
    if not value.data:
        # The key goes, but its name tells what its comments are about.
        return [f"# {name}:  {_comment(comment)}" for comment in comments]
    item_lines = [place.line for place in value.item_places]
    items_on, last = Counter(item_lines), max(item_lines, default=0)
    first = key_line if key_line in items_on and last > key_line else key_line + 1
    on_items = deque(comment for comment in comments if first <= comment.line <= last)
    own = [comment for comment in comments if not first <= comment.line <= last]
    at_line_ends = set(value.comments)
    beside = next((comment for comment in own if comment in at_line_ends), None)
    lines = [_comment(comment) for comment in own if comment is not beside]
    if not on_items or not isinstance(value.data, list):
        return [*lines, _ended(render_entry(name, value.data), beside)]
    numbers = isinstance(value.data[0], int)
    lines.append(_ended(f"{name}:", beside, numbers))
    for item, line in zip(value.data, item_lines, strict=True):
        due = []
        while on_items and on_items[0].line <= line:
            due.append(on_items.popleft())
        beside = due.pop() if due and due[-1].line == line and items_on[line] == 1 else None
        lines += [f"  {_comment(comment, numbers)}" for comment in due]
        lines.append(_ended(f"  - {render_item(item)}", beside, numbers))
    return lines


def _ended(line: str, comment: Piece | None, numbers: bool = False) -> str:
    return f"{line}  {_comment(comment, numbers)}" if comment else line


def _comment(comment: Piece, numbers: bool = False) -> str:
    """In an open list of issue `numbers`, a comment that starts with `#7` would be read as one of them."""
    return f"# {comment.text}" if numbers and comment.text[1:2].isdigit() else f"#{comment.text[1:]}"
