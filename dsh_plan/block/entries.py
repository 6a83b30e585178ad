"""Split a block's lines into keys, each with the lines of its value."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache, lru_cache

from dsh_plan.block.scan import scan
from dsh_plan.block.source import Piece
from dsh_plan.model import Finding, Json
from dsh_plan.text.wording import listed, nearest, quoted

_KEY = re.compile(r"""["']?([^\W\d][\w -]{0,60}?)["']? *:""")
_NUMBERS = re.compile(r"#\d+(?:[ ,]+#?\d+)*[ ,]*\]?(?: +#.*)?$")
BULLET = re.compile(r"-+ *|[*+•・] +|[•・]")
# What people look for in a block, and where it is.
_ELSEWHERE = {
    **dict.fromkeys(("priority", "prio", "importance"), "an issue's priority comes from a label, such as P1"),
    **dict.fromkeys(
        ("title", "label", "labels", "milestone", "assignee", "assignees", "type", "parent", "after"),
        "it belongs in a draft's front matter, or on the issue itself",
    ),
}


@dataclass(slots=True)
class Entry:
    """A key as it was typed, its name and rules in the schema (if it has any), and its value line by line.

    `scanned` has each line without its comment, and its mask.
    """

    key: Piece
    name: str
    rules: Json
    holds_numbers: bool
    lines: list[Piece] = field(default_factory=list)
    scanned: list[tuple[Piece, str]] = field(default_factory=list)
    open_brackets: int = 0
    starts_below: bool = False
    ends_in_comma: bool = False

    def add(self, line: Piece) -> None:
        uncommented, mask = scan(line, self.holds_numbers)
        self.scanned.append((uncommented, mask))
        if not self.lines:
            self.starts_below = not mask
        self.lines.append(line)
        self.open_brackets += mask.count("[") - mask.count("]")
        self.ends_in_comma = mask.endswith(",")


def split_entries(lines: list[Piece], properties: Json) -> tuple[dict[str, Entry], list[Finding]]:
    """The entries by their names in the schema, and what is wrong with the keys and the layout."""
    names = _by_spelling(tuple(properties))
    entries: dict[str, Entry] = {}
    findings: list[Finding] = []
    current: Entry | None = None
    for line in lines:
        folded = line.folded
        if not folded or (folded[0] == "#" and _is_comment(line, current)):
            continue
        key = _KEY.match(folded)
        name = names.get(_spelling(key[1]), "") if key else ""
        if current and not name and _continues(current, line, looks_like_key=bool(key)):
            current.add(line)
        elif key:
            rules = properties[name] if name else {}
            holds_numbers = "items" in rules and rules["items"]["type"] == "integer"
            current = Entry(line.cut(*key.span(1)), name, rules, holds_numbers)
            current.add(line.cut(key.end()))
            if not name:
                findings.append(_unknown_key(current.key, properties))
            elif name in entries:
                message = f'key "{name}" is repeated; keep either this one or the one on line {entries[name].key.line}'
                findings.append(current.key.error("duplicate-key", message))
            else:
                entries[name] = current
        else:
            message = f'cannot read {quoted(line.text)}; a line of the block is "key: value", or a comment after "#"'
            findings.append(line.error("syntax", message))
    return entries, findings


@cache
def _by_spelling(names: tuple[str, ...]) -> dict[str, str]:
    return {_spelling(name): name for name in names}


@lru_cache(maxsize=64)
def _spelling(key: str) -> str:
    return re.sub(r"[ _-]", "", unicodedata.normalize("NFKC", key)).lower()


def _is_comment(line: Piece, current: Entry | None) -> bool:
    """Whether a line that starts with `#` is a comment. `#12` may instead go on with a list of issue numbers."""
    if not (current and current.holds_numbers and line.folded[1:2].isdigit()):
        return True
    indented = line.column > current.key.column
    # Where an item is due, "#12 (the parser)" is a bad item: as a comment, it would drop a blocker in silence.
    if current.open_brackets > 0 or (indented and current.starts_below and len(current.lines) == 1):
        return False
    return not (_NUMBERS.match(line.folded) and (indented or _continues(current, line, looks_like_key=False)))


def _continues(entry: Entry, line: Piece, looks_like_key: bool) -> bool:
    indented = line.column > entry.key.column
    # An unknown key takes the lines below it along, so that one typo gives one finding.
    if not entry.rules or (entry.rules["type"] == "array" and entry.open_brackets > 0):
        return indented or not looks_like_key
    if entry.rules["type"] != "array":
        return indented and (entry.starts_below or not looks_like_key)
    more_numbers = indented and entry.holds_numbers and _NUMBERS.match(line.folded)
    return not looks_like_key and bool(
        entry.starts_below or entry.ends_in_comma or more_numbers or BULLET.match(line.folded)
    )


def _unknown_key(key: Piece, properties: Json) -> Finding:
    guess = nearest(key.text, properties)
    remedy = f'did you mean "{guess}"?' if guess else f"remove it, or use one of {listed(list(properties), 'or')}"
    remedy = _ELSEWHERE.get(_spelling(key.text), remedy)
    return key.error("unknown-key", f"unknown key {quoted(key.text)}; {remedy}")
