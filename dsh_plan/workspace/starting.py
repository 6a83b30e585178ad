"""Start a package: look at GitHub again, make its branch, claim it."""

from __future__ import annotations

import time
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from dsh_plan.backlog import Claim, Overrides
from dsh_plan.errors import Action, ArgumentError, NothingReadyError, RefusalError
from dsh_plan.github.locate import find_clone, remotes_of
from dsh_plan.gitrepo import branches
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json
from dsh_plan.plan.diff import bare_places
from dsh_plan.plan.records import Package, Plan, PlanWarning, package_id
from dsh_plan.planner.trust import Trust
from dsh_plan.planner.unread import at_best, bearing_on, still_unread
from dsh_plan.store.lock import start_lock
from dsh_plan.store.overrides import overrides_serial
from dsh_plan.store.state import CHANGES
from dsh_plan.text.forms import encodable
from dsh_plan.text.names import Name, issue_number, package_numbers
from dsh_plan.text.wording import count, listed, quoted
from dsh_plan.times import to_iso
from dsh_plan.workspace.brief import brief_of
from dsh_plan.workspace.changing import edit_overrides
from dsh_plan.workspace.choosing import Guesses, best_to_start
from dsh_plan.workspace.claims import find_package
from dsh_plan.workspace.companions import note_companions
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.refresh import PATIENCE, freshen
from dsh_plan.workspace.stacking import blockers_of, branch_below, stackable
from dsh_plan.workspace.stored_plan import current_plan, current_stamp, load_backlog, make_plan
from dsh_plan.workspace.team import assign_command, fetch_claims, live_branches

Where = Literal["branch", "worktree", "here"]

_FORCE = (Action("force"),)


