"""Start a package: look at GitHub again, make its branch, claim it."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from dsh_plan.backlog import Claim, Overrides
from dsh_plan.errors import Action, NothingReadyError, RefusalError
from dsh_plan.github.locate import find_clone
from dsh_plan.gitrepo import branches
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json
from dsh_plan.plan.diff import places
from dsh_plan.plan.records import Package, Plan, PlanWarning, package_id
from dsh_plan.planner.overlap import disjoint
from dsh_plan.store.backlog import fingerprint, read_bodies
from dsh_plan.store.lock import start_lock
from dsh_plan.text.forms import encodable
from dsh_plan.text.names import Name, issue_number, package_numbers
from dsh_plan.text.wording import listed
from dsh_plan.times import to_iso
from dsh_plan.workspace.brief import related_issues, write_brief
from dsh_plan.workspace.changing import edit_overrides
from dsh_plan.workspace.claims import find_package
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.refresh import PATIENCE, freshen
from dsh_plan.workspace.stored_plan import current_plan

Where = Literal["branch", "worktree", "here"]

_FINISH_FIRST = (
    *("Finish it with ", Action("done")),
    *(", give it back with ", Action("stop-current")),
    *(", or start with ", Action("worktree"), "."),
)
_FORCE = (Action("force"),)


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


def start(context: Context, name: Name | None, where: Where, force: bool, offline: bool) -> Started:
    root = find_root(context.folder)
    if where != "here" and not find_clone(context.repo, context.folder):
        remedy = (Action("go-to-clone"), ", or start with ", Action("no-branch"), ".")
        raise RefusalError(f"This folder is not in a clone of {context.repo}.", remedy)
    if context.endpoint and not offline:
        # The model is asked now or not at all: other starts must not wait for it.
        freshen(context, offline, refresh=False)
    # Callers take turns, since git cannot make two branches or worktrees in one clone at once.
    with start_lock(context.store, context.patience(PATIENCE), lambda: context.progress("another start", 0, None)):
        context.forget()
        current = branches.current_branch(root) if root else None
        busy = next(
            (claim for claim in context.state.overrides.claims if claim.branch == current and not claim.done), None
        )
        if where == "branch" and current and busy:
            raise RefusalError(
                f"This work tree is on {current}, the branch of {package_id(busy.issues)}.", _FINISH_FIRST
            )
        issues, stale = _choose_and_look_again(context, name, force, offline)
        branch = branches.branch_of(package_id(issues))
        checkout = branches.Checkout(branch, root, None) if root and current == branch else None
        if root and where != "here":
            checkout = (branches.add_worktree if where == "worktree" else branches.switch_to)(root, branch)
        _claim(context, issues, checkout, root)

    related, plan = related_issues(context, issues), current_plan(context)
    package = next((one for one in plan.packages if issues[0] in one.issues), None)
    with context.database.reading():
        bodies = read_bodies(context.database, issues)
    if package is None or not bodies.keys() >= set(package.issues):
        raise RefusalError(f"{package_id(issues)} left the plan just as it was started.", "Start another.")
    in_order = [(plan.issues[number], bodies[number]) for number in package.issues]
    return Started(
        package=package,
        branch=checkout.branch if checkout else None,
        base=checkout.base if checkout else None,
        worktree=str(checkout.folder) if checkout and where == "worktree" else None,
        brief=write_brief(context.repo, package, in_order, related, checkout),
        warnings=(*stale, *(one for one in plan.warnings if one.issue in (None, *issues))),
    )


def _choose_and_look_again(
    context: Context, name: Name | None, force: bool, offline: bool
) -> tuple[tuple[int, ...], list[PlanWarning]]:
    """What GitHub says may change the choice, and then the new choice is looked at in turn."""
    if offline:
        freshen(context, offline, refresh=False)
        return _choose(context, current_plan(context), name, force), []
    suspects = () if name is None else package_numbers(name) or (issue_number(name, context.names),)
    plan, inputs = None, _inputs(context)
    if context.state.sync.has_issues:
        plan = current_plan(context)
        with suppress(RefusalError):
            suspects = _choose(context, plan, name, force=True)
    looked_at: set[int] = set()
    while True:
        stale = freshen(context, offline, refresh=True, suspects=suspects, judge=False)
        looked_at.update(suspects)
        before, inputs = inputs, _inputs(context)
        if plan is None or inputs != before:
            plan = current_plan(context)
        suspects = _choose(context, plan, name, force)
        if stale or looked_at.issuperset(suspects):
            return suspects, stale


def _inputs(context: Context) -> tuple[int, str]:
    """While these stay the same, an earlier plan of the same day is as good to choose from as a new one."""
    serial = context.state.serial
    with context.database.reading():
        return serial, fingerprint(context.database)


def _choose(context: Context, plan: Plan, name: Name | None, force: bool) -> tuple[int, ...]:
    if name is None:
        if context.state.sync.finished_at is None and not force:
            cause = "The first sync has not finished, so what looks ready may be blocked or taken."
            raise RefusalError(cause, ("Run ", Action("sync"), ", or name a package."))
        best = next(disjoint(plan, context.options.ignore_files), None) or next(iter(plan.ready), None)
        if best is None:
            raise NothingReadyError("Nothing is ready to start.", (Action("next"), " says why."))
        return best.issues
    place_of = places(plan)
    issues = find_package(context, name, place_of)
    if position := place_of[issues[0]].position:
        _refuse_unless_free(plan, plan.packages[position - 1], force)
    elif any(issues[0] in cycle.issues for cycle in plan.cycles):
        raise RefusalError(f"#{issues[0]} lies on a dependency cycle.", (Action("why", issues[0]), " shows it."))
    elif not force:
        raise RefusalError((f"#{issues[0]} needs a human: ", Action("why", issues[0]), " says why."), _FORCE)
    return issues


def _refuse_unless_free(plan: Plan, package: Package, force: bool) -> None:
    if claimed := package.reason("started") or package.reason("marked-done"):
        state = "is marked done" if package.status == "done" else "is already started"
        place = f", on {claimed.facts['branch']}" if "branch" in claimed.facts else ""
        raise RefusalError(
            f"{package.id} {state}{place}.", ("To start it anew, run ", Action("stop", package.id), " first.")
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


def _claim(context: Context, issues: tuple[int, ...], checkout: branches.Checkout | None, root: Path | None) -> None:
    folder = checkout.folder if checkout else root
    # The store holds UTF-8, and a folder's name need not be.
    worktree = encodable(str(folder)) if folder else None
    branch = checkout.branch if checkout else None
    claim = Claim(issues, to_iso(time.time()), branch=branch, worktree=worktree)

    def edit(old: Overrides) -> Overrides:
        if any(not set(issues).isdisjoint(other.issues) for other in old.claims):
            raise RefusalError(f"{package_id(issues)} was marked done just as it was started.", "Start another.")
        return replace(old, claims=(*old.claims, claim))

    edit_overrides(context, edit)
