"""Take the HTML comments out of a Markdown text that people have annotated by hand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dsh_plan.drafts.records import DraftError
from dsh_plan.text.markdown import inline_spans, leaves_from

# Each unclosed comment may cost a reading of the rest of the text, and each comment a copy of its line.
_MOST = 100
_OPENER = re.compile(r"(?<!\\)<!--")
# Past one of these, a "-->" ends something else.
_FOREIGN = re.compile(r"<!--|^ {0,3}(?:#{1,6} |```|~~~)", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*\n|\n(?=[ \t]*<!--)|\Z")
_BARE_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s*)?")
_BLOCK = re.compile(r"\n<!-- ?dsh-plan[^\S\n]*\n\s*v:")
_NO_MORE = re.compile(r"\s*\Z")


@dataclass(frozen=True, slots=True)
class HtmlComment:
    """`raw` has the marks. `beside` is the text that shares its line. An unclosed one ends with its paragraph."""

    raw: str
    line: int
    beside: str
    is_closed: bool

    @property
    def text(self) -> str:
        return re.sub(r"\A<!--+|(?<!-)-+>\Z", "", self.raw).strip()


def split_comments(text: str) -> tuple[str, list[HtmlComment]]:
    """A text with `\\n` line ends, less its comments and the lines that held nothing else. Code keeps its own.

    Raises `DraftError` for over 100 unclosed comments, or over 100 comments on one line.
    """
    comments: list[HtmlComment] = []
    whole_lines: list[str] = []
    kept, position, line, counted, on_line = "", 0, 1, 0, 0
    for start, end, is_closed in _spans(text):
        line, counted = line + text.count("\n", counted, start), start
        earlier, newline, before = (kept + text[position:start]).rpartition("\n")
        whole_lines.append(earlier + newline)
        on_line = 1 if newline else on_line + 1
        if on_line > _MOST:
            raise DraftError(f"Line {line} has over {_MOST} comments.", "Join them, or give each a line of its own.")
        line_end = text.find("\n", end)
        after = text[end:line_end] if line_end >= 0 else text[end:]
        comments.append(HtmlComment(text[start:end], line, (before + after).strip(), is_closed))
        position = end
        if _BARE_MARKER.fullmatch(before + after):
            kept, on_line = "", 0
            position += len(after) + 1
        elif after.strip():
            kept = before
            position += (len(after) - len(after.lstrip(" "))) * (not before or before.endswith(" "))
        else:
            kept = before.rstrip()
    return "".join([*whole_lines, kept, text[position:]]), comments


def first_unclosed(text: str) -> int | None:
    """The line of the first comment that is not closed."""
    return next((text.count("\n", 0, start) + 1 for start, _, is_closed in _spans(text) if not is_closed), None)


def _spans(text: str) -> Iterator[tuple[int, int, bool]]:
    position, unclosed = 0, 0
    while text.find("<!--", position) >= 0:
        for start, leaf_end in _openers(text, position):
            if start < position:
                continue
            position, is_closed = _end(text, start, leaf_end)
            unclosed += not is_closed
            if unclosed > _MOST:
                remedy = 'End each with "-->", or put its "<!--" in backticks.'
                raise DraftError(f"Over {_MOST} comments are not closed.", remedy)
            yield start, position, is_closed
            if position > leaf_end or not is_closed:
                # What Markdown took for the structure from here on was wrong, so the rest is read afresh.
                break
        else:
            return


def _openers(text: str, position: int) -> Iterator[tuple[int, int]]:
    """Where each `<!--` outside code stands, and where its leaf ends."""
    for leaf in leaves_from(text, position):
        is_fence = leaf.kind == "fence" or (leaf.kind == "indented" and text.startswith(("```", "~~~"), leaf.start))
        reached = max(leaf.start, position)
        if is_fence or text.find("<!--", reached, leaf.end) < 0:
            continue
        code = [(start, end) for kind, start, end in inline_spans(text, reached, leaf.end) if kind == "code"]
        for start, end in [*code, (leaf.end, leaf.end)]:
            yield from ((opener.start(), leaf.end) for opener in _OPENER.finditer(text, reached, start))
            reached = end


def _end(text: str, start: int, leaf_end: int) -> tuple[int, bool]:
    close = text.find("-->", start + 2)
    is_own = close >= 0 and (close < leaf_end or not _FOREIGN.search(text, leaf_end, close))
    if is_own and not _swallows_block(text, start, close):
        return close + 3, True
    blank = _BLANK_LINE.search(text, start)
    return blank.start() if blank else len(text), False


def _swallows_block(text: str, start: int, close: int) -> bool:
    """Whether this `-->` is that of a block which ends the text."""
    return bool(
        _NO_MORE.match(text, close + 3) and _BLOCK.search(text, max(start, text.rfind(">", start, close)), close)
    )
