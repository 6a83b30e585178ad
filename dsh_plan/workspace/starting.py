"""Start a package: look at GitHub again, make its branch, claim it."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from dsh_plan.backlog import Claim, Overrides
from dsh_plan.errors import NothingReadyError, RefusalError
from dsh_plan.github.locate import may_be_clone_of
from dsh_plan.gitrepo import branches
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json
from dsh_plan.plan.diff import places
from dsh_plan.plan.records import Package, Plan, PlanWarning, package_id
from dsh_plan.planner.disjoint import disjoint
from dsh_plan.store.backlog import read_bodies
from dsh_plan.text.forms import encodable
from dsh_plan.text.names import Name, issue_number, package_numbers
from dsh_plan.text.wording import listed
from dsh_plan.times import to_iso
from dsh_plan.workspace.brief import write_brief
from dsh_plan.workspace.changing import edit_overrides
from dsh_plan.workspace.claims import find_package, read_claims
from dsh_plan.workspace.refresh import Upkeep

Where = Literal["branch", "worktree", "here"]

_FORCE = "To start it anyway, add --force."


@dataclass(frozen=True, slots=True, kw_only=True)
class Started:
    """`worktree` is set if one was asked for. `base` is what the branch was made from; None if it existed."""

    package: Package
    branch: str | None
    base: str | None
    worktree: str | None
    brief: str
    warnings: tuple[PlanWarning, ...]

    def to_json(self) -> Json:
        return {
            "package": self.package.to_json(),
            "branch": self.branch,
            "base": self.base,
            "worktree": self.worktree,
            "brief": self.brief,
            "warnings": [warning.to_json() for warning in self.warnings],
        }


def start(upkeep: Upkeep, name: Name | None, where: Where, force: bool, offline: bool) -> Started:
    root = find_root(upkeep.folder)
    if where != "here" and not (root and may_be_clone_of(root, upkeep.repo)):
        remedy = "Run it in one, or start with --no-branch."
        raise RefusalError(f"This folder is not in a clone of {upkeep.repo}.", remedy)
    if upkeep.endpoint and not offline:
        # The model is asked now or not at all: other starts must not wait for it.
        upkeep.freshen(offline, refresh=False)
    # Callers take turns, since git cannot make two branches or worktrees in one clone at once.
    with upkeep.turn_to_start():
        current = branches.current_branch(root) if root else None
        busy = next((claim for claim in read_claims(upkeep) if claim.branch == current and not claim.done), None)
        if where == "branch" and current and busy:
            remedy = "Finish it with `dsh-plan done`, give it back with `dsh-plan stop`, or start with --worktree."
            raise RefusalError(f"This work tree is on {current}, the branch of {package_id(busy.issues)}.", remedy)
        issues, stale = _choose_and_look_again(upkeep, name, force, offline)
        branch = branches.branch_of(package_id(issues))
        checkout = branches.Checkout(branch, root, None) if root and current == branch else None
        if root and where != "here":
            checkout = (branches.add_worktree if where == "worktree" else branches.switch_to)(root, branch)
        _claim(upkeep, issues, checkout, root)

    related, plan = upkeep.related(issues), upkeep.current_plan()
    package = next((one for one in plan.packages if issues[0] in one.issues), None)
    with upkeep.database.reading():
        bodies = read_bodies(upkeep.database, issues)
    if package is None or not bodies.keys() >= set(package.issues):
        raise RefusalError(f"{package_id(issues)} left the plan just as it was started.", "Start another.")
    in_order = [(plan.issues[number], bodies[number]) for number in package.issues]
    return Started(
        package=package,
        branch=checkout.branch if checkout else None,
        base=checkout.base if checkout else None,
        worktree=str(checkout.folder) if checkout and where == "worktree" else None,
        brief=write_brief(upkeep.repo, package, in_order, related, checkout),
        warnings=(*stale, *(one for one in plan.warnings if one.issue in (None, *issues))),
    )


def _choose_and_look_again(
    upkeep: Upkeep, name: Name | None, force: bool, offline: bool
) -> tuple[tuple[int, ...], list[PlanWarning]]:
    """What GitHub says may change the choice, and then the new choice is looked at in turn."""
    suspects = () if name is None else package_numbers(name) or (issue_number(name, upkeep.home),)
    if not offline and upkeep.state().has_issues:
        with suppress(RefusalError):
            suspects = _choose(upkeep, name, force=True)
    looked_at: set[int] = set()
    while True:
        stale = upkeep.freshen(offline, refresh=True, suspects=suspects, judge=False)
        looked_at.update(suspects)
        suspects = _choose(upkeep, name, force)
        if offline or stale or looked_at.issuperset(suspects):
            return suspects, stale


def _choose(upkeep: Upkeep, name: Name | None, force: bool) -> tuple[int, ...]:
    plan = upkeep.current_plan()
    if name is None:
        if upkeep.age() is None and not force:
            cause = "The first sync has not finished, so what looks ready may be blocked or taken."
            raise RefusalError(cause, "Run `dsh-plan sync`, or name a package.")
        best = next(disjoint(plan, upkeep.options.ignore_files), None) or next(iter(plan.ready), None)
        if best is None:
            raise NothingReadyError("Nothing is ready to start.", "`dsh-plan next` says why.")
        return best.issues
    place_of = places(plan)
    issues = find_package(upkeep, name, place_of)
    if position := place_of[issues[0]].position:
        _refuse_unless_free(plan, plan.packages[position - 1], force)
    elif any(issues[0] in cycle.issues for cycle in plan.cycles):
        raise RefusalError(f"#{issues[0]} lies on a dependency cycle.", f"`dsh-plan why {issues[0]}` shows it.")
    elif not force:
        raise RefusalError(f"#{issues[0]} needs a human: `dsh-plan why {issues[0]}` says why.", _FORCE)
    return issues


def _refuse_unless_free(plan: Plan, package: Package, force: bool) -> None:
    if claimed := package.reason("started") or package.reason("marked-done"):
        state = "is marked done" if package.status == "done" else "is already started"
        place = f", on {claimed.facts['branch']}" if "branch" in claimed.facts else ""
        raise RefusalError(
            f"{package.id} {state}{place}.", f"To start it anew, run `dsh-plan stop {package.id}` first."
        )
    if force or package.status == "ready":
        return
    if assigned := package.reason("assigned"):
        raise RefusalError(f"{package.id} is assigned to {listed(assigned.facts['assignees'], most=3)}.", _FORCE)
    if pulls := package.reason("pull-request"):
        raise RefusalError(f"{package.id} has an open pull request, #{pulls.facts['pullRequests'][0]}.", _FORCE)
    refs = {one.ref for number in package.issues for one in plan.issues[number].blocked_by}
    names = [str(ref) for ref in sorted(refs) if ref.repo or ref.number not in package.issues]
    # What is left is only deferred, and whoever names it wants it now.
    if names or package.reason("blockers-unread") or not package.reason("deferred-until"):
        raise RefusalError(
            f"{package.id} is blocked by {listed(names, most=5) or 'an issue that is not known'}.", _FORCE
        )


def _claim(upkeep: Upkeep, issues: tuple[int, ...], checkout: branches.Checkout | None, root: Path | None) -> None:
    folder = checkout.folder if checkout else root
    # The store holds UTF-8, and a folder's name need not be.
    worktree = encodable(str(folder)) if folder else None
    branch = checkout.branch if checkout else None
    claim = Claim(issues, to_iso(time.time()), branch=branch, worktree=worktree)

    def edit(old: Overrides) -> Overrides:
        if any(not set(issues).isdisjoint(other.issues) for other in old.claims):
            raise RefusalError(f"{package_id(issues)} was marked done just as it was started.", "Start another.")
        return replace(old, claims=(*old.claims, claim))

    edit_overrides(upkeep, edit)
