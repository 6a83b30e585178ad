import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from dsh_plan.backlog import Override, Overrides, Reading
from dsh_plan.errors import LoginError, StoreError, SyncError
from dsh_plan.plan.next import Narrowing
from dsh_plan.planner import build
from dsh_plan.store.database import Database
from dsh_plan.store.lock import sync_lock
from dsh_plan.store.overrides import write_overrides
from dsh_plan.workspace.repo import open_repo
from tests.support.github import HANG_UP
from tests.support.hub import SLUG

PIN = Overrides(marks=(Override(5, "pin"),))


@pytest.fixture
def workspace(github, monkeypatch):
    monkeypatch.setattr("dsh_plan.github.client._PAUSES", (0, 0))
    github.open(1, labels=["P3"])
    github.open(2, "Blocked by #1", labels=["P3", "ui"])
    github.open(3, labels=["P0", "api"])
    github.open(4, "<!-- dsh-plan\nv: 1\nareas: [cart]\nsize: L\n-->", labels=["UI"], assignees=["maintainer"])
    github.open(5, labels=["ui", "P3"], extra={"milestone": {"title": "Spring"}})
    github.wait()
    with open_repo(SLUG) as workspace:
        yield workspace


@pytest.fixture
def synced(workspace, github):
    workspace.sync()
    github.asked()
    return workspace


@pytest.fixture
def replans(synced, monkeypatch):
    calls, plan_backlog = [], build.plan_backlog
    monkeypatch.setattr(build, "plan_backlog", lambda *given: calls.append(given) or plan_backlog(*given))
    return calls


def pass_time(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def pin(workspace):
    with closing(Database(workspace.store)) as database, database.writing():
        write_overrides(database, PIN)


def messages(answer):
    return {warning.kind: warning.message for warning in answer.warnings}


def test_next_neither_asks_nor_replans_while_fresh(synced, github, replans, monkeypatch):
    pass_time(monkeypatch, 200)
    assert (synced.next().package.issues, github.asked(), replans) == ((3,), [], [])


def test_the_whole_plan_is_read_from_the_store_while_another_program_writes(synced, replans):
    with closing(Database(synced.store)) as other, other.writing():
        assert [package.id for package in synced.ready().packages] == ["wp-3", "wp-4", "wp-1", "wp-5"]
        assert synced.why(2).to_json()["blockedBy"][0]["issue"] == 1
    assert replans == []


@pytest.mark.parametrize(("seconds", "refresh"), [(301, False), (-3600, False), (0, True)])
def test_next_syncs_when_old_or_told_to_or_the_clock_went_back(synced, github, monkeypatch, seconds, refresh):
    github.close(3)
    pass_time(monkeypatch, seconds)
    assert synced.next(offline=True).package.issues == (3,)
    assert synced.next(refresh=refresh).package.issues == (4,)


@pytest.mark.parametrize(
    ("narrowing", "numbers"),
    [
        (Narrowing(), {1, 2, 3, 4, 5}),
        (Narrowing(labels=("ui",)), {2, 4, 5}),
        (Narrowing(labels=("Ui", "p3")), {2, 5}),
        (Narrowing(areas=("cart",)), {4}),
        (Narrowing(milestone="spring"), {5}),
        (Narrowing(assignee="@me"), {4}),
        (Narrowing(labels=("api",), milestone="Spring"), set()),
    ],
)
def test_next_is_the_first_ready_package_of_the_plan_that_qualifies(synced, narrowing, numbers):
    answer, plan = synced.next(narrowing), synced.plan()
    ready = [package for package in plan.ready if numbers & set(package.issues)]
    assert ([answer.package, *answer.then], answer.standing.among) == (ready[:4] or [None], len(ready))
    assert answer.issues.items() <= plan.issues.items()


def test_offline_with_nothing_stored_says_to_sync(workspace, github):
    with pytest.raises(StoreError, match="dsh-plan sync"):
        workspace.plan(offline=True)
    assert github.seen == []


def test_without_github_the_stored_plan_comes_with_its_age(synced, github, monkeypatch):
    github.fail(lambda seen: True, HANG_UP)
    pass_time(monkeypatch, 3 * 3600)
    assert "3 hours old. Cannot reach" in messages(synced.plan())["stale"]
    assert list(messages(synced.next())) == ["stale"]
    with pytest.raises(SyncError):
        synced.sync()


def test_without_github_and_a_store_there_is_no_plan(workspace, github):
    github.fail(lambda seen: True, HANG_UP)
    with pytest.raises(SyncError, match="Cannot reach"):
        workspace.plan()


def test_a_refused_token_is_not_hidden_behind_the_stored_plan(synced, github):
    github.token = "another"
    with pytest.raises(LoginError):
        synced.plan(refresh=True)


def test_a_first_sync_cut_short_says_why_and_what_is_missing(workspace, github):
    github[2].blockers, github.allowance = [github[1]], 3
    said = messages(workspace.plan())
    assert said["stale"] == "The first sync has not finished. GitHub's rate limit is used up. Try again in 30 minutes."
    assert "blockers" in said["partial-sync"]
    github.recover()
    assert workspace.next().warnings == ()


def test_the_stored_plan_will_do_while_another_sync_runs(synced, monkeypatch):
    monkeypatch.setattr("dsh_plan.workspace.refresh._SHORT_PATIENCE", 0)
    with sync_lock(synced.store, 0, list):
        assert "Another sync" in messages(synced.plan(refresh=True))["stale"]


def test_first_syncs_at_once_fetch_the_repo_once(workspace, github):
    def sync(_):
        with open_repo(SLUG) as own:
            return own.sync().new

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(sync, range(3))) == [0, 0, 5]


