"""Signs that two issues which read alike are meant to be two."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from dsh_plan.similar.terms import body_lines, terms_of, title_words

# Each has names for things of one sort. Two titles that name different ones are about different things.
_SORTS = (
    "windows=win32=win64 linux macos=osx=mac=darwin ios android freebsd openbsd netbsd wsl ubuntu debian fedora alpine",
    "arm64=aarch64 x86=x64=amd64 armv7 riscv",
    "chrome=chromium firefox safari",
    "web tui=cli desktop mobile extension",
    "frontend=client backend=server",
    "postgres=postgresql mysql=mariadb sqlite mongodb redis",
)
_NAMES = {
    name: (sort, names) for sort, line in enumerate(_SORTS) for names in line.split() for name in names.split("=")
}
_NUMBERS, _FILES = len(_SORTS), len(_SORTS) + 1
_TOKEN = re.compile(r"\w+(?:[./\\-]\w+)*")
_FILE = re.compile(r"\.[a-z]\w{0,4}$|/.*/")
_TAKES_AWAY = frozenset(("disable", "remove", "drop", "hide", "deprecate", "revert"))
_FOLLOWS = re.compile(
    r"follow(?:s|ing|[ -]?(?:up|on))|continu(?:es|ation)"
    r"|\b(?:split|spun|extracted|carved|deferred|left ?over|remain\w+)\b"
    r"|\b(?:discovered|found|noticed) (?:while|during|in)\b|\b(?:builds? on|after|sibling|companion|counterpart)\b"
    r"|\b(?:part|phase|step|stage|round) (?:\d|two|ii\b|of\b)|supersede|replaces|后续|続き"
)
_PART_OR_WHOLE = re.compile(
    r"follow[ -]?up|\b(?:part|phase|step|stage|round) (?:\d|two|ii\b)|^\W*(?:epic|tracking|umbrella|meta)\b"
)
_SAME = re.compile(r"\bdup(?:e|licate[sd]?)?\b|\bsame (?:\w+ )?as\b|重复|重複")
_MOST_SWAPPED = 3
_STEM = 4


def titles_differ(one: str, other: str) -> bool:
    """By a number, a platform, a file or one slot of a template; or as an epic, a sequel or an opposite does."""
    one, other = one.casefold(), other.casefold()
    words, others = title_words(one), title_words(other)
    return (
        _particulars_differ(one, other)
        or bool(_PART_OR_WHOLE.search(one)) != bool(_PART_OR_WHOLE.search(other))
        or (_TAKES_AWAY.isdisjoint(words) != _TAKES_AWAY.isdisjoint(others))
        or _fill_one_template(words, others)
        or _go_opposite_ways(words, others)
    )


def bodies_differ(one: str, other: str) -> bool:
    """Whether one is a copy of the other with another number, platform or file."""
    texts = ["\n".join(body_lines(body)) for body in (one, other)]
    words, others = (set(_TOKEN.findall(text)) for text in texts)
    is_copy = len(words ^ others) <= min(4 * _MOST_SWAPPED, len(words & others))
    return is_copy and _particulars_differ(*texts)


def naming(body: str, number: int) -> str:
    """How a text names an issue: as the `same`, as one that it `follows`, or `plainly`."""
    name, lines = re.compile(rf"(?:#|/issues/|gh-){number}\b"), body_lines(body)
    # The line before may be the heading of a list.
    places = [(lines[at - 1] if at and len(lines[at - 1]) < 30 else "", line) for at, line in enumerate(lines)]
    said = " ".join(" ".join(place) for place in places if name.search(place[1]))
    if re.search(r"\b(?:not|no|isn't) (?:an? |the )?(?:dup|same)", said):
        return "follows"
    return "same" if _SAME.search(said) else "follows" if _FOLLOWS.search(said) else "plainly"


def _particulars_differ(one: str, other: str) -> bool:
    own, others = set(_particulars(one)), set(_particulars(other))
    return not {sort for sort, _ in own - others}.isdisjoint(sort for sort, _ in others - own)


def _particulars(text: str) -> Iterator[tuple[int, str]]:
    for token in _TOKEN.findall(text):
        if _FILE.search(token):
            yield _FILES, token
        elif named := [_NAMES[part] for part in re.split(r"[-/_]", token) if part in _NAMES]:
            yield from named
        elif any(map(str.isdigit, token)):
            yield _NUMBERS, token.removeprefix("v")


def _fill_one_template(one: list[str], other: list[str]) -> bool:
    """As "Add tests for the parser" and "Add tests for the lexer" do."""
    head = _agreeing(one, other)
    tail = _agreeing(one[head:][::-1], other[head:][::-1])
    slots = [words[head : len(words) - tail] for words in (one, other)]
    if max(map(len, slots)) > min(_MOST_SWAPPED, head + tail):
        return False
    own, others = ({term[:_STEM] for term in terms_of(" ".join(slot)).title} for slot in slots)
    return bool(own - others and others - own)


def _go_opposite_ways(one: list[str], other: list[str]) -> bool:
    """As "Convert CSV to JSON" and "Convert JSON to CSV" do."""
    if "to" not in one or sorted(one) != sorted(other):
        return False
    before, others = set(one[: one.index("to")]), set(other[: other.index("to")])
    return bool(before - others and others - before)


def _agreeing(one: list[str], other: list[str]) -> int:
    """How many words they begin with alike."""
    return len(list(takewhile(bool, map(str.__eq__, one, other))))
