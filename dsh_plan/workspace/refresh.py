"""Keeping one repo's store synced."""

from __future__ import annotations

import math
import time
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from dsh_plan.errors import SyncError
from dsh_plan.plan.records import PlanWarning
from dsh_plan.settings.places import ledger_path
from dsh_plan.store.items import Items
from dsh_plan.store.lock import sync_lock
from dsh_plan.store.overrides import restore_overrides
from dsh_plan.store.state import SyncState
from dsh_plan.sync.report import SyncReport
from dsh_plan.text.wording import duration
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.stored_plan import require_issues

if TYPE_CHECKING:
    from dsh_plan.decision.judging import Judge

FRESH_SECONDS = 300
# How long to wait for another process: long where nothing else would do, briefly where a stored plan will.
PATIENCE = 900
_SHORT_PATIENCE = 15
# How long a command that only wants an answer waits for the recent past.
_SECONDS_FOR_THE_PAST = 2


def age_of(state: SyncState) -> float | None:
    """Seconds since the last complete sync, on this machine's clock."""
    return None if state.finished_at is None else time.time() - state.finished_at


def freshen(
    context: Context, offline: bool, refresh: bool, suspects: Collection[int] = (), *, judge: bool = True
) -> list[PlanWarning]:
    """Sync if it is due. Where that fails and stored issues will do, return the warning for it."""
    state, age = context.state.sync, age_of(context.state.sync)
    _note_wrong_repo(context)
    if offline:
        require_issues(context)
    is_recent = not state.running and age is not None and 0 <= age < FRESH_SECONDS
    if offline or (is_recent and not refresh and not _has_published(context)):
        return []
    try:
        patience = _SHORT_PATIENCE if state.has_issues else PATIENCE
        report = fetch(context, patience=patience, suspects=suspects, wait_for_past=_SECONDS_FOR_THE_PAST)
    except SyncError as error:
        if not context.state.sync.has_issues:
            raise
        age = age_of(context.state.sync)
        since = "The first sync has not finished." if age is None else f"The last whole sync is {duration(age)} old."
        return [PlanWarning("stale", f"{since} {error}")]
    if judge:
        ask_model(context, report)
    return []


def _has_published(context: Context) -> bool:
    """Whether a script of `publish` has run since the last sync. It notes each issue in the ledger."""
    try:
        noted_at = ledger_path(context.store.parents[1], context.repo).stat().st_mtime
    except OSError:
        return False
    return (context.state.sync.finished_at or 0) <= noted_at <= time.time()


def fetch(
    context: Context,
    *,
    full: bool = False,
    patience: float = PATIENCE,
    suspects: Collection[int] = (),
    wait_for_past: float = math.inf,
) -> SyncReport:
    from dsh_plan.github.client import Client
    from dsh_plan.github.hosts import api_url, find_token
    from dsh_plan.sync.run import run_sync

    repo, progress = context.repo, context.progress
    # A store from a later version is refused before anything else is done.
    with context.database.reading():
        pass
    client = Client(api_url(repo.host), repo.host, find_token(repo.host), deadline=context.deadline)
    turn = sync_lock(context.store, context.patience(patience), lambda: progress("another sync", 0, None))
    context.forget()
    with closing(client), turn:
        report = run_sync(
            repo,
            client,
            context.database,
            context.options,
            progress,
            full=full,
            suspects=suspects,
            wait_for_past=wait_for_past,
        )
    if not context.state.copy_agrees:
        with context.database.writing():
            restore_overrides(context.database)
        context.forget()
    _note_wrong_repo(context)
    if context.deadline == math.inf:
        from dsh_plan.similar.search import IssueSearch

        # Now, so that no commit has to wait for it in a hook.
        progress("index", 0, None)
        IssueSearch(context.store).prepare()
    return report


def ask_model(context: Context, report: SyncReport) -> SyncReport:
    """Follow a sync with questions to the decision model, if there is one. Call it with no lock held."""
    if context.endpoint is None:
        return report
    judging = judge_of(context).run()
    context.forget()
    return replace(report, judging=judging)


def judge_of(context: Context) -> Judge:
    from dsh_plan.decision.judging import Judge

    return Judge(
        context.repo, context.settings, context.database, context.progress, context.deadline, context.may_index
    )


def _note_wrong_repo(context: Context) -> None:
    """Both can be planned, but neither is likely to be the repo that the user means."""
    state, slug = context.state.sync, context.repo.slug
    context.notices[:] = [one for one in context.notices if one.kind not in ("archived-repo", "empty-fork")]
    if state.archived:
        cause = f"{slug} is archived, so nothing can be merged or closed there."
        remedy = "Unarchive it, or name the repo that replaced it with -R OWNER/REPO."
        context.warn("archived-repo", f"{cause} {remedy}")
    if state.upstream and state.listed_at is not None:
        with context.database.reading():
            issues, _ = Items(context.database).counts()
        if not issues:
            cause = f"{slug} is a fork, and has no open issues of its own."
            remedy = f"For those of its parent, use -R {state.upstream} or `gh repo set-default`."
            context.warn("empty-fork", f"{cause} {remedy}")
