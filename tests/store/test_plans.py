from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given

from dsh_plan import Narrowing, choose_next
from dsh_plan.store import plans
from dsh_plan.store.database import Database
from dsh_plan.store.state import SyncState, write_state
from dsh_plan.times import to_seconds
from tests.support.backlogs import days_ago, issue, overrides, plan_of
from tests.support.strategies import any_plan

NARROWINGS = (
    Narrowing(),
    Narrowing(labels=("BUG",)),
    Narrowing(labels=("bug",), areas=("Shop",)),
    Narrowing(assignee="Maintainer"),
    Narrowing(milestone="never"),
)


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "store.db")) as opened, opened.writing():
        yield opened


def written(database, plan):
    plans.write_plan(database, plan, plans.plan_rows(plan), "")
    at = to_seconds(plan.synced_until)
    write_state(database, SyncState(items_until=at, comments_until=at))
    return plan


def test_a_stored_plan_reads_back_equal(database):
    parts = set()

    @given(any_plan)
    def check(plan):
        written(database, plan)
        stored = plans.read_plan(database)
        assert (stored, list(stored.issues)) == (plan, list(plan.issues))
        parts.update(part for part in ("cycles", "warnings", "overrides", "verdicts") if getattr(plan, part))

    check()
    assert len(parts) == 4


def test_next_is_the_same_from_the_store_and_from_memory(database):
    parts, seen = {"package", "then", "opens", "blocked", "in_progress", "needs_human", "cycles", "warnings"}, set()

    @given(any_plan)
    def check(plan):
        written(database, plan)
        for narrowing in NARROWINGS:
            answer = choose_next(plan, narrowing)
            assert plans.read_next(database, narrowing) == answer, narrowing
            seen.update(part for part in parts if getattr(answer, part))

    check()
    assert seen == parts


def test_a_stored_warning_keeps_its_remedy_as_data(database):
    told = overrides(started=[[1]])
    told = replace(told, claims=(replace(told.claims[0], at=days_ago(9)),))
    written(database, plan_of(issue(1, updated_at=days_ago(9)), told=told))
    (warning,) = plans.read_next(database, Narrowing()).warnings
    assert warning.message.endswith("To give it back, run `dsh-plan stop wp-1`.")
    assert warning.worded({"stop": "the tool on {}"}).endswith("To give it back, run the tool on wp-1.")
