"""What an author says in their own voice: a Markdown text without its code, comments and quotations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from dsh_plan.text.markdown import Leaf, inline_spans, leaves

# What stands where inline code stood, so that the words around it do not become neighbours.
CODE = "\ufffc"

_HIDING_TAG = re.compile(r"<(/?)(code|pre|del|s|strike|blockquote|q)(?: [^<>]{0,200})?>", re.IGNORECASE)
_STRUCK = re.compile(r"~~(?=\S)(?:[^~]|~(?!~)){1,2000}~~|(?<![\w~])~(?=[^\s~\d])[^~\n]{1,300}(?<=\S)~(?![\w~#])")
_ALERT = re.compile(r"\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>|</(?:p|li|summary|div|h[1-6])>", re.IGNORECASE)
_ODD_SPACES = re.compile("(?:[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000] ?)+")
_NO_WIDTH = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")


def plain_spaces(text: str) -> str:
    """Markdown knows only the ASCII space, but a pasted text may have any. A run of them never makes code."""
    return text if text.isascii() else _ODD_SPACES.sub(" ", _NO_WIDTH.sub("", text))


def spoken(text: str, keep_code: bool = False) -> Iterator[tuple[Leaf, list[str]]]:
    """Each paragraph, heading and rule of a text with `\\n` line ends, and the lines of it that a reader sees."""
    hidden_by = ""
    for leaf in _leaves(text):
        # GitHub's alerts are written as quotations, but are the author's own words.
        if (leaf.quoted and not _ALERT.match(text, leaf.start)) or leaf.kind in ("fence", "indented", "pre"):
            continue
        content = "\n".join(text[start:end] for start, end in leaf.lines)
        if leaf.kind == "comment" and "-->" not in content:
            continue
        if hidden_by or "`" in content or "<" in content:
            content, hidden_by = _without_tagged(_without_spans(content, keep_code), hidden_by)
        if leaf.kind != "rule" and "~" in content:
            content = _STRUCK.sub("", content)
        yield leaf, [line.strip() for line in _BREAK.sub("\n", content).split("\n")]


@lru_cache(maxsize=1)
def _leaves(text: str) -> list[Leaf]:
    # Several readers take their turns with one text, and the scan is most of the cost of each.
    return leaves(text)


def _without_spans(content: str, keep_code: bool) -> str:
    parts, position = [], 0
    for kind, start, end in inline_spans(content, 0, len(content)):
        parts += [content[position:start], "" if kind == "comment" else content[start:end] if keep_code else CODE]
        position = end
    return "".join(parts) + content[position:]


def _without_tagged(content: str, hidden_by: str) -> tuple[str, str]:
    """Drop what tags such as `<del>` enclose. `hidden_by` is the tag still open, before and after."""
    parts, position = [], 0
    for tag in _HIDING_TAG.finditer(content):
        if not hidden_by and not tag[1]:
            parts.append(content[position : tag.start()])
            hidden_by = tag[2].lower()
        elif tag[1] and tag[2].lower() == hidden_by:
            position, hidden_by = tag.end(), ""
    rest = "" if hidden_by else content[position:]
    # Only these two reach past the end of a paragraph.
    return "".join(parts) + rest, hidden_by if hidden_by in ("blockquote", "pre") else ""
