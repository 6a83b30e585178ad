"""Walk a text's headings, lists and tables, and collect what its lines state."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from dsh_plan.backlog import Statement, StatementKind
from dsh_plan.evidence.prose.labels import NOTHING, SUBDIVISION, direction_of
from dsh_plan.evidence.prose.line import Setting, opens_with_list, read_line
from dsh_plan.evidence.prose.sentences import ASIDE, LIST, plain, sentences
from dsh_plan.text.markdown import Leaf
from dsh_plan.text.references import RepoNames
from dsh_plan.text.untrusted import without_hidden
from dsh_plan.text.visible import CODE, plain_spaces, spoken

MAX_STATEMENTS = 500

_MAX_QUOTE = 200
_MAX_MENTIONS = 2000
# Past so many lines, only those with a reference or a word about waiting are read.
_MAX_LINES = 5000
_WAITING = ("block", "hold", "wait", "depend", "prereq", "ブロ", "依存", "保留", "待", "阻塞", "依赖", "依賴")
# It looks back from each digit, which is several times quicker than trying each word at each letter.
_NUMBERED = re.compile(
    r"[0-9０-９](?i:(?<=[#＃].)|(?<=/issues/.)|(?<=/pull/.)|(?<=/pulls/.)|(?<=gh-.)"
    r"|(?<=issue\s.)|(?<=pr\s.)|(?<=request\s.))",
)
_CHECKBOX = re.compile(r"\[([ xX])\] ?")
_TABLE_RULE = re.compile(r"[|: -]*-[|: -]*")
_RUNS_ON = re.compile(r"(?:\b(?:on|by|for|and|until|not|is|be|the|to|of|longer)|\d,)$", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:the following|these|all of)(?: \w+){0,2}(?= ?(?::|to |must |need|ha|first))"
    r"|(?:以下|次|下記|下列)(?:の?(?:issue|タスク|任务))?"
)


@dataclass(frozen=True, slots=True)
class _Section:
    """The lines under a heading (`level` from 1) or under a label (`level` 0) at some depth of list."""

    direction: StatementKind | None = None
    level: int = 0
    depth: int = 0
    about_other: bool = False


def may_name_issue(text: str) -> bool:
    return bool(_NUMBERED.search(plain_spaces(text)))


def may_state_waiting(text: str) -> bool:
    return any(map(plain_spaces(text).casefold().__contains__, _WAITING)) or may_name_issue(text)


def read_statements(text: str, names: RepoNames, number: int | None = None) -> list[Statement]:
    """What a text with `\\n` line ends, written on issue `number`, says about waiting, in order."""
    if not may_state_waiting(text):
        return []
    return list(islice(_ProseReader(names, number).read(plain_spaces(without_hidden(text))), MAX_STATEMENTS))


class _ProseReader:
    def __init__(self, names: RepoNames, number: int | None) -> None:
        self._names, self._number = names, number
        self._heading = _Section()
        self._label: _Section | None = None
        # The depth of a list item whose sub-items are notes on it.
        self._notes_below: int | None = None
        self._mentions = self._lines = 0

    def read(self, text: str) -> Iterator[Statement]:
        for leaf, lines in spoken(text):
            lines = [plain(line) for line in lines if line]
            if leaf.kind == "rule":
                self._heading, self._label = _Section(), None
            elif leaf.kind == "heading":
                yield from self._read_heading(leaf, " ".join(lines))
            else:
                if self._notes_below is not None and leaf.list_depth < self._notes_below + leaf.opens_item:
                    self._notes_below = None
                for index, (line, is_row) in enumerate(_logical_lines(lines)):
                    yield from self._read_line(line, leaf.list_depth, is_row or (leaf.opens_item and index == 0))
            if self._mentions > _MAX_MENTIONS:
                return

    def _skips(self, line: str) -> bool:
        self._lines += 1
        return self._lines > _MAX_LINES and not may_state_waiting(line)

    def _read_heading(self, leaf: Leaf, line: str) -> Iterator[Statement]:
        if self._skips(line):
            self._heading, self._label, self._notes_below = _Section(level=leaf.level), None, None
            return
        parts = sentences(line, self._names, self._number)
        words = " ".join(part.text for part in parts)
        self._mentions += sum(len(part.mentions) for part in parts)
        if not (leaf.level > self._heading.level and SUBDIVISION.fullmatch(words)):
            self._heading = _Section(direction_of(words), leaf.level, about_other=opens_with_list(parts))
        self._label = self._notes_below = None
        for kind, ref in read_line(parts, Setting()):
            yield Statement(kind, ref, _quote(line))

    def _read_line(self, line: str, depth: int, is_item: bool) -> Iterator[Statement]:
        if self._skips(line):
            if self._label and depth <= self._label.depth:
                self._label = None
            return
        checkbox = _CHECKBOX.match(line) if is_item else None
        line = line[checkbox.end() :] if checkbox else line
        parts = sentences(line, self._names, self._number) if self._mentions <= _MAX_MENTIONS else []
        self._mentions += sum(len(part.mentions) for part in parts)
        if not parts:
            return
        starts_with_list = opens_with_list(parts)
        if self._label and depth <= self._label.depth and not (starts_with_list and not is_item):
            self._label = None
        section = self._label or self._heading
        is_note = self._notes_below is not None
        setting = Setting(
            None if is_note else section.direction, is_item, bool(checkbox), section.about_other or is_note
        )
        if not checkbox or checkbox[1] == " ":
            for kind, ref in read_line(parts, setting):
                yield Statement(kind, ref, _quote(line))

        last = parts[-1].text
        if is_item and depth and not is_note and (starts_with_list or checkbox) and not direction_of(last):
            self._notes_below = depth
        elif NOTHING.match(parts[0].text) and not last.endswith(":"):
            self._label, self._heading = None, _Section(about_other=self._heading.about_other)
        elif LIST not in last and not setting.about_other:
            direction = direction_of(last.replace(CODE, "")) or self._lead_in(last.replace(ASIDE, ""))
            opens_other = last.endswith(":") and not (section.direction and _LEAD_IN.search(last))
            if direction or opens_other or (is_item and depth and not self._label):
                self._label = _Section(direction, depth=depth)

    def _lead_in(self, words: str) -> StatementKind | None:
        """The direction of a sentence such as "This is blocked by the following:", read as if the list stood in it."""
        if _LEAD_IN.search(words):
            words = _LEAD_IN.sub(" #1 ", words, count=1).rstrip(":")
        elif words.endswith(":"):
            words = words[:-1] + " #1"
        else:
            return None
        # This costs as much as a real mention does.
        self._mentions += 1
        claims = read_line(sentences(" ".join(words.split()), RepoNames(), None), Setting())
        return next((kind for kind, _ in claims if kind in ("waits", "blocks")), None)


def _quote(line: str) -> str:
    return line[:_MAX_QUOTE].replace(CODE, "…")


def _logical_lines(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """A paragraph's lines with wrapped ones joined and a table's rows made into lines; and which are such rows."""
    rule = next((at for at, line in enumerate(lines) if at and "|" in line and _TABLE_RULE.fullmatch(line)), None)
    pending: list[str] = []
    for line in filter(None, lines if rule is None else lines[: rule - 1]):
        if pending and not _is_wrapped(pending[-1], line):
            yield " ".join(pending), False
            pending = []
        pending.append(line)
    if pending:
        yield " ".join(pending), False
    if rule is not None:
        yield from ((row, True) for row in _table(lines[rule - 1], lines[rule + 1 :]))


def _is_wrapped(first: str, second: str) -> bool:
    if ":" in second[:20].replace("://", "") or direction_of(first.lower()):
        return False
    return bool(_RUNS_ON.search(first[-10:])) or (len(first) > 55 and first[-1].isalpha() and second[0].islower())


def _table(header: str, body: list[str]) -> Iterator[str]:
    titles, *rows = ([cell.strip() for cell in row.strip("|").split("|")] for row in [header, *body])
    if len(titles) == 2 and "#" in titles[1]:
        rows.insert(0, titles)
    elif any(direction_of(title.lower()) for title in titles):
        # With a "Blocked by" column, a row is about this issue only if it is the one row and names no other.
        cells = list(zip(titles, rows[0], strict=False)) if len(rows) == 1 else []
        if not any("#" in cell for title, cell in cells[:1] if not direction_of(title.lower())):
            yield from (f"{title}: {cell}" for title, cell in cells)
        if not direction_of(titles[0].lower()) or len(rows) == 1:
            return
        rows = [[titles[0], row[0]] for row in rows]
    yield from (f"{row[0]}: {' - '.join(row[1:])}" for row in rows)
