from itertools import combinations

import pytest

from dsh_plan.backlog import Override, Overrides
from tests.support.backlogs import (
    NOW,
    days_ago,
    issue,
    order,
    overrides,
    package_of,
    plan_of,
    pull_request,
    reasons,
    statuses,
    touching,
)

KEYS = ("importance", "unblocks", "size", "due", "bug", "votes", "activity")


def ahead_in(number, key):
    """An issue that beats a plain one on this key alone, with whatever waits for it."""
    fields = {
        "importance": {"labels": ["P1"]},
        "unblocks": {},
        "size": {"labels": ["size: S"]},
        "due": {"due": "2026-06-01"},
        "bug": {"type": "Bug"},
        "votes": {"votes": 1},
        "activity": {"comment_count": 1},
    }
    return [issue(number, **fields[key]), *([issue(90, blocked_by=[number])] if key == "unblocks" else [])]


@pytest.mark.parametrize("key", KEYS)
def test_each_key_beats_a_lower_number(key):
    assert order(plan_of(issue(1), *ahead_in(2, key)))[0] == [2]


@pytest.mark.parametrize(("earlier", "later"), list(combinations(KEYS, 2)))
def test_an_earlier_key_beats_a_later_one_unless_the_setting_puts_that_first(earlier, later):
    issues = [*ahead_in(2, earlier), *ahead_in(1, later)]
    assert order(plan_of(*issues))[0] == [2]
    assert order(plan_of(*issues, settings={"order": ["hint", later]}))[0] == [1]


def test_the_levels_run_from_critical_to_low():
    plan = plan_of(issue(1, labels=["P3"]), issue(2), issue(3, labels=["P1"]), issue(4, labels=["P0"]))
    assert [package.importance for package in plan.packages] == ["critical", "high", "medium", "low"]


def test_an_earlier_date_comes_first():
    assert order(plan_of(issue(1), issue(2, due="2026-09-01"), issue(3, due="2026-04-01"))) == [[3], [2], [1]]


def test_comments_count_only_on_issues_updated_in_the_last_ninety_days():
    plan = plan_of(
        issue(1, updated_at=days_ago(91)),
        issue(2, updated_at=days_ago(91), comment_count=50),
        issue(3),
        issue(4, updated_at=days_ago(89), comment_count=1),
    )
    assert order(plan) == [[4], [3], [1], [2]]


def test_a_package_that_waits_by_two_ways_is_counted_once():
    plan = plan_of(issue(1), issue(2, blocked_by=[1]), issue(3, blocked_by=[1]), issue(4, blocked_by=[2, 3]))
    assert [package.unblocks for package in plan.packages] == [3, 1, 1, 0]


def test_unblocks_counts_packages_and_not_their_issues():
    plan = plan_of(issue(1), touching(2, "a.py", blocked_by=[1]), touching(3, "a.py", blocked_by=[1]))
    assert package_of(plan, 1).unblocks == 1


def chain_to_urgent_work():
    return (
        issue(1, labels=["P1"]),
        issue(2, labels=["P3"]),
        issue(3, blocked_by=[2]),
        issue(4, blocked_by=[3], labels=["P0"]),
    )


def test_importance_passes_to_everything_that_an_issue_waits_for():
    plan = plan_of(*chain_to_urgent_work())
    assert order(plan) == [[2], [3], [4], [1]]
    assert reasons(plan, 2)["inherits-priority"] == {"issue": 4, "importance": "critical", "label": "P0"}
    assert plan.issues[2].importance == "low"


def test_importance_stays_put_when_the_setting_says_so():
    plan = plan_of(*chain_to_urgent_work(), settings={"inheritImportance": False})
    assert order(plan) == [[1], [2], [3], [4]]


def test_a_blocker_keeps_its_own_importance_where_that_is_no_lower():
    plan = plan_of(
        issue(1, blocked_by=[3], labels=["P3"]), issue(2, blocked_by=[3], labels=["P1"]), issue(3, labels=["high"])
    )
    assert reasons(plan, 3)["priority"] == {"issue": 3, "importance": "high", "label": "high"}


