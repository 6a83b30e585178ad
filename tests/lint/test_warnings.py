"""The warnings that come from the checkout, the settings and the stored issues."""

import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from dsh_plan.drafts.front_matter import read_draft
from dsh_plan.drafts.ledger import key_of
from dsh_plan.lint.pipeline import lint
from dsh_plan.model import Repo
from dsh_plan.settings.places import data_folder, ledger_path
from tests.support.drafts import BAD, GOOD, GOOD_BLOCK

TITLE = "Coupon codes are rejected at checkout"
DUPLICATE = f"# Checkout rejects coupon codes\n\n{GOOD_BLOCK}"
FROM_THE_STORE = DUPLICATE.replace("[cart]", "[crat]").replace("-->", "dependsOn: [2, 90]\n-->")


def having(line, text=GOOD):
    return text.replace("-->", f"{line}\n-->")


def findings(user, text, *flags, status=0):
    user.write("issues/a.md", text)
    return user.run("lint", "--json", "issues/a.md", *flags, status=status).json["files"][0]["findings"]


def rules(user, text, *flags, status=0):
    return [finding["rule"] for finding in findings(user, text, *flags, status=status)]


@pytest.fixture
def store(user, github):
    github.open(1, GOOD_BLOCK, title=TITLE)
    github.open(3, is_pull=True)
    github.open(4, title="注文履歴をCSVで書き出せない")
    user.run("sync")
    return next(data_folder().rglob("*.db"))


def test_before_the_first_sync_the_stored_rules_are_silent_and_nothing_is_made(user, github):
    assert rules(user, FROM_THE_STORE, "--strict") == []
    assert (data_folder().exists(), github.seen) == (False, [])


def test_after_a_sync_they_speak_without_a_request_or_a_heavy_import(user, github, store):
    seen = len(github.seen)
    user.write("issues/a.md", having("files: [a]", FROM_THE_STORE))
    outcome = user.run_apart("lint", env={"PYTHONPROFILEIMPORTTIME": "1"})
    found = set(re.findall(r"\[([a-z]+-[a-z]+)\]$", outcome.out, re.MULTILINE))
    assert found >= {"similar-issue", "unknown-area", "closed-dependency", "unknown-dependency"}
    assert not {"requests", "git"} & set(re.findall(r"\| +(\w+)", outcome.err))
    assert len(github.seen) == seen


def test_an_open_pull_request_is_open_and_an_issue_that_has_closed_is_still_known(user, github, store):
    github.wait()
    github.close(4)
    user.run("sync")
    found = findings(user, having("dependsOn: [1, 3, 4, 5]"))
    assert [(one["column"], one["rule"]) for one in found] == [(19, "closed-dependency"), (22, "unknown-dependency")]


def test_half_a_first_sync_says_nothing_of_dependencies(user, store):
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("UPDATE meta SET value = json_set(value, '$.listed_at', NULL) WHERE key = 'sync'")
    assert rules(user, having("dependsOn: [2, 90]")) == []


def test_the_vocabulary_is_the_setting_and_the_stored_areas(user, store):
    user.write(".dsh-plan.yaml", "areas: [Shipping, 請求、検索]")
    near, far = findings(user, GOOD.replace("[cart]", "[cart, shipping, 検索, shiping, analytics]"))
    assert 'did you mean "shipping"?' in near["message"]
    assert 'the nearest is "cart"' in far["message"]


def test_a_duplicate_is_shown_at_the_title_in_any_script(user, store):
    (found,) = findings(user, f"---\ntitle: 注文履歴をCSVで書き出したい\n---\n{GOOD_BLOCK}")
    assert (found["line"], found["column"], found["rule"]) == (2, 8, "similar-issue")
    assert "#4" in found["message"]


def test_neighbouring_work_a_dependency_and_the_drafts_own_issue_are_no_duplicates(user, store):
    assert rules(user, f"# Show the delivery date at checkout\n\n{GOOD_BLOCK}") == []
    assert rules(user, having("dependsOn: [1]", DUPLICATE)) == []
    assert rules(user, DUPLICATE) == ["similar-issue"]
    key = key_of(read_draft(DUPLICATE, "issues/a.md"))
    user.write(ledger_path(data_folder(), Repo("octo", "shop")), f"1 {key.path} {key.mark}\n")
    assert rules(user, DUPLICATE) == []


