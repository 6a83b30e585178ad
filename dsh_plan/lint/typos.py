"""Tell a mistyped path from a new one."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import eq

from dsh_plan.text.globs import covers, is_glob, spelled_out

# One letter apart, and meant to stand side by side.
_COMPANIONS = ({"c", "h", "m"}, {"cc", "hh"}, {"cpp", "hpp"}, {"cxx", "hxx"}, {"py", "pyi", "pyx"}, {"ml", "mli"})
# In a shorter word, one letter makes another word: `fr` and `fi`, `get` and `set`.
_SHORTEST_FOR_A_WRONG_LETTER, _SHORTEST_OTHERWISE = 4, 3
_WORD = re.compile(r"[^\W_]+")
_NOT_A_COMMA = re.compile(r"[ ;]+")
_LINE_NUMBER = re.compile(r"(?::|#L)[0-9][-:L0-9]*$")


class TrackedFiles:
    """The tracked files. `is_there` tells whether a path that git does not track is in the work tree all the same."""

    def __init__(self, tracked: Iterable[str] = (), is_there: Callable[[str], bool] = lambda path: False) -> None:
        self._is_there = is_there
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        self._paths: set[str] = set()
        for path in map(_composed, tracked):
            while path and path not in self._paths:
                self._paths.add(path)
                path, _, name = path.rpartition("/")
                self._names[path].add(name)
        self._by_lower_case = {path.lower(): path for path in sorted(self._paths, reverse=True)}

    def meant_by(self, entry: str) -> str | None:
        """The path or glob that an entry of `files` is a typo for. None if the entry matches a file, or looks new."""
        choices = spelled_out([_composed(entry)])
        meant = next((one for choice in choices for one in self._corrections(choice) if self._matches(one)), None)
        meant = meant or self._paths_in(_composed(entry))
        if meant is None or any(self._matches(choice) or self._is_there(_fixed_part(choice)) for choice in choices):
            return None
        return meant

    def _paths_in(self, entry: str) -> str | None:
        """The tracked paths of an entry that lacks its commas, or that ends in a line number."""
        parts = [_LINE_NUMBER.sub("", part) for part in _NOT_A_COMMA.split(entry) if part]
        return ", ".join(parts) if parts != [entry] and all(part.rstrip("/") in self._paths for part in parts) else None

    def _matches(self, entry: str) -> bool:
        fixed = _fixed_part(entry)
        if fixed == entry:
            return entry in self._paths
        return any(covers(entry, path) for path in self._under(fixed))

    def _under(self, folder: str) -> Iterator[str]:
        folders = [folder]
        while folders:
            parent = folders.pop()
            paths = [_joined(parent, name) for name in self._names.get(parent, ())]
            yield from paths
            folders += paths

    def _corrections(self, entry: str) -> Iterator[str]:
        """The entry with one typo undone, before its first wildcard."""
        fixed = _fixed_part(entry)
        if not fixed or fixed in self._paths:
            return
        wild, parts = entry[len(fixed) :], fixed.split("/")
        if recased := self._by_lower_case.get(fixed.lower()):
            yield recased + wild
        depth = next(at for at in range(len(parts)) if "/".join(parts[: at + 1]) not in self._paths)
        folder, name, below = "/".join(parts[:depth]), parts[depth], parts[depth + 1 :]
        others = self._names.get(folder, set())
        for other in sorted(
            other for other in others if _is_typo(name, other) and not _is_pairing(name, other, others)
        ):
            yield _joined(folder, other, *below) + wild
        # A slash that was left out, or typed as another character.
        for at in (at for at in range(1, len(name)) if name[:at] in others):
            yield _joined(folder, name[:at], name[at:], *below) + wild
            if name[at] not in "_-":
                yield _joined(folder, name[:at], name[at + 1 :], *below) + wild


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """The index of the first difference."""
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def _is_typo(typed: str, real: str) -> bool:
    """Whether one character is wrong, missing, extra or swapped with the next, in a way that nobody would intend."""
    if abs(len(typed) - len(real)) > 1:
        return False
    at = shared_start(typed, real)
    same_end = shared_start(typed[at:][::-1], real[at:][::-1])
    wrong, right = typed[at : len(typed) - same_end], real[at : len(real) - same_end]
    is_swap = len(wrong) == 2 and wrong == right[::-1]
    if not is_swap and max(len(wrong), len(right)) != 1:
        return False
    changed = wrong + right
    # Files come in numbered series, and in scripts without case one character is often a whole word.
    if changed.isdigit() or any(unicodedata.category(character) == "Lo" for character in changed):
        return False
    if not changed.isalnum():
        return True
    (stem, _, suffix), (real_stem, _, real_suffix) = typed.rpartition("."), real.rpartition(".")
    if stem and stem == real_stem:
        return not any({suffix, real_suffix} <= companions for companions in _COMPANIONS)
    word = next(word[0] for word in _WORD.finditer(max(typed, real, key=len)) if word.end() > at)
    return len(word) >= (_SHORTEST_FOR_A_WRONG_LETTER if len(wrong) == len(right) == 1 else _SHORTEST_OTHERWISE)


def _is_pairing(typed: str, real: str, names: set[str]) -> bool:
    """Whether they differ only in their suffixes, and the folder has other names with both, as in `.js` and `.mjs`."""
    (stem, _, suffix), (real_stem, _, real_suffix) = typed.rpartition("."), real.rpartition(".")
    stems = (name.removesuffix(suffix) for name in names if name.endswith(f".{suffix}"))
    return bool(stem) and stem == real_stem and any(other + real_suffix in names for other in stems)


def _fixed_part(entry: str) -> str:
    return "/".join(takewhile(lambda part: not is_glob(part), entry.split("/")))


def _joined(*parts: str) -> str:
    return "/".join(filter(None, parts))


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)
