import pytest

from tests.support.backlogs import (
    BOT,
    block,
    blockers,
    comment,
    days_ago,
    issue,
    needs_human,
    order,
    overrides,
    plan_of,
    pull_request,
    statuses,
    warnings,
)


def test_each_source_makes_an_issue_wait():
    plan = plan_of(
        *map(issue, (1, 2, 3, 4, 5)),
        issue(6, blocked_by=[5]),
        issue(7, "Depends on #4.\n\n" + block(depends_on=[2]), blocked_by=[1], parent=6),
        issue(8, parent=7),
        told=overrides(added=[(7, 3)]),
    )
    assert blockers(plan, 7) == {1: "native", 2: "block", 3: "local", 4: "text", 5: "parent", 8: "sub-issue"}


def test_a_blocker_is_listed_once_under_its_strongest_source():
    plan = plan_of(
        *map(issue, (1, 2, 5)),
        issue(3, parent=9),
        issue(4, parent=9),
        issue(8, blocked_by=[5]),
        issue(9, "Blocked by #1, #2, #3, #4, #5\n\n" + block(depends_on=[1, 2]), blocked_by=[1], parent=8),
        told=overrides(added=[(9, 2), (9, 3)]),
    )
    found = [(blocker.ref.number, blocker.source) for blocker in plan.issues[9].blocked_by]
    assert found == [(1, "native"), (2, "block"), (3, "local"), (4, "sub-issue"), (5, "parent")]


def test_a_closed_issue_and_the_issue_itself_do_not_block():
    plan = plan_of(issue(5, "Depends on #70", blocked_by=[5, 71], sub_issues=[72]))
    assert statuses(plan) == {5: "ready"}
    assert warnings(plan) == []


def test_an_open_pull_request_blocks_and_is_not_planned():
    plan = plan_of(pull_request(1), issue(2, blocked_by=[1]))
    assert statuses(plan) == {2: "blocked"}
    assert plan.issues[2].blocked_by[0].is_pull_request


@pytest.mark.parametrize(
    ("state", "status", "warned"),
    [("open", "blocked", []), ("closed", "ready", []), ("unreadable", "ready", [("unknown-dependency", 1)])],
)
def test_an_issue_in_another_repo_blocks_while_it_is_known_to_be_open(state, status, warned):
    plan = plan_of(issue(1, "Depends on octo/lib#1", blocked_by=["octo/lib#1"]), elsewhere={"octo/lib#1": state})
    assert (statuses(plan), warnings(plan)) == ({1: status}, warned)


def test_the_repo_s_own_name_is_no_other_repo():
    assert blockers(plan_of(issue(1), issue(2, "Depends on Octo/Shop#1")), 2) == {1: "text"}


def test_blocks_makes_the_other_issue_wait_and_keeps_the_sentence():
    (blocker,) = plan_of(issue(1), issue(2, "This blocks #1.")).issues[1].blocked_by
    assert (blocker.ref.number, blocker.via) == (2, 2)
    assert "This blocks #1" in blocker.quote


@pytest.mark.parametrize(
    ("comments", "left"),
    [
        (["Also blocked by #3."], {1, 2, 3}),
        ([comment("Blocked by #3.", BOT)], {1, 2}),
        (["No longer blocked by #2."], {1}),
        ([comment("No longer blocked by #2.", BOT)], {1, 2}),
        (["No longer blocked by #2.", "Blocked by #2."], {1, 2}),
        (["This is unblocked."], set()),
        (["This is unblocked.", "Blocked by #3."], {3}),
    ],
)
def test_the_last_human_word_on_a_dependency_stands(comments, left):
    plan = plan_of(*map(issue, (1, 2, 3)), issue(4, "Blocked by #1 and #2.", comments=comments))
    assert set(blockers(plan, 4)) == left


def test_prose_lifts_only_what_prose_stated():
    waiting = issue(3, block(depends_on=[2]), blocked_by=[1], comments=["This is unblocked."])
    assert set(blockers(plan_of(issue(1), issue(2), waiting), 3)) == {1, 2}


