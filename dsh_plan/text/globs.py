"""Paths and globs as blocks and settings write them: `*`, `?`, `**` and `{a,b}`. Square brackets are literal."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

MAX_ALTERNATIVES = 100

_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
# Stand-ins for braces that hold no comma, and so are part of a name.
_HIDE, _SHOW = str.maketrans("{}", "\0\1"), str.maketrans("\0\1", "{}")
_MAX_STEPS = 2000


def alternatives(glob: str) -> list[str] | None:
    """The glob with its braces spelled out, or None if that makes more than `MAX_ALTERNATIVES`."""
    if "{" not in glob:
        return [glob]
    done: dict[str, None] = {}
    waiting, seen = [glob], {glob}
    while waiting:
        current = waiting.pop()
        braces = _INNERMOST_BRACES.search(current)
        if not braces:
            done[current.translate(_SHOW)] = None
        else:
            choices = braces[1].split(",") if "," in braces[1] else [braces[0].translate(_HIDE)]
            for choice in reversed(choices):
                spelled = current[: braces.start()] + choice + current[braces.end() :]
                if spelled not in seen:
                    seen.add(spelled)
                    waiting.append(spelled)
        if len(done) > MAX_ALTERNATIVES or len(seen) > _MAX_STEPS:
            return None
    return list(done)


def spelled_out(globs: Iterable[str]) -> list[str]:
    """The distinct alternatives of some globs, without `./` or a final slash. The whole repo becomes `**`."""
    entries = (entry for glob in globs for entry in alternatives(glob) or ())
    joined = ("/".join(part for part in entry.split("/") if part not in ("", ".")) for entry in entries)
    return list(dict.fromkeys(entry or "**" for entry in joined))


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
    return re.compile(fnmatch.translate(segment.replace("[", "[[]"))).match
