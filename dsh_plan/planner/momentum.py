"""Find each issue's momentum. Times count as whole days, so the order changes by itself at most once a day."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import compress

from dsh_plan.backlog import Author, Backlog, Closed, Comment, Issue
from dsh_plan.plan.momentum import MANY_VOTES, MENTION_DAYS, Momentum
from dsh_plan.plan.records import Facts
from dsh_plan.planner.facts import days_before
from dsh_plan.planner.trust import Trust
from dsh_plan.times import DAY, HOUR, to_seconds

_PAUSE_IN_A_SITTING, _LONGEST_SITTING = 2 * HOUR, 12 * HOUR
_IDEAS = {"question", "idea", "ideas", "discussion", "rfc", "proposal", "brainstorming", "wish", "wishlist"}


def find_momentum(backlog: Backlog, facts: Mapping[int, Facts], trust: Trust) -> dict[int, Momentum]:
    today, filed = _day(backlog.synced_at or ""), _days_of_filing(own.issue for own in facts.values())

    def is_maintainer(author: Author) -> bool:
        return not author.bot and trust.trusts(author)

    mentioned_in = {
        number: thread
        for at, thread, author, numbers in sorted(_recent_mentions(backlog), key=lambda row: row[:2])
        if is_maintainer(author)
        for number in numbers
        # Issues that are filed together often name each other, which is no news.
        if number in facts and to_seconds(at) - to_seconds(facts[number].issue.created_at) > DAY
    }
    found = {}
    for number, own in facts.items():
        issue = own.issue
        answered = latest = ""
        for one in issue.comments:
            if one.reading and one.reading.says_something and not one.author.bot:
                latest = max(latest, one.created_at)
                answered = max(answered, one.created_at) if trust.trusts(one.author) else answered
        # A maintainer's note on the day of filing is part of the sitting.
        discussed = bool(answered) and _day(answered) > _day(issue.created_at)
        taken_up = _day(answered) if discussed else filed[number]
        last = _day(latest) if latest else 0
        vouched = own.trusted or bool(answered or issue.milestone)
        signals = {
            "maintainer": own.trusted and not issue.author.bot,
            # An issue form puts its labels and headings on whatever a stranger files.
            "bug": own.is_bug and vouched,
            "concrete": own.reading.is_concrete and vouched,
            "milestone": issue.milestone,
            "votes": issue.votes >= MANY_VOTES,
            "mention": number in mentioned_in,
            "idea": issue.title.rstrip().endswith(("?", "？")) or not _IDEAS.isdisjoint(own.kinds),
            "blank": not (vouched or own.reading.says_something or own.reading.is_concrete),
            "unanswered": not vouched,
        }
        found[number] = Momentum(
            number,
            max(0, today - taken_up) if taken_up else 0,
            discussed,
            max(0, today - last) if last and last > max(taken_up, _day(issue.created_at)) else None,
            tuple(compress(signals, signals.values())),
            mentioned_in.get(number),
        )
    return found


def _day(time: str) -> int:
    """Days since 1970, or 0 for no time."""
    return _day_of_date(time[:10])


@lru_cache(maxsize=8192)
def _day_of_date(date: str) -> int:
    return int(to_seconds(date) // DAY)


def _days_of_filing(issues: Iterable[Issue]) -> dict[int, int]:
    """What one person files in one sitting has the day on which it began, so that midnight does not divide it."""
    sittings: dict[str | None, tuple[float, float]] = {}
    days = {}
    for issue in sorted(issues, key=lambda issue: issue.created_at):
        at = to_seconds(issue.created_at)
        began, last = sittings.get(issue.author.login, (at, at))
        if at - last > _PAUSE_IN_A_SITTING or at - began > _LONGEST_SITTING:
            began = at
        sittings[issue.author.login] = began, at
        days[issue.number] = int(began // DAY)
    return days


def _recent_mentions(backlog: Backlog) -> Iterator[tuple[str, int, Author, tuple[int, ...]]]:
    """The time, thread and author of each recent text that names issues, and their numbers."""
    since = days_before(backlog.synced_at, MENTION_DAYS)[:10]
    posts: list[tuple[int, Issue | Closed | Comment]] = [(one.number, one) for one in backlog.closed]
    posts += ((item.number, item) for item in backlog.issues)
    posts += ((item.number, comment) for item in backlog.issues for comment in item.comments)
    for thread, post in posts:
        if post.created_at >= since and post.reading and post.reading.mentions:
            yield post.created_at, thread, post.author, post.reading.mentions
