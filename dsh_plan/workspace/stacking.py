"""Blocked work that can begin on the branch of its finished blocker."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from dsh_plan.errors import Action, RefusalError
from dsh_plan.gitrepo import branches
from dsh_plan.model import Ref
from dsh_plan.plan.records import Package, Plan, package_id
from dsh_plan.text.wording import listed
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.team import live_branches


def blockers_of(plan: Plan, issues: tuple[int, ...]) -> list[Ref]:
    refs = {one.ref for number in issues for one in plan.issues[number].blocked_by}
    return [ref for ref in sorted(refs) if ref.repo or ref.number not in issues]


def stackable(context: Context, plan: Plan) -> Iterator[Package]:
    """Best first, the packages that wait only for work that is marked done."""
    done = {Ref(number) for claim in context.state.overrides.claims if claim.done for number in claim.issues}
    for package in plan.packages if done else ():
        is_held = package.reason("deferred-until") or package.reason("blockers-unread")
        if package.status == "blocked" and not is_held and done.issuperset(blockers_of(plan, package.issues)):
            yield package


def branch_below(context: Context, root: Path, plan: Plan, issues: tuple[int, ...]) -> tuple[str, str] | None:
    """The name and ref of the branch that holds the work of all the claimed blockers; None if nothing blocks."""
    blockers = blockers_of(plan, issues)
    if not blockers:
        return None
    refs = {}
    for claim in context.state.overrides.claims:
        if set(blockers).isdisjoint(map(Ref, claim.issues)):
            continue
        branch = claim.branch or branches.branch_of(package_id(claim.issues))
        places = {f"refs/heads/{branch}": branch} | {o.ref: o.branch for o in live_branches(context, claim.issues)}
        if not (ref := branches.first_existing(root, places)):
            cause = f"This clone has no branch {branch}, with the work on {package_id(claim.issues)}."
            raise RefusalError(cause, "Fetch or make that branch, or wait until the work is merged.")
        refs[ref] = places[ref]
    if not refs:
        cause = f"No blocker of {package_id(issues)} was started or marked done here, so none has a branch to build on."
        raise RefusalError(cause, (Action("why", issues[0]), " shows what it waits for."))
    if not (top := branches.holding_all(root, list(refs))):
        cause = f"{package_id(issues)} needs the work of {listed(list(refs.values()), most=4)}, and none holds it all."
        raise RefusalError(cause, "Merge one into the other, or wait until only one is left.")
    return refs[top], top
