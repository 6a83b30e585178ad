import re
import sqlite3
from contextlib import closing

import pytest

from tests.support.hub import SLUG


@pytest.fixture
def rules(hook):
    return lambda text, status=0: re.findall(r" \[([a-z-]+)\]$", hook(f"Work\n\n{text}\n", status).out, re.MULTILINE)


@pytest.mark.parametrize(
    "text",
    [
        "Closes #1, #2",
        "fixes: #1 #2",
        "Resolved #1 and #2",
        "Fix #1, #2, and #3",
        "Closes #1 & GH-2",
        "Closes #1,\n  #2",
        "Closes #1\nand #2",
        "Closes #1、#2",
        "Closes acme/parts#1, #2",
        f"Closes https://github.com/{SLUG}/issues/1, https://github.com/{SLUG}/issues/2",
    ],
)
def test_a_list_after_one_closing_word_is_warned_of_even_with_no_store(rules, home, text):
    assert rules(text) == ["closes-list"]
    assert not (home / "dsh-plan").exists()


@pytest.mark.parametrize(
    "text",
    [
        "Closes #1, closes #2",
        "Closes #1, #2\n\nFixes #2",
        "Closes #1, #1",
        "Fix #1 (#2)",
        "Closes #1. #2 is next",
        "Closes #1, see #2, #3",
        "Closes #1, PR #2 has the rest",
        "Closes #1\n\n#2",
        "Refs #1, #2",
        "Add prefixes #1, #2",
        "# Closes #1, #2",
    ],
)
def test_what_is_no_such_list_passes(rules, text):
    assert rules(text) == []


def test_the_warning_points_at_what_stays_open_and_spells_the_remedy(hook):
    printed = hook("Work\n\nFixes #1, #2, #3\n").out
    assert "MESSAGE:3:11: warning" in printed
    assert '"Closes #1, closes #2, closes #3"' in printed


def test_a_blocked_issue_is_warned_of_unless_its_blockers_close_too(planned, rules, hook):
    assert "#2 waits for #1," in hook("Closes #2").out
    assert rules(f"RESOLVES: {SLUG.upper()}#2, and fixes #2") == ["closes-blocked"]
    assert rules("Closes #2\nCloses #1") == rules("Closes acme/parts#2") == rules("Closes #77") == []
    assert rules("Closes #2, #1") == ["closes-blocked", "closes-list"]
    assert "#3 waits for acme/parts#9," in hook("Closes #3, closes #1").out
    assert rules("Closes #3, closes #1, closes acme/parts#9") == []


def test_a_renamed_repo_answers_to_both_names(planned, github, rules):
    github.rename("acme/store")
    planned.run("sync", "--full")
    assert rules("Closes acme/store#2") == rules(f"Closes {SLUG}#2") == ["closes-blocked"]


def test_an_issue_outside_the_started_package_is_warned_of_on_its_branch_only(started, rules):
    assert rules("Closes #4, closes #5, closes acme/parts#1") == []
    assert rules("Closes #1") == rules("Closes #77") == ["closes-unplanned"]
    started.git("switch", "main")
    assert rules("Closes #1") == []


def test_an_issue_that_has_closed_still_belongs_to_its_branch(started, github, rules):
    github.wait()
    github.close(4)
    started.run("sync")
    assert rules("Closes #4") == []


def test_a_package_started_with_no_branch_counts_in_its_work_tree_until_done(planned, rules):
    planned.run("start", 4, "--offline", "--no-branch")
    assert rules("Closes #1") == ["closes-unplanned"]
    planned.run("done", 4)
    assert rules("Closes #1") == []


def test_a_claim_counts_even_if_the_stored_plan_is_behind_it(planned, store, rules):
    before = store.read_bytes()
    planned.run("start", 4, "--offline")
    store.write_bytes(before)
    assert rules("Closes #1") == ["closes-unplanned"]
    assert store.read_bytes() == before


def test_the_rules_setting_silences_a_warning_or_makes_it_stop_the_commit(started, rules):
    started.write(".dsh-plan.yaml", "rules:\n  closes-blocked: off\n  closes-list: off\n")
    assert rules("Closes #2, #3") == ["closes-unplanned"]
    started.write(".dsh-plan.yaml", "rules: {closes-unplanned: error}")
    assert rules("Closes #1", status=1) == ["closes-unplanned"]


@pytest.mark.parametrize("settings", ["[", "rules: 3", "rules: {closes-list: [a]}"])
def test_broken_settings_leave_a_warning_a_warning(user, rules, settings):
    user.write(".dsh-plan.yaml", settings)
    assert rules("Closes #1, #2") == ["closes-list"]


def run_sql(statement):
    def harm(store):
        with closing(sqlite3.connect(store, isolation_level=None)) as connection:
            connection.execute(statement)

    return harm


HARMS = {
    "missing": lambda store: store.unlink(),
    "empty": lambda store: store.write_bytes(b""),
    "noise": lambda store: store.write_bytes(b"noise" * 2000),
    "cut short": lambda store: store.write_bytes(store.read_bytes()[:9000]),
    "later format": run_sql("PRAGMA user_version = 99"),
    "no table": run_sql("DROP TABLE plan_issues"),
    "bad row": run_sql("UPDATE plan_issues SET data = '[]'"),
    "bad state": run_sql("UPDATE meta SET value = '7'"),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_store_that_cannot_be_read_fails_nothing_and_is_left_as_it_is(store, rules, harm):
    HARMS[harm](store)
    before = {path: path.read_bytes() for path in store.parent.iterdir()}
    assert rules("Closes #2, #3") == ["closes-list"]
    assert {path: path.read_bytes() for path in store.parent.iterdir()} == before


def test_a_writer_does_not_hold_up_the_hook_and_a_full_lock_fails_nothing(store, rules):
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert rules("Closes #2") == ["closes-blocked"]
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("BEGIN EXCLUSIVE")
        assert rules("Closes #2") == []
