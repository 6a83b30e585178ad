"""The open issue that each draft most resembles, for the `similar-issue` warning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from dsh_plan.drafts.front_matter import read_draft, read_front_matter
from dsh_plan.drafts.records import Draft, DraftError
from dsh_plan.lint.facts import Duplicate
from dsh_plan.lint.linter import Report
from dsh_plan.model import Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.similar.index import IndexFile, TermIndex
from dsh_plan.similar.terms import RELATED, Terms, cosine, vector
from dsh_plan.store.readonly import Texts

# Below this score, most pairs in real backlogs are neighbouring work, unless their titles agree as well.
_SAME_WORK, _SAME_TITLE = 0.5, 0.6
_SHORTLIST = 8


def find_duplicates(repo: Repo, store: Path, texts: Texts, reports: Sequence[Report]) -> dict[str, Duplicate]:
    """By path, the likeliest issue. One that the draft was published as, or that it depends on, is no twin."""
    published_as = cache(partial(_published, repo))

    def twins(index: TermIndex) -> dict[str, Duplicate]:
        found = {}
        for report in reports:
            draft = _draft(report)
            waits_for = report.typed.sound("dependsOn") if report.typed else []
            scores = _scores(index, draft, waits_for)
            if scores and (number := published_as()(draft)):
                scores.pop(number, None)
            for issue in texts.issues(sorted(scores, key=lambda number: (-scores[number], number))[:1]):
                found[report.path] = Duplicate(issue.number, issue.title, scores[issue.number], draft.title)
        return found

    with closing(IndexFile(store)) as index_file:
        return index_file.ask(texts, twins)


def _published(repo: Repo) -> Callable[[Draft], int | None]:
    """Tells which issue a draft has become. Few drafts have a twin, so few runs need the ledger."""
    from dsh_plan.drafts.ledger import Ledger, ledger_path

    try:
        ledger = Ledger(ledger_path(data_folder(), repo))
    except OSError:
        ledger = Ledger(None)
    return ledger.issue_of


def _scores(index: TermIndex, draft: Draft, exclude: Sequence[int]) -> dict[int, float]:
    terms = index.terms_of_text(draft.title, draft.body)
    rarities = index.rarities([terms])
    query, title = vector(terms, rarities), vector(Terms(terms.title, {}), rarities)
    candidates = index.terms(index.shortlist(query, _SHORTLIST, exclude))
    rarities = index.rarities(candidates.values())
    scores = {number: cosine(query, vector(own, rarities)) for number, own in candidates.items()}

    def has_same_title(number: int) -> bool:
        return cosine(title, vector(Terms(candidates[number].title, {}), rarities)) >= _SAME_TITLE

    return {n: score for n, score in scores.items() if score >= _SAME_WORK or (score >= RELATED and has_same_title(n))}


def _draft(report: Report) -> Draft:
    """A text with no title, or with front matter that cannot be read, is compared as it is."""
    for read in (read_draft, read_front_matter):
        try:
            return read(report.text, report.path)
        except DraftError:
            continue
    return Draft(name=report.path, body=report.text)
