"""Turn the marks that word processors and Japanese keyboards bring into YAML's own."""

from __future__ import annotations

import re

from dsh_plan.text.markdown import unix_lines

_ODD_SPACES = str.maketrans({"\t": " ", "\u00a0": " ", "\u3000": " ", "\u200b": None, "\ufeff": None})
_STARTS_VALUE = r"(?<![^\s\[{,，、:：])"
_PIECE = re.compile(
    r"(?P<comment>(?<!\S)#.*)"
    rf"""|{_STARTS_VALUE}(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')"""
    rf"""|{_STARTS_VALUE}[“‘](?P<curly>[^“”‘’"]*)[”’]"""
    r"|(?P<plain>.)"
)
_TIGHT_KEY = re.compile(r"^(\s*[^\s:：#\"'\[{-][^\s:：]*)(?: *： *|:(?=[^\s:：][^:：]*$))")
_REAL_COLON = re.compile(r":(?:\s|$)")


def tidied(text: str, *, has_keys: bool = True) -> str:
    """Comments and quoted text stay as they are, and each line keeps its number."""
    lines, depth = [], 0
    for line in unix_lines(text).split("\n"):
        # In a list, or before a real colon, `status:later` and `優先度：高` are labels.
        may_lack_space, kept, comment = has_keys and not depth, "", ""
        for piece in _PIECE.finditer(line):
            if mark := piece["plain"]:
                depth = max(0, depth + (mark in "[{") - (mark in "]}"))
                may_lack_space = may_lack_space and not _REAL_COLON.match(line, piece.start())
                kept += ", " if depth and mark in "，、" else mark.translate(_ODD_SPACES)
            elif piece["comment"]:
                comment = piece[0]
            else:
                kept += piece["quoted"] or f'"{piece["curly"]}"'
        lines.append((_TIGHT_KEY.sub(r"\1: ", kept) if may_lack_space else kept) + comment)
    return "\n".join(lines)


def comments_in(text: str) -> list[str]:
    return [piece[0] for line in text.split("\n") for piece in _PIECE.finditer(line) if piece["comment"]]
