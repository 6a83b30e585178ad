"""Commits and merged pull requests that solve an issue which GitHub has left open."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dsh_plan.backlog import Closed, Comment, Issue, Reading
from dsh_plan.evidence.reading import read_body
from dsh_plan.evidence.substance import says_something
from dsh_plan.groom.findings import Lead, closing
from dsh_plan.groom.trunk import TrunkCommit
from dsh_plan.hooks.closing import find_closings
from dsh_plan.planner.past import is_as_merged, standing_merges
from dsh_plan.planner.trust import Trust
from dsh_plan.text.references import RepoNames, named_numbers
from dsh_plan.text.wording import quoted
from dsh_plan.times import DAY, MINUTE, to_seconds

_MOST_CHARACTERS, _MOST_NAMED = 20_000, 10
# Only at the start of a sentence, where no "not", "partly" or "attempt to" can stand before it.
_SOLVES = re.compile(
    r"(?:^[ \t*-]*|[.(] *)(?:this (?:pr |commit |change |patch )?(?:is )?)?(?:an? )?(?:(?:simple|small|quick) )?"
    r"(?:(?:bug)?fix for|solve[sd]|implement(?:s|ed)|complete[sd]|fix(?:e[sd])?|close[sd]?|resolve[sd]?):? "
    r"(?:issue |bug )?(?=#[1-9]\d*(?!\d|['’]s)|https?://)",
    re.IGNORECASE | re.MULTILINE,
)
# In "Fixes #1, #2 is next", the list has ended before the second.
_GOES_ON = re.compile(r"[ \t]+(?!and\b|https?:)\w")
_PREFIX = re.compile(r"\A(?:\w+(?:\([^()]*\))?!?: *)+|\(?#\d+\)?")
_ONLY_A_STEP = re.compile(
    r"\b(?:part(?:s|ial|ially|ly)?|phase|step|wip|prepar\w*|towards?|start\w*|initial|first|begin\w*|attempt\w*|try"
    r"|workaround|revert\w*|tests?|testing|repro\w*|docs?|document\w*|plan|ticket|issue|todo|not|no|remove\w*|\d+/\d+)\b",
    re.IGNORECASE,
)
_MORE_TO_COME = re.compile(
    r"\b(?:part of|partial\w*|partly|first (?:step|part)|towards?|remain\w*|follow-?ups?)\b", re.I
)
_AGREES = re.compile(
    r"\b(?:(?:can|could|should) (?:(?:this|it|we|now|probably|be) ){1,3}close"
    r"|(?:fixed|done|solved) (?:in|by|now)|thank)",
    re.IGNORECASE,
)
_DOUBTS = re.compile(r"\b(?:still|again|not|but|however|only|regress\w*|reopen\w*)\b|n['’]t", re.IGNORECASE)
_FILLERS = frozenset(("a", "an", "the", "to", "for", "of", "in", "is", "fix", "fixes", "add", "adds", "implement"))
_WORD = re.compile(r"[^\W_]+")
# Far quicker than reading the references, and true of each text that has one.
_MAY_NAME = re.compile(r"(?:#|[sS]/|[eE] |[hH]-)([1-9][0-9]{0,8})")
_LEAST_WORDS, _SAME_WORDS = 3, 0.75
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7})", re.MULTILINE)
_PULL_NUMBER = re.compile(r" \(#\d+\)")
# These bring in another repo's log, with that repo's numbers.
_FOREIGN = re.compile(r"\ASquashed '|^git-subtree-dir:|^updated-dependencies:|^Signed-off-by: dependabot", re.MULTILINE)
_CLAIMS = (
    "says that it closes this issue",
    "says that it solves this issue",
    "names this issue, under much the same title",
    "has the title of this issue",
)


class _Work(NamedTuple):
    """`link` is how a comment on GitHub links to it. `told` has a place for its title."""

    link: str
    told: str
    at: str
    title: str
    body: str


def solved(
    issues: Mapping[int, Issue],
    closed: Sequence[Closed],
    changes: Sequence[TrunkCommit],
    names: RepoNames,
    trust: Trust,
    thread: Callable[[int], list[Comment]],
) -> Iterator[Lead]:
    """Surest first. The `closed` items come with their bodies, and the `changes` newest first."""
    by_title = defaultdict(list)
    for number, issue in issues.items():
        by_title[_words(issue.title)].append(number)
    traces = defaultdict(list)
    for work in (*_pulls(closed, trust), *_commits(changes, closed, names)):
        for number, claim in _claims(work, issues, by_title, names):
            if work.at >= issues[number].created_at:
                traces[number].append((claim, work))
    found = []
    for number, own in traces.items():
        last = max(to_seconds(work.at) for _, work in own)
        # If work on it went on, that was not the end. An outright claim is allowed a day of touching up.
        ends = [(claim, work) for claim, work in own if last - to_seconds(work.at) <= (DAY if claim < 2 else MINUTE)]
        claim, work = min(ends, key=lambda one: one[0])
        if claim < len(_CLAIMS) and not _is_disputed(issues[number], work.at, thread(number)):
            found.append((claim, number, work))
    for claim, number, work in sorted(found):
        action = closing(f"Done in {work.link}.", "completed")
        yield Lead(
            "probably-done", number, f"{work.told.format(quoted(work.title, 60))} {_CLAIMS[claim]}.", work.link, action
        )


def _is_disputed(issue: Issue, at: str, thread: Sequence[Comment]) -> bool:
    """Whether it was reopened since, or people went on talking, other than to thank or to ask that it be closed."""
    # GitHub does not say when an issue was reopened, only that it was by its last update.
    if issue.reopened and issue.updated_at >= at:
        return True
    later = [one.body[:_MOST_CHARACTERS] for one in thread if one.created_at > at]
    last = next((body for body in reversed(later) if _DOUBTS.search(body) or says_something(body)), None)
    return last is not None and (not _AGREES.search(last) or bool(_DOUBTS.search(last)))


def _pulls(closed: Sequence[Closed], trust: Trust) -> Iterator[_Work]:
    for pull in standing_merges(closed):
        if not pull.author.bot and (trust.trusts(pull.author) or is_as_merged(pull)):
            told = f"Pull request #{pull.number}, {{}}, was merged on {pull.closed_at[:10]} and"
            yield _Work(f"#{pull.number}", told, pull.closed_at, pull.title, pull.body[:_MOST_CHARACTERS])


def _commits(changes: Iterable[TrunkCommit], closed: Sequence[Closed], names: RepoNames) -> Iterator[_Work]:
    """Those that stand. A revert that is reverted in its turn undoes nothing."""
    undone = {one.number for one in closed if one.merged} - {one.number for one in standing_merges(closed)}
    reverted: set[str] = set()
    for change in changes:
        subject, _, body = change.message[:_MOST_CHARACTERS].partition("\n")
        title = _PULL_NUMBER.sub("", subject)
        if not reverted.isdisjoint((change.short, change.merge[:7], f'Revert "{title}"')):
            reverted.add(change.short)
        elif (ids := _REVERTS.findall(body)) or subject.startswith('Revert "'):
            reverted.update([title, *ids])
        elif undone and undone.intersection(named_numbers(subject, names)):
            reverted.add(change.short)
        elif not _FOREIGN.search(change.message):
            told = f"Commit {change.short} of {change.at[:10]}, {{}}, is on the default branch and"
            yield _Work(change.name[:12], told, change.at, subject, body)


def _claims(
    work: _Work, issues: Mapping[int, Issue], by_title: Mapping[frozenset[str], list[int]], names: RepoNames
) -> Iterator[tuple[int, int]]:
    """Each issue that it bears on, with the index of its claim in `_CLAIMS`; one past them for a mere mention."""
    words, text = _words(work.title), f"{work.title}\n{work.body}"
    twins = by_title.get(words, []) if len(words) >= _LEAST_WORDS else []
    if not twins and issues.keys().isdisjoint(map(int, _MAY_NAME.findall(text))):
        return
    said, meant = _read(work.title, work.body, names), _read(_spelled_out(work.title), _spelled_out(work.body), names)
    is_a_list = len(meant.mentions) > _MOST_NAMED
    for number in issues.keys() & {*meant.closes, *(() if is_a_list else meant.mentions), *twins}:
        title = issues[number].title
        if number in (*said.hedged, *meant.hedged):
            yield number, len(_CLAIMS)
        elif number in meant.closes:
            yield number, int(number not in said.closes)
        elif is_a_list or _MORE_TO_COME.search(text) or _steps(work.title) - _steps(title):
            yield number, len(_CLAIMS)
        elif number in meant.mentions:
            yield number, 2 if _are_alike(words, _words(title)) else len(_CLAIMS)
        elif twins == [number]:
            yield number, 3


def _read(title: str, body: str, names: RepoNames) -> Reading:
    return read_body(body, names, 0, True, title)


def _spelled_out(text: str) -> str:
    """With one of GitHub's closing words wherever the writer meant one, as in "Fix for #1" and "Closes #1, #2"."""
    text = _SOLVES.sub(". Fixes ", text)
    trailing = (one for first in find_closings(text) for one in first.trailing)
    for start in reversed([one.start() for one in trailing if not _GOES_ON.match(text, one.end())]):
        text = f"{text[:start]}fixes {text[start:]}"
    return text


def _words(title: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_PREFIX.sub("", title).casefold())) - _FILLERS


def _steps(title: str) -> set[str]:
    return set(_ONLY_A_STEP.findall(title.lower()))


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= _LEAST_WORDS - 1 and shared >= _SAME_WORDS * max(len(one), len(other))
