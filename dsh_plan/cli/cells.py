"""Text as a terminal sees it: what is safe to print, and how many columns it takes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

# Controls, which a terminal would obey; marks that reverse the text round them; and characters that hide words.
_UNSAFE = "[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
# Both are compiled on first use: such wide classes take milliseconds, which every commit would pay.
_WORD = r" *[!-~\u00a1-\u2e7f]+| *."
_JOINER, _EMOJI_STYLE = "\u200d", "\ufe0f"


def safe(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: " " if match[0] in "\t\n\r\u2028\u2029" else "?", text)


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(_widths(text))


def cut(text: str, most: int) -> str:
    if width(text) <= most:
        return text
    used = 0
    for at, own in enumerate(_widths(text)):
        used += own
        if used > most - 3:
            return text[:at].rstrip() + "..."
    return text


def wrapped(text: str, most: int) -> list[str]:
    """Lines break at spaces, and between Japanese or Chinese characters. A longer word, such as a URL, stays whole."""
    lines, used = [""], 0
    for word in re.findall(_WORD, text):
        if used and used + width(word) > most:
            lines.append("")
            word, used = word.lstrip(), 0
        lines[-1] += word
        used += width(word)
    return lines


def _widths(text: str) -> Iterator[int]:
    previous, last = "", 0
    for character in text:
        if character == _EMOJI_STYLE:
            last = 1 if last == 1 else 0
        elif previous == _JOINER or unicodedata.category(character) in ("Mn", "Me", "Cf"):
            last = 0
        else:
            last = 2 if unicodedata.east_asian_width(character) in "WF" else 1
        previous = character
        yield last