def test_importance_passes_through_an_issue_that_needs_a_human():
    plan = plan_of(issue(1), issue(2, labels=["question"], blocked_by=[1]), issue(3, labels=["P0"], blocked_by=[2]))
    assert package_of(plan, 1).importance == "critical"


def test_the_tiers_outrank_importance():
    told = overrides(defer=[1], pin=[3], done=[[4]], started=[[5]])
    plan = plan_of(issue(1, labels=["P0"]), issue(2, labels=["P1"]), issue(3), issue(4), issue(5), told=told)
    assert order(plan) == [[5], [4], [3], [2], [1]]


def test_a_pin_passes_to_everything_that_the_issue_waits_for():
    issues = issue(1, labels=["P0"]), issue(2), issue(3, blocked_by=[2]), issue(4, blocked_by=[3])
    plan = plan_of(*issues, told=overrides(pin=[4], defer=[2]), settings={"inheritImportance": False})
    assert order(plan) == [[2], [3], [4], [1]]
    assert (reasons(plan, 2)["blocks-pinned"], reasons(plan, 4)["pinned"]) == ({"issue": 4}, {"issue": 4})


@pytest.mark.parametrize(("until", "deferred"), [("2026-03-02", True), ("2026-03-01", False)])
def test_a_deferral_ends_on_its_date(until, deferred):
    plan = plan_of(issue(1), issue(2), told=Overrides(marks=(Override(1, "defer", days_ago(9), until),)))
    assert (order(plan) == [[2], [1]], bool(plan.overrides)) == (deferred, deferred)


def test_the_plan_lists_only_the_latest_mark_of_each_open_issue():
    marks = Override(1, "pin", NOW), Override(1, "defer", days_ago(3)), Override(70, "pin", NOW)
    assert plan_of(issue(1), told=Overrides(marks=marks)).overrides == marks[:1]


@pytest.mark.parametrize("blocker", [8, 9, "octo/lib#1"])
def test_what_waits_on_something_outside_the_plan_comes_last_unless_in_progress(blocker):
    plan = plan_of(
        issue(1, blocked_by=[blocker], labels=["P0"]),
        issue(2),
        issue(3, blocked_by=[blocker]),
        pull_request(8),
        issue(9, labels=["question"]),
        elsewhere={"octo/lib#1": "open"},
        told=overrides(pin=[1], defer=[2], started=[[3]]),
    )
    assert order(plan) == [[3], [2], [1]]
    assert "waits-outside" in reasons(plan, 1)


@pytest.mark.parametrize(
    ("body", "age", "status"),
    [
        ("Resolves #1", 13, "in_progress"),
        ("Resolves #1", 15, "ready"),
        ("Related to #1", 0, "ready"),
        ("Resolves octo/lib#1", 0, "ready"),
        ("<!-- Write: Resolves #1 -->", 0, "ready"),
    ],
)
def test_an_active_pull_request_that_closes_an_issue_puts_it_in_progress(body, age, status):
    assert statuses(plan_of(issue(1), pull_request(2, body, updated_at=days_ago(age)))) == {1: status}


@pytest.mark.parametrize(
    ("assignees", "viewer", "status"),
    [(("teammate",), "me", "in_progress"), (("teammate", "Me"), "me", "ready"), (("teammate",), None, "in_progress")],
)
def test_an_issue_assigned_only_to_others_is_in_progress(assignees, viewer, status):
    assert statuses(plan_of(issue(1, assignees=assignees), viewer=viewer)) == {1: status}


def test_done_outranks_in_progress_which_outranks_blocked():
    plan = plan_of(
        issue(1),
        issue(2, blocked_by=[1]),
        issue(3, blocked_by=[1]),
        pull_request(4, "Fixes #2, fixes #3"),
        told=overrides(done=[[3]]),
    )
    assert statuses(plan) == {1: "ready", 2: "in_progress", 3: "done"}


def test_what_waits_for_done_work_still_waits():
    plan = plan_of(issue(1), issue(2, blocked_by=[1]), told=overrides(done=[[1]]))
    assert statuses(plan) == {1: "done", 2: "blocked"}
