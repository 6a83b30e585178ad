"""Paths and globs as blocks and settings write them: `*`, `?`, `**` and `{a,b}`. Square brackets are literal."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

MAX_ALTERNATIVES = 100


def alternatives(glob: str) -> list[str] | None:
    """The glob with its braces spelled out, or None if that makes more than `MAX_ALTERNATIVES`."""
    if "{" not in glob:
        return [glob]
    # For each open brace: the spellings of what stands before it, and of the choices that it has had so far.
    groups: list[tuple[list[str], list[str]]] = []
    spelled, position = [""], 0
    for at in _choice_marks(glob):
        spelled = [start + glob[position:at] for start in spelled]
        position = at + 1
        if glob[at] == "{":
            groups.append((spelled, []))
            spelled = [""]
            continue
        starts, choices = groups[-1]
        choices += spelled
        if len(starts) * len(choices) > MAX_ALTERNATIVES:
            return None
        spelled = [""]
        if glob[at] == "}":
            groups.pop()
            spelled = [start + choice for start in starts for choice in choices]
    return list(dict.fromkeys(start + glob[position:] for start in spelled))


def _choice_marks(glob: str) -> list[int]:
    """Where the braces and commas of choices stand. A brace with no partner or no comma is part of a name."""
    marks: list[int] = []
    groups: list[list[int]] = []
    for mark in re.finditer(r"[{},]", glob):
        if mark[0] == "{":
            groups.append([mark.start()])
        elif groups and mark[0] == ",":
            groups[-1].append(mark.start())
        elif groups and len(group := groups.pop()) > 1:
            marks += [*group, mark.start()]
    return sorted(marks)


def spelled_out(globs: Iterable[str]) -> list[str]:
    """The distinct alternatives of some globs, without `./` or a final slash. The whole repo becomes `**`."""
    return list({_plain(entry): None for glob in globs for entry in alternatives(glob) or ()})


def _plain(entry: str) -> str:
    return "/".join([part for part in entry.split("/") if part not in ("", ".")]) or "**"


def is_glob(entry: str) -> bool:
    return "*" in entry or "?" in entry


def covers(entry: str, other: str) -> bool:
    """Whether an entry names the other, or a folder above it. Neither has braces; the other may be a glob too."""
    parts = other.split("/")
    reached = {0}
    for segment in entry.split("/"):
        if segment == "**":
            reached = set(range(min(reached), len(parts) + 1))
            continue
        matches = _segment_matcher(segment)
        reached = {at + 1 for at in reached if at < len(parts) and parts[at] != "**" and matches(parts[at])}
        if not reached:
            return False
    return True


@lru_cache(maxsize=4096)
def _segment_matcher(segment: str) -> Callable[[str], object]:
    if not is_glob(segment):
        return segment.__eq__
    # fnmatch's expressions do not backtrack on `*a*a*a*b`.
    # A `?` stands for one character, so it does not cover another glob's `*`.
    return re.compile(fnmatch.translate(segment.replace("[", "[[]").replace("?", "[!*]"))).match
