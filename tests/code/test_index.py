"""The cache of the clone, in every state and for every kind of clone."""

import sqlite3
import sys
from contextlib import closing

import pytest

from dsh_plan.code import building, search
from dsh_plan.code.search import FileSearch, index_path
from tests.faults.disks import read_only
from tests.support.hub import SLUG

BOTH = ["shop/invoice.py", "shop/mailer.py"]


@pytest.fixture
def ask(shop, repo):
    """The paths for a text that matches one file's path and another's history. `read` has what had to be indexed."""

    def ask(folder=shop.clone, **options):
        ask.read = {}
        files = FileSearch(repo, folder, lambda stage, done, total: ask.read.update({stage: total}), **options)
        return sorted(one.path for one in files.likely("Invoices bounce"))

    return ask


def test_only_what_is_new_is_read_and_worktrees_share_it(shop, ask, commit, home):
    assert (ask(), ask.read) == (BOTH, {"commits": 2, "files": 3})
    assert (ask(), ask.read) == (BOTH, {})
    shop.git("worktree", "add", "--detach", home / "other")
    assert (ask(home / "other" / "shop"), ask.read) == (BOTH, {})
    commit({"a.py": "invoice"})
    assert (ask(), ask.read) == (["a.py", *BOTH], {"commits": 1, "files": 1})
    assert shop.git("status", "--porcelain", "--ignored") == ""


def test_another_branch_leaves_no_trace_in_the_answer(shop, ask, commit):
    commit({"shop/lookup.js": "invoice"}, "Bounce")
    assert "shop/lookup.js" in ask()
    shop.git("switch", "--detach", "HEAD~")
    assert (ask(), ask.read) == (BOTH, {"files": 1})


def test_with_no_patience_nothing_is_built_and_the_last_index_answers(shop, repo, ask, commit):
    assert (ask(patience=0), FileSearch(repo, shop.clone, patience=0).is_ready) == ([], False)
    assert not index_path(repo).exists()
    ask()
    commit({"a.py": "invoice"})
    assert (ask(patience=0), ask.read) == (BOTH, {})
    assert (ask(patience=1e-9), ask.read) == (BOTH, {})


def test_an_interrupted_build_keeps_what_it_has_done(shop, repo, ask):
    def interrupt(stage, done, total):
        if stage == "files":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        FileSearch(repo, shop.clone, interrupt).likely("Invoices")
    assert (ask(), ask.read) == (BOTH, {"files": 3})


def test_small_batches_give_the_same_answer(ask, monkeypatch):
    monkeypatch.setattr(building, "_COMMITS_AT_ONCE", 1)
    monkeypatch.setattr("dsh_plan.code.clone._BYTES_AT_ONCE", 1)
    assert ask() == BOTH


@pytest.mark.parametrize(
    "damage",
    [
        b"not a database" * 100,
        b"",
        "PRAGMA user_version = 99",
        "DROP TABLE postings",
        "UPDATE views SET lengths = x'00'",
        "UPDATE postings SET entries = x'00'",
        "UPDATE postings SET entries = 7",
        "DELETE FROM documents",
    ],
    ids=lambda damage: str(damage)[:30],
)
def test_a_damaged_index_is_built_again(repo, ask, damage):
    ask()
    if isinstance(damage, bytes):
        index_path(repo).write_bytes(damage)
    else:
        with closing(sqlite3.connect(index_path(repo))) as connection:
            connection.executescript(damage)
    assert ask(patience=0) == []
    assert ask() == BOTH
    assert (ask(), ask.read) == (BOTH, {})


@pytest.mark.parametrize(("lock", "files"), [("IMMEDIATE", 1), ("EXCLUSIVE", 4)])
def test_a_locked_index_is_done_without_and_left_alone(repo, ask, commit, monkeypatch, lock, files):
    monkeypatch.setattr(search, "_BUSY_SECONDS", 0)
    ask()
    commit({"a.py": "invoice"})
    with closing(sqlite3.connect(index_path(repo))) as connection:
        connection.execute(f"BEGIN {lock}")
        assert (ask(), ask.read["files"]) == (["a.py", *BOTH], files)
    assert ask(patience=0) == BOTH


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_read_only_index_is_done_without(shop, repo, ask, commit, is_damaged):
    ask()
    path = index_path(repo)
    path.write_bytes(before := path.read_bytes()[: 5000 if is_damaged else None])
    commit({"coupon.py": "coupon"})
    draft = ("draft", "--title", "Coupons", "--area", "tax", "--size", "S", "--json")
    with read_only(path.parent, path) as bound:
        outcome = shop.shell(*bound, sys.executable, "-m", "dsh_plan", *draft)
    assert [one["path"] for one in outcome.json["likelyFiles"]] == ["coupon.py"]
    assert (outcome.err, path.read_bytes()) == ("", before)


def test_a_data_folder_that_cannot_be_made_is_no_error(ask, home):
    (home / "dsh-plan").write_text("")
    assert ask() == BOTH


def test_an_index_full_of_old_blobs_starts_afresh(ask, commit, monkeypatch):
    monkeypatch.setattr(search, "_SPARE_BLOBS", -3)
    ask()
    commit({"shop/lookup.js": "other"})
    assert (ask(), ask.read) == (BOTH, {"commits": 3, "files": 3})


@pytest.mark.parametrize(
    ("flags", "paths"),
    [
        (["--depth=1"], BOTH[:1]),
        (["--filter=blob:none"], BOTH),
        (["--filter=blob:none", "--sparse"], BOTH),
        (["--filter=tree:0"], BOTH[:1]),
    ],
)
def test_a_shallow_or_partial_clone_starts_no_fetch(shop, ask, home, monkeypatch, flags, paths):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", *flags, shop.clone.as_uri(), home / "part")
    monkeypatch.setenv("GIT_TRACE", str(home / "trace"))
    assert ask(home / "part") == paths
    assert "git ls-tree" in (home / "trace").read_text()
    assert " fetch " not in (home / "trace").read_text()


def test_deepening_a_shallow_clone_brings_its_history_in(shop, ask, home):
    shop.git("clone", "--depth=1", shop.clone.as_uri(), home / "part")
    assert ask(home / "part") == BOTH[:1]
    shop.git("fetch", "--unshallow", cwd=home / "part")
    assert ask(home / "part") == BOTH


def test_a_lost_blob_leaves_its_file_to_be_found_by_path(shop, ask):
    blob = shop.git("rev-parse", "HEAD:shop/invoice.py")
    (shop.clone / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert ask() == BOTH


def test_there_are_none_without_a_commit_or_a_clone_of_this_repo(shop, repo, ask, home):
    shop.git("init", home / "empty")
    shop.git("remote", "set-url", "origin", f"https://github.com/{SLUG}-other")
    assert [ask(folder) for folder in (home, home / "empty", home / "gone", shop.clone)] == [[]] * 4
    assert not index_path(repo).exists()
