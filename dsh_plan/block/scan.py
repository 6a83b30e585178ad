"""Tell a value's punctuation from its comment and from what stands in quotes."""

from __future__ import annotations

import json
import re

from dsh_plan.block.source import Piece

_STRING = r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\""""
QUOTED_LINE = re.compile(_STRING)
# The second choice is for a folder as Windows writes it: `"docs\"`.
QUOTED_ITEM = re.compile(rf"(?:{_STRING})(?= *(?:[,\]#]|$))|\"[^\"]*\"|`[^`]*`|“[^“”]*”|‘[^‘’]*’|「[^「」]*」")

# Not `\n` or `\t`, which are the starts of names in `"src\new\test.ts"`; nor half a surrogate pair.
_ESCAPE = r"""\\["\\]|\\u(?:(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|(?i:(?!d[89a-f])[0-9a-f]{4}))"""
_QUOTES_AND_HASH = frozenset("'\"`“‘「#")


def scan(line: Piece, numbers: bool) -> tuple[Piece, str]:
    """The line without its comment, and a mask of it in which quoted items are blotted out.

    Among `numbers`, a `#` before a digit starts an issue number.
    """
    folded, mask = line.folded, ""
    if _QUOTES_AND_HASH.isdisjoint(folded):
        return line.cut(0), folded.rstrip()
    at_item_start, after_list = True, False
    while (at := len(mask)) < len(folded):
        character = folded[at]
        if at_item_start and (item := QUOTED_ITEM.match(folded, at)):
            mask, at_item_start, after_list = mask + "_" * len(item[0]), False, False
            continue
        if character == "#":
            starts_word = at == 0 or folded[at - 1] == " "
            if after_list or (starts_word and not (numbers and folded[at + 1 : at + 2].isdigit())):
                break
        mask += character
        if character != " ":
            at_item_start, after_list = character in "[,", character == "]"
    return line.cut(0, len(mask)), mask.rstrip()


def unquote(item: Piece) -> str:
    """What stands in the quotes, as it is; or, with no quotes, the item in its ASCII forms."""
    if not QUOTED_ITEM.fullmatch(item.text):
        return item.folded
    quote, inner = item.text[0], item.text[1:-1]
    if quote == '"':
        return re.sub(_ESCAPE, lambda escape: str(json.loads(f'"{escape[0]}"')), inner)
    return inner.replace("''", "'") if quote == "'" else inner
