import pytest

from tests.support.backlogs import block, issue, needs_human, order, overrides, plan_of, statuses


def test_a_cycle_shows_its_path_and_the_source_of_each_edge():
    plan = plan_of(issue(4, blocked_by=[6]), issue(5, "Depends on #4"), issue(6, block(depends_on=[5])))
    assert needs_human(plan) == dict.fromkeys([4, 5, 6], "dependency-cycle")
    path = [(number, blocker.ref.number, blocker.source) for number, blocker in plan.cycles[0].path]
    assert path == [(4, 6, "native"), (6, 5, "block"), (5, 4, "text")]


def test_cycles_that_share_an_issue_are_one_group_with_one_short_path():
    waits = {1: [2, 4], 2: [3], 3: [1], 4: [1]}
    (cycle,) = plan_of(*(issue(n, blocked_by=own) for n, own in waits.items())).cycles
    assert (cycle.issues, [number for number, _ in cycle.path]) == ((1, 2, 3, 4), [1, 4])


def test_an_issue_between_two_cycles_is_only_blocked():
    waits = {1: [2], 2: [1], 3: [1], 4: [3, 5], 5: [4]}
    assert statuses(plan_of(*(issue(n, blocked_by=own) for n, own in waits.items()))) == {3: "blocked"}


@pytest.mark.parametrize("fields", [{"type": "Epic"}, {"labels": ["kind/tracking"]}, {"title": "[Meta] Checkout"}])
def test_an_umbrella_needs_a_human_once_nothing_blocks_it(fields):
    assert needs_human(plan_of(issue(1, **fields))) == {1: "umbrella"}
    assert statuses(plan_of(issue(1, **fields), issue(2, parent=1))) == {1: "blocked", 2: "ready"}


def test_a_hold_label_holds_even_a_blocked_issue_and_is_named():
    (row,) = plan_of(issue(1), issue(2, labels=["Status: On Hold"], blocked_by=[1])).needs_human
    assert (row.issue, row.reason, row.label) == (2, "held-by-label", "Status: On Hold")


def test_the_hold_labels_setting_replaces_the_default():
    issues = issue(1, labels=["wontfix"]), issue(2, labels=["status/Ice-Box"]), issue(3, labels=["TypeScript"])
    assert set(needs_human(plan_of(*issues, settings={"holdLabels": ["ice box", "typescript"]}))) == {2, 3}


def test_a_blocked_label_holds_only_where_no_blocker_is_known():
    plan = plan_of(
        issue(1, labels=["blocked"], blocked_by=[70]),
        issue(2, labels=["blocked"], blocked_by=[1]),
        issue(3, labels=["blocked"], blockers_unread=True),
    )
    assert (needs_human(plan), statuses(plan)) == ({1: "held-by-label"}, {2: "blocked", 3: "blocked"})


def test_a_pin_overrides_all_but_a_cycle():
    plan = plan_of(
        issue(1, labels=["question"]),
        issue(2, type="Epic"),
        issue(3, blocked_by=[4]),
        issue(4, blocked_by=[3]),
        told=overrides(pin=[1, 2, 3]),
    )
    assert (order(plan), set(needs_human(plan))) == ([[2], [1]], {3, 4})


def test_a_started_issue_stays_in_progress_when_it_gets_a_hold_label():
    assert statuses(plan_of(issue(1, labels=["needs info"]), told=overrides(started=[[1]]))) == {1: "in_progress"}


def test_what_holds_up_the_most_important_work_is_listed_first():
    plan = plan_of(
        *(issue(n, labels=["question"]) for n in (1, 2, 3)),
        *(issue(n, blocked_by=[2]) for n in (4, 5, 6)),
        issue(7, blocked_by=[3]),
        issue(8, blocked_by=[7], labels=["P1"]),
    )
    rows = [(row.issue, row.waiting, row.waiting_importance) for row in plan.needs_human]
    assert rows == [(3, 2, "high"), (2, 3, "medium"), (1, 0, None)]
