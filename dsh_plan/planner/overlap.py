"""Which issues name the same files, found without comparing every issue with every other."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import lru_cache

from dsh_plan.plan.records import Package, Plan
from dsh_plan.text.globs import covers, is_glob, spelled_out

# An entry that at least this many issues and this share of them touch says nothing about any two.
COMMON_ISSUES = 8
COMMON_SHARE = 0.25
# Braces may add so many entries to a list. One block could spell out 10,000 globs, each to be tried on all the others.
MOST_FROM_BRACES = 200

_TOKEN = re.compile(r"[\w*?]+")
_WILDCARD = re.compile(r"/?[*?]+/?")


class Overlap:
    """An entry is one path, folder or glob, with its braces spelled out. Only entries that count are kept."""

    def __init__(self, files: Mapping[int, Iterable[str]], ignore: Iterable[str]) -> None:
        named = {number: _entries(tuple(paths)) for number, paths in files.items()}
        issues_of: defaultdict[str, set[int]] = defaultdict(set)
        for number, entries in named.items():
            for entry in entries:
                issues_of[entry].add(number)
        for entry in _ignored(issues_of, ignore):
            del issues_of[entry]
        pairs = list(_covering_pairs(issues_of.keys(), issues_of.keys()))
        common = _common(issues_of, pairs, max(COMMON_ISSUES, COMMON_SHARE * len(named)))

        self._issues_of = {entry: numbers for entry, numbers in issues_of.items() if entry not in common}
        self._above: defaultdict[str, set[str]] = defaultdict(set)
        self._below: defaultdict[str, set[str]] = defaultdict(set)
        for wide, narrow in pairs:
            if wide != narrow and wide not in common and narrow not in common:
                self._above[narrow].add(wide)
                self._below[wide].add(narrow)
        self.entries = {number: self._issues_of.keys() & entries for number, entries in named.items()}

    def entries_of(self, number: int) -> frozenset[str]:
        return frozenset(self.entries.get(number, ()))

    def shared(self, one: Set[str], other: Set[str]) -> set[str]:
        """The entries on which two sets of them overlap. Of a glob and a path that it covers, that is the path."""
        return {
            entry
            for own, theirs in ((one, other), (other, one))
            for entry in own
            if entry in theirs or not theirs.isdisjoint(self._above.get(entry, ()))
        }

    def covering(self, entries: Set[str]) -> set[str]:
        """The entries, and all that cover one of them."""
        return set(entries).union(*(self._above.get(entry, ()) for entry in entries))

    def meetings(self) -> Iterator[tuple[set[int], set[int]]]:
        """For each entry, the issues that name it, and those that name it or anything that it covers."""
        for entry, numbers in sorted(self._issues_of.items()):
            covered = numbers.union(*(self._issues_of[narrow] for narrow in self._below.get(entry, ())))
            if len(covered) > 1:
                yield numbers, covered


def clashes(files: Mapping[int, Iterable[str]], ignore: Iterable[str]) -> dict[int, tuple[set[str], set[str]]]:
    """For each owner of some files: its entries, and those with all that covers them. Common entries count here."""
    named = {owner: set(_entries(tuple(paths))) for owner, paths in files.items()}
    entries = set().union(*named.values())
    entries -= _ignored(entries, ignore)
    above: defaultdict[str, set[str]] = defaultdict(set)
    for wide, narrow in _covering_pairs(entries, entries):
        above[narrow].add(wide)
    own = {owner: paths & entries for owner, paths in named.items()}
    return {owner: (paths, paths.union(*(above[path] for path in paths))) for owner, paths in own.items()}


def disjoint(plan: Plan, ignore_files: Iterable[str]) -> Iterator[Package]:
    """Best first, each ready package that shares no file with work in progress or with one given before it."""
    busy = [package for package in plan.packages if package.status == "in_progress"]
    packages = [*busy, *plan.ready]
    files = {at: [path for n in one.issues for path in plan.issues[n].files] for at, one in enumerate(packages)}
    named: set[str] = set()
    named_or_above: set[str] = set()
    for at, (own, own_or_above) in clashes(files, ignore_files).items():
        if at >= len(busy):
            if not (own.isdisjoint(named_or_above) and own_or_above.isdisjoint(named)):
                continue
            yield packages[at]
        named |= own
        named_or_above |= own_or_above


# Many issues name the same files.
@lru_cache(maxsize=4096)
def _entries(paths: tuple[str, ...]) -> list[str]:
    plain_first = sorted(paths, key=lambda path: "{" in path)
    return spelled_out(plain_first)[: len(plain_first) + MOST_FROM_BRACES]


def _ignored(entries: Iterable[str], ignore: Iterable[str]) -> set[str]:
    globs = spelled_out(glob if "/" in glob.rstrip("/") else f"**/{glob}" for glob in map(str.lower, ignore))
    by_lower_case = defaultdict(list)
    for entry in entries:
        by_lower_case[entry.lower()].append(entry)
    return {entry for _, narrow in _covering_pairs(set(globs), by_lower_case.keys()) for entry in by_lower_case[narrow]}


def _covering_pairs(wide: Set[str], narrow: Set[str]) -> Iterator[tuple[str, str]]:
    """Each pair in which the first covers the second."""
    for entry in narrow:
        path = entry
        while path:
            if path in wide and not is_glob(path):
                yield path, entry
            path = path.rpartition("/")[0]
    if globs := list(filter(is_glob, wide)):
        yield from _covered_by_globs(globs, sorted(narrow))


def _covered_by_globs(globs: list[str], ordered: list[str]) -> Iterator[tuple[str, str]]:
    with_token: defaultdict[str, list[str]] = defaultdict(list)
    for entry in ordered:
        for token in set(_TOKEN.findall(entry)):
            with_token[token].append(entry)
    for glob in globs:
        # All that a glob covers starts as it does, and holds each of its literal parts and untouched words.
        literals = _WILDCARD.split(glob)
        start, longest = literals[0], max(literals, key=len)
        same_start = range(bisect_left(ordered, start), bisect_left(ordered, start + "\U0010ffff"))
        holders = [with_token[token] for token in _TOKEN.findall(glob) if not is_glob(token)]
        fewest = min(holders, key=len, default=ordered)
        candidates = fewest if len(fewest) <= len(same_start) else ordered[same_start.start : same_start.stop]
        yield from ((glob, entry) for entry in candidates if longest in entry and covers(glob, entry))


def _common(issues_of: Mapping[str, set[int]], pairs: list[tuple[str, str]], threshold: float) -> set[str]:
    neighbours = {entry: {entry} for entry in issues_of}
    for wide, narrow in pairs:
        neighbours[wide].add(narrow)
        neighbours[narrow].add(wide)
    common = set()
    for entry, others in neighbours.items():
        groups = [issues_of[other] for other in others]
        sizes = list(map(len, groups))
        if max(sizes) >= threshold or (sum(sizes) >= threshold and len(set().union(*groups)) >= threshold):
            common.add(entry)
    return common
