"""Warnings about what the user told us and may have forgotten."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set

from dsh_plan.backlog import Issue, Overrides
from dsh_plan.errors import Action, worded
from dsh_plan.plan.records import Facts, Package, PlanWarning
from dsh_plan.planner.facts import ACTIVE_PULL_REQUEST_DAYS, days_before
from dsh_plan.text.wording import listed

IDLE_DAYS = 3


def idle_claims(
    packages: Sequence[Package], facts: Mapping[int, Facts], items: Mapping[int, Issue], now: str | None
) -> Iterator[PlanWarning]:
    """A claim is idle if it is old, and its issues and their pull requests have been quiet as long.

    Finished work is idle if its issues stay open with no active pull request, whatever is said on them.
    """
    idle_since, active_since = days_before(now, IDLE_DAYS), days_before(now, ACTIVE_PULL_REQUEST_DAYS)
    for package in packages:
        claim = facts[package.issues[0]].claim
        if not claim or not "" < claim.at <= idle_since:
            continue
        pulls = [items[pull].updated_at for own in package.issues for pull in facts[own].pull_requests]
        if claim.done:
            idle = all(updated < active_since for updated in pulls)
            state = f"was marked done on {claim.at[:10]}, but is still open, with no active pull request"
        else:
            idle = max([*pulls, *(items[own].updated_at for own in package.issues)]) <= idle_since
            state = f"was started on {claim.at[:10]}, and has been idle for {IDLE_DAYS} days or more"
        if idle:
            parts = f"{package.id} {state}. To give it back, run ", Action("stop", package.id), "."
            yield PlanWarning("idle-claim", worded(parts), package.issues[0], parts)


def too_large(facts: Mapping[int, Facts], numbers: Set[int]) -> Iterator[PlanWarning]:
    for number in sorted(facts.keys() & numbers):
        message = f"#{number} was triaged XL, too much for one sitting: split this issue into smaller ones."
        yield PlanWarning("split-this", message, number)


def split_groups(
    packages: Sequence[Package], facts: Mapping[int, Facts], overrides: Overrides
) -> Iterator[PlanWarning]:
    package_of = (
        {number: package.issues for package in packages for number in package.issues} if overrides.groups else {}
    )
    for group in sorted(map(sorted, overrides.groups)):
        members = [number for number in group if number in facts]
        if len({package_of.get(number, number) for number in members}) > 1:
            message = (
                f"You grouped {listed([f'#{number}' for number in members], most=8)}, but they cannot be one package "
                "now: they wait for different things, or one is deferred, in progress or needs a human."
            )
            yield PlanWarning("split-group", message, members[0])
