"""Plans from issues in memory, with no repo, store or network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from dsh_plan.backlog import Backlog, Issue, Overrides
from dsh_plan.errors import RepoError
from dsh_plan.evidence.reading import read_issue
from dsh_plan.gitrepo.urls import parse_repo
from dsh_plan.model import GITHUB_COM
from dsh_plan.plan.next import Narrowing, Next
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import NOTHING_SENT, Plan
from dsh_plan.planner.build import plan_backlog
from dsh_plan.settings.check import check
from dsh_plan.store import plans
from dsh_plan.store.database import Database
from dsh_plan.text.references import RepoNames
from dsh_plan.text.wording import quoted


def build_plan(
    issues: Iterable[Issue] | Backlog,
    *,
    repo: str = "owner/repo",
    settings: Mapping[str, Any] | None = None,
    overrides: Overrides | None = None,
) -> Plan:
    """Plan some open issues of `repo`, or a `Backlog`. `settings` has the keys of `config.yaml`; no file is read."""
    if isinstance(issues, Backlog):
        backlog = issues
    elif named := parse_repo(repo, GITHUB_COM):
        backlog = Backlog(named, tuple(issues))
    else:
        raise RepoError(f"{quoted(repo)} does not name a repo.", "Write OWNER/REPO or HOST/OWNER/REPO.")
    if settings:
        check(dict(settings), "settings")
    home = RepoNames((backlog.repo.slug,), backlog.repo.host)
    read = replace(backlog, issues=tuple(read_issue(issue, home) for issue in backlog.issues))
    plan = plan_backlog(read, overrides or Overrides(), Options.from_settings(settings or {}))
    return replace(plan, notes=(*plan.notes, NOTHING_SENT))


def choose_next(plan: Plan, narrowing: Narrowing | None = None) -> Next:
    """What `dsh-plan next` would answer for a plan."""
    with closing(Database(None)) as database, database.writing():
        plans.write_plan(database, plan, plans.plan_rows(plan), "")
        return plans.read_next(database, narrowing or Narrowing())
