"""The paths on an explicit `File:` or `Files:` line. A path mentioned in passing is not read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dsh_plan.text.visible import plain_spaces, spoken

_HINT = re.compile(r"(?:files?|file\(s\)|ファイル|文件)[*_ ]{0,4}[:：]", re.IGNORECASE)
_CHECKBOX = r"(?:\[[ xX]\] )?"
# Emphasis closes after the colon only where it opened: in `Files:**/*.ts`, the stars are a glob.
_LABEL = re.compile(rf"{_CHECKBOX}([*_]{{0,2}}){_HINT.pattern}\1?\s*", re.IGNORECASE)
_WRAPPING = re.compile(rf"{_CHECKBOX}(?:\[(.*)\]$)?")
_WORD = re.compile(
    r"(?P<aside>(?:(?<=\s)\(|（)[^()（）]*[)）](?!/))"
    r'|`(?P<code>[^`]+)`|"(?P<string>[^"]+)"|\*\*(?P<bold>[^\s*/][^\s*]*)\*\*'
    r"|\[`?(?P<link>[^\[\]`]+)`?\]\([^()\s]*\)"
    r"|(?P<bare>(?:\{[^{}\s]*\}|[^\s,;、，。（`])+|。)"
)
_LINE_NUMBERS = re.compile(r"(?::\d+(?:[-:,]\d+)*|#L\d+(?:-L?\d+)?)$")
_LOOKS_LIKE_PATH = re.compile(
    r"(?!(?i:n/a|e\.g|i\.e|and/or)$|\w+://)"
    r"(?:.*[/\\]|.*\.[A-Za-z]\w{0,9}$|(?!Profile)[A-Z]\w*file$|(?:LICENSE|README|CHANGELOG|CODEOWNERS)$)"
)
_JOINERS = ("and", "&", "+", "と", "和")
_MAX_LINE = 4000


def named_files(text: str) -> list[str]:
    """The paths as typed, from the line itself or from a list right under it."""
    text = plain_spaces(text)
    if not _HINT.search(text):
        return []
    paths: list[str] = []
    list_below: int | None = None
    for leaf, lines in spoken(text, keep_code=True):
        if list_below is not None and leaf.list_depth > list_below:
            paths += _paths(lines[0]) if leaf.opens_item else ()
            continue
        list_below = None
        for line in filter(None, lines):
            label = _LABEL.match(line)
            list_below = leaf.list_depth if label and not line[label.end() :] else None
            if label:
                paths += _paths(line[label.end() :])
    return paths


def _paths(line: str) -> Iterator[str]:
    """The paths with which a line starts. The first word that is no path ends them, as does a full stop."""
    for word in _WORD.finditer(_WRAPPING.sub(r"\1", line[:_MAX_LINE], count=1)):
        if word["aside"]:
            continue
        typed = word[word.lastgroup or 0]
        path = _LINE_NUMBERS.sub("", typed.rstrip(".:") if word["bare"] else typed.strip())
        if _LOOKS_LIKE_PATH.match(path):
            yield path
        elif path not in _JOINERS:
            return
        if typed.endswith("."):
            return
