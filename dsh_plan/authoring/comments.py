"""Take the HTML comments out of a Markdown text that people have annotated by hand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dsh_plan.text.markdown import inline_spans, leaves

_OPENER = re.compile(r"(?<!\\)<!--")
# Past one of these, a "-->" ends something else.
_FOREIGN = re.compile(r"<!--|^ {0,3}(?:#{1,6} |```|~~~)", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*\n|\n(?=[ \t]*<!--)|\Z")
_BARE_MARKER = re.compile(r"[\s>]*(?:[-*+]|\d+[.)])?\s*")


@dataclass(frozen=True, slots=True)
class Comment:
    """`raw` has the marks. `beside` is the text that shares its line. An unclosed one ends with its paragraph."""

    raw: str
    line: int
    beside: str
    is_closed: bool

    @property
    def text(self) -> str:
        return re.sub(r"\A<!--+|-+>\Z", "", self.raw).strip()


def split_comments(text: str) -> tuple[str, list[Comment]]:
    """A text with `\\n` line ends, less its comments and the lines that held nothing else. Code keeps its own."""
    comments: list[Comment] = []
    kept, position = "", 0
    for start, end, is_closed in _spans(text):
        kept, newline, before = (kept + text[position:start]).rpartition("\n")
        after = text[end:].partition("\n")[0]
        comments.append(Comment(text[start:end], text.count("\n", 0, start) + 1, (before + after).strip(), is_closed))
        kept, position = kept + newline, end
        if _BARE_MARKER.fullmatch(before + after):
            position += len(after) + 1
        elif after.strip():
            kept += before
            position += (len(after) - len(after.lstrip(" "))) * (not before or before.endswith(" "))
        else:
            kept += before.rstrip()
    return kept + text[position:], comments


def _spans(text: str) -> Iterator[tuple[int, int, bool]]:
    position = 0
    while "<!--" in text[position:]:
        for start, leaf_end in _openers(text, position):
            if start < position:
                continue
            end, is_closed = _end(text, start, leaf_end)
            yield start, end, is_closed
            position = end
            if end > leaf_end or not is_closed:
                # What Markdown took for the structure from here on was wrong, so the rest is read afresh.
                text = re.sub(r"[^\n]", "x", text[:end]) + text[end:]
                break
        else:
            return


def _openers(text: str, position: int) -> Iterator[tuple[int, int]]:
    """Where each `<!--` outside code stands, and where its leaf ends."""
    for leaf in leaves(text):
        is_fence = leaf.kind == "fence" or (leaf.kind == "indented" and text.startswith(("```", "~~~"), leaf.start))
        if leaf.end <= position or is_fence or text.find("<!--", leaf.start, leaf.end) < 0:
            continue
        code = [(start, end) for kind, start, end in inline_spans(text, leaf.start, leaf.end) if kind == "code"]
        for opener in _OPENER.finditer(text, leaf.start, leaf.end):
            if not any(start <= opener.start() < end for start, end in code):
                yield opener.start(), leaf.end


def _end(text: str, start: int, leaf_end: int) -> tuple[int, bool]:
    close = text.find("-->", start + 2)
    swallows_block = (
        re.search(r"\n<!-- ?dsh-plan\s*\n\s*v:[^>]*\Z", text[start:close]) and not text[close + 3 :].strip()
    )
    if close >= 0 and not swallows_block and (close < leaf_end or not _FOREIGN.search(text, leaf_end, close)):
        return close + 3, True
    blank = _BLANK_LINE.search(text, start)
    return blank.start() if blank else len(text), False
