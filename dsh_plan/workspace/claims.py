"""Packages that were started on this machine: finding one, marking it done, giving it back."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dsh_plan.backlog import Claim, Overrides
from dsh_plan.errors import Action, RefusalError
from dsh_plan.plan.diff import Place
from dsh_plan.plan.records import Package, PlanWarning, package_id
from dsh_plan.text.names import Name, issue_number, package_numbers
from dsh_plan.text.wording import listed
from dsh_plan.times import DAY, to_iso, to_seconds
from dsh_plan.workspace.changing import Outcome, change, hashes, require_open, stored_places
from dsh_plan.workspace.context import Context


def find_package(context: Context, name: Name, places: Mapping[int, Place]) -> tuple[int, ...]:
    """The issues of the package with this id or issue. An issue that needs a human stands for itself."""
    numbers = package_numbers(name)
    if numbers is None:
        number = issue_number(name, context.names)
        require_open(context, [number], places)
        return package_numbers(places[number].package or "") or (number,)
    now_in = {number: places[number].package for number in numbers if number in places}
    if len(set(now_in.values())) == 1 and set(own := package_numbers(now_in[min(now_in)] or "") or ()) == set(now_in):
        # The same issues, but for their order and those that have closed.
        return own
    where = [f"#{n} {f'is in {package}' if package else 'needs a human'}" for n, package in now_in.items()]
    cause = f"There is no package {package_id(numbers)}: {listed(where, most=4) or 'none of its issues is open'}."
    raise RefusalError(cause, (Action("plan"), " shows the packages."))


def finish(context: Context, name: Name | None, only: Sequence[int] = ()) -> Outcome:
    """With `only`, those issues leave their package and are done. The rest stays as it is, started or not."""
    before = stored_places(context)
    require_open(context, only, before)
    whole = target_package(context, only[0] if only and name is None else name, before)
    if outside := [number for number in only if number not in whole]:
        raise RefusalError(f"#{outside[0]} is not in {package_id(whole)}.", "Name the issues of one package at a time.")
    issues = tuple(number for number in whole if number in only or not only)
    if before[issues[0]].package is None:
        raise RefusalError(
            f"#{issues[0]} needs a human, and is in no package.", (Action("why", issues[0]), " says why.")
        )

    # By GitHub's clock, as it is compared with the times at which pull requests close.
    state, now = context.state.sync, time.time()
    if state.items_until and state.finished_at and not state.running:
        now += state.items_until - state.finished_at

    def edit(old: Overrides) -> Overrides:
        others = tuple(claim for claim in old.claims if set(issues).isdisjoint(claim.issues))
        own = [claim for claim in old.claims if claim not in others] or [Claim(issues)]
        parts = []
        for claim in own:
            rest = tuple(number for number in claim.issues if number not in issues)
            finished = tuple(number for number in claim.issues if number not in rest)
            parts += [replace(claim, issues=finished, at=to_iso(now), done=True), replace(claim, issues=rest)]
        return replace(old, claims=(*others, *(claim for claim in parts if claim.issues)))

    left = [number for number in whole if number not in issues]
    what = f"{package_id(issues)} done" + (f", and left {hashes(left)} to do" if left else "")
    done = f"Marked {what}. What waits for it goes on waiting until it is closed on GitHub."
    return change(context, before, whole, edit, done)


def give_back(context: Context, name: Name | None) -> Outcome:
    before = stored_places(context)
    issues = target_package(context, name, before)
    claims = [claim for claim in context.state.overrides.claims if not set(issues).isdisjoint(claim.issues)]
    if not claims:
        raise RefusalError(f"{package_id(issues)} was not started on this machine.", _started(context))

    def edit(old: Overrides) -> Overrides:
        rests = (replace(claim, issues=tuple(n for n in claim.issues if n not in issues)) for claim in old.claims)
        return replace(old, claims=tuple(claim for claim in rests if claim.issues))

    kept = _kept(context, replace(claims[0], issues=issues))
    return change(context, before, issues, edit, f"Gave back {package_id(issues)}.{kept}")


def _kept(context: Context, claim: Claim) -> str:
    """What becomes of the branch of a claim that is given back."""
    from dsh_plan.gitrepo.branches import branch_of
    from dsh_plan.workspace.team import live_branches

    if not claim.branch:
        return ""
    goes_on = ", and a new start goes on from it" if claim.branch == branch_of(package_id(claim.issues)) else ""
    pushed = next((one for one in live_branches(context, claim.issues) if one.branch == claim.branch), None)
    seen = f" Others take {pushed.name} for your claim until it is merged or deleted." if pushed else ""
    return f" Its branch {claim.branch} is kept{goes_on}.{seen}"


def unless_committed_to(
    warnings: Iterable[PlanWarning], packages: Iterable[Package], now: str | None
) -> tuple[PlanWarning, ...]:
    """The warnings, less those of idle claims whose branches have a recent commit. The planner cannot see git."""
    warnings = tuple(warnings)
    idle = {warning.issue for warning in warnings if warning.kind == "idle-claim"}
    busy = {package.issues[0] for package in packages if package.issues[0] in idle and _has_new_commit(package, now)}
    return tuple(warning for warning in warnings if warning.kind != "idle-claim" or warning.issue not in busy)


def _has_new_commit(package: Package, now: str | None) -> bool:
    from dsh_plan.gitrepo.branches import last_commit_time
    from dsh_plan.planner.build import IDLE_DAYS

    facts = started.facts if (started := package.reason("started")) else {}
    committed = last_commit_time(Path(facts["worktree"]), facts["branch"]) if "branch" in facts else None
    return committed is not None and committed > to_seconds(now or "") - IDLE_DAYS * DAY


def target_package(context: Context, name: Name | None, places: Mapping[int, Place]) -> tuple[int, ...]:
    """With no name, the package of the current branch. Of one that is partly done, that and its id mean the rest."""
    from dsh_plan.gitrepo.branches import branch_of, current_branch

    numbers = () if name is None else package_numbers(name)
    if name is not None and len(numbers or ()) < 2:
        return find_package(context, name, places)
    branch = branch_of(package_id(numbers)) if numbers else current_branch(context.folder) or ""
    for claim in sorted(context.state.overrides.claims, key=lambda claim: claim.done):
        if claim.branch == branch and (issues := tuple(number for number in claim.issues if number in places)):
            return issues
    if name is not None:
        return find_package(context, name, places)
    if package_numbers(branch):
        return find_package(context, branch, places)
    cause = f"The branch {branch} belongs to no package." if branch else "There is no current branch to go by."
    raise RefusalError(cause, f"Name the package or one of its issues. {_started(context)}")


def _started(context: Context) -> str:
    names = [package_id(claim.issues) for claim in context.state.overrides.claims]
    return f"Started here: {listed(names, most=8)}." if names else "Nothing is started here."
