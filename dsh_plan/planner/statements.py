"""Which of the dependencies stated in prose still stand, given who said what, where and when."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from dsh_plan.backlog import Author, Comment, Issue, Statement
from dsh_plan.model import Ref, quick_record
from dsh_plan.plan.records import Blocker, Ignored
from dsh_plan.planner.trust import Trust, same_person


@quick_record
class _Said:
    """A statement in the thread of issue `thread`. `post` is 0 for the body, and grows with each comment.

    `at` is the time and the comment's id: times are in whole seconds, and ids grow across all threads.
    """

    statement: Statement
    thread: int
    post: int
    position: int
    at: tuple[str, int]
    author: Author
    trusted: bool

    def is_after(self, other: _Said) -> bool:
        if self.thread == other.thread:
            return (self.post, self.position) > (other.post, other.position)
        return self.at > other.at


def _about(
    threads: Iterable[Issue], items: Mapping[int, Issue], trust: Trust
) -> Iterator[tuple[int, Ref | None, _Said, bool]]:
    """Each statement with the issue that waits, its blocker, and whether its author may speak of that issue."""
    for item in threads:
        if not item.comments and not (item.reading and item.reading.statements):
            continue
        for said in _thread(item, trust):
            waiter, blocker = item.number, said.statement.ref
            if blocker and said.statement.kind in ("blocks", "releases"):
                if blocker.repo:
                    continue
                waiter, blocker = blocker.number, Ref(item.number)
            if waiter in items:
                own_issue = (waiter == item.number and said.post == 0) or same_person(said.author, items[waiter].author)
                yield waiter, blocker, said, said.trusted or own_issue


def ignored_statements(
    items: Mapping[int, Issue], trust: Trust, blockers: Mapping[int, Mapping[Ref, Blocker]]
) -> Iterator[tuple[int, Ignored]]:
    """Each issue with what a stranger says of it against the `blockers` that stand."""
    threads = (
        item
        for item in items.values()
        if not trust.trusts(item.author)
        or (item.comments and not all(trust.trusts(one.author) for one in item.comments))
    )
    for waiter, blocker, said, may_speak in _about(threads, items, trust):
        own = blockers.get(waiter, {})
        if said.trusted:
            continue
        if blocker and said.statement.kind in ("waits", "blocks"):
            if not may_speak and blocker not in (*own, Ref(waiter)) and (blocker.repo or blocker.number in items):
                yield waiter, Ignored(said.author.login, "dependency", str(blocker))
            continue
        for ref, standing in own.items():
            if blocker in (ref, None) and standing.source == "text" and not (may_speak and standing.by_stranger):
                yield waiter, Ignored(said.author.login, "lift", str(ref))


def text_blockers(items: Mapping[int, Issue], trust: Trust) -> Iterator[tuple[int, Blocker]]:
    """Each (issue, blocker) that a body or a human comment states and nothing later lifts."""
    stated: list[tuple[int, Ref, _Said]] = []
    # By the waiting issue and its blocker, which is None for all of them; then the last lift of each thread and trust.
    lifts: defaultdict[tuple[int, Ref | None], dict[tuple[int, bool], _Said]] = defaultdict(dict)
    for waiter, blocker, said, may_speak in _about(items.values(), items, trust):
        if may_speak and blocker and said.statement.kind in ("waits", "blocks"):
            stated.append((waiter, blocker, said))
        elif may_speak:
            lifts[waiter, blocker][said.thread, said.trusted] = said
    for waiter, blocker, said in stated:
        later = (lift for key in (blocker, None) for lift in lifts.get((waiter, key), {}).values())
        if not any(lift.is_after(said) and (lift.trusted or not said.trusted) for lift in later):
            via = said.thread if said.thread != waiter else None
            quote = said.statement.quote
            in_title = not said.post and quote == items[said.thread].title
            yield waiter, Blocker(blocker, "text", quote, via, by_stranger=not said.trusted, in_title=in_title)


def _thread(item: Issue, trust: Trust) -> Iterator[_Said]:
    comments = sorted(item.comments, key=lambda comment: (comment.id, comment.created_at))
    posts: list[Issue | Comment] = [item, *comments]
    for index, post in enumerate(posts):
        # A bot's comments and pull requests quote other people's logs and release notes.
        if post.reading and (not post.author.bot or (post is item and not item.is_pull_request)):
            at = post.created_at, post.id if isinstance(post, Comment) else 0
            for position, statement in enumerate(post.reading.statements):
                yield _Said(statement, item.number, index, position, at, post.author, trust.trusts(post.author))
