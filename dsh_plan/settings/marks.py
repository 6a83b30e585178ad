"""Turn the marks that word processors and Japanese keyboards bring into YAML's own."""

from __future__ import annotations

import re

from dsh_plan.text.markdown import unix_lines

_ODD_SPACES = str.maketrans({"\t": " ", "\u00a0": " ", "\u3000": " ", "\u200b": None, "\ufeff": None})
_STARTS_VALUE = r"(?<![^\s\[{,:：])"
_PIECE = re.compile(
    r"(?P<comment>(?<!\S)#.*)"
    rf"""|{_STARTS_VALUE}(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')"""
    rf"""|{_STARTS_VALUE}[“‘](?P<curly>[^“”‘’"]*)[”’]"""
    r"|(?P<plain>.)"
)
_TIGHT_KEY = re.compile(r"^(\s*[^\s:：#\"'\[{-][^\s:：]*)(?: *： *|:(?=[^\s:：][^:：]*$))")
_HAS_KEY = re.compile(r":(?:\s|$)")


def tidied(text: str) -> str:
    """Comments and quoted text stay as they are, and each line keeps its number."""
    lines, open_brackets = [], 0
    for line in unix_lines(text).split("\n"):
        pieces = list(_PIECE.finditer(line))
        plain = "".join(piece["plain"] or "_" for piece in pieces)
        line = "".join(map(_tidied_piece, pieces))
        # In a list, or before a real colon, `status:later` and `優先度：高` are labels.
        lines.append(line if open_brackets or _HAS_KEY.search(plain) else _TIGHT_KEY.sub(r"\1: ", line))
        open_brackets = max(0, open_brackets + sum(map(plain.count, "[{")) - sum(map(plain.count, "]}")))
    return "\n".join(lines)


def comments_in(text: str) -> list[str]:
    return [piece[0] for line in text.split("\n") for piece in _PIECE.finditer(line) if piece["comment"]]


def _tidied_piece(piece: re.Match[str]) -> str:
    if piece["curly"] is not None:
        return f'"{piece["curly"]}"'
    return piece[0].translate(_ODD_SPACES) if piece["plain"] else piece[0]
