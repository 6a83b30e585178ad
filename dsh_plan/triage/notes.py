"""What `confirm` reads from research.md, and `promote` from plan.md. Such notes are seldom strict Markdown."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from dsh_plan.model import Json
from dsh_plan.text.markdown import Leaf, leaves, unix_lines
from dsh_plan.text.untrusted import without_hidden
from dsh_plan.text.wording import nearest, quoted

SIGNALS = (
    "changed_files",
    "side_effect_identifiers",
    "top_candidate_gap",
    "unverified_assumptions",
    "high_impact_blind_spots",
    "ui_change",
    "ac_count",
)
NOTHING = re.compile(
    r"\W*(?:(?:none(?: found| known| identified)?|nothing|n/?a|no side[ -]effects?"
    r"|(?:特に|該当)?(?:なし|無し)|ありません)"
    r"(?:\W{0,3}\(.*\)|(?:[,;:.]| [-–—]) (?!except|but|other|apart).*)?\W*)?",
    re.IGNORECASE,
)

_SIGNAL_TITLES = ("Difficulty signals", "難易度シグナル")
_PLAN_TITLES = {
    "side_effect_identifiers": ("Side-effect identifiers", "副作用 identifier"),
    "tasks": ("Tasks", "タスク一覧", "Task list"),
}
_BOOLEANS = dict.fromkeys(("true", "yes", "あり", "有り", "はい"), True) | dict.fromkeys(
    ("false", "no", "いいえ"), False
)
_PAIR = re.compile(r"""(?:[-*+] +)?[|\s*_`"']*([A-Za-z][\w\\ -]{0,40}?)[\s*_`"']*[:=|](.*)""")
_TRAILING_NOTE = re.compile(r"(?<=\S)(?:\s*\(|\s+(?:#|//|[-–—] (?!\d))).*")
_NUMBER = re.compile(
    r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d{1,15}(?:\.\d+)?|\.\d+))(?:\.| ?(?:files?|items?|件|個|つ|ファイル))?"
)
_CHECKBOX = re.compile(r"^\[[ xX]?\]\s*")
_TASK_HEADING = re.compile(r"\W*(?:(?:task|step|タスク|t)[ -]?#?\d+|(?P<bare>\d+[.):]))", re.IGNORECASE)
_ONLY_CODE = re.compile(r"(?:`[^`]+`[\s,、]*)+")
_LONGEST_LINE = 500

# A line such as `**Tasks**` or `Tasks:` heads what follows, below any real heading.
_LABEL_LEVEL = 7
_LABEL = re.compile(r"(\*\*|__)[^*_]+\1:?|[^:|]{1,60}:|【.+】|[■◆].+")
_TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^#\s])", re.MULTILINE)
_OTHER_BULLET = re.compile(r"^([ \t]*)[・•●◦–—−][ \t]*", re.MULTILINE)
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[|:\s-]+")
_NUMBERING = re.compile(r"^\W*(?:(?:step|section|part) )?\d+(?:\.\d+)*\W*")
_ASIDE = re.compile(r"(?<=\S)\s*(?:[(:/]| [-–—] ).*")


@dataclass(frozen=True, slots=True)
class Notes:
    """`doubts` are what the writer may have meant otherwise."""

    values: Json
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Line:
    """`depth` is a heading's level, or how many lists hold the line."""

    kind: Literal["heading", "item", "row", "code", "text"]
    text: str
    depth: int = 0


def read_signals(text: str) -> Notes:
    lines = _section(_lines_of(text), _SIGNAL_TITLES) or []
    values: Json = {}
    doubts = []
    for at, line in enumerate(lines):
        if not (pair := _PAIR.match(_CHECKBOX.sub("", " ".join(line.text[:_LONGEST_LINE].split())))):
            continue
        key = re.sub(r"[\\ _-]+", "_", pair[1].lower())
        if key not in SIGNALS:
            if "_" in pair[1] and (close := nearest(key, SIGNALS)):
                doubts.append(f'{quoted(pair[1])} is not a signal, and is left out. Did you mean "{close}"?')
        elif (value := _value(key, pair[2], line, lines[at + 1 :])) is not None:
            if values.get(key, value) != value:
                doubts.append(f"{key} is given twice. The later value counts.")
            values[key] = value
    return Notes({key: values[key] for key in SIGNALS if key in values}, tuple(doubts))


