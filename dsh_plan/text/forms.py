"""Unicode's normal forms, in linear time, and text that UTF-8 can hold."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise
from typing import Literal

_LONGEST_RUN = 128
# Every combining mark is among these, as are the two half-width letters that turn into one.
_MARKS = rf"(?:[^\w\0-\x7f]|[\uff9e\uff9f]){{1,{_LONGEST_RUN}}}"


def encodable(text: str) -> str:
    """With `?` for each lone surrogate, which no file, terminal or query can hold."""
    return text.encode(errors="replace").decode()


def composed(text: str) -> str:
    return _normal("NFC", text)


def compatible(text: str) -> str:
    return _normal("NFKC", text)


def _normal(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so a run longer than any in real text is cut."""
    if len(text) <= _LONGEST_RUN or text.isascii():
        return unicodedata.normalize(form, text)
    cuts = [run.end() for run in re.finditer(_MARKS, text) if len(run[0]) == _LONGEST_RUN]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise([0, *cuts, len(text)]))
