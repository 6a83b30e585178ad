"""The paths on a `Files:` line, or under a heading such as "Files to modify", and none in passing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dsh_plan.text.visible import plain_spaces, spoken

_HINTS = ("file", "ファイル", "文件")
_CHECKBOX = r"(?:\[[ xX]\] )?"
_CHANGE = (
    r"(?:modif(?:y|ied)|(?:chang|updat|creat|delet|remov)ed?|(?:edit|touch|add|affect|impact|fix)(?:ed)?|involved)"
)
# Files that are only "related", "relevant" or "to read" are not the work.
_NAME = (
    rf"(?:(?:likely|expected|key|main|primary) )?(?:(?:{_CHANGE}|new|target) )?(?:files?|file\(s\))"
    rf"(?: (?:likely |expected )?(?:to (?:be )?)?{_CHANGE}(?:(?: ?[/&,] ?| or | and ){_CHANGE}){{0,2}}"
    r"| in scope| changes)?"
    r"|(?:(?:変更|修正|編集)(?:対象|する|予定)?の?|対象)?ファイル|(?:涉及|需?要?修改|改动)?的?文件"
)
_HEADING = re.compile(rf"[\W\d]{{0,8}}(?:{_NAME})(?: \([^()]{{1,30}}\))?\W{{0,4}}", re.IGNORECASE)
_LEFT_ALONE = re.compile(r"\b(?:not|no changes?|don't|unchanged|read[ -]only|references?|related)\b", re.IGNORECASE)
_ACTION = re.compile(rf"^{_CHECKBOX}[*_\[(]{{0,2}}(?:{_CHANGE}|new)[*_\]):]{{0,3}} |^\| ?", re.IGNORECASE)
# Emphasis closes after the colon only where it opened: in `Files:**/*.ts`, the stars are a glob.
_LABEL = re.compile(rf"{_CHECKBOX}([*_]{{0,2}})(?:{_NAME})[*_ ]{{0,4}}[:：]\1?\s*", re.IGNORECASE)
_WRAPPING = re.compile(rf"{_CHECKBOX}(?:\[(.*)\]$)?")
_WORD = re.compile(
    r"(?P<aside>(?:(?<=\s)\(|（)[^()（）]*[)）](?!/))"
    r'|`(?P<code>[^`]+)`|"(?P<string>[^"]+)"|\*\*`?(?P<bold>[^\s*/`][^\s*`]*)`?:?\*\*'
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
    """The paths as typed: on the line itself, in a list right under it, or opening the lines under the heading."""
    text = plain_spaces(text)
    if not any(map(text.lower().__contains__, _HINTS)):
        return []
    paths: list[str] = []
    list_below: int | None = None
    # The level of the heading about files, and whether the lines at hand are in a part of it that is to be changed.
    level, wanted = 0, False
    for leaf, lines in spoken(text, keep_code=True):
        if leaf.kind in ("heading", "rule"):
            heading, list_below = " ".join(lines), None
            if leaf.kind == "rule" or not level or leaf.level <= level:
                level = leaf.level if _HEADING.fullmatch(heading) else 0
            wanted = bool(level) and not _LEFT_ALONE.search(heading)
            paths += _paths(heading) if wanted else ()
            lines = lines if not wanted else []
        elif list_below is not None and leaf.list_depth > list_below:
            paths += _entry(lines[0]) if leaf.opens_item else ()
            continue
        list_below = None
        for line in filter(None, lines):
            label = _LABEL.match(line)
            rest = line[label.end() :] if label else line
            is_bold = line.startswith("**") and _HEADING.fullmatch(line)
            list_below = leaf.list_depth if not rest or is_bold else None
            if label:
                paths += _paths(rest)
            elif level and line.rstrip("*_").endswith(":") and not leaf.list_depth and _LEFT_ALONE.search(line):
                wanted = False
            elif wanted:
                paths += _entry(line)
    return paths


def _entry(line: str) -> Iterator[str]:
    """The paths of a list's item or a table's row, which may first say what is to be done with them."""
    return _paths(_ACTION.sub("", line, count=1))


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
