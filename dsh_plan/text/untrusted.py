"""Issue text made fit for a prompt: only what a person sees on GitHub, in a fence that it cannot close."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dsh_plan.text.markdown import inline_spans, leaves, unix_lines

_INVISIBLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]"
)
_COMMENT = re.compile(r"<!--.*?-->")
# More than a block's files can take, and little enough to keep the search for comments quick.
_LONGEST_LINE = 20_000
# A link definition that leads nowhere is the other usual way to hide a note in Markdown.
_HIDDEN_NOTE = re.compile(r"""^ {0,3}\[[^\]\n]{1,100}\]: *(?:#|<>) +[("'].*$""", re.MULTILINE)


def without_hidden(text: str) -> str:
    """A Markdown text without its HTML comments and invisible characters. A comment in code is shown, and stays."""
    text = _INVISIBLE.sub("", unix_lines(text))
    parts, position = [], 0
    for start, end in _hidden(text):
        parts.append(text[position:start])
        position = max(position, end)
    return re.sub(r"\n{3,}", "\n\n", "".join(parts) + text[position:]).strip("\n")


def one_line(text: str) -> str:
    """A title or the like. GitHub shows a comment there, but whatever renders a prompt as Markdown would hide it."""
    line = " ".join(_INVISIBLE.sub("", " ".join(text[:_LONGEST_LINE].split())).split())
    return " ".join(_COMMENT.sub(" ", line).replace("<!--", "<! --").split())


def fenced(text: str) -> str:
    text = _INVISIBLE.sub("", unix_lines(text))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}untrusted\n{text}\n{fence}"


def _hidden(text: str) -> Iterator[tuple[int, int]]:
    for leaf in leaves(text):
        if leaf.kind == "fence":
            continue
        # The scanner knows no HTML blocks, inside which an indented comment is no code, so those go too.
        spans = [(start, end) for kind, start, end in inline_spans(text, leaf.start, leaf.end) if kind == "comment"]
        if leaf.kind == "paragraph":
            spans += [note.span() for note in _HIDDEN_NOTE.finditer(text, leaf.start, leaf.end)]
        elif leaf.kind == "comment" and not spans:
            spans = [(leaf.start, leaf.end)]
        yield from sorted(spans)
