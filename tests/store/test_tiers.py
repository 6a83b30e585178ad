from contextlib import closing

import pytest

from dsh_plan.store.database import Database
from dsh_plan.store.tiers import read_tiers, record_tier


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "host" / "repo.db"


def record(path, *rows):
    with closing(Database(path)) as database, database.writing():
        for row in rows:
            record_tier(database, *row)
        return read_tiers(database)


def test_tiers_keep_their_order_whoever_gave_them(path):
    tiers = record(
        path,
        (1, "L", "model", "initial", {"a": 0.7}),
        (1, "S", "human", "initial", None),
        (2, "XL", "human", "initial", None),
        (1, "M", "rule", "promote", {}),
    )
    assert [one.tier for one in tiers.history] == ["L", "S", "XL", "M"]
    assert {issue: one.tier for issue, one in tiers.latest.items()} == {1: "M", 2: "XL"}


def test_a_human_tier_and_the_scores_that_it_corrects_outlive_the_store(path):
    record(
        path,
        (1, "M", "model", "initial", {"a": 0.1}),
        (1, "L", "model", "initial", {"a": 0.7}),
        (1, "M", "agent", "confirm", {"a": 0.5}),
        (1, "XL", "human", "confirm", None),
        (1, "S", "human", "confirm", None),
    )
    path.unlink()
    tiers = record(path)
    assert tiers.latest[1].tier == "S"
    assert [(scored.stage, scored.scores, human.tier) for scored, human in tiers.corrected] == [
        ("initial", {"a": 0.7}, "S"),
        ("confirm", {"a": 0.5}, "S"),
    ]
