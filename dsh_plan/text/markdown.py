"""Where a Markdown text has prose, code, comments and quotations.

This follows CommonMark's block structure in one pass and builds no tree. A full parser would cost a hook
more to import than the whole run takes, and would not give offsets inside a paragraph.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

LeafKind = Literal["paragraph", "heading", "rule", "fence", "indented", "pre", "comment", "html"]

MAX_NESTING = 32
_QUOTE = 0  # a container is a quotation, or a list item given as the width of its indent
_LINE = re.compile(r"(.*)(\n?)")
_SPACES = re.compile(" *")
_ITEM = re.compile(r"(?:[-+*]|(\d{1,9})[.)])(?= |$)")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)(?!`)|~{3,}")
_HEADING = re.compile(r"#{1,6}(?: +|$)")
_UNDERLINE = re.compile(r"(?:=+|-+) *$")
_PRE = re.compile(r"<(pre|script|style|textarea)(?=[ >]|$)", re.IGNORECASE)
_PRE_END = re.compile(r"</(?:pre|script|style|textarea)>", re.IGNORECASE)
_INLINE = re.compile(r"\\[\\`<]|`+|<!--")
_BACKTICKS = re.compile(r"`+")
# These are compiled on use, since a hook needs none of them.
TAG = r"""<(?:/[A-Za-z][A-Za-z0-9-]*\s*|[A-Za-z][A-Za-z0-9-]*
    (?:\s+[A-Za-z_:][\w:.-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?)*\s*/?)>"""
BLOCK_TAGS = (
    "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|div|dl|dt|"
    "fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|legend|li|link|main|menu|"
    "menuitem|nav|noframes|ol|optgroup|option|p|param|section|source|summary|table|tbody|td|tfoot|th|thead|title|tr|"
    "track|ul"
)
_HTML_ENDS = (
    (r"<\?", "?>"),
    ("<![A-Z]", ">"),
    (r"<!\[CDATA\[", "]]>"),
    (rf"(?ai)</?(?:{BLOCK_TAGS})(?:\s|/?>|$)", "\n"),
)
_FOOTNOTE = r"\[\^([^\] ]{1,1000})\]: *"


@dataclass(slots=True)
class Leaf:
    """A run of lines of one kind. Each line is given by its offsets, without list and quotation markers.

    `footnote` is the label and the line's offset of the footnote that holds it.
    """

    kind: LeafKind
    quoted: bool
    list_depth: int
    opens_item: bool
    level: int = 0
    lines: list[tuple[int, int]] = field(default_factory=list)
    nesting: int = 0
    footnote: tuple[str, int] | None = None

    @property
    def start(self) -> int:
        return self.lines[0][0]

    @property
    def end(self) -> int:
        return self.lines[-1][1]


def unix_lines(text: str) -> str:
    """The text with `\\n` line ends and no byte order mark. Lines and columns stay as they were."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def leaves(text: str, exact: bool = False) -> list[Leaf]:
    """Split a text with `\\n` line ends into its leaves, in order.

    Only with `exact` are footnotes and all HTML blocks known. Otherwise they are read as the Markdown they look like.
    """
    scanner = _Scanner(exact)
    offset = 0
    for line in text.split("\n"):
        scanner.feed(line, offset)
        offset += len(line) + 1
    return scanner.leaves


def leaves_from(text: str, start: int) -> Iterator[Leaf]:
    """The leaves from an offset on, as if all before it were a paragraph. It reads only as far as it is asked."""
    scanner = _Scanner()
    for line in _LINE.finditer(text, start):
        if start and line.start() == start:
            scanner.feed(f"x{line[1]}", start - 1)
        else:
            scanner.feed(line[1], line.start())
        if len(scanner.leaves) > 1:
            yield scanner.leaves.pop(0)
        if not line[2]:
            break
    yield from scanner.leaves


def inline_spans(text: str, start: int, end: int) -> Iterator[tuple[Literal["code", "comment"], int, int]]:
    """The inline code and HTML comments between two offsets. Whichever opens first wins."""
    runs: defaultdict[int, deque[int]] = defaultdict(deque)
    for run in _BACKTICKS.finditer(text, start, end):
        runs[len(run[0])].append(run.start())
    last_comment_end = text.rfind("-->", start, end)
    position = start
    while opener := _INLINE.search(text, position, end):
        position = opener.end()
        if opener[0] == "<!--":
            if last_comment_end >= opener.start() + 2:
                position = text.index("-->", opener.start() + 2) + 3
                yield "comment", opener.start(), position
        elif opener[0][0] == "`":
            closers = runs[len(opener[0])]
            while closers and closers[0] < position:
                closers.popleft()
            if closers:
                position = closers[0] + len(opener[0])
                yield "code", opener.start(), position


class _Scanner:
    def __init__(self, exact: bool = False) -> None:
        self.leaves: list[Leaf] = []
        self._exact = exact
        # For each container, the footnote that it is or is in.
        self._footnotes: list[tuple[str, int] | None] = []
        self._containers: list[int] = []
        self._open: Leaf | None = None
        self._closer = ""
        self._item_is_empty = False

    def feed(self, raw: str, offset: int) -> None:
        line = raw.expandtabs(4).rstrip(" ")
        if not line and not self._open and not self._containers:
            return
        matched, column = self._continue_containers(line)
        all_matched = matched == len(self._containers)
        if self._open and self._closer and all_matched:
            self._open.lines.append((offset + _index_at(raw, column), offset + len(raw)))
            if _closes(self._closer, line, column):
                self._open, self._closer = None, ""
            return

        paragraph = self._open if self._open and self._open.kind == "paragraph" else None
        opened, column = _open_containers(line, column, MAX_NESTING - matched, bool(paragraph and all_matched))
        footnotes = [self._footnotes[matched - 1] if matched else None] * len(opened)
        while self._exact and matched + len(opened) < MAX_NESTING and (note := _footnote_at(line, column)):
            inner, column = _open_containers(line, note.end(), MAX_NESTING - matched - len(opened) - 1, False)
            opened += [4, *inner]
            footnotes += [(note[1], offset)] * (1 + len(inner))
        first = _first_word(line, column)
        blank, indented = first >= len(line), first - column >= 4
        if paragraph and all_matched and not opened and not indented and _UNDERLINE.match(line, first):
            paragraph.kind, paragraph.level = "heading", 1 if line[first] == "=" else 2
            self._open = None
            return

        kind, closer, level = _leaf_at(line, first, indented)
        if self._exact and kind == "paragraph" and line.startswith("<", first):
            closer = _html_end(line[first:], bool(paragraph and all_matched and not opened))
            kind = "html" if closer else kind
        content = _first_word(line, first + level)
        span = (offset + _index_at(raw, content), offset + len(raw))
        if not blank and not opened and self._open:
            continues_paragraph = paragraph and kind in ("paragraph", "indented")
            if continues_paragraph or (all_matched and kind == self._open.kind == "indented"):
                self._open.lines.append(span)
                return
        if blank and all_matched and not opened and self._open and self._open.kind == "indented":
            return

        opens_item = any(opened) or (self._item_is_empty and all_matched)
        self._containers[matched:], self._footnotes[matched:] = opened, footnotes
        self._item_is_empty = blank and bool(opened) and opened[-1] != _QUOTE
        self._open, self._closer = None, ""
        if blank:
            return
        quotes = self._containers.count(_QUOTE)
        leaf = Leaf(kind, quotes > 0, len(self._containers) - quotes, opens_item, level, [span])
        if self._containers:
            leaf.nesting, leaf.footnote = len(self._containers), self._footnotes[-1]
        self.leaves.append(leaf)
        if kind not in ("heading", "rule") and (kind == "fence" or not closer or not _closes(closer, line, first)):
            self._open, self._closer = leaf, closer

    def _continue_containers(self, line: str) -> tuple[int, int]:
        column = 0
        for index, width in enumerate(self._containers):
            first = _first_word(line, column)
            if width == _QUOTE:
                if first - column > 3 or not line.startswith(">", first):
                    return index, column
                column = first + 1 + line.startswith(" ", first + 1)
            elif first >= len(line):
                if self._item_is_empty and index == len(self._containers) - 1:
                    return index, column
            elif first - column >= width:
                column += width
            else:
                return index, column
        return len(self._containers), column


def _closes(closer: str, line: str, column: int) -> bool:
    first = _first_word(line, column)
    if closer == "\n":
        return first >= len(line)
    if closer[0] not in "`~":
        return bool(_PRE_END.search(line, first)) if closer[0] == "<" else closer in line[first:]
    return first - column < 4 and line.startswith(closer, first) and not line[first:].strip(closer[0])


def _footnote_at(line: str, column: int) -> re.Match[str] | None:
    first = _first_word(line, column)
    return re.compile(_FOOTNOTE).match(line, first) if first - column < 4 and line.startswith("[^", first) else None


def _html_end(line: str, in_paragraph: bool) -> str:
    """The text that ends the HTML block which starts here, if one does. A line end stands for a blank line."""
    is_lone_tag = not in_paragraph and re.fullmatch(rf"(?ax){TAG}\s*", line)
    return next((end for start, end in _HTML_ENDS if re.match(start, line)), "\n" if is_lone_tag else "")


def _open_containers(line: str, column: int, room: int, in_paragraph: bool) -> tuple[list[int], int]:
    opened: list[int] = []
    while len(opened) < room and (first := _first_word(line, column)) - column < 4:
        if line.startswith(">", first):
            opened.append(_QUOTE)
            column = first + 1 + line.startswith(" ", first + 1)
            continue
        item = _ITEM.match(line, first)
        if not item or _is_rule(line, first):
            break
        content = _first_word(line, item.end())
        empty = content >= len(line)
        if in_paragraph and not opened and (empty or int(item[1] or 1) != 1):
            break
        if empty or content - item.end() > 4:
            content = item.end() + 1
        opened.append(content - column)
        column = content
    return opened, column


def _leaf_at(line: str, first: int, indented: bool) -> tuple[LeafKind, str, int]:
    """The kind of leaf that starts here, the text that ends it, and its level if it is a heading."""
    if indented:
        return "indented", "", 0
    if line[first : first + 1] not in "`~<#-*_":
        return "paragraph", "", 0
    if fence := _FENCE.match(line, first):
        return "fence", fence[0], 0
    if line.startswith("<!--", first):
        return "comment", "-->", 0
    if pre := _PRE.match(line, first):
        return "pre", f"</{pre[1].lower()}>", 0
    if heading := _HEADING.match(line, first):
        return "heading", "", heading[0].count("#")
    return "rule" if _is_rule(line, first) else "paragraph", "", 0


def _is_rule(line: str, first: int) -> bool:
    mark = line[first : first + 1]
    return mark in ("-", "*", "_") and line.count(mark, first) >= 3 and not line[first:].strip(mark + " ")


def _first_word(line: str, column: int) -> int:
    if line[column : column + 1] != " ":
        return column
    spaces = _SPACES.match(line, column)
    return max(column, spaces.end()) if spaces else column


def _index_at(raw: str, column: int) -> int:
    """The index in a line of a column in that line with its tabs expanded."""
    if "\t" not in raw:
        return min(column, len(raw))
    reached = 0
    for index, character in enumerate(raw):
        if reached >= column:
            return index
        reached += 4 - reached % 4 if character == "\t" else 1
    return len(raw)
