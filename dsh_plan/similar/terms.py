"""The one measure of how alike two issues are: the cosine of their TF-IDF vectors."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from itertools import filterfalse

from dsh_plan.text.forms import compatible

RELATED = 0.3
# A line that this many issues have is taken for part of a template.
SHARED_BY = 4
TITLE_WEIGHT = 3

# GitHub's own limit on a body.
_MOST_CHARACTERS = 65536
# Or a pasted log would drown what the issue says.
_MOST_REPEATS = 6
# Among a handful of issues, a word that two of them share would otherwise count as a common one.
_UNSEEN_ISSUES = 10

_CJK = "\u3005-\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]+")
_PLURAL = re.compile(r"s\b(?<=[a-z]{2}[a-hj-rtv-z]s)")
_PREFIX = re.compile(r"(?:\W{0,4}?(?:\[[^\[\]]{1,40}\](?!\()|【[^【】]{1,40}】))+")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_ATTACHMENT = re.compile(r"<img\b[^<>]*>|!\[[^\[\]\n]*\]\([^()\s]*\)|https://[\w.-]+/user-attachments/\S*")
_CHECKBOX = re.compile(r"^[-*+] \[[ x]\] ")
# A small backlog is too little text to show that these are common. They are spelled as `_PLURAL` leaves them.
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be been but by can could do doe for from had has have i if in into is it its me my of
        on or our s should so t than that the their them then there these they this to was we were when which while
        will with would you your""",
    )
)

Vector = dict[str, float]


@dataclass(frozen=True, slots=True)
class Terms:
    """How often each term stands in an issue's title, and in its body."""

    title: Mapping[str, int]
    body: Mapping[str, int]

    def frequencies(self) -> dict[str, int]:
        found = dict(self.body)
        for term in [term for term, times in found.items() if times > _MOST_REPEATS]:
            found[term] = _MOST_REPEATS
        for term, times in self.title.items():
            found[term] = found.get(term, 0) + TITLE_WEIGHT * times
        return found


def body_lines(body: str) -> list[str]:
    """A body's distinct lines, without comments and attachments, spelled so that copies of a line are equal."""
    text = _COMMENT.sub(" ", _folded(body[:_MOST_CHARACTERS]))
    if "<img" in text or "![" in text or "/user-attachments/" in text:
        text = _ATTACHMENT.sub(" ", text)
    lines = (_CHECKBOX.sub("", " ".join(line.split())) for line in text.splitlines())
    return [line for line in dict.fromkeys(lines) if line]


def terms_of(title: str, lines: Iterable[str] = (), shared: Container[str] = ()) -> Terms:
    """The terms of a title, and of those `body_lines` that are not `shared`."""
    title = _folded(title[:_MOST_CHARACTERS])
    prefix = _PREFIX.match(title)
    in_title = _counted(title[prefix.end() if prefix else 0 :]) or _counted(title)
    return Terms(in_title, _counted("\n".join(line for line in lines if line not in shared)))


def title_words(title: str) -> list[str]:
    """In their order, and as they are spelled. A Chinese, Japanese or Korean character is a word."""
    title = _folded(title[:_MOST_CHARACTERS])
    return _WORD.findall(title if title.isascii() else re.sub(f"([{_CJK}])", r" \1 ", title))


def rarity(holders: int, issues: int) -> float:
    """The weight of a term that `holders` of all the `issues` have."""
    return math.log((issues + _UNSEEN_ISSUES) / (holders + 1))


def vector(terms: Terms, rarities: Mapping[str, float]) -> Vector:
    """Of length 1, unless there are no terms."""
    weights = {term: frequency * rarities[term] for term, frequency in terms.frequencies().items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def cosine(one: Vector, other: Vector) -> float:
    return min(1.0, math.fsum(one[term] * other[term] for term in one.keys() & other.keys()))


def keyword_match(query: Vector, terms: Terms) -> float:
    """The share of a query that an issue holds, from 0 to 1. It is 1 if the title holds all of it."""
    found = (
        weight**2 * (1 if term in terms.title else 1 / TITLE_WEIGHT)
        for term, weight in query.items()
        if term in terms.title or term in terms.body
    )
    return min(1.0, math.fsum(found))


def _folded(text: str) -> str:
    return compatible(text).casefold()


def _counted(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    if not text.isascii():
        # Compiled on first use: so wide a class takes milliseconds, which every command would pay.
        parts = re.split(f"([{_CJK}]+)", text)
        text = " ".join(parts[::2])
        counts.update(run[at : at + 2] for run in parts[1::2] for at in range(max(1, len(run) - 1)))
    # Most words have no punctuation beside them, and splitting is several times as fast as the pattern.
    words = _PLURAL.sub("", text).split()
    counts.update(filter(str.isalnum, words))
    counts.update(_WORD.findall(" ".join(filterfalse(str.isalnum, words))))
    for filler in _FILLERS.intersection(counts):
        counts.pop(filler)
    return counts
