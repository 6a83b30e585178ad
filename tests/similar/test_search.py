"""What the stored issues tell a writer, and the index that makes it quick."""

import os
import random
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from dsh_plan.backlog import Issue, Reading
from dsh_plan.github.parse import Item
from dsh_plan.model import Block
from dsh_plan.similar.search import IssueSearch
from dsh_plan.store.database import Database
from dsh_plan.store.items import Items

FORM = "### Which browser and operating system?\nPlease describe the steps that lead to the problem\n"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "data #1" / "host" / "octo__shop.db"


def change(store, *issues, closed=()):
    with closing(Database(store)) as database, database.writing():
        for issue in issues:
            item = Item(issue=issue, repo="octo/shop", is_open=True)
            Items(database).put(item, issue.reading or Reading(), repr(issue), 0)
        for number in closed:
            Items(database).remove(number)


@pytest.fixture
def search(store):
    titles = ["Coupon rejected at checkout", "Checkout rejects a valid coupon", "Dark theme", "Export orders", "Logo"]
    change(store, *(Issue(number, f"[Bug] {title}", FORM) for number, title in enumerate(titles, 1)))
    return IssueSearch(store)


def numbers(matches):
    return [match.issue for match in matches]


def test_before_the_first_sync_nothing_is_found_and_nothing_is_made(store, tmp_path):
    search = IssueSearch(store)
    assert (search.areas(), search.similar("tax", limit=3), search.related([1], limit=3)) == ({}, [], [])
    assert (search.fault, list(tmp_path.iterdir())) == (None, [])


def test_issues_are_related_by_subject_and_not_by_template(search):
    assert numbers(search.related([1, 3], limit=5)) == [2]
    assert search.related([1, 2], limit=5) == search.similar("[Bug] Slow search", FORM, limit=5) == []


def test_similar_keeps_weak_matches_and_honours_limit_and_exclude(search):
    assert 0 < search.similar("Orders vanish when sorting by customer name", limit=5)[0].score < 0.3
    assert numbers(search.similar("coupon", limit=1)) == [1]
    assert numbers(search.similar("coupon", limit=1, exclude=[1])) == [2]


def test_areas_are_counted_and_pull_requests_left_out(store):
    blocks = [Block(("tax", "pdf"), "S"), Block(("tax",), "S")]
    change(store, *(Issue(n, reading=Reading(block=block)) for n, block in enumerate(blocks, 1)))
    change(store, Issue(3, "Round up", is_pull_request=True))
    assert list(IssueSearch(store).areas().items()) == [("tax", 2), ("pdf", 1)]
    assert IssueSearch(store).similar("Round up", limit=1) == []


def unlink_all_but_an_index(path):
    if path.suffix == ".index":
        pytest.fail(f"{path} was thrown away")
    os.remove(path)  # noqa: PTH107


@pytest.mark.parametrize("batch", [1, 50, 10**6])
def test_an_updated_index_answers_as_a_new_one_does_whatever_its_batches(store, tmp_path, monkeypatch, batch):
    rng, words = random.Random(2), [f"w{n}" for n in range(25)]
    lines = [" ".join(rng.sample(words, 3)) for _ in range(8)]
    for turn in range(20):
        edited = [Issue(rng.randint(1, 12), rng.choice(words), "\n".join(rng.sample(lines, 3))) for _ in range(3)]
        change(store, *edited, closed=[rng.randint(1, 12)])
        copy = tmp_path / f"{turn}.db"
        copy.write_bytes(store.read_bytes())
        text = " ".join(rng.sample(words, 8))
        expected = IssueSearch(copy).similar(text, limit=12)
        with monkeypatch.context() as patch:
            patch.setattr("dsh_plan.similar.index._BATCH_CHARACTERS", batch)
            # Or a fault in the update would pass unseen, since the index is then made anew.
            patch.setattr(Path, "unlink", unlink_all_but_an_index)
            assert IssueSearch(store).similar(text, limit=12) == expected != []


def test_the_index_is_private_and_the_store_is_left_as_it_was(search, store):
    before = store.read_bytes()
    search.prepare()
    assert sorted(path.name for path in store.parent.iterdir()) == ["octo__shop.db", "octo__shop.index"]
    assert store.with_suffix(".index").stat().st_mode & 0o777 == 0o600
    assert store.read_bytes() == before


@pytest.mark.parametrize(
    "sql", ["DROP TABLE terms", "UPDATE issues SET body = '['", "PRAGMA user_version = 99", "BEGIN EXCLUSIVE"]
)
def test_an_index_that_is_broken_or_locked_changes_no_answer(search, store, sql):
    expected = search.related([1], limit=3)
    with closing(sqlite3.connect(store.with_suffix(".index"), isolation_level=None)) as other:
        other.execute(sql)
        assert search.related([1], limit=3) == expected != []


@pytest.mark.parametrize("spoil", [lambda path: path.write_bytes(b"noise" * 500), lambda path: path.mkdir()])
def test_an_index_that_cannot_be_opened_changes_no_answer(search, store, spoil):
    spoil(store.with_suffix(".index"))
    assert numbers(search.related([1], limit=3)) == [2]


def test_a_damaged_store_counts_as_empty_and_stays_where_it_is(search, store):
    store.write_bytes(b"noise" * 500)
    assert search.similar("coupon", limit=3) == []
    assert "dsh-plan sync" in str(search.fault)
    assert store.read_bytes() == b"noise" * 500


def test_it_loads_no_heavy_library(user):
    code = "import sys, dsh_plan.similar.search; print({'git', 'requests', 'jsonschema', 'yaml'} & set(sys.modules))"
    assert user.shell(sys.executable, "-c", code).out.strip() == "set()"
