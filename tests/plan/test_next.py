from dsh_plan.plan.next import Cut, Standing, standing
from tests.support.backlogs import issue, plan_of


def standing_among(*issues, **fields):
    plan = plan_of(*issues, **fields)
    return standing(plan.rank_keys, [package.rank for package in plan.ready])


def test_with_nothing_ready_there_is_no_tie():
    assert standing_among() == Standing(0, (), 0)


def test_packages_that_differ_only_in_number_are_tied():
    assert standing_among(issue(1), issue(2), issue(3)) == Standing(3, (), 2)


def test_each_key_that_thinned_the_field_is_named_in_turn():
    high = [issue(n, labels=["P1"], votes=votes) for n, votes in ((2, 0), (3, 2), (4, 2))]
    found = standing_among(issue(1, votes=9), *high, issue(5, blocked_by=["octo/lib#1"]), partial=True)
    assert found == Standing(4, (Cut("importance", 4, 3), Cut("votes", 3, 2)), 1)


def test_the_keys_follow_the_order_setting():
    found = standing_among(issue(1, labels=["P0"]), issue(2, votes=1), settings={"order": ["votes"]})
    assert found.cuts == (Cut("votes", 2, 1),)
