"""`unblocked`, `idle-assignee` and `stale`."""

import pytest


def test_a_blocked_label_is_wrong_once_every_blocker_has_closed(gardener, github):
    first, second = github.open(1), github.open(2)
    github.open(3, "Blocked by #1", labels=["status: blocked"])
    github.open(4, labels=["blocked"], blockers=[first, second])
    github.open(5, "We wait for a vendor.", labels=["blocked"])
    github.open(6, "Blocked by #1 and secret/repo#1", labels=["blocked"])
    github.open(7, "Blocked by #1")
    github.close(1)
    (finding,) = gardener.report()["findings"]
    assert finding["command"] == "gh issue edit 3 --repo github.com/octo/shop --remove-label 'status: blocked'"
    github.wait()
    github.close(2)
    assert gardener.found() == {3: "unblocked", 4: "unblocked"}


def test_an_assignment_is_idle_after_ninety_days_without_any_work(gardener, github):
    for number in (1, 2, 3):
        github.open(number, assignees=["ann"])
    gardener.wait(89)
    assert gardener.found() == {}
    github.open(4, "Closes #2", is_pull=True)
    gardener.commit("A step for #3")
    gardener.wait(2)
    (finding,) = gardener.report()["findings"]
    assert (finding["kind"], finding["issue"]) == ("idle-assignee", 1)
    assert finding["command"].endswith("--remove-assignee ann")


@pytest.mark.parametrize(
    "fields",
    [
        {"labels": ["P1"]},
        {"labels": ["pinned"]},
        {"extra": {"milestone": {"title": "2.0"}}},
        {"extra": {"reactions": {"+1": 5}}},
    ],
)
def test_an_old_issue_that_matters_is_not_stale(gardener, github, fields):
    github.open(1)
    github.open(2, **fields)
    gardener.wait(366)
    assert gardener.found() == {1: "stale"}


def test_nor_is_one_that_is_pinned_waited_for_or_much_discussed(gardener, github, user, three_stale):
    github.open(4)
    for login in "abcde":
        github.say(4, "It happens here too.", login)
    gardener.wait(366)
    github.open(5, "Blocked by #2")
    user.run("sync")
    user.run("pin", 3)
    assert gardener.found() == {1: "stale"}


def test_a_bots_comment_is_no_touch(gardener, github, three_stale):
    github.say(1, "This is stale.", "stale[bot]")
    github.say(2, "I want this.", "ann")
    github.wait()
    github.say(2, "This is stale.", "stale[bot]")
    assert gardener.found() == {1: "stale", 3: "stale"}
