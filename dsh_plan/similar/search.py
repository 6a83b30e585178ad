"""What the stored issues can tell someone who writes one. It uses no network, and never changes the store."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TypeVar

from dsh_plan.backlog import Issue, Match
from dsh_plan.errors import StoreError
from dsh_plan.similar.index import IndexFile, TermIndex
from dsh_plan.similar.terms import RELATED, Terms, cosine, keyword_match, vector
from dsh_plan.store.readonly import Texts, reading_texts

# The shortlist's order is rough, so this many more issues are scored than were asked for.
_SPARE = 30
_LEAST_SCORE = 0.001

Result = TypeVar("Result")
Scores = dict[int, float]


class IssueSearch:
    """The open issues in a store. Matches come best first.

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
        return self._read(Texts.areas) or {}

    def issues(self, numbers: Iterable[int]) -> dict[int, Issue]:
        """Those that are stored, with their bodies and readings but without their comments and relations."""
        return self._read(lambda texts: {issue.number: issue for issue in texts.issues(numbers)}) or {}

    def similar(self, title: str, body: str = "", *, limit: int, exclude: Collection[int] = ()) -> list[Match]:
        """The issues most like a text, however weakly."""
        return self._best(lambda index: _scores(index, index.terms_of_text(title, body), limit, exclude), limit)

    def search(self, text: str, *, limit: int) -> list[Match]:
        """As `similar`, but an issue gains by holding the words: a few of them are never much like a long text."""
        title, _, body = text.strip().partition("\n")
        return self._best(lambda index: _scores(index, index.terms_of_text(title, body), limit, keywords=True), limit)

    def related(self, numbers: Iterable[int], *, limit: int) -> list[Match]:
        """The other issues that are like any of these, from a score of 0.3."""
        own = set(numbers)

        def scores(index: TermIndex) -> Scores:
            best: Scores = {}
            for terms in index.terms(own).values():
                for number, score in _scores(index, terms, limit, own).items():
                    best[number] = max(score, best.get(number, 0))
            return best

        return [match for match in self._best(scores, limit) if match.score >= RELATED]

    def nearest(self, number: int, *, limit: int, exclude: Collection[int]) -> Scores | None:
        """The scores of the issues most like a stored one, however weak. None if the store cannot be read."""

        def scores(index: TermIndex) -> Scores:
            terms = index.terms([number]).get(number)
            return _scores(index, terms, limit, {number, *exclude}) if terms else {}

        matches = self._best(scores, limit)
        return None if self.fault else {match.issue: match.score for match in matches}

    def prepare(self) -> None:
        """Update the index now, so that the next question does not have to."""
        self._best(lambda index: {}, 0)

    def _best(self, score: Callable[[TermIndex], Scores], limit: int) -> list[Match]:
        def matches(texts: Texts) -> list[Match]:
            scores = self._index.ask(texts, score) if self._index else {}
            best = sorted(scores, key=lambda number: (-scores[number], number))[: max(0, limit)]
            titles = {issue.number: issue.title for issue in texts.issues(best)}
            return [Match(number, titles[number], scores[number]) for number in best]

        return self._read(matches) or []

    def _read(self, read: Callable[[Texts], Result]) -> Result | None:
        self.fault = None
        if self._store is None:
            return None
        try:
            with reading_texts(self._store) as texts:
                return read(texts) if texts else None
        except StoreError as fault:
            self.fault = fault
            return None


def _scores(
    index: TermIndex, terms: Terms, limit: int, exclude: Collection[int] = (), *, keywords: bool = False
) -> Scores:
    query = vector(terms, index.rarities([terms]))
    candidates = index.terms(index.shortlist(query, limit + _SPARE, exclude))
    rarities, scores = index.rarities(candidates.values()), {}
    for number, own in candidates.items():
        score = cosine(query, vector(own, rarities))
        if keywords:
            score = max(score, (score + keyword_match(query, own)) / 2)
        scores[number] = max(_LEAST_SCORE, round(score, 3))
    return scores
