"""Groups, issues kept apart and disjoint packages, on random backlogs."""

from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from dsh_plan import build_plan
from dsh_plan.planner.overlap import disjoint
from dsh_plan.text.globs import covers, spelled_out
from tests.support.backlogs import random_case

SEEDS = range(120)


def steered(seed):
    backlog, told, settings = random_case(seed)
    rng, numbers = Random(seed), [issue.number for issue in backlog.issues]
    rng.shuffle(numbers)
    groups = (tuple(numbers[:2]), tuple(numbers[2:6]))
    return backlog, replace(told, groups=groups, apart=tuple(numbers[6:8])), settings


def plan(backlog, told, settings):
    return build_plan(backlog, overrides=told, settings=settings)


def test_the_cases_make_groups_that_hold_and_groups_that_do_not():
    plans = [plan(*steered(seed)) for seed in SEEDS]
    assert sum(any(package.reason("grouped") for package in one.packages) for one in plans) > 20
    assert sum(any(warning.kind == "split-group" for warning in one.warnings) for one in plans) > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_a_group_delays_nothing_and_keeps_blockers_first(seed):
    backlog, told, settings = steered(seed)
    made = plan(backlog, told, settings)
    order = [number for package in made.packages for number in package.issues]
    assert sorted([*order, *(row.issue for row in made.needs_human)]) == sorted(made.issues)
    for package in (one for one in made.packages if one.status in ("ready", "blocked")):
        for number in package.issues:
            blockers = [one.ref.number for one in made.issues[number].blocked_by if not one.ref.repo]
            assert all(order.index(other) < order.index(number) for other in blockers if other in order)
            assert number not in told.apart or package.issues == (number,)
            if not made.issues[number].blocked_by and not package.reason("blockers-unread"):
                assert package.status == "ready"
    turned = replace(told, groups=tuple(group[::-1] for group in told.groups[::-1]))
    assert plan(replace(backlog, issues=backlog.issues[::-1]), turned, settings) == made


@pytest.mark.parametrize("seed", SEEDS)
def test_disjoint_packages_clash_with_nothing_and_leave_out_only_what_does(seed):
    made = plan(*random_case(seed))

    def clash(one, other):
        own, theirs = (spelled_out(f for n in package.issues for f in made.issues[n].files) for package in (one, other))
        return any(covers(a, b) or covers(b, a) for a in own for b in theirs)

    chosen, busy = list(disjoint(made, ())), [one for one in made.packages if one.status == "in_progress"]
    assert not any(clash(*pair) for pair in combinations(chosen, 2))
    for at, package in enumerate(made.ready):
        ahead = [one for one in made.ready[:at] if one in chosen]
        assert (package in chosen) == (not any(clash(package, other) for other in (*busy, *ahead)))
