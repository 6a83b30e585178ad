"""Score a checkout's files for one text, and say why each of the best is there."""

from __future__ import annotations

import heapq
import math
import re
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from dsh_plan.block.placing import without_blocks
from dsh_plan.code.index import Change, CodeIndex, IndexView, Kind
from dsh_plan.code.words import DEFINED, names_in, word_terms, words_in
from dsh_plan.model import Json
from dsh_plan.text.forms import encodable
from dsh_plan.text.mentions import Tree
from dsh_plan.text.untrusted import one_line, without_hidden
from dsh_plan.text.wording import listed, quoted

MOST_LIKELY = 5

# What each clue adds to the file that it favours most.
_WEIGHTS = {
    ("blob", "title"): 1.5,
    ("blob", "text"): 0.5,
    ("path", "title"): 0.5,
    ("path", "text"): 0.75,
    ("commit", "title"): 0.5,
    ("commit", "text"): 0.5,
    ("churn", ""): 0.75,
    ("named", ""): 1.5,
    ("defines", ""): 1.0,
}
_CONFIDENT_SCORE, _CONFIDENT_LEAD, _LEAST_SHARE = 3.0, 0.85, 0.25
_K1, _B = 1.2, 0.75
_SIMILAR_COMMITS = 30
# A name that more files define, or a text that names more files, singles none of them out.
_FEW = 3
_MOST_CHARACTERS, _MOST_TERMS, _MOST_NAMES = 20_000, 300, 50
# For each kind of document. Past it the commonest terms are dropped, which say least and cost most.
_MOST_POSTINGS = 60_000
# The rest of a link may well name the subject.
_SITE = re.compile(r"https?://(?:github\.com/[\w.-]+/)?[\w.-]*")

Scores = dict[int, float]


@dataclass(frozen=True, slots=True)
class LikelyFile:
    """A guess. `reason` may quote the issue or a commit's subject, so it is untrusted text."""

    path: str
    reason: str
    confident: bool

    def to_json(self) -> Json:
        return {"path": self.path, "reason": self.reason, "confident": self.confident}


class Ranker:
    """`repo` is `owner/name`. A file goes by its place in the checkout's lists."""

    def __init__(self, index: CodeIndex, view: IndexView, repo: str) -> None:
        self.index, self.view, self.repo = index, view, repo
        self.by_path = {id: file for file, id in enumerate(view.path_ids)}
        self.by_blob: defaultdict[int, list[int]] = defaultdict(list)
        for file, id in enumerate(view.blob_ids):
            self.by_blob[id].append(file)
        self.most_churn = math.log1p(max(view.churn, default=0)) or 1

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.view.paths)

    def likely(self, title: str, body: str) -> tuple[LikelyFile, ...]:
        title, body = one_line(encodable(title)), without_hidden(without_blocks(encodable(body)))
        with self.index.reading():
            clues = _Clues(self, title, body)
        totals: defaultdict[int, float] = defaultdict(float)
        for clue, scores in clues.scores.items():
            for file, score in scores.items():
                totals[file] += _WEIGHTS[clue] * score
        best = heapq.nsmallest(MOST_LIKELY, totals, key=lambda file: (-round(totals[file], 9), file))
        first, second, *_ = [*(totals[file] for file in best), 0.0, 0.0]
        sure = set(best[:1] if first >= _CONFIDENT_SCORE and second <= _CONFIDENT_LEAD * first else ())
        if len(clues.named) <= _FEW:
            sure.update(clues.named)
        shown = (file for file in best if totals[file] >= _LEAST_SHARE * first)
        return tuple(LikelyFile(self.view.paths[file], clues.reason(file), file in sure) for file in shown)

    def matches(self, kind: Kind, terms: Iterable[str]) -> dict[str, Scores]:
        """For each term, its BM25 score in each document that has it."""
        lengths, (documents, total) = self.view.lengths, self.view.size(kind)
        fixed, per_term = _K1 * (1 - _B), _K1 * _B * documents / (total or 1)
        postings = {term: self.index.postings(kind, term) for term in terms}
        found, room = {}, _MOST_POSTINGS
        for term in sorted(postings, key=lambda term: (len(postings[term]), term)):
            held = self._held(postings[term])
            if (room := room - len(held)) < 0:
                break
            rarity = math.log(1 + (documents - len(held) + 0.5) / (len(held) + 0.5))
            found[term] = {
                entry >> 8: rarity * (entry & 255) / ((entry & 255) + fixed + per_term * lengths[entry >> 8])
                for entry in held
            }
        return found

    def _held(self, entries: Sequence[int]) -> list[int]:
        """The postings of this checkout's own documents."""
        lengths = self.view.lengths
        return [entry for entry in entries[: bisect_left(entries, len(lengths) << 8)] if lengths[entry >> 8]]


