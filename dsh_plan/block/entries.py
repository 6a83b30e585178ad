"""Split a block's lines into keys, each with the lines of its value."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from dsh_plan.block.source import Piece
from dsh_plan.model import Finding, Json
from dsh_plan.text.wording import listed, nearest, quoted

_KEY = re.compile(r"""["']?([^\W\d][\w -]{0,60}?)["']? *:""")
_NUMBERS = re.compile(r"#\d+(?:[ ,]+#?\d+)*[ ,]*\]?(?: +#.*)?$")
_COMMENT = re.compile(r" #(?!\d).*")
BULLET = re.compile(r"-+ *|[*+•・] +|[•・]")


@dataclass(slots=True)
class Entry:
    """A key as it was typed, its name in the schema (None if it has none), and its value line by line."""

    key: Piece
    name: str | None
    lines: list[Piece]
    open_brackets: int = 0

    def add(self, line: Piece) -> None:
        self.lines.append(line)
        self.open_brackets += line.folded.count("[") - line.folded.count("]")


def split_entries(lines: list[Piece], properties: Json) -> tuple[dict[str, Entry], list[Finding]]:
    """The entries by their names in the schema, and what is wrong with the keys and the layout."""
    names = {_spelling(name): name for name in properties}
    entries: dict[str, Entry] = {}
    findings: list[Finding] = []
    current: Entry | None = None
    for line in lines:
        rules = properties.get(current.name, {}) if current and current.name else {}
        if not line.text or (line.folded.startswith("#") and not _is_number_line(line, current, rules)):
            continue
        key = _KEY.match(line.folded)
        name = names.get(_spelling(key[1])) if key else None
        if current and not name and _continues(current, rules, line, looks_like_key=bool(key)):
            current.add(line)
        elif key:
            current = Entry(line.cut(*key.span(1)), name, [])
            current.add(line.cut(key.end()))
            if name is None:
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


def _spelling(key: str) -> str:
    return re.sub(r"[ _-]", "", unicodedata.normalize("NFKC", key)).lower()


def _is_number_line(line: Piece, current: Entry | None, rules: Json) -> bool:
    """Whether a line that starts with `#` goes on with a list of issue numbers, and so is no comment."""
    if current is None or rules.get("items", {}).get("type") != "integer":
        return False
    return bool(_NUMBERS.match(line.folded)) and _continues(current, rules, line, looks_like_key=False)


def _continues(entry: Entry, rules: Json, line: Piece, looks_like_key: bool) -> bool:
    indented = line.column > entry.key.column
    if rules.get("type") != "array":
        # An unknown key takes the lines below it along, so that one slip gives one finding.
        return indented if rules else indented or not looks_like_key
    first, last = (_COMMENT.sub("", " " + piece.folded).strip() for piece in (entry.lines[0], entry.lines[-1]))
    if entry.open_brackets > 0:
        return indented or not looks_like_key
    return not looks_like_key and (not first or last.endswith(",") or bool(BULLET.match(line.folded)))


def _unknown_key(key: Piece, properties: Json) -> Finding:
    guess = nearest(key.text, properties)
    remedy = f'did you mean "{guess}"?' if guess else f"remove it, or use one of {listed(list(properties), 'or')}"
    return key.error("unknown-key", f"unknown key {quoted(key.text)}; {remedy}")
