"""The ways to look at a repo's plan. Each syncs first if that is due."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dsh_plan.errors import StoreError
from dsh_plan.model import Json
from dsh_plan.plan.diff import Outline, changes_between
from dsh_plan.plan.next import Narrowing, Next
from dsh_plan.plan.records import Package, Plan
from dsh_plan.store import plans
from dsh_plan.store.backlog import read_bodies
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.state import read_state
from dsh_plan.text.names import Name, issue_number, package_numbers
from dsh_plan.times import to_iso
from dsh_plan.workspace.changing import require_open
from dsh_plan.workspace.claims import unless_committed_to
from dsh_plan.workspace.refresh import Upkeep

if TYPE_CHECKING:
    from dsh_plan.plan.why import Why


@dataclass(frozen=True, slots=True)
class Ready:
    """Some ready packages of a plan, best first."""

    packages: tuple[Package, ...]
    plan: Plan

    def to_json(self) -> Json:
        numbers = (number for package in self.packages for number in package.issues)
        return {
            "packages": [package.to_json() for package in self.packages],
            "issues": {str(number): self.plan.issues[number].to_json() for number in numbers},
            "warnings": [warning.to_json() for warning in self.plan.warnings],
        }


@dataclass(frozen=True, slots=True)
class IssueText:
    """`text` is the issue's title, files, acceptance and body, without hidden parts and fenced as untrusted."""

    issue: int
    url: str
    author: str
    text: str


def whole_plan(upkeep: Upkeep, offline: bool, refresh: bool, mark_shown: bool = False) -> Plan:
    stale = upkeep.freshen(offline, refresh)
    plan, database = upkeep.current_plan(), upkeep.database
    outline = Outline.of(plan)
    with database.writing(derived=True) if mark_shown else database.reading():
        shown = plans.shown_outline(database)
        # Issues that a first sync has yet to reach would be announced as new.
        if mark_shown and read_state(database).listed_at is not None:
            plans.mark_shown(database, outline)
    warnings = unless_committed_to(plan.warnings, plan.packages, plan.synced_until)
    return replace(
        plan,
        generated_at=to_iso(time.time()),
        warnings=(*stale, *upkeep.notices, *warnings),
        changes=changes_between(shown or outline, outline),
    )


def next_package(upkeep: Upkeep, narrowing: Narrowing, offline: bool, refresh: bool) -> Next:
    stale = upkeep.freshen(offline, refresh)
    if narrowing.assignee == "@me":
        if not (viewer := upkeep.state().viewer):
            raise StoreError("The last sync had no token that says who @me is.", "Run `gh auth login`, and sync again.")
        narrowing = replace(narrowing, assignee=viewer)
    answer = upkeep.from_plan(lambda: plans.read_next(upkeep.database, narrowing))
    warnings = unless_committed_to(answer.warnings, answer.in_progress, answer.synced_until)
    related = upkeep.related(answer.package.issues if answer.package else ())
    return replace(answer, related=related, warnings=(*stale, *upkeep.notices, *warnings))


def ready_packages(upkeep: Upkeep, side_by_side: bool, offline: bool, refresh: bool) -> Ready:
    from dsh_plan.planner.disjoint import disjoint

    plan = whole_plan(upkeep, offline, refresh)
    return Ready(tuple(disjoint(plan, upkeep.options.ignore_files) if side_by_side else plan.ready), plan)


def why(upkeep: Upkeep, name: Name, offline: bool, refresh: bool) -> Why:
    from dsh_plan.plan.why import explain

    number = (package_numbers(name) or (issue_number(name, upkeep.home),))[0]
    plan = whole_plan(upkeep, offline, refresh)
    require_open(upkeep, [number], plan.issues)
    with upkeep.database.reading():
        lifted = tuple(ref for own, ref in read_overrides(upkeep.database).lifted if own == number)
    return explain(plan, number, lifted)


def issue_texts(upkeep: Upkeep, numbers: Sequence[int], most: int) -> list[IssueText]:
    from dsh_plan.workspace.brief import author_of, issue_text

    database = upkeep.database
    planned, bodies = upkeep.from_plan(lambda: (plans.read_issues(database, numbers), read_bodies(database, numbers)))
    require_open(upkeep, numbers, {number: body for number, body in bodies.items() if number in planned})
    return [
        IssueText(n, planned[n].url, author_of(bodies[n].author), issue_text(planned[n], bodies[n], most))
        for n in numbers
    ]
