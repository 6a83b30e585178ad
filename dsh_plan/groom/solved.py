"""Commits and merged pull requests that solve an issue which GitHub has left open."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dsh_plan.backlog import Closed, Issue
from dsh_plan.evidence.reading import read_body
from dsh_plan.groom.findings import Lead, closing
from dsh_plan.groom.trunk import Change
from dsh_plan.hooks.closing import find_closings
from dsh_plan.planner.past import is_as_merged, standing_merges
from dsh_plan.planner.trust import Trust
from dsh_plan.similar.terms import terms_of
from dsh_plan.text.references import RepoNames, named_numbers
from dsh_plan.text.wording import quoted

_MOST_CHARACTERS, _MOST_NAMED = 20_000, 10
# Only at the start of a sentence, where no "not", "partly" or "attempt to" can stand before it.
_SOLVES = re.compile(
    r"(?:^[ \t*-]*|[.(] *)(?:this (?:pr |commit |change |patch )?(?:is )?)?(?:an? )?(?:(?:simple|small|quick) )?"
    r"(?:(?:bug)?fix for|solve[sd]|implement(?:s|ed)|complete[sd]|fix(?:e[sd])?|close[sd]?|resolve[sd]?):? "
    r"(?:issue |bug )?(?=#[1-9]\d*(?!\d|['’]s)|https?://)",
    re.IGNORECASE | re.MULTILINE,
)
_PREFIX = re.compile(r"\A(?:\w+(?:\([^()]*\))?!?: *)+|\(?#\d+\)?")
_ONLY_A_STEP = re.compile(
    r"\b(?:part(?:s|ial|ially|ly)?|phase|step|wip|prepar\w*|towards?|start\w*|initial|first|begin\w*|attempt\w*|try"
    r"|workaround|revert\w*|tests?|testing|repro\w*|docs?|document\w*|plan|ticket|issue|todo|not|no|remove\w*|\d+/\d+)\b",
    re.IGNORECASE,
)
_MORE_TO_COME = re.compile(
    r"\b(?:part of|partial\w*|partly|first (?:step|part)|towards?|remain\w*|follow-?ups?)\b", re.I
)
_VERBS = frozenset(("fix", "fixe", "fixed", "add", "added", "implement", "implemented", "make", "support"))
_LEAST_WORDS, _SAME_WORDS = 3, 0.75
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7})", re.MULTILINE)
# These bring in another repo's log, with that repo's numbers.
_FOREIGN = re.compile(r"\ASquashed '|^git-subtree-dir:|^updated-dependencies:|^Signed-off-by: dependabot", re.MULTILINE)
_CLAIMS = ("says that it closes it", "says that it solves it", "names it, and has much the same title", "has its title")


class _Work(NamedTuple):
    """`link` is how GitHub is made to link to it."""

    link: str
    told: str
    at: str
    title: str
    body: str


def solved(
    issues: Mapping[int, Issue], closed: Sequence[Closed], changes: Sequence[Change], names: RepoNames, trust: Trust
) -> list[Lead]:
    """Surest first. The `closed` items come with their bodies, and the `changes` newest first."""
    by_title = defaultdict(list)
    for number, issue in issues.items():
        by_title[_words(issue.title)].append(number)
    best: dict[int, tuple[int, _Work]] = {}
    for work in (*_pulls(closed, trust), *_commits(changes, closed, names)):
        for number, claim in _claims(work, issues, by_title, names):
            issue = issues[number]
            # Whoever reopened it knew better. GitHub does not say when, only that it was by its last update.
            is_news = work.at >= issue.created_at and not (issue.reopened and issue.updated_at >= work.at)
            if is_news and (number not in best or claim < best[number][0]):
                best[number] = claim, work
    return [
        Lead(
            "probably-done",
            number,
            f"{work.told} {_CLAIMS[claim]}.",
            work.link,
            closing(f"Done in {work.link}.", "completed"),
        )
        for number, (claim, work) in sorted(best.items(), key=lambda row: (row[1][0], row[0]))
    ]


def _pulls(closed: Sequence[Closed], trust: Trust) -> Iterator[_Work]:
    for pull in standing_merges(closed):
        if not pull.author.bot and (trust.trusts(pull.author) or is_as_merged(pull)):
            told = f"Pull request #{pull.number}, {quoted(pull.title, 60)}, was merged on {pull.closed_at[:10]} and"
            yield _Work(f"#{pull.number}", told, pull.closed_at, pull.title, pull.body[:_MOST_CHARACTERS])


def _commits(changes: Iterable[Change], closed: Sequence[Closed], names: RepoNames) -> Iterator[_Work]:
    """Those that stand. A revert that is reverted in its turn undoes nothing."""
    undone = {one.number for one in closed if one.merged} - {one.number for one in standing_merges(closed)}
    reverted: set[str] = set()
    for change in changes:
        subject, _, body = change.message[:_MOST_CHARACTERS].partition("\n")
        if change.short in reverted or f'Revert "{subject}"' in reverted:
            continue
        if (ids := _REVERTS.findall(body)) or subject.startswith('Revert "'):
            reverted.update([subject, *ids])
        elif not _FOREIGN.search(change.message) and undone.isdisjoint(named_numbers(subject, names)):
            told = f"Commit {change.short} of {change.at[:10]}, {quoted(subject, 60)}, is on the default branch and"
            yield _Work(change.name[:12], told, change.at, subject, body)


def _claims(
    work: _Work, issues: Mapping[int, Issue], by_title: Mapping[frozenset[str], list[int]], names: RepoNames
) -> Iterator[tuple[int, int]]:
    """Each issue that it may have solved, and which of `_CLAIMS` says so."""
    words, text = _words(work.title), f"{work.title}\n{work.body}"
    twins = by_title.get(words, []) if len(words) >= _LEAST_WORDS else []
    if not twins and issues.keys().isdisjoint(named_numbers(text, names)):
        return
    said = read_body(work.body, names, 0, True, work.title)
    meant = read_body(_spelled_out(work.body), names, 0, True, _spelled_out(work.title))
    for number in issues.keys() & {*meant.closes, *meant.mentions, *twins} - {*said.hedged, *meant.hedged}:
        title = issues[number].title
        if number in meant.closes:
            yield number, int(number not in said.closes)
        elif len(meant.mentions) > _MOST_NAMED or _MORE_TO_COME.search(text) or _steps(work.title) - _steps(title):
            continue
        elif number in meant.mentions and _are_alike(words, _words(title)):
            yield number, 2
        elif twins == [number]:
            yield number, 3


def _spelled_out(text: str) -> str:
    """With one of GitHub's closing words wherever the writer meant one, as in "Fix for #1" and "Closes #1, #2"."""
    text = _SOLVES.sub(". Fixes ", text)
    for reference in reversed([one for first in find_closings(text) for one in first.trailing]):
        # In "Fixes #1, #2 is next", the list has ended before the second.
        if not re.match(r"[ \t]+(?!and\b|https?:)\w", text[reference.end() : reference.end() + 20]):
            text = f"{text[: reference.start()]}fixes {text[reference.start() :]}"
    return text


def _words(title: str) -> frozenset[str]:
    return frozenset(terms_of(_PREFIX.sub("", title)).title) - _VERBS


def _steps(title: str) -> set[str]:
    return set(_ONLY_A_STEP.findall(title.lower()))


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= _LEAST_WORDS - 1 and shared >= _SAME_WORDS * max(len(one), len(other))
