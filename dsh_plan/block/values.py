"""Read a value as people type it. The schema says which type to expect, and later judges the result.

This is no YAML load, which would take `#12` for a comment, `*.ts` for an alias and `no` for false.
"""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dsh_plan.block.entries import BULLET, Entry
from dsh_plan.block.source import Piece
from dsh_plan.model import Finding, Json
from dsh_plan.text.globs import is_glob

_STRING = r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\""""
_QUOTED_LINE = re.compile(_STRING)
_QUOTED_ITEM = re.compile(rf"{_STRING}|`[^`]*`|“[^”]*”|‘[^’]*’|「[^」]*」")
_ESCAPE = re.compile(r"""\\(["\\])|\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})""")
_NUMBER = re.compile(r"#?([0-9]{1,18})")
_NUMBER_RUN = re.compile(r"#?[0-9]+(?: +#?[0-9]+)+")
_NOTHING = ("", "~", "null")


@dataclass(frozen=True, slots=True)
class Value:
    """A key's value, where it was typed, and where each of its items was. `data` is None where there is no value."""

    data: object
    place: Piece
    item_places: tuple[Piece, ...] = ()


def read_value(entry: Entry, rules: Json) -> Value | Finding:
    lines = [line for line in entry.lines if line.text]
    if not lines:
        return Value(None, entry.key)
    if rules["type"] == "array":
        return _read_list(entry, rules["items"])
    if len(lines) > 1:
        return lines[1].error("invalid-value", f'"{entry.name}" must be one line; join this line to the one above')
    line = lines[0]
    if rules["type"] == "string" and "enum" not in rules:
        return Value(_unescape(line.text) if _QUOTED_LINE.fullmatch(line.text) else line.text, line)
    line, _ = _scan(line, numbers=False)
    if line.text in _NOTHING:
        return Value(None, entry.key)
    word = unicodedata.normalize("NFKC", _unquote(line)).strip()
    choices = {choice.lower(): choice for choice in rules.get("enum", ())}
    return Value(_number(word) if rules["type"] == "integer" else choices.get(word.lower(), word), line)


def _read_list(entry: Entry, rules: Json) -> Value | Finding:
    numbers = rules["type"] == "integer"
    scanned = [_scan(_without_bullet(line) if index else line, numbers) for index, line in enumerate(entry.lines)]
    scanned = [(line, mask) for line, mask in scanned if line.text]
    if not scanned or (len(scanned) == 1 and scanned[0][0].text in _NOTHING):
        return Value(None, entry.key)
    place = scanned[0][0]
    lines, masks = [line for line, _ in scanned], [mask for _, mask in scanned]
    if _is_bracketed("\n".join(masks)):
        last = masks[-1].rstrip(", ")
        if not last.endswith("]"):
            return place.error("syntax", f'the list of "{entry.name}" is not closed; add "]" after its last item')
        masks[-1] = last[:-1]
        masks[0] = "," + masks[0][1:]
    convert = _number if numbers else _SPELLINGS.get(entry.name or "", str)
    items: dict[object, Piece] = {}
    for line, mask in zip(lines, masks, strict=True):
        for item in _items(line, mask):
            words = re.finditer(r"\S+", item.folded) if numbers and _NUMBER_RUN.fullmatch(item.folded) else None
            for piece in [item.cut(*word.span()) for word in words] if words else [item]:
                items.setdefault(convert(_unquote(piece, escapes=convert is not normal_path)), piece)
    return Value(list(items), place, tuple(items.values()))


def _without_bullet(line: Piece) -> Piece:
    bullet = BULLET.match(line.folded)
    return line.cut(bullet.end()) if bullet else line


def _scan(line: Piece, numbers: bool) -> tuple[Piece, str]:
    """The line without its comment, and a mask of it in which quoted items are blotted out."""
    folded, mask = line.folded, ""
    at_item_start = True
    while (at := len(mask)) < len(folded):
        character = folded[at]
        if at_item_start and (item := _QUOTED_ITEM.match(folded, at)):
            mask, at_item_start = mask + "_" * len(item[0]), False
            continue
        starts_word = at == 0 or folded[at - 1] == " "
        if character == "#" and starts_word:
            after_list = mask.rstrip().endswith("]")
            if after_list or not (numbers and folded[at + 1 : at + 2].isdigit()):
                break
        mask += character
        at_item_start = character in "[," or (at_item_start and character == " ")
    return line.cut(0, len(mask)), mask.rstrip()


def _is_bracketed(mask: str) -> bool:
    """Whether an opening bracket opens a list, rather than a path such as `[id]/page.tsx`."""
    if not mask.startswith("["):
        return False
    depth = 0
    for bracket in re.finditer(r"[\[\]]", mask):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return not re.match(r"[^\s,\]]", mask[bracket.end() : bracket.end() + 1])
    return True


def _items(line: Piece, mask: str) -> Iterator[Piece]:
    """Split at the commas that no pair of braces holds."""
    commas: list[int] = []
    braces: list[int] = []
    for mark in re.finditer(r"[{},]", mask):
        if mark[0] == ",":
            commas.append(mark.start())
        elif mark[0] == "{":
            braces.append(len(commas))
        elif braces:
            del commas[braces.pop() :]
    for start, end in zip([-1, *commas], [*commas, len(mask)], strict=True):
        if (item := line.cut(start + 1, end)).text:
            yield item


def _unquote(item: Piece, escapes: bool = True) -> str:
    if not _QUOTED_ITEM.fullmatch(item.text):
        return item.folded
    return _unescape(item.text) if escapes or item.text[0] != '"' else item.text[1:-1].replace('\\"', '"')


def _unescape(string: str) -> str:
    inner = string[1:-1]
    if string[0] == '"':
        return _ESCAPE.sub(lambda escape: escape[1] or chr(int(escape[2], 16)), inner)
    return inner.replace("''", "'") if string[0] == "'" else inner


def _number(word: str) -> int | str:
    digits = _NUMBER.fullmatch(unicodedata.normalize("NFKC", word).strip())
    return int(digits[1]) if digits else word


def normal_area(word: str) -> str:
    # Some systems save accents and voicing marks as separate characters.
    return unicodedata.normalize("NFC", word).lower()


def normal_path(path: str) -> str:
    path = re.sub(r"/(?:\.?/)+", "/", path.replace("\\", "/"))
    if path.startswith("./"):
        path = path[2:] or "."
    if ".." in path.split("/") and not is_glob(path) and "{" not in path:
        return posixpath.normpath(path)
    return path


_SPELLINGS: dict[str, Callable[[str], object]] = {"areas": normal_area, "files": normal_path}
