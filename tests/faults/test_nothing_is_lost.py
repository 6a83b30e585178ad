"""Whatever fails and whenever, the user's overrides stay, and the next sync gives the plan of a fresh store."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.github import HALF_A_BODY, HANG_UP
from tests.support.hub import SLUG, Answer

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It forks.")


@pytest.fixture(params=["a later sync", "a first sync"])
def requests(request, user, github, home, data, monkeypatch):
    """How many requests the sync takes. A first one has two pages, and only the copy of the overrides to go on."""
    if request.param == "a first sync":
        for number in range(100, 190):
            github.open(number)
        for path in data.glob("*/*"):
            if not path.name.endswith(".overrides.json"):
                path.unlink()
    github.asked()
    with monkeypatch.context() as patch:
        patch.setenv("DSH_PLAN_HOME", str(shutil.copytree(data, home / "counted")))
        user.run("sync")
    return len(github.asked())


def killed_at_each_step(user, data, *command):
    """The steps that the command takes, and the folder that a kill at each has left."""
    printed = user.shell(sys.executable, Path(__file__).with_name("killer.py"), data, *command, "-R", SLUG).out
    steps = json.loads(printed.splitlines()[-1])
    copies = list(data.parent.glob(f"{data.name}-*"))
    assert len(copies) == len(steps) + 1
    return steps, copies


def test_a_sync_may_be_killed_at_every_request_and_around_every_commit(user, data, requests, assert_recovers):
    steps, copies = killed_at_each_step(user, data, "sync")
    assert steps.count("request") == requests > 5
    assert steps.count("before commit to .db") == steps.count("after commit to .db") > 6
    assert "after commit to .index" in steps
    for copy in copies:
        assert_recovers(copy)


def test_a_change_that_is_killed_is_made_whole_or_not_at_all(user, data, assert_recovers):
    steps, copies = killed_at_each_step(user, data, "defer", 10, 11, "--offline")
    assert "after rename" in steps
    assert {tuple(assert_recovers(copy)) for copy in copies} == {(12,), (10, 11, 12)}


@pytest.mark.parametrize(
    "faults", [[Answer(502, {})], [HALF_A_BODY, Answer(200, b"<html>"), HANG_UP]], ids=["502", "garbled"]
)
def test_a_sync_may_fail_at_every_request(user, github, home, data, requests, assert_recovers, monkeypatch, faults):
    monkeypatch.setattr("dsh_plan.github.client._PAUSES", (0, 0))
    for last in range(requests):
        monkeypatch.setenv("DSH_PLAN_HOME", str(copy := shutil.copytree(data, home / f"copy-{last}")))
        github.seen.clear()
        github.fail(lambda seen, last=last: len(github.seen) > last, faults[last % len(faults)])
        status = user.run("sync", "-R", SLUG, status=None).status
        # The plan is whole without the closed issues.
        assert status == (github.seen[last].query.get("state") != "closed")
        github.recover()
        assert_recovers(copy)


def test_syncs_and_changes_at_once(user, data, assert_recovers):
    commands = [["sync"], ["sync", "--full"], ["plan"], *(["defer", str(number)] for number in (2, 4, 6))]
    callers = [subprocess.Popen([sys.executable, "-m", "dsh_plan", *words]) for words in commands]
    assert [caller.wait() for caller in callers] == [0] * 6
    assert assert_recovers(data) == [2, 4, 6, 12]


def test_a_locked_store_still_answers_next_and_names_the_lock_to_a_writer(user, data, assert_recovers, monkeypatch):
    monkeypatch.setattr("dsh_plan.store.database.Database.__init__.__defaults__", (0.1,))
    with closing(sqlite3.connect(next(data.rglob("*.db")), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "#12" in user.run("next", "--offline").out
        assert "locked" in user.run("clear", 12, status=1).err
    assert_recovers(data)
