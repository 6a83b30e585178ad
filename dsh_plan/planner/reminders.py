"""Warnings about what the user told us and may have forgotten."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set

from dsh_plan.backlog import Issue, Overrides
from dsh_plan.planner.facts import Facts, days_before
from dsh_plan.planner.records import Package, PlanWarning
from dsh_plan.text.wording import listed

IDLE_DAYS = 3


def idle_claims(
    packages: Sequence[Package], facts: Mapping[int, Facts], items: Mapping[int, Issue], now: str | None
) -> Iterator[PlanWarning]:
    """A claim is idle if it is old, and its issues and their pull requests have been quiet as long."""
    idle_since = days_before(now, IDLE_DAYS)
    for package in packages:
        if (started := package.reason("started")) and started.facts["at"]:
            numbers = (n for own in package.issues for n in (own, *facts[own].pull_requests))
            if max(started.facts["at"], *(items[number].updated_at for number in numbers)) <= idle_since:
                message = (
                    f"{package.id} was started on {started.facts['at'][:10]}, and has been idle for {IDLE_DAYS} days "
                    f"or more. To give it back, run `dsh-plan stop {package.id}`."
                )
                yield PlanWarning("idle-claim", message, package.issues[0])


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
