"""What the stages of one sync share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from dsh_plan.backlog import Outside
from dsh_plan.errors import LoginError, RepoError, SyncError
from dsh_plan.github.api import Api, Page
from dsh_plan.github.client import ServerFault
from dsh_plan.github.parse import Item
from dsh_plan.model import Ref, Repo
from dsh_plan.plan.options import Options
from dsh_plan.store.comments import Comments
from dsh_plan.store.database import Database
from dsh_plan.store.elsewhere import Elsewhere, Sighting
from dsh_plan.store.items import Items
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.past import Past
from dsh_plan.store.state import Walk, read_state, write_state
from dsh_plan.sync.outlook import Outlook
from dsh_plan.sync.report import Progress
from dsh_plan.text.references import RepoNames
from dsh_plan.times import to_iso

# A change may reach GitHub's lists a little after the time that it carries.
OVERLAP_SECONDS = 60
_MOST_SPARED = 200
# Any more, and the trouble is with the server and not with a few issues.
_MOST_FAULTS = 2

Key = TypeVar("Key")


def since(watermark: float) -> str:
    return to_iso(watermark - OVERLAP_SECONDS)


class Session:
    """`now` is the server's time at the last page. `sighted` are the issues that a list of relations has shown.

    Of those `looked_up`, more is known than a list says. `faults` are the server's, and were passed over.
    The `state` and the `overrides` are loaded once, under the sync's lock. Other commands may still change the
    overrides, so a write to them starts from the stored ones. `patience` is the seconds to wait for the recent past.
    """

    def __init__(self, repo: Repo, api: Api, database: Database, options: Options, progress: Progress) -> None:
        self.repo, self.api, self.database, self.progress = repo, api, database, progress
        self.items, self.comments, self.elsewhere = Items(database), Comments(database), Elsewhere(database)
        self.past, self.options = Past(database), options
        with database.reading():
            self.state, self.overrides = read_state(database), read_overrides(database)
            self.knows_reopenings = database.get("reopened") is not None
        # A cursor leads to the server that gave it, which may not be the one in use now.
        self.state.walks = {name: walk for name, walk in self.state.walks.items() if api.client.owns(walk.url)}
        # The issues that this sync found new, updated and closed.
        self.new: set[int] = set()
        self.updated: set[int] = set()
        self.closed: set[int] = set()
        self.sighted: set[Ref] = set()
        self.looked_up: set[Ref] = set()
        self.faults: dict[tuple[str, object], ServerFault] = {}
        self.now, self.patience = 0.0, math.inf
        self.outlook, self._threads_due = Outlook(), 0
        self._hints_checked: set[str] = set()

    @property
    def names(self) -> RepoNames:
        return RepoNames(tuple(self.state.names), self.repo.host)

    def ref(self, item: Item) -> Ref:
        return self.names.ref(item.issue.number, item.repo)

    def parent_of(self, item: Item) -> Ref | None:
        parent = Ref(item.issue.parent, item.repo) if item.issue.parent else item.issue.parent_elsewhere
        return parent and self.names.ref(parent.number, parent.repo)

    def sighting(self, item: Item, seen_at: float) -> Sighting:
        """What the item's own fields say. Where its thread may name an original, a lookup is left due."""
        if item.is_open:
            return Sighting("open", None, seen_at, Outside(parent=self.parent_of(item), blockers_unread=True))
        has_more = item.may_be_duplicate and item.issue.comment_count
        return Sighting("duplicate" if item.is_duplicate else "closed", None, 0 if has_more else seen_at)

    def spare(self) -> int:
        """The requests that may go on what can wait: a third of those left, so that the next sync has some too."""
        allowance = self.api.client.allowance
        return min(_MOST_SPARED, allowance.left // 3) if allowance else _MOST_SPARED

    def each(self, stage: str, keys: Sequence[Key], fetch: Callable[[Key], object]) -> None:
        for done, key in enumerate(keys):
            self.progress(stage, done, len(keys))
            self.attempt(stage, key, fetch)

    def attempt(self, stage: str, key: Key, fetch: Callable[[Key], object]) -> None:
        """One issue on which the server keeps failing holds up no other."""
        try:
            if (stage, key) not in self.faults:
                fetch(key)
        except ServerFault as fault:
            self.faults[stage, key] = fault
            if len(self.faults) > _MOST_FAULTS:
                raise

    def count_threads(self, left: int) -> None:
        """One count for the whole sync, whichever way the comments come."""
        self._threads_due = max(self._threads_due, left)
        self.progress("comments", self._threads_due - left, self._threads_due)

    @contextmanager
    def hurried(self) -> Iterator[None]:
        """For what the plan can do without. It ends at the first trouble, and the sync goes on."""
        with suppress(SyncError, LoginError, RepoError), self.api.client.hurried(self.patience):
            yield

    def learn_name(self, name: str) -> None:
        """A renamed repo keeps its old names: texts still use them. Call inside a `step`."""
        if name not in self.state.names:
            self.items.want_relations_in(name)
        self.state.names = [*(old for old in self.state.names if old != name), name]
        self.api.slug = name

    def own_items(self, page: Page[Item]) -> list[Item]:
        """A redirect or a row under another name hints at a rename, but only the repo itself is believed."""
        hints = {item.repo for item in page.rows} - {"", self.api.slug}
        if page.redirected:
            hints.add(self.api.slug)
        if hints - self._hints_checked:
            self._hints_checked |= hints
            facts = self.api.repo()
            with self.step():
                if facts.id == self.state.repo_id:
                    self.learn_name(facts.name)
        return [item for item in page.rows if not self.ref(item).repo]

    @contextmanager
    def step(self) -> Iterator[None]:
        """Commit some data together with the cursors that lead on from it."""
        with self.database.writing():
            yield
            write_state(self.database, self.state)

    def advance(self, name: str, page: Page[Any], next_url: str | None) -> Walk:
        """Move a walk past a page, or end it there. Call inside a `step`."""
        walk = self.state.walks.pop(name, None) or Walk("", page.date)
        walk.url, walk.pages, self.now = next_url or "", walk.pages + 1, page.date
        if next_url:
            self.state.walks[name] = walk
        return walk

    def cursor(self, name: str, first_url: str) -> str:
        walk = self.state.walks.get(name)
        return walk.url if walk else first_url
