"""The endpoints that a sync reads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode

from dsh_plan.backlog import Comment
from dsh_plan.errors import DshPlanError, LoginError, RepoError, SyncError
from dsh_plan.github.client import Client, Reply
from dsh_plan.github.hosts import how_to_log_in
from dsh_plan.github.parse import IssueComment, Item, count, parse_comment, parse_item, text

PAGE_SIZE = 100
_GONE = (404, 410)
_BAD_CURSOR = (400, 422)

Row = TypeVar("Row")


class CursorExpired(SyncError):
    """GitHub does not accept a link to a further page."""


@dataclass(frozen=True, slots=True)
class Page(Generic[Row]):
    """`rows` is empty where the page is `unchanged` since its ETag was given. `date` is on the server's clock."""

    rows: list[Row]
    date: float
    next_url: str | None = None
    etag: str | None = None
    unchanged: bool = False
    redirected: bool = False
    # Why an item was withheld, where the answer does not say that it is gone.
    refusal: str | None = None
    # The number of the last page, where GitHub gives it.
    last: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class RepoFacts:
    """`upstream` is the repo of which this is a fork, if that has open issues."""

    id: int | None
    name: str
    private: bool
    open_items: int | None
    archived: bool
    upstream: str


class Api:
    """One repo's issues. `slug` may be changed to the name that a renamed repo now has."""

    def __init__(self, client: Client, slug: str) -> None:
        self.client, self.slug = client, slug

    def repo(self) -> RepoFacts:
        reply = self.client.get(self._url(""))
        if reply.status != 200 or not isinstance(reply.data, dict):
            raise self._refusal(reply)
        parent = reply.data["parent"] if isinstance(reply.data.get("parent"), dict) else {}
        upstream = "" if parent.get("has_issues") is False else text(parent.get("full_name"))
        if reply.data.get("has_issues") is False:
            cause = f"is a fork of {upstream}, and has its own" if upstream else "has its"
            remedy = f"Name the repo that has them, with -R {upstream or 'OWNER/REPO'} or `gh repo set-default`."
            raise RepoError(f"{self.slug} {cause} issues switched off.", remedy)
        return RepoFacts(
            id=count(reply.data.get("id")) or None,
            name=text(reply.data.get("full_name")).lower() or self.slug,
            private=reply.data.get("private") is True,
            open_items=count(reply.data.get("open_issues_count")) or None,
            archived=reply.data.get("archived") is True,
            upstream=upstream if parent.get("open_issues_count") != 0 else "",
        )

    def viewer(self) -> str | None:
        """Whose token it is. The tokens of apps and workflows belong to nobody."""
        if not self.client.token:
            return None
        try:
            reply = self.client.get(f"{self.client.base}/user")
        except LoginError:
            return None
        return text(reply.data.get("login")) or None if reply.status == 200 and isinstance(reply.data, dict) else None

    # Lists go by creation, so that an edit during a walk moves nothing onto a page already read.

    def items_url(self, state: str, since: str = "") -> str:
        return self._list_url("/issues", state=state, since=since, sort="created", direction="asc")

    def newest_items_url(self) -> str:
        return self._list_url("/issues", state="all", sort="created", direction="desc")

    def recently_closed_url(self) -> str:
        """An item that is edited during this walk is missed, and comes with the next list of changes."""
        return self._list_url("/issues", state="closed", sort="updated", direction="desc")

    def comments_url(self, since: str) -> str:
        return self._list_url("/issues/comments", since=since, sort="created", direction="desc")

    def latest_comments_url(self, since: str) -> str:
        """A comment that is edited during this walk is missed, and leaves its thread short."""
        return self._list_url("/issues/comments", since=since, sort="updated", direction="desc")

    def thread_url(self, number: int) -> str:
        return self._list_url(f"/issues/{number}/comments")

    def items(self, url: str, etag: str | None = None) -> Page[Item]:
        reply = self.client.get(url, etag)
        if reply.status in _BAD_CURSOR:
            raise CursorExpired(f"GitHub refused to list the issues of {self.slug} ({reply.message}).", "Try again.")
        return self._page(reply, parse_item)

    def comments(self, url: str) -> Page[IssueComment] | None:
        """None if the issue is gone, or GitHub will page no further."""
        reply = self.client.get(url)
        return None if reply.status in (*_GONE, *_BAD_CURSOR) else self._part(reply, parse_comment)

    def item(self, number: int, repo: str = "", etag: str | None = None) -> Page[Item]:
        """A page with the one item, or with none if it is out of reach. A transferred one is in another repo."""
        reply = self.client.get(self._url(f"/issues/{number}", repo), etag)
        item = parse_item(reply.data) if reply.status == 200 else None
        if item or reply.status == 304:
            return Page([item] if item else [], reply.date, etag=reply.etag, unchanged=not item)
        return Page([], reply.date, refusal=None if reply.status in _GONE or reply.redirected else reply.message)

    def blockers(self, number: int, repo: str = "") -> list[Item] | None:
        return self._whole(f"/issues/{number}/dependencies/blocked_by", repo, parse_item)

    def children(self, number: int) -> list[Item] | None:
        return self._whole(f"/issues/{number}/sub_issues", "", parse_item)

    def thread(self, number: int, repo: str) -> list[Comment]:
        return [row.comment for row in self._whole(f"/issues/{number}/comments", repo, parse_comment) or ()]

    def _whole(self, path: str, repo: str, parse: Callable[[Any], Row | None]) -> list[Row] | None:
        """None if the issue is gone, the list is closed to this login, or the server is too old to have it."""
        found: list[Row] = []
        url: str | None = f"{self._url(path, repo)}?per_page={PAGE_SIZE}"
        while url:
            reply = self.client.get(url)
            if reply.status in (*_GONE, 403, 451):
                return None
            page = self._part(reply, parse)
            found, url = found + page.rows, page.next_url
        return found

    def _url(self, path: str, repo: str = "") -> str:
        return f"{self.client.base}/repos/{quote(repo or self.slug)}{path}"

    def _list_url(self, path: str, **query: str) -> str:
        given = {key: value for key, value in query.items() if value}
        return f"{self._url(path)}?{urlencode({**given, 'per_page': PAGE_SIZE})}"

    def _part(self, reply: Reply, parse: Callable[[Any], Row | None]) -> Page[Row]:
        """The issues themselves could be read, so a refusal here leaves a plan worth showing."""
        try:
            return self._page(reply, parse)
        except LoginError as error:
            raise SyncError(error.cause, error.remedy) from None

    def _page(self, reply: Reply, parse: Callable[[Any], Row | None]) -> Page[Row]:
        if reply.status == 304:
            return Page([], reply.date, unchanged=True, redirected=reply.redirected)
        if reply.status != 200:
            raise self._refusal(reply)
        if not isinstance(reply.data, list):
            raise SyncError("GitHub answered with something other than a list.", "Try again later.")
        rows = [row for row in map(parse, reply.data) if row]
        return Page(rows, reply.date, reply.next_url, reply.etag, redirected=reply.redirected, last=reply.last)

    def _refusal(self, reply: Reply) -> DshPlanError:
        if barrier := reply.barrier(self.slug):
            return barrier
        token, log_in = self.client.token, how_to_log_in(self.client.host)
        if reply.status == 404 and not token:
            return LoginError(f"GitHub shows no repo {self.slug}. If the name is right, it is private.", log_in)
        if reply.status == 404 and token:
            remedy = f"Check the name, and that the token from {token.source} may read it."
            return RepoError(f"GitHub shows no repo {self.slug}.", remedy)
        if reply.status == 403:
            remedy = f"The token from {token.source} needs read access to its issues." if token else log_in
            return LoginError(f"GitHub refused access to {self.slug} ({reply.message}).", remedy)
        if reply.status == 410:
            remedy = "Its issues are switched off, or this dsh-plan is too old for the API: upgrade it."
            return SyncError(f"GitHub no longer serves the issues of {self.slug} ({reply.message}).", remedy)
        return SyncError(f"GitHub gave an answer that makes no sense here ({reply.message}).", "Try again later.")
