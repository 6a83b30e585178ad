"""Pieces of a text that remember where they stood, so that every finding has a place."""

from __future__ import annotations

from typing import NamedTuple

from dsh_plan.model import Finding

# Each maps one character to one, so columns stay true.
_ASCII_FORMS = str.maketrans("：，、､＃０１２３４５６７８９［］－\u3000\u00a0\t", ":,,,#0123456789[]-   ")


class Piece(NamedTuple):
    """Part of one line. A block makes dozens, and a tuple is made in half the time of a frozen dataclass."""

    text: str
    line: int
    column: int

    @classmethod
    def at(cls, text: str, start: int, end: int) -> Piece:
        """The piece between two offsets of a whole text."""
        return cls(text[start:end], text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start))

    @property
    def folded(self) -> str:
        """The text with full-width punctuation, digits and spaces in their ASCII forms."""
        text = self.text
        return text if text.isascii() and "\t" not in text else text.translate(_ASCII_FORMS)

    def cut(self, start: int, end: int | None = None) -> Piece:
        """A part of this piece, without the spaces around it."""
        whole, line, column = self
        text = whole[start:end]
        stripped = text.strip()
        if not start and stripped == whole:
            return self
        # A block is cut dozens of times, and `Piece(...)` would double the calls.
        return tuple.__new__(Piece, (stripped, line, column + start + text.find(stripped)))

    def error(self, rule: str, message: str) -> Finding:
        return Finding(self.line, self.column, rule, message, length=max(1, len(self.text)))
