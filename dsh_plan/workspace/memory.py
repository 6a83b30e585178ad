"""Plans from issues in memory, with no repo, store or network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dsh_plan.backlog import Backlog, Issue, Overrides
from dsh_plan.errors import RepoError
from dsh_plan.evidence.reading import read_issue
from dsh_plan.gitrepo.urls import parse_repo
from dsh_plan.model import GITHUB_COM
from dsh_plan.plan.next import Narrowing, Next, Standing, Tag, select_next, standing, tags_of
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import NOTHING_SENT, Cycle, NeedsHuman, Package, Plan, PlannedIssue, PlanWarning
from dsh_plan.planner.build import plan_backlog
from dsh_plan.settings.check import check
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
    names = RepoNames((backlog.repo.slug,), backlog.repo.host)
    read = replace(backlog, issues=tuple(read_issue(issue, names) for issue in backlog.issues))
    plan = plan_backlog(read, overrides or Overrides(), Options.from_settings(settings or {}))
    return replace(plan, issues=dict(plan.issues), notes=(*plan.notes, NOTHING_SENT))


def choose_next(plan: Plan, narrowing: Narrowing | None = None) -> Next:
    """What `dsh-plan next` would answer for a plan."""
    return select_next(_RowsInMemory(plan), narrowing or Narrowing())


class _RowsInMemory:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.repo, self.synced_until, self.notes, self.summary = plan.repo, plan.synced_until, plan.notes, plan.summary

    def packages(self, status: str, tags: Sequence[Tag] = (), most: int | None = None) -> list[Package]:
        tagged = {number for number, issue in self._plan.issues.items() if set(tags).issubset(tags_of(issue))}
        return [one for one in self._plan.packages if one.status == status and not tagged.isdisjoint(one.issues)][:most]

    def standing(self, tags: Sequence[Tag]) -> Standing:
        return standing(self._plan.rank_keys, [package.rank for package in self.packages("ready", tags)])

    def waiting_for(self, package: Package, most: int) -> list[Package]:
        return [other for other in self._plan.packages if package.id in other.depends_on][:most]

    def needs_human(self, least_waiting: int) -> list[NeedsHuman]:
        return [row for row in self._plan.needs_human if row.waiting >= least_waiting]

    def cycles(self, ids: Sequence[int]) -> list[Cycle]:
        return [cycle for cycle in self._plan.cycles if cycle.issues[0] in ids]

    def issues(self, numbers: Sequence[int]) -> dict[int, PlannedIssue]:
        return {number: self._plan.issues[number] for number in sorted(numbers)}

    def warnings(self, first: int, about: Sequence[int]) -> list[PlanWarning]:
        return [one for position, one in enumerate(self._plan.warnings) if position < first or one.issue in about]
