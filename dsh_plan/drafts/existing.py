"""The issues that drafts may have become. The store keeps only open ones, so these come from GitHub itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dsh_plan.backlog import Backlog, Issue
from dsh_plan.drafts.records import Draft, DraftError
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.git import git_output
from dsh_plan.model import Repo
from dsh_plan.plan.options import Options
from dsh_plan.planner.trust import Trust
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import store_path
from dsh_plan.store.readonly import examine, reading_texts
from dsh_plan.times import to_iso

# A draft may be filed well before it is committed.
_MARGIN_SECONDS = 30 * 24 * 3600
_LEAST_ITEMS = 1000


@dataclass(frozen=True, slots=True)
class Existing:
    issue: Issue
    is_open: bool
    is_trusted: bool


def stored_issues(repo: Repo, options: Options) -> list[Existing]:
    store = store_path(data_folder(), repo)
    with reading_texts(store) as texts:
        if not texts or not (state := examine(store)):
            return []
        trust = Trust(Backlog(repo, (), private=state.private, viewer=state.viewer), options)
        return [Existing(issue, True, trust.trusts(issue.author)) for issue in texts.issues(texts.digests())]


def listed_issues(repo: Repo, options: Options, drafts: Sequence[Draft]) -> list[Existing]:
    try:
        return list(_newest_first(repo, options, drafts))
    except DshPlanError as error:
        remedy = "With --offline, only the ledger and the stored issues are compared."
        raise DraftError(f"Cannot tell which drafts are filed already. {error}", remedy) from None


def _newest_first(repo: Repo, options: Options, drafts: Sequence[Draft]) -> Iterator[Existing]:
    from dsh_plan.github.api import Api
    from dsh_plan.github.client import Client
    from dsh_plan.github.hosts import api_url, find_token

    earliest = cache(lambda: to_iso(max(0, min(_written_at(Path(draft.name)) for draft in drafts) - _MARGIN_SECONDS)))
    with closing(Client(api_url(repo.host), repo.host, find_token(repo.host))) as client:
        api = Api(client, repo.slug)
        trust = Trust(Backlog(repo, (), private=api.repo().private, viewer=api.viewer()), options)
        url: str | None = api.newest_items_url()
        seen = 0
        while url:
            page = api.items(url)
            issues = (item for item in page.rows if not item.issue.is_pull_request)
            yield from (Existing(item.issue, item.is_open, trust.trusts(item.issue.author)) for item in issues)
            seen += len(page.rows)
            is_far_enough = seen >= _LEAST_ITEMS and all(item.issue.created_at < earliest() for item in page.rows)
            url = None if is_far_enough else page.next_url


def _written_at(path: Path) -> float:
    """When the file was first there, as far as git or the disk can tell."""
    if git_output(path.parent, "rev-parse", "--is-shallow-repository") == "true\n":
        return 0
    log = git_output(path.parent, "--literal-pathspecs", "log", "--follow", "--format=%at", "--", path.name) or ""
    return min([path.stat().st_mtime, *(int(line) for line in log.splitlines() if line.isdecimal())])
