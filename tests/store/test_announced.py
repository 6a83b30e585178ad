from contextlib import closing

import pytest

from dsh_plan.plan.diff import Diff, places
from dsh_plan.plan.records import Changes
from dsh_plan.store.announced import read_seen, read_shown, write_seen, write_shown
from dsh_plan.store.database import Database
from tests.support.backlogs import issue, plan_of

# As the first release wrote them.
SHOWN = {"issues": [1, 2, 3, 4, 5], "packages": ["wp-3", "wp-1", "wp-2", "wp-5"]}
SEEN = {
    "repoId": 7,
    "states": [[1, "blocked"], [2, "free"], [3, "human"], [4, "free"], [8, "free"], [9, "free"]],
    "started": [[[9, "Nine"], [8, "Eight"]], [[2, "Two"]]],
}


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "store.db")) as database:
        with database.writing():
            database.set("shown", SHOWN)
            database.set("seen", SEEN)
        yield database


def test_the_plan_that_was_shown_gives_the_changes(database):
    plan = plan_of(*map(issue, (1, 2, 3, 4, 6)))
    assert Diff(read_shown(database), plan).changes() == Changes(new=(6,), closed=(5,), reordered=("wp-3",))


def test_what_the_last_round_saw_gives_the_news(database):
    plan = plan_of(issue(1), issue(2), issue(3, labels=["question"]), issue(4, labels=["question"]))
    diff = Diff(read_seen(database, 7), plan)
    assert [package.id for package in diff.unblocked()] == ["wp-1"]
    assert [row.issue for row in diff.new_for_humans()] == [4]
    assert [list(titles.items()) for titles in diff.closed_claims()] == [[(9, "Nine"), (8, "Eight")]]


def test_what_was_seen_of_another_repo_does_not_count(database):
    assert read_seen(database, 8) is None


def test_both_are_written_as_they_were_read(database):
    shown, seen = read_shown(database), read_seen(database, 7)
    write_seen(database, 7, {})
    write_seen(database, 7, seen)
    with database.writing():
        write_shown(database, shown)
    assert (database.get("shown"), database.get("seen")) == (SHOWN, SEEN)


def test_the_first_issue_of_an_empty_plan_is_new(database):
    with database.writing():
        write_shown(database, places(plan_of()))
    assert Diff(read_shown(database), plan_of(issue(1))).changes().new == (1,)
