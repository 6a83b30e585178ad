"""All about one issue or package, from the few rows of the plan that bear on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

from dsh_plan.backlog import Match
from dsh_plan.gitrepo.branches import current_branch
from dsh_plan.model import Json
from dsh_plan.plan.diff import Place
from dsh_plan.plan.records import Cycle, NeedsHuman, Package, PlannedIssue, PlanWarning
from dsh_plan.store import plans
from dsh_plan.store.database import decoding
from dsh_plan.text.names import Name, issue_number, package_numbers
from dsh_plan.workspace.brief import brief_text, related_issues
from dsh_plan.workspace.changing import require_open
from dsh_plan.workspace.claims import target_package, unless_committed_to
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.details import IssueDetails, read_details
from dsh_plan.workspace.stored_plan import plan_rows

if TYPE_CHECKING:
    from dsh_plan.code.search import LikelyFile

_MOST_FILES = 5
_MOST_WAITING = 5
# Those about the whole plan are among its first.
_FIRST_WARNINGS = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Shown:
    """`details` are those of the `issue` that was named; or, if that is None, of each in the package.

    `waiting` are the first packages that wait directly for this one. `issues` and `places` have every open issue that
    a row names. The `brief` is always that of the whole package.
    """

    repo: str
    issue: int | None
    status: str
    package: Package | None
    needs_human: NeedsHuman | None
    cycle: Cycle | None
    details: tuple[IssueDetails, ...]
    waiting: tuple[Package, ...]
    related: tuple[Match, ...]
    issues: Mapping[int, PlannedIssue]
    places: Mapping[int, Place]
    brief: str
    warnings: tuple[PlanWarning, ...]

    @property
    def likely_files(self) -> tuple[LikelyFile, ...]:
        """Each issue's best guess, then each one's second, and so on."""
        best: dict[str, LikelyFile] = {}
        for rank in zip_longest(*(one.likely_files for one in self.details)):
            for file in filter(None, rank):
                best.setdefault(file.path, file)
        return tuple(best.values())[:_MOST_FILES]

    def to_json(self) -> Json:
        return {
            "repo": self.repo,
            "issue": self.issue,
            "status": self.status,
            "package": self.package and self.package.to_json(),
            "needsHuman": self.needs_human and self.needs_human.to_json(),
            "cycle": self.cycle and self.cycle.to_json(),
            "issues": {str(one.issue.number): one.to_json() for one in self.details},
            "waiting": [package.id for package in self.waiting],
            "related": [match.to_json() for match in self.related],
            "likelyFiles": [file.to_json() for file in self.likely_files],
            "brief": self.brief,
            "warnings": [warning.to_json() for warning in self.warnings],
        }


def show(context: Context, name: Name | None, stale: Sequence[PlanWarning]) -> Shown:
    """With no name, the package of the current branch."""
    named = None if name is None or package_numbers(name) else issue_number(name, context.names)
    number = named or _first_of_package(context, name)
    with plan_rows(context) as database, decoding():
        rows = plans.StoredRows(database)
        package = rows.package_of(number)
        human = None if package else rows.human(number)
        own = package.issues if package else (number,)
        waiting = rows.waiting_for(package, _MOST_WAITING) if package else []
        cycles = rows.cycles([human.cycle] if human and human.cycle else [])
        issues = rows.issues([*own, *(n for other in waiting for n in other.issues)])
        blockers = (one.ref for n in own if n in issues for one in issues[n].blocked_by)
        issues |= rows.issues([ref.number for ref in blockers if not ref.repo])
        places, warnings = plans.read_places(database, issues), rows.warnings(_FIRST_WARNINGS, own)
    require_open(context, own, issues)
    details, related = read_details(context, [issues[n] for n in own]), related_issues(context, own)
    about = [warning for warning in warnings if warning.issue in (None, *own)]
    return Shown(
        repo=rows.repo,
        issue=named,
        status=places[number].status,
        package=package,
        needs_human=human,
        cycle=cycles[0] if cycles else None,
        details=tuple(one for one in details if named in (None, one.issue.number)),
        waiting=tuple(waiting),
        related=related,
        issues=issues,
        places=places,
        brief=brief_text(context.repo, package, details, related),
        warnings=(*stale, *context.notices, *unless_committed_to(about, filter(None, [package]), rows.synced_until)),
    )


def _first_of_package(context: Context, name: Name | None) -> int:
    """Where part of it is done, the first that is not."""
    in_name = package_numbers((current_branch(context.folder) or "") if name is None else name) or ()
    claimed = [number for claim in context.state.overrides.claims for number in claim.issues]
    with plan_rows(context) as database:
        places = plans.read_places(database, [*in_name, *claimed])
    return min(target_package(context, name, places), key=lambda n: n not in places or places[n].status == "done")
