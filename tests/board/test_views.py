import json
import random
from dataclasses import replace
from itertools import combinations

import pytest

from dsh_plan.backlog import Issue, Reading
from dsh_plan.board.graph import graph, lay_out
from dsh_plan.board.snapshot import Snapshot
from dsh_plan.board.views import detail, overview
from dsh_plan.model import Ref
from dsh_plan.plan.diff import places
from dsh_plan.plan.records import PlanWarning, Reason
from dsh_plan.text.references import RepoNames
from dsh_plan.workspace.memory import build_plan


def snapshot(plan):
    return Snapshot(plan, places(plan), RepoNames((plan.repo,)))


def reach(pairs, start):
    found = {start}
    while more := {waiter for blocker, waiter in pairs if blocker in found} - found:
        found |= more
    return found


@pytest.mark.parametrize("seed", range(25))
def test_a_layout_keeps_every_dependency_and_lets_nothing_overlap(seed):
    chance = random.Random(seed)
    names = [f"n{at}" for at in range(chance.randint(1, 21))]
    pairs = [pair[:: chance.choice([1] * 9 + [-1])] for pair in combinations(names, 2) if chance.random() < 0.2]
    layout = lay_out(chance.sample(names, len(names)), pairs)
    assert all(reach(layout.routes, name) == reach(pairs, name) for name in names)
    for one, other in combinations(layout.spots.values(), 2):
        assert one[0] != other[0] or abs(one[1] - other[1]) > 0.99
    for (blocker, waiter), route in layout.routes.items():
        if (blocker, waiter) in layout.backward:
            assert blocker in reach(pairs, waiter)
            blocker, waiter = waiter, blocker
        assert [spot[0] for spot in route] == list(range(layout.spots[blocker][0] + 1, layout.spots[waiter][0]))
        assert layout.spots[blocker][0] < layout.spots[waiter][0]
        assert all(x != at or abs(y - row) > 0.5 for x, y in route for at, row in layout.spots.values())


def test_an_arrow_that_a_longer_path_implies_is_left_out():
    assert list(lay_out("abc", [("a", "b"), ("b", "c"), ("a", "c")]).routes) == [("a", "b"), ("b", "c")]


def test_a_crowded_neighbourhood_counts_what_it_leaves_out():
    plan = build_plan([Issue(1), *(Issue(number, blocked_by=(Ref(1),)) for number in range(2, 102))])
    first, *others = graph(snapshot(plan), None)["nodes"]
    assert (first["id"], len(others), first["moreWaiters"]) == ("wp-1", 6, 94)


def test_the_first_view_of_ten_thousand_issues_is_under_200_kb():
    def issue(number):
        blockers = (Ref(1), Ref(number - 1)) if number % 3 == 0 else ()
        labels = ("question",) if number % 7 == 0 else ()
        return Issue(number, "長い題名" * 64, blocked_by=blockers, labels=labels, reading=Reading())

    large = snapshot(build_plan(map(issue, range(1, 10_001))))
    view, hub = overview(large, "", {}), detail(large, 1)
    assert (view["summary"]["issues"], hub["waiting"]["total"]) == (10_000, 3333)
    assert max(len(json.dumps(answer)) for answer in (view, hub, graph(large, 1))) < 200_000


def test_kinds_that_the_board_does_not_know_are_shown_or_passed_over():
    plan = build_plan([Issue(1), Issue(2, labels=("question",))])
    plan = replace(
        plan,
        packages=(replace(plan.packages[0], rationale=(Reason("novel", {"x": 1}),)),),
        needs_human=(replace(plan.needs_human[0], reason="novel", label=None),),
        warnings=(PlanWarning("novel", "Mind this.", 1),),
    )
    view = overview(snapshot(plan), "", {})
    assert view["next"]["warnings"] == [["Mind this."]]
    assert view["columns"]["needs_human"]["cards"][0]["note"] == "novel"
    assert '"novel"' in detail(snapshot(plan), 2)["reasons"][0]
