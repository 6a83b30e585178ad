"""What takes `done` back, and what does not."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.backlogs import block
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


@pytest.mark.parametrize("loss", ["deleted", "of the first format"])
def test_an_earlier_reopening_does_not_take_it_back_when_the_store_has_no_note_of_it(user, github, home, status, loss):
    github.update(1, extra=REOPENED)
    finish(user, github)
    github.say(1, "The pull request is up.")
    store = home / "dsh-plan/github.com/octo__shop.db"
    if loss == "deleted":
        store.unlink()
    else:
        with closing(sqlite3.connect(store, isolation_level=None)) as connection:
            connection.execute("DELETE FROM meta WHERE key = 'reopened'")
    assert [status(), status()] == ["done", "done"]


@pytest.mark.parametrize(("command", "own"), [("done", "wp-1:done"), ("stop", "wp-1")])
def test_of_a_package_that_a_dependency_has_split_only_the_named_part_ends(clone, github, order, command, own):
    for number in (1, 2, 3):
        github.open(number, "" if number == 2 else block(files=["cart.py"]))
    clone.run("start", 1)
    github.say(2, "Blocked by #1")
    github.say(3, "Blocked by #2")
    clone.run("sync")
    assert "goes on from it" not in clone.run(command, "wp-1").out
    assert set(order()) == {own, "wp-2:blocked", "wp-3:in_progress"}