class _Clues:
    """All that speaks for each file. `scores` has a row for each of `_WEIGHTS`, from 0 to 1."""

    def __init__(self, ranker: Ranker, title: str, body: str) -> None:
        self._ranker, text = ranker, f"{title}\n{body[:_MOST_CHARACTERS]}"
        self._words, self._title = _typed_words(_SITE.sub(" ", text)), _typed_words(title)
        self._matches: dict[Kind, dict[str, Scores]] = {}
        self._changes: dict[int, tuple[float, Change]] = {}
        self.scores: dict[tuple[str, str], Scores] = {}
        kind: Kind
        for kind in ("blob", "path", "commit"):
            matches = self._matches[kind] = ranker.matches(kind, self._words)
            for part, terms in (("title", self._title), ("text", self._words)):
                scores = self._of_files(kind, _summed(matches[term] for term in terms if term in matches))
                most = max(scores.values(), default=1)
                self.scores[kind, part] = {file: score / most for file, score in scores.items()}
        paths = ranker.view.paths
        places = ((bisect_left(paths, path), path) for path in ranker.tree.named_in(text, ranker.repo))
        self.named = [file for file, path in places if file < len(paths) and paths[file] == path]
        self.scores["named", ""] = dict.fromkeys(self.named, 1)
        self._defined: dict[int, str] = {}
        for name in names_in(text)[:_MOST_NAMES]:
            blobs = ranker.matches("blob", [DEFINED + name]).get(DEFINED + name, {})
            if len(files := self._of_files("blob", blobs)) <= _FEW:
                self._defined = dict.fromkeys(files, name) | self._defined
        self.scores["defines", ""] = dict.fromkeys(self._defined, 1)
        # Churn alone would offer the same files for any text.
        matched, churn = set().union(*self.scores.values()), ranker.view.churn
        self.scores["churn", ""] = {file: math.log1p(churn[file]) / ranker.most_churn for file in matched}

    def reason(self, file: int) -> str:
        if file in self.named:
            return "named in the issue"
        if file in self._defined:
            return f"defines `{self._defined[file]}`"

        def strength(kind: Kind) -> float:
            return sum(self.scores[kind, part].get(file, 0) for part in ("title", "text"))

        kinds: tuple[Kind, ...] = ("path", "commit", "blob")
        kind, view = max(kinds, key=strength), self._ranker.view
        if kind == "commit":
            change = self._changes[file][1]
            return f"changed by {quoted(one_line(change.subject), 60)} in {_month(change.time)}"
        id = (view.path_ids if kind == "path" else view.blob_ids)[file]
        shares = {term: scores[id] for term, scores in self._matches[kind].items() if id in scores}
        words = dict.fromkeys(
            self._words[term] for term in sorted(shares, key=lambda term: (term not in self._title, -shares[term]))
        )
        some = listed([quoted(word, 30) for word in list(words)[:2]])
        return f"its path matches {some}" if kind == "path" else f"its text matches {some}"

    def _of_files(self, kind: Kind, scores: Scores) -> Scores:
        ranker = self._ranker
        if kind == "path":
            return {ranker.by_path[id]: score for id, score in scores.items()}
        if kind == "blob":
            return {file: score for id, score in scores.items() for file in ranker.by_blob[id]}
        files: defaultdict[int, float] = defaultdict(float)
        for id in heapq.nlargest(_SIMILAR_COMMITS, scores, key=scores.__getitem__):
            change = ranker.index.change(id)
            share = scores[id] ** 2 / math.sqrt(len(change.paths))
            for file in (ranker.by_path[path] for path in change.paths if path in ranker.by_path):
                files[file] += share
                if share > self._changes.get(file, (0,))[0]:
                    self._changes[file] = share, change
        return files


def _typed_words(text: str) -> dict[str, str]:
    """The first terms of a text, each with the first word that gave it."""
    words: dict[str, str] = {}
    for word in words_in(text.encode()):
        for term in word_terms(word):
            words.setdefault(term, word.decode() if word.isascii() else term)
        if len(words) >= _MOST_TERMS:
            break
    return words


def _summed(rows: Iterable[Mapping[int, float]]) -> Scores:
    total: Scores = {}
    for row in rows:
        for id, score in row.items():
            total[id] = total.get(id, 0) + score
    return total


def _month(seconds: int) -> str:
    return time.strftime("%B %Y", time.gmtime(seconds))
