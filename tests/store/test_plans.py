from contextlib import closing
from dataclasses import replace

import pytest

from dsh_plan import Narrowing, choose_next
from dsh_plan.plan.options import Options
from dsh_plan.planner.build import plan_backlog
from dsh_plan.store import plans
from dsh_plan.store.database import Database
from tests.support.backlogs import days_ago, issue, overrides, plan_of, random_case
from tests.support.judgments import random_judgments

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
    return plan


def random_plan(seed):
    backlog, told, settings = random_case(seed)
    backlog = replace(backlog, judgments=random_judgments(seed, backlog) if seed % 2 else ())
    return plan_backlog(backlog, told, Options.from_settings(settings))


def test_a_stored_plan_reads_back_equal(database):
    parts = set()
    for seed in range(200):
        plan = written(database, random_plan(seed))
        stored = plans.read_plan(database)
        assert (stored, list(stored.issues)) == (plan, list(plan.issues)), seed
        parts.update(part for part in ("cycles", "warnings", "overrides", "verdicts") if getattr(plan, part))
    assert len(parts) == 4


def test_next_is_the_same_from_the_store_and_from_memory(database):
    parts, seen = {"package", "then", "opens", "blocked", "in_progress", "needs_human", "cycles", "warnings"}, set()
    for seed in range(100):
        plan = written(database, random_plan(seed))
        for narrowing in NARROWINGS:
            answer = choose_next(plan, narrowing)
            assert plans.read_next(database, narrowing) == answer, (seed, narrowing)
            seen.update(part for part in parts if getattr(answer, part))
    assert seen == parts


def test_a_stored_warning_keeps_its_remedy_as_data(database):
    told = overrides(started=[[1]])
    told = replace(told, claims=(replace(told.claims[0], at=days_ago(9)),))
    written(database, plan_of(issue(1, updated_at=days_ago(9)), told=told))
    (warning,) = plans.read_next(database, Narrowing()).warnings
    assert warning.message.endswith("To give it back, run `dsh-plan stop wp-1`.")
    assert warning.worded({"stop": "the tool on {}"}).endswith("To give it back, run the tool on wp-1.")
