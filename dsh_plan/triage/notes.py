"""What `confirm` reads from research.md, and `promote` from plan.md."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import takewhile

from dsh_plan.model import Json
from dsh_plan.text.wording import nearest, quoted
from dsh_plan.triage.sections import Line, lines_of, section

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
    r"|(?:特に|該当)?(?:なし|無し)|ありません)(?:\W{0,3}\(.*\))?\W*)?",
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
_REMARK = re.compile(r"(?<=\S)(?:\s*\(|\s+(?:#|//|[-–—] (?!\d))).*")
_NUMBER = re.compile(
    r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d{1,15}(?:\.\d+)?|\.\d+))(?:\.| ?(?:files?|items?|件|個|つ|ファイル))?"
)
_CHECKBOX = re.compile(r"^\[[ xX]?\]\s*")
_TASK_HEADING = re.compile(r"\W*(?:(?:task|step|タスク|t)[ -]?#?\d+|(?P<bare>\d+[.):]))", re.IGNORECASE)
_ONLY_CODE = re.compile(r"(?:`[^`]+`[\s,、]*)+")
_LONGEST_LINE = 500


@dataclass(frozen=True, slots=True)
class Notes:
    """`doubts` are what the writer may have meant otherwise."""

    values: Json
    doubts: tuple[str, ...] = ()


def read_signals(text: str) -> Notes:
    lines = section(lines_of(text), _SIGNAL_TITLES) or []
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
    lines, values, doubts = lines_of(text), {}, []
    for key, titles in _PLAN_TITLES.items():
        own = section(lines, titles)
        values[key] = _count_items(own or [])
        if own is None:
            doubts.append(f'there is no heading "{titles[0]}", so that counts as 0.')
        elif not values[key] and own and not any(NOTHING.fullmatch(_content(line)) for line in own):
            doubts.append(f'there is no list under "{titles[0]}", so that counts as 0.')
    return Notes(values, tuple(doubts))


def _value(key: str, written: str, line: Line, following: list[Line]) -> bool | float | str | list[str] | None:
    text = (written.split("|")[0] if line.kind == "row" else written).strip(" *`\"',。")
    if not text:
        below = takewhile(lambda other: other.depth > (line.depth if line.kind == "item" else 0), following)
        items = [_content(other) for other in takewhile(_is_no_signal, below) if other.kind == "item"]
        return items or None
    word = _REMARK.sub("", text).strip(" *`\"'").lower()
    if number := _NUMBER.fullmatch(word):
        return float(number[1]) if "." in number[1] else int(number[1].replace(",", ""))
    if word in ("なし", "無し", "none"):
        return False if key == "ui_change" else text if key == "top_candidate_gap" else 0
    return _BOOLEANS.get(word.rstrip("."), text.partition(" # ")[0].replace("`", ""))


def _is_no_signal(line: Line) -> bool:
    return line.kind != "heading" and not any(signal in line.text for signal in SIGNALS)


def _count_items(lines: list[Line]) -> int:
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


def _content(line: Line) -> str:
    text = line.text[:_LONGEST_LINE]
    return _CHECKBOX.sub("", text) if line.kind != "row" else text.replace("|", " ").strip()
