"""Which open issues repeat an older one.

A high similarity alone is right about half of the time: one rare word can make it. So the two must share many words,
each text must hold the other's title, the pair must stand out from its neighbours, and nothing may show that the two
are meant to be two.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path

from dsh_plan.similar.index import IndexFile, TermIndex
from dsh_plan.similar.siblings import bodies_differ, naming, titles_differ
from dsh_plan.similar.terms import Terms, Vector, cosine, vector
from dsh_plan.store.database import Database
from dsh_plan.store.readonly import reading_only
from dsh_plan.store.ties import Tied, has_edge, listers, read_tied

# The least similarity of the texts, and the least mean share of each title that the other text holds.
_TEXTS, _HELD = 0.3, 0.4
# The least similarity of titles that share a few terms, and of those that share fewer.
_FEW, _TITLES, _SHORT_TITLES = 3, 0.25, 0.55
# The least that the terms of two bodies with so many terms must add to the similarity.
_BODIES, _FULL_BODY = 0.05, 30
_LIKELY, _SURE = 0.315, 0.5
# What a pair loses if the author knew the older issue: they name it; or they filed it themselves, and either did so
# within a few numbers or saw it completed.
_NAMED, _OWN, _SITTING = 0.2, 0.15, 5
_NEIGHBOURS = 4

# These bound the work for one issue: the titles looked at, the texts compared, and the holders read for its neighbours.
_TITLES_READ, _CANDIDATES, _EFFORT = 300, 3, 2000
_PROGRESS_EVERY = 250


@dataclass(frozen=True, slots=True)
class Duplicate:
    """`title` and `ending` are those of the `original`, which has no ending while it is open.

    The `score` is the similarity of the two. `strength` is the weight of all the evidence.
    """

    issue: int
    original: int
    title: str
    ending: str | None
    score: float
    sure: bool
    strength: float = 0


def likely_duplicates(path: Path, progress: Callable[[int, int], None] = lambda done, total: None) -> list[Duplicate]:
    """All in the store at `path`, surest first. No original is itself among them. Raises `StoreError`."""
    with reading_only(path) as store, closing(IndexFile(path)) as index_file:
        return index_file.ask(store, lambda index: _Pairs(store, index).all(progress)) if store else []


def duplicates_among(path: Path, numbers: Collection[int]) -> list[Duplicate]:
    """The pairs within a few open issues. Raises `StoreError`."""
    with reading_only(path) as store, closing(IndexFile(path)) as index_file:
        return index_file.ask(store, lambda index: _Pairs(store, index).among(numbers)) if store else []


def _title_score(one: Vector, other: Vector) -> float:
    """Their similarity, or 0 if it is too low for a duplicate."""
    shared = one.keys() & other.keys()
    # Fewer than a few terms must be half of the shorter title, and one must be all of both.
    if len(shared) < min(2, max(len(one), len(other))) or len(shared) < min(_FEW, min(len(one), len(other)) / 2):
        return 0
    score = sum(one[term] * other[term] for term in sorted(shared))
    return score if score >= (_TITLES if len(shared) >= _FEW else _SHORT_TITLES) else 0


def _held(title: Vector, other: Terms) -> float:
    """The share of a title that the other issue holds anywhere."""
    return sum(weight**2 for term, weight in title.items() if term in other.title or term in other.body)


def _share_only_titles(one: Terms, other: Terms, own: Vector, others: Vector) -> bool:
    """Among very many titles, some share their rare words by chance. Two full bodies must then agree a little too."""
    if min(len(one.body), len(other.body)) < _FULL_BODY or one.title.keys() == other.title.keys():
        return False
    shared = sorted(one.body.keys() & other.body.keys())
    return sum(own[term] * others[term] for term in shared) < _BODIES


class _Pairs:
    def __init__(self, store: Database, index: TermIndex) -> None:
        self._store, self._index = store, index
        self._titles: dict[int, Vector] = {}
        self._near: dict[int, dict[int, float]] = {}

    def all(self, progress: Callable[[int, int], None]) -> list[Duplicate]:
        closed, found = self._index.closed(), dict[int, Duplicate]()
        for done, (number, older) in enumerate(self._candidates(closed)):
            if done % _PROGRESS_EVERY == 0:
                progress(done, len(self._index) - len(closed))
            terms = self._index.terms([number, *older]) if older else {}
            pairs = filter(None, (self._judged(number, other, terms) for other in older))
            if best := next(pairs, None):
                found[number] = best
        progress(len(self._index) - len(closed), len(self._index) - len(closed))
        # In order of number, so the pair of an original has been settled before.
        for number, pair in list(found.items()):
            if first := found.get(pair.original):
                root = replace(first, issue=number, sure=pair.sure and first.sure)
                found[number] = replace(root, score=pair.score, strength=min(pair.strength, first.strength))
                two = number, root.original
                if self._doubt(*self._tied(*two)) is None or self._are_parts_of_one(*two):
                    del found[number]
        return sorted(found.values(), key=lambda pair: (not pair.sure, -pair.strength, pair.issue))

    def among(self, numbers: Collection[int]) -> list[Duplicate]:
        terms = self._index.terms(numbers)
        rarities = self._index.rarities(Terms(one.title, {}) for one in terms.values())
        titles = self._titles = {number: vector(Terms(one.title, {}), rarities) for number, one in terms.items()}
        alike = (two for two in combinations(sorted(terms), 2) if _title_score(titles[two[0]], titles[two[1]]))
        return list(filter(None, (self._judged(newer, older, terms) for older, newer in alike)))

    def _candidates(self, closed: Collection[int]) -> Iterator[tuple[int, list[int]]]:
        """Each open issue, and the older ones whose titles are most like its own, best first."""
        titles = self._titles
        holders: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, terms in self._index.titles():
            title = titles[number] = vector(terms, self._index.rarities([terms]))
            if number not in closed:
                shared: defaultdict[int, float] = defaultdict(float)
                room = _TITLES_READ
                for term in sorted(title, key=lambda term: (len(holders[term]), term)):
                    weight = title[term]
                    for other, theirs in holders[term][-room:] if room > 0 else ():
                        shared[other] += weight * theirs
                    room -= len(holders[term])
                best = sorted(shared, key=shared.__getitem__, reverse=True)[: 3 * _CANDIDATES]
                scores = {other: score for other in best if (score := _title_score(title, titles[other]))}
                yield number, sorted(scores, key=lambda other: (-round(scores[other], 6), other))[:_CANDIDATES]
            for term, weight in title.items():
                holders[term].append((number, weight))

    def _judged(self, newer: int, older: int, terms: dict[int, Terms]) -> Duplicate | None:
        """The cheap tests come first."""
        one, other = terms[newer], terms[older]
        if (held := (_held(self._titles[newer], other) + _held(self._titles[older], one)) / 2) < _HELD:
            return None
        rarities = self._index.rarities([one, other])
        own, others = vector(one, rarities), vector(other, rarities)
        shares = sorted(own[term] * others[term] for term in own.keys() & others.keys())
        strength = 1.5 * sum(shares[:-_FEW]) + held / 2
        if (score := min(1.0, sum(shares))) < _TEXTS or strength < _LIKELY:
            return None
        if _share_only_titles(one, other, own, others):
            return None
        issue, original = self._tied(newer, older)
        # One that was closed as a duplicate may have been closed in favour of this one.
        doubt = None if original.ending == "duplicate" else self._doubt(issue, original)
        if doubt is None or (strength := strength - doubt) < _LIKELY:
            return None
        strength -= (self._crowd(newer, one, older) + self._crowd(older, other, newer)) / 2
        if strength < _LIKELY or self._are_parts_of_one(newer, older):
            return None
        # What was completed may have broken again.
        sure = strength >= _SURE and original.ending in (None, "not_planned")
        return Duplicate(newer, older, original.title, original.ending, round(score, 3), sure, strength)

    def _crowd(self, number: int, terms: Terms, twin: int) -> float:
        """How like the issue its next neighbours are. The nearest is left out, since it may be a third copy."""
        if number not in self._near:
            query = vector(terms, self._index.rarities([terms]))
            near = self._index.terms(self._index.shortlist(query, 2 * _NEIGHBOURS, {number}, effort=_EFFORT))
            rarities = self._index.rarities(near.values())
            self._near[number] = {other: cosine(query, vector(own, rarities)) for other, own in near.items()}
        scores = sorted((score for other, score in self._near[number].items() if other != twin), reverse=True)
        return sum(scores[1 : 1 + _NEIGHBOURS]) / _NEIGHBOURS

    def _tied(self, newer: int, older: int) -> tuple[Tied, Tied]:
        return read_tied(self._store, newer), read_tied(self._store, older)

    def _doubt(self, newer: Tied, older: Tied) -> float | None:
        """What to take off a pair's strength, or None if the two are surely meant to be two."""
        ways = {
            naming(f"{one.title}\n{one.body}", other.number)
            for one, other in ((newer, older), (older, newer))
            if other.number in one.mentions
        }
        if (
            "follows" in ways
            or older.number in newer.relatives
            or newer.number in older.relatives
            or newer.parents & older.parents
            or (newer.files and older.files and newer.files.isdisjoint(older.files))
            or titles_differ(newer.title, older.title)
            or bodies_differ(newer.body, older.body)
            or (newer.author.bot and older.author.bot and newer.body != older.body)
            or has_edge(self._store, newer.number, older.number)
        ):
            return None
        is_memorable = newer.number - older.number <= _SITTING or older.ending == "completed"
        is_own = is_memorable and newer.author.login == older.author.login
        return 0 if "same" in ways else _NAMED * bool(ways) + _OWN * is_own

    def _are_parts_of_one(self, one: int, other: int) -> bool:
        return not self._listers.get(one, set()).isdisjoint(self._listers.get(other, ()))

    @cached_property
    def _listers(self) -> dict[int, set[int]]:
        return listers(self._store)