@dataclass(frozen=True, slots=True, kw_only=True)
class Started:
    """`worktree` is set if one was asked for. `base` is what the branch was made from; None if it existed.

    `stacked_on` is the blocker's branch that the pull request needs as its base. `assign_command` tells the team, and
    is None if the issues are yours on GitHub already.
    """

    package: Package
    branch: str | None
    base: str | None
    worktree: str | None
    brief: str
    warnings: tuple[PlanWarning, ...]
    stacked_on: str | None = None
    assign_command: str | None = None

    def to_json(self) -> Json:
        return {
            "package": self.package.to_json(),
            "branch": self.branch,
            "base": self.base,
            "worktree": self.worktree,
            "stackedOn": self.stacked_on,
            "assignCommand": self.assign_command,
            "brief": self.brief,
            "warnings": [warning.to_json() for warning in self.warnings],
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Wish:
    """What the caller asked of `start`."""

    name: Name | None
    where: Where
    force: bool
    stack: bool
    offline: bool


def start(context: Context, wish: Wish) -> Started:
    where, offline, guesses = wish.where, wish.offline, Guesses(context)
    root, clone = find_root(context.folder), find_clone(context.repo, context.folder)
    if wish.stack and where == "here":
        raise ArgumentError("Stacked work needs a branch.", ("Leave out ", Action("no-branch"), "."))
    if where != "here" and not clone:
        remedy = (Action("go-to-clone"), ", or start with ", Action("no-branch"), ".")
        raise RefusalError(f"This folder is not in a clone of {context.repo}.", remedy)
    if context.endpoint and not offline:
        # The model is asked now or not at all: other starts must not wait for it.
        freshen(context, offline, refresh=False)
    remotes = remotes_of(context.repo, clone) if clone else []
    # At once, all would ask after the same package, and all but one would have to ask again.
    with nullcontext() if offline else _turn(context, to_ask=True), ExitStack() as turn:
        context.forget()
        # Leaving git alone means fetching nothing either.
        warnings = fetch_claims(context, clone, remotes) if clone and where != "here" and not offline else []
        while True:
            issues, plan, stale = _choose_and_look_again(context, wish, guesses)
            # Callers take turns, since git cannot make two branches or worktrees in one clone at once.
            turn.enter_context(_turn(context))
            with context.database.reading():
                serial = overrides_serial(context.database)
            if serial == context.state.serial:
                break
            turn.close()
            context.forget()
        current = branches.current_branch(root) if root else None
        if where == "branch" and current:
            _refuse_to_leave(context, current)
        # Where GitHub cannot be reached, that git cannot either is no news.
        warnings = stale or warnings
        if wish.name is None and not wish.stack:
            warnings += best_to_start(context, plan, guesses)[1]
        below = branch_below(context, clone, plan, issues) if clone and wish.stack else None
        branch = branches.branch_of(package_id(issues))
        checkout = branches.Checkout(branch, root, None) if root and current == branch else None
        if clone:
            made, behind = _check_out(context, clone, issues, where, below[1] if below else None, remotes)
            checkout, warnings = made or checkout, [*warnings, *behind]
        _claim(context, issues, checkout, root, below[0] if below else None)

    plan = current_plan(context)
    package = next((one for one in plan.packages if issues[0] in one.issues), None)
    if package is None:
        raise RefusalError(f"{package_id(issues)} left the plan just as it was started.", "Start another.")
    brief = brief_of(context, package, plan.issues)
    note_companions(context, Guesses(context, may_build=False))
    return Started(
        package=package,
        branch=checkout.branch if checkout else None,
        base=checkout.base if checkout else None,
        worktree=str(checkout.folder) if checkout and where == "worktree" else None,
        brief=brief,
        warnings=(*warnings, *(one for one in plan.warnings if one.issue in (None, *issues))),
        stacked_on=below[0] if below else None,
        assign_command=assign_command(context, (plan.issues[number] for number in package.issues)),
    )


def _turn(context: Context, *, to_ask: bool = False) -> AbstractContextManager[None]:
    patience = context.patience(PATIENCE)
    return start_lock(context.store, patience, lambda: context.progress("another start", 0, None), to_ask=to_ask)


def _refuse_to_leave(context: Context, current: str) -> None:
    for claim in context.state.overrides.claims:
        if claim.branch == current and not claim.done:
            own = package_id(claim.issues)
            finish = ("Finish it with ", Action("done", own), ", give it back with ", Action("stop-current", own))
            cause = f"This work tree is on {current}, the branch of {own}."
            raise RefusalError(cause, (*finish, ", or start with ", Action("worktree"), "."))


def _check_out(
    context: Context, root: Path, issues: tuple[int, ...], where: Where, below: str | None, remotes: list[str]
) -> tuple[branches.Checkout | None, list[PlanWarning]]:
    """The package's branch, and a warning for each branch whose commits the work should have and lacks."""
    branch, checkout = branches.branch_of(package_id(issues)), None
    base, upstreams = branches.newest_base(root, below, remotes)
    # Work that was pushed under this name goes on, since a new branch could not be pushed over it.
    pushed = [one.ref for one in live_branches(context, issues) if one.branch == branch]
    if where != "here":
        make = branches.add_worktree if where == "worktree" else branches.switch_to
        checkout = make(root, branch, pushed[0] if pushed else base)
    own, name = (f"refs/heads/{branch}", branch) if checkout else ("HEAD", branches.current_branch(root) or "HEAD")
    warnings = []
    for ref in dict.fromkeys([*pushed, *upstreams, *([below] if below else [])]):
        if lacking := branches.behind(root, own, ref):
            other = branches.short(ref)
            message = f"{name} lacks {count(lacking, 'commit')} of {other}. Merge or rebase before you build on it."
            warnings.append(PlanWarning("behind-upstream", message))
    return checkout, warnings


def _choose_and_look_again(
    context: Context, wish: Wish, guesses: Guesses
) -> tuple[tuple[int, ...], Plan, list[PlanWarning]]:
    """What GitHub says may change the choice, and then the new choice is looked at in turn."""
    name, offline = wish.name, wish.offline
    plan: Plan | None
    if offline:
        freshen(context, offline, refresh=False)
        plan = current_plan(context)
        return _choose(context, plan, wish, guesses), plan, []
    suspects = () if name is None else package_numbers(name) or (issue_number(name, context.names),)
    plan, stamp = None, current_stamp(context)
    if context.state.sync.has_issues:
        plan = current_plan(context)
        with suppress(RefusalError):
            suspects = _choose(context, plan, replace(wish, force=True), guesses)
    looked_at: set[int] = set()
    while True:
        stale = freshen(context, offline, refresh=True, suspects=suspects, judge=False)
        looked_at.update(suspects)
        before, stamp = stamp, current_stamp(context)
        if plan is None or stamp != before:
            plan = current_plan(context)
        suspects = _choose(context, plan, wish, guesses)
        if stale or looked_at.issuperset(suspects):
            return suspects, plan, stale


def _choose(context: Context, plan: Plan, wish: Wish, guesses: Guesses) -> tuple[int, ...]:
    name, force = wish.name, wish.force
    if name is None:
        package = next(stackable(context, plan), None) if wish.stack else best_to_start(context, plan, guesses)[0]
        if context.state.sync.finished_at is None and not force and not _is_settled(context, package):
            cause = "The first sync has not finished, so what looks ready may be blocked or taken."
            raise RefusalError(cause, ("Run ", Action("sync"), ", or name a package."))
        if package:
            return package.issues
        if wish.stack:
            cause = "No package waits only for work that is marked done."
            raise NothingReadyError(cause, ("Mark its blocker with ", Action("done"), ", or start ready work."))
        stacking = _to_stack(waiting) if (waiting := next(stackable(context, plan), None)) else ()
        raise NothingReadyError("Nothing is ready to start.", (Action("next"), " says why.", *stacking))
    place_of = bare_places(plan)
    issues = find_package(context, name, place_of)
    if position := place_of[issues[0]].position:
        _refuse_unless_free(context, plan, plan.packages[position - 1], wish)
    elif any(issues[0] in cycle.issues for cycle in plan.cycles):
        raise RefusalError(f"#{issues[0]} lies on a dependency cycle.", (Action("why", issues[0]), " shows it."))
    elif not force:
        raise RefusalError((f"#{issues[0]} needs a human: ", Action("why", issues[0]), " says why."), _FORCE)
    return issues


def _is_settled(context: Context, package: Package | None) -> bool:
    """Whether an unfinished first sync has read all that bears on the choice of this package."""
    if package is None or context.state.sync.listed_at is None or CHANGES in context.state.sync.walks:
        return False
    backlog = load_backlog(context)
    plan = make_plan(context, change=at_best)
    chosen = next((one for one in plan.packages if package.issues[0] in one.issues), None)
    return not still_unread(backlog, Trust(backlog, context.options), bearing_on(plan, chosen))


def _to_stack(package: Package) -> tuple[str | Action, ...]:
    return f" {package.id} waits only for finished work: to build on that, start it with ", Action("stack"), "."


def _refuse_unless_free(context: Context, plan: Plan, package: Package, wish: Wish) -> None:
    if claimed := package.reason("started") or package.reason("marked-done"):
        state = "is marked done" if package.status == "done" else "is already started"
        place = f", on {claimed.facts['branch']}" if "branch" in claimed.facts else ""
        raise RefusalError(
            f"{package.id} {state}{place}.", ("To start it anew, run ", Action("stop", package.id), " first.")
        )
    if wish.force or package.status == "ready":
        return
    if assigned := package.reason("assigned"):
        raise RefusalError(f"{package.id} is assigned to {listed(assigned.facts['assignees'], most=3)}.", _FORCE)
    if pulls := package.reason("pull-request"):
        raise RefusalError(f"{package.id} has an open pull request, #{pulls.facts['pullRequests'][0]}.", _FORCE)
    if labelled := package.reason("in-progress-label"):
        raise RefusalError(f"{package.id} is labelled {quoted(labelled.facts['label'])}.", _FORCE)
    if pushed := package.reason("remote-branch"):
        raise RefusalError(f"{package.id} is taken: someone has pushed {pushed.facts['branch']}.", _FORCE)
    names = [str(ref) for ref in blockers_of(plan, package.issues)]
    if package in stackable(context, plan):
        if wish.stack:
            return
        raise RefusalError(f"{package.id} is blocked by {listed(names, most=5)}.", (*_FORCE, *_to_stack(package)))
    # What is left is only deferred, and whoever names it wants it now.
    if names or package.reason("blockers-unread") or not package.reason("deferred-until"):
        cause = f"{package.id} is blocked by {listed(names, most=5) or 'an issue that is not known'}."
        unfinished = " It can be stacked once all that it waits for is marked done." if wish.stack else ""
        raise RefusalError(cause + unfinished, _FORCE)


def _claim(
    context: Context, issues: tuple[int, ...], checkout: branches.Checkout | None, root: Path | None, base: str | None
) -> None:
    folder = checkout.folder if checkout else root
    # The store holds UTF-8, and a folder's name need not be.
    worktree = encodable(str(folder)) if folder else None
    branch = checkout.branch if checkout else None
    claim = Claim(issues, to_iso(time.time()), branch=branch, worktree=worktree, base=base)

    def edit(old: Overrides) -> Overrides:
        if any(not set(issues).isdisjoint(other.issues) for other in old.claims):
            raise RefusalError(f"{package_id(issues)} was marked done just as it was started.", "Start another.")
        return replace(old, claims=(*old.claims, claim))

    edit_overrides(context, edit)
