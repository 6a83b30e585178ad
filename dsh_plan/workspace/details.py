"""What the plan's rows leave out of an issue: its body, its thread and its likely files."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from dsh_plan.backlog import Author, Backlog, Issue
from dsh_plan.model import Json
from dsh_plan.plan.records import PlannedIssue, PullRequest
from dsh_plan.planner.trust import Trust
from dsh_plan.store.backlog import read_bodies
from dsh_plan.store.comments import Comments
from dsh_plan.store.past import Past
from dsh_plan.text.untrusted import without_hidden
from dsh_plan.workspace.changing import require_open
from dsh_plan.workspace.context import Context

if TYPE_CHECKING:
    from dsh_plan.code.search import LikelyFile

_ROLES = {"OWNER": "owner", "MEMBER": "member", "COLLABORATOR": "collaborator"}
_LATEST = 2
# Under a deadline, the index of the code gets this long. It keeps what it has done for the next call.
_INDEX_SECONDS = 10
# A comment's heading and fence take about this many characters.
_FRAME = 80
# Until each comment has had its turn, none takes over a fifth of the room, so that a pasted log crowds out nothing.
_SHARES, _LEAST_SHARE = 5, 200


@dataclass(frozen=True)
class Post:
    """An issue's body or a comment. `author` is a login and its role, and `text` is what GitHub shows of it."""

    author: str
    by_maintainer: bool
    url: str
    created_at: str
    source: str = field(repr=False)

    @cached_property
    def text(self) -> str:
        return without_hidden(self.source).rstrip()

    def to_json(self) -> Json:
        about = {"author": self.author, "byMaintainer": self.by_maintainer, "url": self.url}
        return about | {"createdAt": self.created_at, "text": self.text}


@dataclass(frozen=True, slots=True)
class IssueDetails:
    """`thread` has the comments, oldest first, but for those of bots and those that GitHub has folded away."""

    issue: PlannedIssue
    body: Post
    thread: tuple[Post, ...]
    likely_files: tuple[LikelyFile, ...]

    @property
    def pull_requests(self) -> list[PullRequest]:
        """Those that close it first, and then the newest."""
        return sorted(self.issue.named_by, key=lambda one: (not one.closes, -one.number))

    def block_facts(self) -> dict[str, str | None]:
        # GitHub hides a block, so nobody who read a stranger's issue there has seen these.
        issue = self.issue
        return {} if issue.by_stranger else {"Files": ", ".join(issue.files), "Acceptance": issue.acceptance}

    def to_json(self) -> Json:
        return self.issue.to_json() | {
            "author": self.body.author,
            "body": self.body.text,
            "thread": [post.to_json() for post in self.thread if post.text],
            "likelyFiles": [one.to_json() for one in self.likely_files],
        }


def read_details(context: Context, issues: Sequence[PlannedIssue], with_files: bool = True) -> list[IssueDetails]:
    from dsh_plan.code.search import FileSearch

    numbers = [issue.number for issue in issues]
    with context.database.reading():
        bodies, closed = read_bodies(context.database, numbers), Past(context.database).read()
        threads = {number: Comments(context.database).thread(number) for number in numbers}
    require_open(context, numbers, bodies)
    # As in a public repo: where everyone is trusted, the maintainers' words still count for more.
    trust = Trust(Backlog(context.repo, (), closed=closed, viewer=context.state.sync.viewer), context.options)
    patience = math.inf if context.deadline == math.inf else max(0.0, context.patience(_INDEX_SECONDS))
    search = FileSearch(context.repo, context.folder, context.progress, patience)

    def post(author: Author, url: str, created_at: str, text: str) -> Post:
        is_maintainer = trust.trusts(author)
        return Post(author_of(author, is_maintainer), is_maintainer, url, created_at, text)

    def details(planned: PlannedIssue, issue: Issue) -> IssueDetails:
        comments = threads[planned.number]
        return IssueDetails(
            planned,
            post(issue.author, planned.url, "", issue.body),
            tuple(post(c.author, f"{planned.url}#issuecomment-{c.id}", c.created_at, c.body) for c in comments),
            search.likely(issue.title, issue.body) if with_files else (),
        )

    return [details(planned, bodies[planned.number]) for planned in issues]


def pull_state(pull: PullRequest) -> str:
    state = f"{'merged' if pull.merged else 'open'}, {'meant to close it' if pull.closes else 'names it'}"
    return state + (", by someone outside the project" if pull.by_stranger else "")


def author_of(author: Author, is_maintainer: bool) -> str:
    unknown = "trusted" if is_maintainer else "not a member of the project"
    role = "bot" if author.bot else _ROLES.get(author.association, unknown)
    login = "".join(character for character in author.login or "" if character.isalnum() or character in "-_[]")
    return f"{login or 'a deleted user'} ({role})"


def by_worth(thread: Sequence[Post]) -> list[int]:
    """Places in the thread: the maintainers' last word, the latest comments, the maintainers' others, and the rest."""
    newest = list(reversed(range(len(thread))))
    maintainers = [at for at in newest if thread[at].by_maintainer]
    return list(dict.fromkeys([*maintainers[:1], *newest[:_LATEST], *maintainers, *newest]))


def fitted(thread: Sequence[Post], room: int) -> tuple[list[tuple[Post, int]], int]:
    """The comments that fit, oldest first and each with the characters that it may take; and how many do not."""
    share, left_out = max(_LEAST_SHARE, room // _SHARES), 0
    lengths: dict[int, int] = {}
    for at in by_worth(thread):
        if room < _FRAME + _LEAST_SHARE:
            left_out += 1
        elif text := thread[at].text:
            lengths[at] = min(len(text), share, room - _FRAME)
            room -= lengths[at] + _FRAME
    for at in lengths:
        more = min(room, len(thread[at].text) - lengths[at])
        lengths[at] += more
        room -= more
    return [(thread[at], lengths[at]) for at in sorted(lengths)], left_out