@pytest.mark.parametrize(
    ("at", "id", "left"), [(days_ago(9), 40, {1}), (days_ago(5), 40, {1}), (days_ago(5), 60, set())]
)
def test_a_lift_reaches_what_another_thread_said_before_it(at, id, left):
    plan = plan_of(
        issue(1, comments=[comment("This blocks #2.", at=days_ago(5), id=50)]),
        issue(2, comments=[comment("No longer blocked by #1.", at=at, id=id)]),
    )
    assert set(blockers(plan, 2)) == left


def test_an_override_lifts_a_dependency_from_every_source():
    plan = plan_of(
        issue(1),
        issue(2, "Blocked by #1\n\n" + block(depends_on=[1]), blocked_by=[1], parent=3),
        issue(3, blocked_by=[1]),
        told=overrides(lifted=[(2, 1)]),
    )
    assert (blockers(plan, 2), blockers(plan, 3)) == ({}, {1: "native", 2: "sub-issue"})


def test_either_side_may_say_that_one_issue_is_part_of_another():
    plan = plan_of(
        issue(1, sub_issues=[2, "octo/lib#2"]), issue(2), issue(3, parent=1), elsewhere={"octo/lib#2": "open"}
    )
    assert blockers(plan, 1) == dict.fromkeys([2, 3, "octo/lib#2"], "sub-issue")
    assert blockers(plan, 2) == blockers(plan, 3) == {}


def test_a_blocker_is_handed_down_through_every_generation():
    plan = plan_of(issue(1, blocked_by=[9]), issue(2, parent=1), issue(3, parent=2), issue(9))
    assert [(b.ref.number, b.source, b.via) for b in plan.issues[3].blocked_by] == [(9, "parent", 1)]


def test_a_blocker_inside_the_ancestor_s_tree_is_not_handed_down():
    plan = plan_of(issue(1, blocked_by=[4]), issue(2, parent=1), issue(3, parent=1), issue(4, parent=3))
    assert blockers(plan, 2) == {}


def test_a_blocker_is_not_handed_down_to_a_sub_issue_that_it_waits_for():
    plan = plan_of(issue(1, blocked_by=[9]), issue(2, parent=1), issue(3, parent=1), issue(9, blocked_by=[2]))
    assert order(plan) == [[2], [9], [3], [1]]


def test_waiting_for_an_ancestor_is_dropped_with_one_warning():
    plan = plan_of(issue(1), issue(2, parent=1), issue(3, "Blocked by #1", parent=2, blocked_by=[1]))
    assert order(plan) == [[3], [2], [1]]
    assert warnings(plan) == [("depends-on-parent", 3)]


def test_two_issues_that_seem_to_be_each_other_s_parent_make_no_cycle():
    assert needs_human(plan_of(issue(1, parent=2), issue(2, parent=1))) == {}


def test_an_invalid_block_is_ignored_with_a_warning():
    plan = plan_of(issue(1), issue(2, block("Huge", depends_on=[1])))
    assert (plan.issues[2].size, warnings(plan)) == ("M", [("invalid-block", 2)])


def test_in_a_partial_sync_a_number_not_yet_listed_blocks():
    plan = plan_of(issue(1, "Blocked by #50"), issue(2, "Blocked by #51"), partial=True, listed_up_to=50)
    assert statuses(plan) == {1: "ready", 2: "blocked"}
    assert warnings(plan) == [("partial-sync", None)]


def test_in_a_partial_sync_unread_blockers_hold_an_issue_and_its_sub_issues():
    plan = plan_of(issue(1, blockers_unread=True), issue(2, parent=1), issue(3), partial=True)
    assert statuses(plan) == {1: "blocked", 2: "blocked", 3: "ready"}


def test_in_a_partial_sync_a_sub_issue_not_yet_listed_blocks_only_its_parent():
    epic = issue(1, labels=["epic"], sub_issues=[2, 80])
    plan = plan_of(epic, issue(2), partial=True, listed_up_to=50)
    assert (blockers(plan, 1), blockers(plan, 2)) == ({2: "sub-issue", 80: "sub-issue"}, {})


def test_in_a_partial_sync_an_issue_in_another_repo_blocks_until_it_is_looked_up():
    assert statuses(plan_of(issue(1, blocked_by=["octo/lib#8"]), partial=True)) == {1: "blocked"}
