"""Keeping one repo's store synced. The use cases build on this."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from dsh_plan.backlog import Match
from dsh_plan.errors import SyncError
from dsh_plan.model import Repo
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import PlanWarning
from dsh_plan.schemas import defaults, schema
from dsh_plan.similar.search import IssueSearch
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.store.items import Items
from dsh_plan.store.lock import start_lock, sync_lock
from dsh_plan.sync.report import Progress, SyncReport
from dsh_plan.text.references import RepoNames
from dsh_plan.text.wording import duration
from dsh_plan.workspace.stored_plan import StoredPlan

FRESH_SECONDS = 300
# How long to wait for another process: long where nothing else would do, briefly where a stored plan will.
_PATIENCE = 900
_SHORT_PATIENCE = 15
_MOST_RELATED = 3
_MOST_TO_INDEX_IN_HASTE = 5000

Result = TypeVar("Result")


class Upkeep(StoredPlan):
    """`folder` is where the user is. After `deadline`, on the monotonic clock, a sync stops with what it has."""

    def __init__(
        self,
        repo: Repo,
        options: Options,
        store: Path,
        folder: Path,
        progress: Progress,
        deadline: float = math.inf,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(repo, options, Database(store), settings or defaults(schema("config")))
        self.folder, self._store, self.progress, self.deadline = folder, store, progress, deadline

    @property
    def home(self) -> RepoNames:
        return RepoNames(tuple(self.state().names) or (self.repo.slug,), self.repo.host)

    def age(self) -> float | None:
        finished = self.state().finished_at
        return None if finished is None else time.time() - finished

    def despite_damage(self, attempt: Callable[[], Result]) -> Result:
        try:
            return attempt()
        except StoreDamaged as damage:
            self.notices.append(PlanWarning("damaged-store", str(damage)))
            return attempt()

    def turn_to_start(self) -> AbstractContextManager[None]:
        return start_lock(self._store, self._patience(True), lambda: self.progress("another start", 0, None))

    def sync(self, *, full: bool = False, patient: bool = True, suspects: Collection[int] = ()) -> SyncReport:
        from dsh_plan.github.client import Client
        from dsh_plan.github.hosts import api_url, find_token
        from dsh_plan.sync.run import run_sync

        self.state()  # A store from a later version is refused before anything else is done.
        client = Client(api_url(self.repo.host), self.repo.host, find_token(self.repo.host), deadline=self.deadline)
        turn = sync_lock(self._store, self._patience(patient), lambda: self.progress("another sync", 0, None))
        with closing(client), turn:
            report = run_sync(
                self.repo, client, self.database, self.options, self.progress, full=full, suspects=suspects
            )
        self._note_wrong_repo()
        if self.deadline == math.inf:
            # Now, so that no commit has to wait for it in a hook.
            self.progress("index", 0, None)
            IssueSearch(self._store).prepare()
        return report

    def judge(self, report: SyncReport) -> SyncReport:
        """Follow a sync with questions to the decision model, if there is one. Call it with no lock held."""
        if self.endpoint is None:
            return report
        from dsh_plan.decision.judging import judge

        return replace(report, judging=judge(self, self.endpoint))

    def rehearse(self, report: SyncReport) -> SyncReport:
        """Needs no consent, so that people can look before they give it."""
        from dsh_plan.decision.judging import rehearse

        return replace(report, rehearsal=rehearse(self))

    def freshen(
        self, offline: bool, refresh: bool, suspects: Collection[int] = (), *, judge: bool = True
    ) -> list[PlanWarning]:
        """Sync if it is due. Where that fails and stored issues will do, return the warning for it."""
        state, age = self.state(), self.age()
        self._note_wrong_repo()
        if offline:
            self._require_issues(state)
        if offline or (not refresh and not state.running and age is not None and 0 <= age < FRESH_SECONDS):
            return []
        try:
            report = self.sync(patient=not state.has_issues, suspects=suspects)
        except SyncError as error:
            if not self.state().has_issues:
                raise
            age = self.age()
            since = (
                "The first sync has not finished." if age is None else f"The last whole sync is {duration(age)} old."
            )
            return [PlanWarning("stale", f"{since} {error}")]
        if judge:
            self.judge(report)
        return []

    def related(self, numbers: Collection[int]) -> tuple[Match, ...]:
        """Other issues that look like these."""
        if not numbers or not self.may_index():
            return ()
        return tuple(IssueSearch(self._store).related(numbers, limit=_MOST_RELATED))

    def may_index(self) -> bool:
        """Under a deadline, a large repo's index is not worth the risk."""
        return self.deadline == math.inf or (self.state().expected_items or 0) <= _MOST_TO_INDEX_IN_HASTE

    def _note_wrong_repo(self) -> None:
        """Both can be planned, but neither is likely to be the repo that the user means."""
        state, slug = self.state(), self.repo.slug
        self.notices[:] = [one for one in self.notices if one.kind not in ("archived-repo", "empty-fork")]
        if state.archived:
            cause = f"{slug} is archived, so nothing can be merged or closed there."
            remedy = "Unarchive it, or name the repo that replaced it with -R OWNER/REPO."
            self.notices.append(PlanWarning("archived-repo", f"{cause} {remedy}"))
        with self.database.reading():
            is_empty_fork = state.upstream and state.listed_at is not None and not Items(self.database).counts()[0]
        if is_empty_fork:
            cause = f"{slug} is a fork, and has no open issues of its own."
            remedy = f"For those of its parent, use -R {state.upstream} or `gh repo set-default`."
            self.notices.append(PlanWarning("empty-fork", f"{cause} {remedy}"))

    def _patience(self, patient: bool) -> float:
        return min(_PATIENCE if patient else _SHORT_PATIENCE, self.deadline - time.monotonic())
