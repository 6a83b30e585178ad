"""Groups, issues kept apart and disjoint packages, on random backlogs."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from dsh_plan import build_plan
from dsh_plan.planner.overlap import disjoint
from dsh_plan.text.globs import covers, spelled_out
from tests.support.strategies import any_plan, planner_inputs


@st.composite
def steered(draw):
    backlog, told, settings = draw(planner_inputs())
    numbers = draw(st.permutations([issue.number for issue in backlog.issues]))
    groups = (tuple(numbers[:2]), tuple(numbers[2:6]))
    return backlog, replace(told, groups=groups, apart=tuple(numbers[6:8])), settings


def plan(backlog, told, settings):
    return build_plan(backlog, overrides=told, settings=settings)


def test_a_group_delays_nothing_and_keeps_blockers_first():
    seen = Counter()

    @given(steered())
    def check(inputs):
        made = plan(*inputs)
        seen["held"] += any(package.reason("grouped") for package in made.packages)
        seen["split"] += any(warning.kind == "split-group" for warning in made.warnings)
        check_groups(made, *inputs)

    check()
    assert min(seen["held"], seen["split"]) > 10


def check_groups(made, backlog, told, settings):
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


@given(any_plan)
def test_disjoint_packages_clash_with_nothing_and_leave_out_only_what_does(made):
    def clash(one, other):
        own, theirs = (spelled_out(f for n in package.issues for f in made.issues[n].files) for package in (one, other))
        return any(covers(a, b) or covers(b, a) for a in own for b in theirs)

    chosen, busy = list(disjoint(made, ())), [one for one in made.packages if one.status == "in_progress"]
    assert not any(clash(*pair) for pair in combinations(chosen, 2))
    for at, package in enumerate(made.ready):
        ahead = [one for one in made.ready[:at] if one in chosen]
        assert (package in chosen) == (not any(clash(package, other) for other in (*busy, *ahead)))
