"""Read a value as people type it. The schema says which type to expect, and later judges the result.

This is no YAML load, which would take `#12` for a comment, `*.ts` for an alias and `no` for false.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from dsh_plan.block.entries import BULLET, Entry
from dsh_plan.block.normal import normal_value
from dsh_plan.block.scan import QUOTED_ITEM, QUOTED_LINE, scan, unquote
from dsh_plan.block.source import Piece
from dsh_plan.model import Finding
from dsh_plan.text.wording import quoted

_NUMBER_RUN = re.compile(r"#?[0-9]+(?: +#?[0-9]+)+")
_YAML_MARK = re.compile(r"!!|[!&]\w+ ")
_BRACKET = re.compile(r"[\[\]]")
_BRACE_OR_COMMA = re.compile(r"[{},]")
_PLAIN_LIST = re.compile(r"\[[^\[\]]*\]")
_NOTHING = ("~", "null")


class Value(NamedTuple):
    """A key's value (None if it has none), where it and its items were typed, and the items that cannot be read.

    `comments` are those at the ends of its lines.
    """

    data: object
    place: Piece
    item_places: tuple[Piece, ...] = ()
    errors: tuple[Finding, ...] = ()
    comments: tuple[Piece, ...] = ()


def read_value(entry: Entry) -> Value | Finding:
    """The entry's value, or what keeps it from being read."""
    rules = entry.rules
    if rules["type"] == "array":
        return _read_list(entry)
    free_text = rules["type"] == "string" and "enum" not in rules
    lines = entry.lines if free_text else [line for line, _ in entry.scanned]
    comments = _comments(entry.lines, lines)
    lines = [line for line in lines if line.text]
    if not lines:
        return Value(None, entry.key, comments=comments)
    if len(lines) > 1:
        return lines[1].error("invalid-value", f'"{entry.name}" must be one line; join this line to the one above')
    line = lines[0]
    if free_text:
        return Value(unquote(line) if QUOTED_LINE.fullmatch(line.text) else line.text, line)
    if line.text in _NOTHING:
        return Value(None, entry.key, comments=comments)
    return Value(normal_value(entry.name, rules, unquote(line)), line, comments=comments)


def _read_list(entry: Entry) -> Value | Finding:
    first, mask = entry.scanned[0]
    if len(entry.lines) == 1 and _PLAIN_LIST.fullmatch(mask):
        return _list_value(entry, first, _items(first, f",{mask[1:-1]}"), _comments(entry.lines, [first]))
    bracketed = _is_bracketed("\n".join(mask for _, mask in entry.scanned if mask))
    whole = [_without_bullet(line, tight=index > 0 and not bracketed) for index, line in enumerate(entry.lines)]
    scanned = [scan(line, entry.holds_numbers) for line in whole]
    comments = _comments(whole, [line for line, _ in scanned])
    lines, masks = [line for line, mask in scanned if mask], [mask for _, mask in scanned if mask]
    if not lines or (len(lines) == 1 and lines[0].text in _NOTHING):
        return Value(None, entry.key, comments=comments)
    if bracketed:
        last = masks[-1].rstrip(", ")
        if not last.endswith("]"):
            return lines[0].error("syntax", f'the list of "{entry.name}" is not closed; end it with "]"')
        masks[-1] = last[:-1]
        masks[0] = "," + masks[0][1:]
    pieces = [item for line, mask in zip(lines, masks, strict=True) for item in _items(line, mask)]
    return _list_value(entry, lines[0], pieces, comments)


def _list_value(entry: Entry, place: Piece, pieces: list[Piece], comments: tuple[Piece, ...]) -> Value:
    if entry.holds_numbers:
        pieces = [number for item in pieces for number in _numbers_in(item)]
    holds_paths = entry.name == "files"
    items: dict[object, Piece] = {}
    errors: list[Finding] = []
    for piece in pieces:
        # A path can hold nearly any character, so the schema would take these typos for names.
        if holds_paths and (typo := _typo_in(piece)):
            message = f"{entry.name} {quoted(piece.text)} {typo}; fix it, or put it in quotes if that is its name"
            errors.append(piece.error("syntax", message))
        else:
            text = _path_in(piece) if holds_paths else unquote(piece)
            items.setdefault(normal_value(entry.name, entry.rules["items"], text), piece)
    return Value(list(items), place, tuple(items.values()), tuple(errors), comments)


def _path_in(item: Piece) -> str:
    """A full-width character is part of a file's name, unless it is a comma between a glob's choices."""
    if QUOTED_ITEM.fullmatch(item.text):
        return unquote(item)
    return "".join(
        folded if typed in "，、､\t\u00a0" else typed for typed, folded in zip(item.text, item.folded, strict=True)
    )


def _comments(lines: list[Piece], uncommented: list[Piece]) -> tuple[Piece, ...]:
    if lines == uncommented:
        return ()
    rests = (line.cut(len(start.text)) for line, start in zip(lines, uncommented, strict=True))
    return tuple(rest for rest in rests if rest.text)


def _without_bullet(line: Piece, tight: bool) -> Piece:
    """The line without its list marker. Unless `tight`, that needs a space after it: `-a.ts` is a name."""
    bullet = BULLET.match(line.folded)
    return line.cut(bullet.end()) if bullet and (tight or bullet[0].endswith(" ")) else line


def _numbers_in(item: Piece) -> list[Piece]:
    if not _NUMBER_RUN.fullmatch(item.folded):
        return [item]
    return [item.cut(*word.span()) for word in re.finditer(r"\S+", item.folded)]


def _typo_in(item: Piece) -> str | None:
    if QUOTED_ITEM.fullmatch(item.text):
        return None
    path = item.folded
    if path[0] in "\"'`“‘" or path[-1] in "\"'`”’":
        return "has a stray quotation mark"
    if path.count("[") != path.count("]") or path.count("{") != path.count("}"):
        return "has a bracket with no partner"
    return "starts with a YAML tag or anchor, which a block does not read" if _YAML_MARK.match(path) else None


def _is_bracketed(mask: str) -> bool:
    """Whether an opening bracket opens a list, rather than a path such as `[id]/page.tsx`."""
    if not mask.startswith("["):
        return False
    depth = 0
    for bracket in _BRACKET.finditer(mask):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return mask[bracket.end() : bracket.end() + 1].strip() in ("", ",", "]")
    return True


def _items(line: Piece, mask: str) -> list[Piece]:
    """Split at the commas that no pair of braces holds."""
    if mask.startswith(",") and mask.count(",") == 1:
        return [item] if (item := line.cut(1, len(mask))).text else []
    commas: list[int] = []
    braces: list[int] = []
    for mark in _BRACE_OR_COMMA.finditer(mask):
        if mark[0] == ",":
            commas.append(mark.start())
        elif mark[0] == "{":
            braces.append(len(commas))
        elif braces:
            del commas[braces.pop() :]
    spans = zip([-1, *commas], [*commas, len(mask)], strict=True)
    return [item for start, end in spans if end > start + 1 and (item := line.cut(start + 1, end)).text]
