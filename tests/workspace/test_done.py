"""What takes `done` back, and what does not."""

import pytest

from tests.support.hub import stamp

REOPENED = {"state_reason": "reopened"}


@pytest.fixture
def status(user, github, order):
    """#1 is open. Gives its package's status after a sync."""
    github.open(1)

    def read():
        github.wait()
        user.run("sync")
        return order()[0].partition(":")[2] or "ready"

    return read


def finish(user, github):
    github.wait()
    user.run("done", 1, "--refresh")
    github.wait()


def end(github, number, merged=False):
    at = stamp(github.clock)
    github.update(number, is_open=False, extra={"closed_at": at, "pull_request": {"merged_at": at if merged else None}})


@pytest.mark.parametrize("seen_open", [False, True])
@pytest.mark.parametrize(("merged", "expected"), [(False, "ready"), (True, "done")])
def test_a_pull_request_that_is_given_up_takes_it_back(user, github, status, seen_open, merged, expected):
    finish(user, github)
    github.open(2, "Fixes #1", is_pull=True)
    if seen_open:
        assert status() == "done"
    end(github, 2, merged)
    assert status() == expected


@pytest.mark.parametrize(("merged", "expected"), [(False, "ready"), (True, "done")])
def test_it_holds_while_another_pull_request_takes_the_place(user, github, status, merged, expected):
    finish(user, github)
    for number in (2, 3):
        github.open(number, "Fixes #1", is_pull=True)
    end(github, 2)
    assert status() == "done"
    end(github, 3, merged)
    assert status() == expected


def test_neither_an_earlier_pull_request_nor_a_strangers_takes_it_back(user, github, status):
    github.open(2, "Fixes #1", is_pull=True)
    end(github, 2)
    finish(user, github)
    github.say(2, "Superseded.")
    github.open(3, "Fixes #1", is_pull=True, login="visitor", association="NONE")
    end(github, 3)
    assert status() == "done"


def test_a_reopening_takes_it_back_once_though_no_sync_saw_the_issue_closed(user, github, status):
    finish(user, github)
    github.update(1, extra=REOPENED)
    assert status() == "ready"
    finish(user, github)
    github.say(1, "Thanks!")
    assert status() == "done"