@pytest.mark.parametrize("start", ["", "---\ntitle: never closed\n"])
def test_a_text_with_no_readable_title_is_compared_all_the_same(user, store, start):
    assert rules(user, f"{start}{TITLE}\n\n{GOOD_BLOCK}", status=None)[1:] == ["similar-issue"]


def test_a_damaged_store_is_named_left_in_place_and_fails_nothing(user, store):
    user.write(".dsh-plan.yaml", "areas: [shipping]")
    store.write_bytes(b"noise" * 500)
    before = sorted(store.parent.iterdir())
    outcome = user.run("lint", "--strict", user.write("a.md", FROM_THE_STORE))
    assert (outcome.out, str(store) in outcome.err) == ("", True)
    assert (store.read_bytes(), sorted(store.parent.iterdir())) == (b"noise" * 500, before)


def test_a_locked_store_fails_nothing(user, store):
    with closing(sqlite3.connect(store, isolation_level=None)) as other:
        other.execute("PRAGMA locking_mode = EXCLUSIVE")
        other.execute("BEGIN EXCLUSIVE")
        assert rules(user, FROM_THE_STORE, "--strict") == []


def test_many_drafts_ask_git_and_the_store_as_often_as_one(user, store, monkeypatch):
    calls = []
    for module, name in ((subprocess, "run"), (sqlite3, "connect")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, real=real, **more: calls.append(1) or real(*given, **more))
    counts = []
    for drafts in (1, 20):
        for number in range(drafts):
            user.write(f"issues/{number}.md", having("files: [a]", FROM_THE_STORE))
        calls.clear()
        assert user.run("lint").out.count("[similar-issue]") == drafts
        counts.append(len(calls))
    assert counts[0] == counts[1] > 0


def test_paths_count_from_the_root_and_an_untracked_file_is_no_typo(user, monkeypatch):
    user.write("lib/order.go", "")
    user.git("add", ".")
    text = having("files: [lib/orders.go]")
    monkeypatch.chdir(user.write("issues/a.md", text).parent)
    assert 'did you mean "lib/order.go"?' in user.run("lint").out
    user.write("lib/orders.go", "")
    assert user.run("lint").out == ""


def test_japanese_paths_are_compared_and_fixed_in_an_ascii_locale(user):
    user.write("資料/order.md", "")
    user.git("add", ".")
    user.write("issues/かご.md", having("files: 資料/oder.md"))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (file,) = user.run_apart("lint", "--fix", "--json", env=ascii_only).json["files"]
    assert file["fixed"]
    assert 'did you mean "資料/order.md"?' in file["findings"][0]["message"]


def test_a_block_with_an_error_gets_the_warnings_of_its_other_values(user, store):
    text = having("dependsOn: [0, 2]", BAD)
    assert rules(user, text, status=1) == ["invalid-value", "invalid-value", "closed-dependency"]


@pytest.mark.parametrize(
    ("level", "flags", "status", "severities"),
    [
        ("warning", [], 0, ["warning"]),
        ("warning", ["--strict"], 1, ["warning"]),
        ("off", ["--strict"], 0, []),
        ("error", [], 1, ["error"]),
    ],
)
def test_the_rules_setting_grades_a_warning_and_the_block_stays_in_use(user, level, flags, status, severities):
    user.write(".dsh-plan.yaml", f"rules:\n  size-large: {level}\n")
    user.write("issues/a.md", GOOD.replace("size: S", "size: L"))
    (file,) = user.run("lint", "--json", *flags, status=status).json["files"]
    assert ([one["severity"] for one in file["findings"]], file["block"]["size"]) == (severities, "L")


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("size: S", "size: s", (6, 7), '"size: S" here'),
        ("size: S", "size: S  ", (6, 8), "no space at the end"),
        ("size: S", "\nsize: S", (6, 1), "no blank line"),
        ("size: S", " size: S", (6, 1), "no indent"),
        ("<!-- ", "<!--", (3, 5), '"<!-- dsh-plan" here'),
    ],
)
def test_non_canonical_names_the_first_difference(user, old, new, place, words):
    (found,) = findings(user, GOOD.replace(old, new))
    assert (found["line"], found["column"]) == place
    assert words in found["message"]


def test_given_contents_get_every_rule_under_their_paths(user, store):
    run = lint(staged=[("issues/a.md", b"# Idea\n"), ("notes.md", b"# Idea\n"), ("b.md", DUPLICATE.encode())])
    assert [[one.rule for one in report.findings] for report in run.reports] == [
        ["missing-block"],
        [],
        ["similar-issue"],
    ]