def read_counts(text: str) -> Notes:
    lines, values, doubts = _lines_of(text), {}, []
    for key, titles in _PLAN_TITLES.items():
        own = _section(lines, titles)
        values[key] = _count_items(own or [])
        if own is None:
            doubts.append(f'there is no heading "{titles[0]}", so that counts as 0.')
        elif not values[key] and own and not any(NOTHING.fullmatch(_content(line)) for line in own):
            doubts.append(f'there is no list under "{titles[0]}", so that counts as 0.')
    return Notes(values, tuple(doubts))


def _value(key: str, written: str, line: _Line, following: list[_Line]) -> bool | float | str | list[str] | None:
    text = (written.split("|")[0] if line.kind == "row" else written).strip(" *`\"',。")
    if not text:
        below = takewhile(lambda other: other.depth > (line.depth if line.kind == "item" else 0), following)
        items = [_content(other) for other in takewhile(_is_no_signal, below) if other.kind == "item"]
        return items or None
    word = _TRAILING_NOTE.sub("", text).strip(" *`\"'").lower()
    if number := _NUMBER.fullmatch(word):
        return float(number[1]) if "." in number[1] else int(number[1].replace(",", ""))
    if word in ("なし", "無し", "none"):
        return False if key == "ui_change" else text if key == "top_candidate_gap" else 0
    return _BOOLEANS.get(word.rstrip("."), text.partition(" # ")[0].replace("`", ""))


def _is_no_signal(line: _Line) -> bool:
    return line.kind != "heading" and not any(signal in line.text for signal in SIGNALS)


def _count_items(lines: list[_Line]) -> int:
    """What is nested in an item, or stands under a numbered heading, is detail of it."""
    items = [line for line in lines if (line.kind, line.depth) in (("item", 1), ("row", 0))]
    headings = ((line.depth, _TASK_HEADING.match(line.text)) for line in lines if line.kind == "heading")
    # Over checkboxes, "1. Server" is a group of tasks, and only "Task 1" is a task.
    has_boxes = any(_CHECKBOX.match(line.text) for line in items)
    if numbered := [depth for depth, match in headings if match and not (match["bare"] and has_boxes)]:
        return numbered.count(min(numbered))
    if items:
        return sum(not NOTHING.fullmatch(_content(line)) for line in items)
    names = (line.text for line in lines if line.kind == "text" and _ONLY_CODE.fullmatch(line.text))
    return sum(text.count("`") // 2 for text in names)


def _content(line: _Line) -> str:
    text = line.text[:_LONGEST_LINE]
    return _CHECKBOX.sub("", text) if line.kind != "row" else text.replace("|", " ").strip()


def _lines_of(text: str) -> list[_Line]:
    text = without_hidden(unicodedata.normalize("NFKC", unix_lines(text)))
    text = _OTHER_BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\1 ", text))
    return [line for leaf in leaves(text) for line in _lines(text, leaf)]


def _section(lines: list[_Line], titles: tuple[str, ...]) -> list[_Line] | None:
    """What stands under the headings with one of these titles, or None if there is none."""
    wanted = {_title(title) for title in titles}
    found, level, has_heading = [], 0, False
    for line in lines:
        is_heading = line.kind == "heading"
        if is_heading and line.depth <= level:
            level = 0
        if level:
            found.append(line)
        elif is_heading and _title(line.text) in wanted:
            level, has_heading = line.depth, True
    return found if has_heading else None


def _lines(text: str, leaf: Leaf) -> Iterator[_Line]:
    own = [text[start:end].strip() for start, end in leaf.lines]
    if leaf.kind in ("fence", "indented", "pre"):
        yield from (_Line("code", line, leaf.list_depth) for line in own if not line.startswith(("```", "~~~")))
    # A rule right below `key: value` lines would make a heading of them.
    elif leaf.kind == "heading" and len(own) == 1 and not re.match(r"\W*[a-z]+_\w+\W*:", own[0]):
        yield _Line("heading", own[0], leaf.level)
    elif leaf.kind in ("paragraph", "heading"):
        in_table = False
        for at, line in enumerate(own):
            if _TABLE_RULE.fullmatch(line):
                in_table = True
            elif at == 0 and leaf.opens_item:
                yield _Line("item", line, leaf.list_depth)
            elif in_table and "|" in line:
                yield _Line("row", line, leaf.list_depth)
            elif not leaf.list_depth and _LABEL.fullmatch(line):
                yield _Line("heading", line, _LABEL_LEVEL)
            else:
                yield _Line("text", line, leaf.list_depth)


def _title(text: str) -> str:
    """Without case, numbering, marks, asides and a plural's s."""
    return re.sub(r"[\W_]+", "", _ASIDE.sub("", _NUMBERING.sub("", text[:200].casefold()))).removesuffix("s")