def test_the_store_can_be_written_during_every_request(workspace, github):
    def write(seen):
        with closing(Database(workspace.store, busy_seconds=0)) as database, database.writing():
            written.append(seen)

    written, github.intercept, github[2].blockers = [], write, [github[1]]
    github.say(1, "Blocked by other/lib#1")
    workspace.sync()
    assert written == github.seen


def test_changes_count_from_the_plan_last_shown(synced, github):
    synced.plan(mark_shown=True)
    github.open(6)
    synced.sync()
    assert [list(synced.plan(mark_shown=shown).changes.new) for shown in (False, True, True)] == [[6], [6], []]


def test_a_new_planner_replans_once(synced, replans, monkeypatch):
    monkeypatch.setattr("dsh_plan.workspace.stored_plan.PLANNER_VERSION", -1)
    assert synced.next() == synced.next()
    assert len(replans) == 1


def test_a_new_reader_reads_the_stored_texts_again(synced, github, monkeypatch):
    monkeypatch.setattr("dsh_plan.sync.rereading.READER_VERSION", -1)
    monkeypatch.setattr("dsh_plan.evidence.reading.read_body", lambda *given: Reading())
    assert (synced.next().summary.with_dependency, github.asked()) == (0, [])


def test_a_changed_setting_replans(synced, home):
    (home / "dsh-plan" / "config.yaml").write_text("holdLabels: [api]\n")
    with open_repo(SLUG) as reopened:
        assert reopened.next().package.issues == (4,)


def test_an_override_that_reached_only_the_copy_replans(synced):
    synced.close()
    earlier = synced.store.read_bytes()
    pin(synced)
    synced.store.write_bytes(earlier)
    assert synced.next().package.issues == (5,)


@pytest.mark.parametrize("table", ["sqlite_master", "meta", "items", "pages", "plan_issues"])
def test_damage_anywhere_is_moved_aside_and_the_plan_comes_back_with_its_pin(synced, table):
    pin(synced)
    before = synced.plan().packages
    synced.close()
    with closing(sqlite3.connect(synced.store)) as raw:
        page = dict(raw.execute("SELECT name, rootpage FROM sqlite_master")).get(table, 1)
        size = raw.execute("PRAGMA page_size").fetchone()[0]
    with synced.store.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xee" * size)
    plan = synced.plan(refresh=True)
    (aside,) = synced.store.parent.glob("*.damaged-*[0-9a-f]")
    assert str(aside) in messages(plan)["damaged-store"]
    assert (plan.packages, plan.overrides) == (before, PIN.marks)


@pytest.mark.parametrize(
    "harm",
    [
        "DROP TABLE comments",
        "ALTER TABLE items RENAME parent TO other",
        "UPDATE items SET fields = '{'",
        "UPDATE items SET fields = '{}'",
        "UPDATE items SET blockers = '[\"x\"]'",
        "UPDATE meta SET value = '7' WHERE key = 'sync'",
        "UPDATE plan_issues SET data = '{}'",
        "UPDATE plan_packages SET rank = '['",
        "UPDATE plan_packages SET rank = rank || ',7]'",
        "DELETE FROM meta WHERE key = 'plan_rest'",
    ],
)
def test_rows_that_make_no_sense_count_as_damage(synced, harm):
    with closing(sqlite3.connect(synced.store, isolation_level=None)) as raw:
        raw.execute(harm)
    # The stored plan is read until a sync, and the stored issues after one.
    plan = synced.plan(refresh="plan_" not in harm)
    assert (len(plan.issues), list(messages(plan))) == (5, ["damaged-store"])


def test_a_later_format_is_refused_before_any_request(synced, github):
    synced.close()
    with closing(sqlite3.connect(synced.store)) as raw:
        raw.execute("PRAGMA user_version = 77")
    with pytest.raises(StoreError, match="later dsh-plan"):
        synced.sync()
    assert github.asked() == []
