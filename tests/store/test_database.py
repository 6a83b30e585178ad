import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from dsh_plan.errors import StoreError, SyncError
from dsh_plan.model import Repo
from dsh_plan.store.database import Database, StoreDamaged, decoding, store_path
from dsh_plan.store.layout import MIGRATIONS
from dsh_plan.store.lock import sync_lock


@pytest.fixture
def path(tmp_path):
    return store_path(tmp_path / "data", Repo("octo", "shop.js"))


def put(path, value, **options):
    with closing(Database(path, **options)) as database, database.writing():
        database.set("key", value)


def get(path, **options):
    with closing(Database(path, **options)) as database, database.reading():
        return database.get("key")


def test_a_store_is_named_after_its_host_and_repo(tmp_path):
    repo = Repo("octo", "shop", "example.com:8443")
    assert store_path(tmp_path, repo) == tmp_path / "example.com_8443" / "octo__shop.db"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_only_the_owner_can_read_the_store_and_the_files_beside_it(path, tmp_path):
    with closing(Database(path)) as database, database.writing(), sync_lock(path, 0, list):
        modes = {file.name: file.stat().st_mode & 0o077 for file in tmp_path.rglob("*")}
    assert {path.name, f"{path.name}-wal"} <= modes.keys()
    assert set(modes.values()) == {0}


def test_a_write_that_fails_leaves_nothing(path):
    def write_and_fail():
        with closing(Database(path)) as database, database.writing():
            database.set("key", "half")
            raise KeyboardInterrupt

    put(path, "whole")
    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    assert get(path) == "whole"


def test_an_earlier_format_is_migrated(path, monkeypatch):
    put(path, "old")
    monkeypatch.setattr("dsh_plan.store.database.MIGRATIONS", (*MIGRATIONS, ("UPDATE meta SET value = value || ' '",)))
    assert (get(path), get(path)) == ("old", "old")
    with closing(sqlite3.connect(path)) as raw:
        assert raw.execute("SELECT value FROM meta").fetchall() == [('"old" ',)]


def test_a_later_format_is_refused_untouched(path):
    put(path, 1)
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("PRAGMA user_version = 77")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=r"format 77.*Upgrade"):
        put(path, 2)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_each_damaged_file_is_kept_where_the_message_says(path):
    put(path, 1)
    for junk in (b"first" * 500, b"second" * 500):
        path.write_bytes(junk)
        with pytest.raises(StoreDamaged) as caught:
            get(path)
        assert [file.read_bytes() for file in path.parent.iterdir() if f"{file}." in str(caught.value)] == [junk]
        assert get(path) is None


def test_a_parameter_that_sqlite_refuses_is_not_taken_for_damage(path):
    put(path, "kept")
    with closing(Database(path)) as database, pytest.raises(UnicodeEncodeError), database.reading(), decoding():
        database.get("\udcff")
    assert get(path) == "kept"


def test_a_locked_store_can_be_read_and_names_the_lock_to_a_writer(path):
    put(path, 1)
    with closing(Database(path)) as holder, holder.writing():
        assert get(path) == 1
        with pytest.raises(StoreError, match="locked"):
            put(path, 2, busy_seconds=0.01)


@pytest.mark.parametrize("level", [0, 1])
def test_a_file_in_the_place_of_a_folder_is_named(path, level):
    path.parents[level].parent.mkdir(exist_ok=True)
    path.parents[level].write_text("in the way")
    with pytest.raises(StoreError, match=r"is not a folder.*DSH_PLAN_HOME"):
        get(path)


def test_one_sync_runs_at_a_time(path):
    with sync_lock(path, 0, list), pytest.raises(SyncError, match="Another sync"), sync_lock(path, 0, list):
        pass
    waited = []
    with sync_lock(path, 1, lambda: waited.append(True)):
        assert not waited


WRITER = """
import sys
from dataclasses import replace
from pathlib import Path
from dsh_plan.backlog import Override
from dsh_plan.store.database import Database
from dsh_plan.store.overrides import read_overrides, write_overrides

database = Database(Path(sys.argv[1]))
print(flush=True)
for number in sys.stdin.read().split():
    with database.writing():
        old = read_overrides(database)
        write_overrides(database, replace(old, marks=(*old.marks, Override(int(number), "pin"))))
"""


def test_processes_that_create_and_write_the_store_at_once_lose_nothing(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes) for _ in range(4)]
    for first, writer in enumerate(writers):
        writer.stdout.readline()
        writer.stdout.close()
        writer.stdin.write(" ".join(map(str, range(first, 20, 4))))
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(120) for writer in writers] == [0] * 4
    with closing(Database(path)) as database, database.reading():
        assert sorted(mark["issue"] for mark in database.get("overrides")["marks"]) == list(range(20))


def test_the_read_only_mode_neither_makes_nor_changes_nor_moves_the_store(path):
    with pytest.raises(StoreError, match="Cannot open"):
        put(path, 1, read_only=True)
    assert not path.parent.exists()
    put(path, 1)
    with pytest.raises(StoreError):
        put(path, 2, read_only=True)
    assert get(path) == 1
    path.write_bytes(junk := b"junk" * 500)
    with pytest.raises(StoreError, match="is damaged"):
        get(path, read_only=True)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], junk)
