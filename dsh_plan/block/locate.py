"""Find the block in a Markdown text, and tell it from examples of one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dsh_plan.block.source import Piece
from dsh_plan.model import Finding
from dsh_plan.text.markdown import Leaf, inline_spans, leaves
from dsh_plan.text.wording import quoted

MAX_BLOCK_BYTES = 16 * 1024
MARKER = re.compile(r"<!--(?<!\\<!--)-?[ \t\n\u00a0\u3000]{0,64}dsh-plan(?:[:：]|(?=\s|-->|$))", re.IGNORECASE)

_NEW_COMMENT = re.compile(r"^[ \t]*<!--", re.MULTILINE)
_FENCE_LINE = re.compile(r"```|~~~")
# Lines that no block has. Past one, a "-->" belongs to something else, such as a diagram or another comment.
_FOREIGN_LINE = re.compile(r"^[ \t]*(?:```|~~~)|^[^:：#＃\n]*<!--", re.MULTILINE)
_STRAY_END = re.compile(r"(?:\n(?!.*<!--).+)*?\n[ \t]*-->")


class Located(NamedTuple):
    """A block's opening marker, its lines (None where it has no usable end), and what is wrong around it.

    `span` is its offsets in the text, from `<!--` to past `-->`, if it has lines.
    """

    marker: Piece
    lines: list[Piece] | None
    findings: list[Finding]
    span: tuple[int, int] = (0, 0)


def locate(text: str) -> Located | None:
    """Find the block in a text with `\\n` line ends."""
    markers = list(islice(_live_markers(text), 2))
    if not markers:
        return None
    marker, start = _piece(text, markers[0]), markers[0].end()
    findings = [
        _piece(text, second).error(
            "duplicate-block", f"a second block, after the one on line {marker.line}; merge the two into one block"
        )
        for second in markers[1:]
    ]
    end = text.find("-->", start)
    if end < 0 or _FOREIGN_LINE.search(text, start, end):
        fault = marker.error("unclosed-block", 'the block is not closed; add a line with "-->" after its last key')
    elif len(text[start:end].encode("utf-8", "replace")) > MAX_BLOCK_BYTES:
        fault = marker.error("too-large", "the block is over 16 KiB; name folders or globs instead of single files")
    else:
        first, *rest = _without_third_dash(text[start:end]).split("\n")
        lines = [Piece.at(text, start, start + len(first))]
        lines += [Piece(line, number, 1) for number, line in enumerate(rest, lines[0].line + 1)]
        if not _ends_inside_a_value(text, end, lines[-1]):
            return Located(marker, [line.cut(0) for line in lines], findings, (markers[0].start(), end + 3))
        fault = Piece.at(text, end, end + 3).error(
            "invalid-value",
            f'"-->" ends the block in the middle of {quoted(lines[-1].folded.partition(":")[0].strip(), 40)}; '
            'no value may hold "-->", so reword it, and close the block on a line of its own',
        )
    return Located(marker, None, [fault, *findings])


def _without_third_dash(inner: str) -> str:
    """Some close a comment with `--->`."""
    return inner[:-1] if inner.endswith("-") and inner[-2:-1].isspace() else inner


def _piece(text: str, marker: re.Match[str]) -> Piece:
    return Piece.at(text, marker.start(), marker.start() + len(marker[0].partition("\n")[0]))


def _ends_inside_a_value(text: str, end: int, last_line: Piece) -> bool:
    if not last_line.text.strip():
        return False
    rest_of_line = text[end + 3 : end + 3 + MAX_BLOCK_BYTES].partition("\n")[0]
    if rest_of_line.strip():
        return not rest_of_line.lstrip().startswith("<!--")
    return bool(_STRAY_END.match(text, end + 3 + len(rest_of_line), end + MAX_BLOCK_BYTES))


def _live_markers(text: str) -> Iterator[re.Match[str]]:
    markers = list(MARKER.finditer(text))
    if not markers or (len(markers) == 1 and _is_plainly_live(text[: markers[0].start()])):
        yield from markers
        return
    examples = list(_examples(text, [leaf for leaf in leaves(text) if text.find("<!--", leaf.start, leaf.end) >= 0]))
    starts = [start for start, _ in examples]
    for marker in markers:
        index = bisect_right(starts, marker.start()) - 1
        if index < 0 or marker.start() >= examples[index][1]:
            yield marker


def _is_plainly_live(before: str) -> bool:
    """At the very start of a line, a comment ends any paragraph, list or quotation. Only a fence or HTML holds it."""
    return before[-1:] in ("", "\n") and not any(opener in before for opener in ("```", "~~~", "<"))


def _examples(text: str, with_comments: list[Leaf]) -> Iterator[tuple[int, int]]:
    """The stretches, in order, in which a marker opens no block.

    Indented text is not among them, though Markdown calls it code: people indent real blocks.
    """
    for leaf in with_comments:
        indented_fence = leaf.kind == "indented" and _FENCE_LINE.match(text, leaf.start)
        if leaf.quoted or leaf.kind in ("fence", "pre") or indented_fence:
            yield leaf.start, leaf.end
            continue
        for kind, start, end in inline_spans(text, leaf.start, leaf.end):
            if kind == "code":
                yield start, end
                continue
            # A marker inside another comment is a template's hint, unless it starts a line.
            nested = _NEW_COMMENT.search(text, start + 4, end)
            yield start + 1, nested.start() if nested else end
