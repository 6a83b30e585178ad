from itertools import combinations, permutations

from dsh_plan.plan.diff import Diff, fewest_moved, places
from dsh_plan.plan.records import Changes
from tests.support.backlogs import issue, plan_of


def changes(before, after):
    return Diff(places(plan_of(*before)), plan_of(*after)).changes()


def test_new_and_closed_issues_move_nothing():
    after = [issue(2), issue(3), issue(4, labels=["P0"])]
    assert changes(map(issue, (1, 2, 3)), after) == Changes(new=(4,), closed=(1,))


def test_a_package_that_drops_to_the_end_is_the_only_one_that_moved():
    after = [issue(1, labels=["P3"]), *map(issue, (2, 3, 4))]
    assert changes(map(issue, (1, 2, 3, 4)), after) == Changes(reordered=("wp-1",))


def test_an_issue_that_comes_to_need_a_human_is_not_closed():
    assert changes([issue(1)], [issue(1, labels=["question"])]) == Changes()


def test_the_moves_are_the_fewest_that_explain_the_new_order():
    old = list("abcdef")
    for new in permutations(old):
        moved = fewest_moved(old, new)
        stayed = [package for package in new if package not in moved]
        assert stayed == sorted(stayed)
        assert not any(list(more) == sorted(more) for more in combinations(new, len(stayed) + 1))
