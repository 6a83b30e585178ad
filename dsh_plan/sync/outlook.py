"""Whether the repo's comment list is still the cheaper way to the comments, going by what its pages have yielded.

The list runs from new to old, and has all of a thread once it is back at the day when the issue was filed. Distance
is measured in issue numbers: comments per item vary far less over the years than comments per day.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dsh_plan.github.api import PAGE_SIZE, Page
from dsh_plan.github.parse import IssueComment
from dsh_plan.store.comments import Gap

# Whatever the forecast, the list goes on until it is so many requests behind the best that it has done.
_CREDIT = 2
# Where the length is a guess, leaving a short list costs much more than a few pages of a long one. So the
# guess is lowered, but only while the list has saved more requests than it took.
_HOPE = 0.6


def thread_cost(counts: Iterable[int]) -> int:
    """The requests needed to fetch threads of these lengths one by one."""
    return sum(-(-count // PAGE_SIZE) for count in counts)


class Outlook:
    """Each method takes the gaps that the list may yet fill."""

    def __init__(self) -> None:
        self.pages = self._saved = 0
        self._credit = _CREDIT
        # The highest issue number on each page that was read.
        self._way: list[int] = []
        self._pages_left: int | None = None

    @property
    def _reached(self) -> int:
        return self._way[-1] if self._way else 0

    def note(self, page: Page[IssueComment], number: int, saved: int) -> None:
        """Page `number` of the list has filled threads that would have taken `saved` requests."""
        self.pages, self._saved = self.pages + 1, self._saved + saved
        self._credit = min(_CREDIT, self._credit + saved - 1)
        self._way.append(max((row.number for row in page.rows), default=self._reached))
        self._pages_left = None if page.last is None else max(1, page.last - number)

    def pays(self, gaps: Mapping[int, Gap]) -> bool:
        one_by_one = thread_cost(gap.expected for gap in gaps.values())
        if not self.pages:
            return thread_cost([sum(gap.expected for gap in gaps.values())]) < one_by_one
        return one_by_one > 1 and (self._credit > 0 or self.cost(gaps) + 1 < one_by_one)

    def cost(self, gaps: Mapping[int, Gap]) -> float:
        """The requests that are likely to be needed, if the list is left for the threads at the best moment."""
        if not gaps:
            return 0
        if not self.pages:
            return thread_cost([sum(gap.expected for gap in gaps.values())])
        newest_first = sorted(gaps, key=lambda number: (gaps[number].created_at, number), reverse=True)
        rest = thread_cost(gap.expected for gap in gaps.values())
        best, density = float(rest), self._density(gaps)
        # A transferred issue is older than its number.
        lowest = self._reached
        # Late comments on old items, such as a bot's on stale pull requests, tell nothing of the way to newer ones.
        for number in (one for one in newest_first if one <= self._reached):
            lowest, rest = min(lowest, number), rest - thread_cost([gaps[number].expected])
            best = min(best, rest + density * (self._reached - lowest))
        return best

    def _density(self, gaps: Mapping[int, Gap]) -> float:
        """Pages per issue number. The length of the open threads serves as a first guess."""
        if self._pages_left is not None:
            return self._pages_left / max(1, self._reached - min(gaps))
        if self.pages > 1 and self._saved <= self.pages:
            # The later half of the way, since the threads may have been longer in earlier years.
            later = self.pages // 2
            return later / max(1, self._way[-1 - later] - self._reached)
        covered = max(0, self._way[0] - self._reached)
        numbers_on_a_page = PAGE_SIZE * len(gaps) / sum(gap.expected for gap in gaps.values())
        return _HOPE * self.pages / (covered + numbers_on_a_page)
