"""Small pieces of English for messages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

# Controls would act on the terminal, and the rest cannot be seen, or cannot be encoded.
_UNPRINTABLE = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Sequence[str], joiner: str = "and", most: int | None = None) -> str:
    """`a, b and c`; or, cut to `most` words, `a, b and 7 more`."""
    if most is not None and len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(text: str, most: int = 80) -> str:
    """The text in quotes, cut to `most` characters, with unprintable ones spelled as escapes."""
    short = text if len(text) <= most else text[: most - 3] + "..."
    return '"' + re.sub(_UNPRINTABLE, lambda character: ascii(character[0])[1:-1], short) + '"'


def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= (length if unit == "minute" else 2 * length):
            return count(int(seconds // length), unit)
    return count(max(0, int(seconds)), "second")


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that the word is most likely a typo for."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower()[:100], by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None
