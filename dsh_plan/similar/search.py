"""What the stored issues can tell someone who writes one. It uses no network, and never changes the store."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from dsh_plan.backlog import Issue, Match
from dsh_plan.errors import StoreError
from dsh_plan.similar.index import IndexFile, TermIndex
from dsh_plan.similar.terms import RELATED, Terms, cosine, keyword_match, vector
from dsh_plan.store.database import Database
from dsh_plan.store.readonly import closed_matches, count_areas, reading_only, stored_issues

# The shortlist's order is rough, so this many more issues are scored than were asked for.
_SPARE = 30
_LEAST_SCORE = 0.001
# Below this score, most pairs in real backlogs are neighbouring work, unless their titles agree as well.
_SAME_WORK, _SAME_TITLE = 0.5, 0.6
_MOST_DUPLICATES, _MOST_CLOSED = 8, 3

Result = TypeVar("Result")
Scores = dict[int, float]


class IssueSearch:
    """The issues in a store. Matches come best first, and all but those of `closed_twins` are open.

    A store that is missing or cannot be read counts as empty. `fault` then says why it could not be read.
    """

    def __init__(self, store: Path | None) -> None:
        self.fault: StoreError | None = None
        self._store = store
        self._index = IndexFile(store) if store else None

    def __del__(self) -> None:
        if self._index:
            self._index.close()

    def areas(self) -> dict[str, int]:
        """How many issues have each area in their block, commonest first."""
        return self._read(count_areas) or {}

    def issues(self, numbers: Iterable[int]) -> dict[int, Issue]:
        """Those that are stored, with their bodies and readings but without their comments and relations."""
        return self._read(lambda store: {issue.number: issue for issue in stored_issues(store, numbers)}) or {}

    def similar(self, title: str, body: str = "", *, limit: int, exclude: Collection[int] = ()) -> list[Match]:
        """The issues most like a text, however weakly."""
        return self._best(
            lambda index: _scores(index, index.terms_of_text(title, body), limit + _SPARE, {*exclude, *index.closed()}),
            limit,
        )

    def closed_twins(self, title: str, body: str = "") -> list[Match]:
        """The recently closed issues that look like the same work as a text."""

        def scores(index: TermIndex) -> Scores:
            terms, closed = index.terms_of_text(title, body), index.closed()
            return _same_work(index, terms, (), closed) if closed else {}

        return _twins(title, self._best(scores, _MOST_DUPLICATES))[:_MOST_CLOSED]

    def search(self, text: str, *, limit: int) -> list[Match]:
        """As `similar`, but an issue gains by holding the words: a few of them are never much like a long text."""
        title, _, body = text.strip().partition("\n")
        most = limit + _SPARE
        return self._best(
            lambda index: _scores(index, index.terms_of_text(title, body), most, index.closed(), keywords=True), limit
        )

    def related(self, numbers: Iterable[int], *, limit: int) -> list[Match]:
        """The other issues that are like any of these, from a score of 0.3."""
        own = set(numbers)

        def scores(index: TermIndex) -> Scores:
            best: Scores = {}
            left_out = own | index.closed()
            for terms in index.terms(own).values():
                for number, score in _scores(index, terms, limit + _SPARE, left_out).items():
                    best[number] = max(score, best.get(number, 0))
            return best

        return [match for match in self._best(scores, limit) if match.score >= RELATED]

    def nearest(self, number: int, *, limit: int, exclude: Collection[int]) -> Scores | None:
        """The scores of the issues most like a stored one, however weak. None if the store cannot be read."""

        def scores(index: TermIndex) -> Scores:
            terms = index.terms([number]).get(number)
            return _scores(index, terms, limit + _SPARE, {number, *exclude, *index.closed()}) if terms else {}

        matches = self._best(scores, limit)
        return None if self.fault else {match.issue: match.score for match in matches}

    def prepare(self) -> None:
        """Update the index now, so that the next question does not have to."""
        self._best(lambda index: {}, 0)

    def _best(self, score: Callable[[TermIndex], Scores], limit: int) -> list[Match]:
        def matches(store: Database) -> list[Match]:
            scores = self._index.ask(store, score) if self._index else {}
            return _matches(store, {n: max(_LEAST_SCORE, round(exact, 3)) for n, exact in scores.items()}, limit)

        return self._read(matches) or []

    def _read(self, read: Callable[[Database], Result]) -> Result | None:
        self.fault = None
        if self._store is None:
            return None
        try:
            with reading_only(self._store) as store:
                return read(store) if store else None
        except StoreError as fault:
            self.fault = fault
            return None


def find_duplicates(
    path: Path, store: Database, texts: Sequence[tuple[str, str, Collection[int]]]
) -> list[list[Match]]:
    """For each title, body and issues to leave out: the issues that look like the same work, best first.

    The open ones come before those that were closed recently. `store` is the one at `path`, which the caller has open.
    """

    def scores(index: TermIndex) -> list[Scores]:
        return [_same_work(index, index.terms_of_text(title, body), exclude) for title, body, exclude in texts]

    with closing(IndexFile(path)) as index_file:
        found = [_matches(store, own, _MOST_DUPLICATES) for own in index_file.ask(store, scores)]
    return [
        [*(match for match in matches if match.ending is None), *_twins(title, matches)]
        for (title, _, _), matches in zip(texts, found, strict=True)
    ]


def _twins(title: str, matches: Iterable[Match]) -> list[Match]:
    """The closed ones, less such as last month's "Release 1.2", which every backlog has many of."""
    if not (closed := [match for match in matches if match.ending is not None]):
        return []
    from dsh_plan.similar.siblings import titles_differ

    return [match for match in closed if not titles_differ(title, match.title)]


def _same_work(
    index: TermIndex, terms: Terms, exclude: Collection[int], among: Collection[int] | None = None
) -> Scores:
    def has_same_title(number: int) -> bool:
        titles = [Terms(one.title, {}) for one in (terms, index.terms([number])[number])]
        rarities = index.rarities(titles)
        return cosine(*(vector(title, rarities) for title in titles)) >= _SAME_TITLE

    scores = _scores(index, terms, _MOST_DUPLICATES, exclude, among=among)
    # A title by itself is never much like a long issue.
    least = RELATED if terms.body or among is None else 0
    return {n: score for n, score in scores.items() if score >= _SAME_WORK or (score >= least and has_same_title(n))}


def _scores(
    index: TermIndex,
    terms: Terms,
    most: int,
    exclude: Collection[int] = (),
    *,
    among: Collection[int] | None = None,
    keywords: bool = False,
) -> Scores:
    """Of the `most` issues that are likely to be nearest."""
    query = vector(terms, index.rarities([terms]))
    candidates = index.terms(index.shortlist(query, most, exclude, among=among))
    rarities, scores = index.rarities(candidates.values()), {}
    for number, own in candidates.items():
        score = cosine(query, vector(own, rarities))
        scores[number] = max(score, (score + keyword_match(query, own)) / 2) if keywords else score
    return scores


def _matches(store: Database, scores: Scores, limit: int) -> list[Match]:
    best = sorted(scores, key=lambda number: (-scores[number], number))[: max(0, limit)]
    titles = {issue.number: issue.title for issue in stored_issues(store, best)}
    closed = {one.issue: one for one in closed_matches(store, {n: scores[n] for n in best if n not in titles})}
    return [closed.get(number) or Match(number, titles[number], scores[number]) for number in best]
