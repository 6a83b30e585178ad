"""Code and prose as the same terms, so that "rounding totals" meets `round_total`."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import chain

from dsh_plan.similar.terms import terms_of

# Marks the term for a name that a file defines.
DEFINED = "="

_LONGEST_WORD = 60
_WORDS_ONLY = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|e|y|(?<![siu])s)$")
_DOUBLED = re.compile(r"(?<=[a-z]{2}([bdglmnprt]))\1$")
_DEFINITION = re.compile(
    rb"\n[ \t]{0,8}(?:(?:[a-z()]{2,12} ){0,3}"
    rb"(?:def|class|fu?n|func(?: \([^()\n]{1,80}\))?|function|sub|method|struct|enum|trait|interface|type|module)"
    rb" (\w{3,60})\b(?!;)"
    # A function or a method in the family of C.
    rb"|(?:[\w<>*&:\[\],]{1,60} ){0,5}[*&]?(?:\w{1,60}::)?(\w{3,60})\([^;{}()\n]{0,200}\)[\w :]{0,40}\s{0,20}\{)"
)
# Rare enough in paths and code to look telling, though they say nothing.
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """a about after also am an and any are as at be because been but by can could did do does doesn don for from
        had has have how i if in into is isn it its just like me more my no not of on only or our please should so some
        than that the their them then there these they this to too us very was we were what when where which while why
        will with would you your""",
    )
)
_NAME = re.compile(r"(`?)\b([A-Za-z_]\w{2,59})\b(\(?)", re.ASCII)
_COMPOUND = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|[A-Z]{2}[a-z]{2}")


def words_in(text: bytes) -> list[bytes]:
    # Several times as quick as a pattern.
    return text.translate(_WORDS_ONLY).split()


def count_terms(text: bytes) -> Counter[str]:
    return Counter(chain.from_iterable(map(word_terms, words_in(text))))


def file_terms(content: bytes) -> Counter[str]:
    """The terms of a file's words, and one for each name that it defines."""
    counts: Counter[str] = Counter()
    for word, times in Counter(words_in(content)).items():
        for term in word_terms(word):
            counts[term] = counts.get(term, 0) + times
    counts.update({DEFINED + (one or other).decode() for one, other in _DEFINITION.findall(b"\n" + content)})
    return counts


def word_terms(word: bytes) -> tuple[str, ...]:
    """The stem of each part of a word, and the whole if it has several."""
    if word.isascii():
        return _name_terms(word) if len(word) <= _LONGEST_WORD else ()
    # Chinese and Japanese put no space around a name.
    inside = chain.from_iterable(map(word_terms, re.findall(rb"\w{3,}", word)))
    return (*(term for term in terms_of(word.decode(errors="replace")).title if not term.isascii()), *inside)


@lru_cache(maxsize=100_000)
def _name_terms(word: bytes) -> tuple[str, ...]:
    if word[:1].isdigit():
        return ()
    parts = _PART.findall(word.decode())
    stems = tuple(filter(None, map(_stem, parts)))
    return (*stems, whole) if len(parts) > 1 and (whole := _stem("".join(parts))) else stems


def names_in(text: str) -> list[str]:
    """The words that are written as code is."""
    names = (name for tick, name, call in _NAME.findall(text) if tick or call or _COMPOUND.search(name))
    return list(dict.fromkeys(names))


@lru_cache(maxsize=100_000)
def _stem(part: str) -> str:
    """Nothing for a letter, or for a word such as "the"."""
    part = part.lower()
    return "" if len(part) < 2 or part in _FILLERS else _DOUBLED.sub("", _ENDING.sub("", part))
