"""Whatever fails and whenever, the user's overrides stay, and the next sync gives the plan of a fresh store."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count

import pytest

from tests.support.backlogs import block
from tests.support.github import HALF_A_BODY
from tests.support.hub import Answer

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It forks, and sets POSIX limits.")

# Runs a command on one copy of the data folder after another, and kills it one step later each time, until it
# survives. A step is the moment before or after a commit, or before a request.
KILLER = """
import itertools, os, shutil, signal, sqlite3, sys
import requests
import dsh_plan.planner.build, dsh_plan.sync.run, dsh_plan.workspace.repo
from dsh_plan.cli import main

kind, source, *command = sys.argv[1:]

def step():
    if next(steps) == last:
        os.kill(os.getpid(), signal.SIGKILL)

class Connection(sqlite3.Connection):
    def execute(self, sql, *values):
        is_step = kind == "commit" and sql == "COMMIT" and self.total_changes != getattr(self, "saved", 0)
        is_step and step()
        cursor = super().execute(sql, *values)
        if is_step:
            self.saved = self.total_changes
            step()
        return cursor

connect, send = sqlite3.connect, requests.Session.send
sqlite3.connect = lambda *values, **options: connect(*values, factory=Connection, **options)
requests.Session.send = lambda *values, **options: (kind == "request" and step(), send(*values, **options))[1]
for last in itertools.count(1):
    steps = itertools.count(1)
    os.environ["DSH_PLAN_HOME"] = shutil.copytree(source, f"{source}-{last}")
    if not os.fork():
        main(command)
    if os.wait()[1] != signal.SIGKILL:
        break
"""


@pytest.fixture
def data(user, github, home):
    """The data folder, with a pin in it, and with changes of every kind waiting on GitHub."""
    for number in range(1, 13):
        github.open(number, block(files=[f"part{number % 4}.py"]))
    github.say(2, "Blocked by #1")
    github.wait()
    user.run("pin", 12)
    github.wait()
    github.update(3, blockers=[github[4], github.open(1, repo="octo/lib")])
    github.say(5, "Blocked by #6 and octo/lib#2")
    github.update(7, parent=github[8])
    github.update(8)
    github.close(1)
    github.delete(9)
    github.wait()
    return home / "dsh-plan"


@pytest.fixture
def assert_recovers(user, home, data, monkeypatch):
    def plan(folder, *flags):
        monkeypatch.setenv("DSH_PLAN_HOME", str(folder))
        return user.run("plan", "--json", *flags).json

    fresh = plan(home / "fresh")["issues"]
    monkeypatch.setenv("DSH_PLAN_HOME", str(data))

    def check(folder):
        assert 12 in [row["issue"] for row in plan(folder, "--offline")["overrides"]]
        assert plan(folder)["issues"] == fresh
        assert not list(folder.rglob("*.damaged*"))

    return check


@pytest.mark.parametrize(("kind", "at_least"), [("request", 7), ("commit", 20)])
def test_a_sync_may_be_killed_at_any_step(user, home, data, assert_recovers, kind, at_least):
    user.shell(sys.executable, "-c", KILLER, kind, data, "sync")
    copies = list(home.glob("dsh-plan-*"))
    assert len(copies) > at_least
    for copy in copies:
        assert_recovers(copy)


def test_a_change_that_is_killed_is_made_whole_or_not_at_all(user, home, data, assert_recovers):
    user.shell(sys.executable, "-c", KILLER, "commit", data, "defer", 10, 11)
    for copy in home.glob("dsh-plan-*"):
        assert_recovers(copy)
        assert [row["issue"] for row in user.run("plan", "--json").json["overrides"]] in ([12], [10, 11, 12])


@pytest.mark.parametrize("fault", [Answer(502, {}), HALF_A_BODY, Answer(200, b"<html>")], ids=["502", "cut", "html"])
def test_a_sync_may_fail_at_any_request(user, github, home, data, assert_recovers, monkeypatch, fault):
    monkeypatch.setattr("dsh_plan.github.client._PAUSES", (0, 0))
    for last in count():
        monkeypatch.setenv("DSH_PLAN_HOME", str(copy := shutil.copytree(data, home / f"copy-{last}")))
        github.seen.clear()
        github.intercept = lambda seen, last=last: fault if len(github.seen) > last else None
        status = user.run("sync", status=None).status
        github.intercept = lambda seen: None
        assert_recovers(copy)
        if status == 0:
            break
    assert last > 6


def test_syncs_and_changes_at_once(user, data, assert_recovers):
    commands = [["sync"], ["sync", "--full"], ["plan"], *(["defer", str(number)] for number in (2, 4, 6))]
    callers = [subprocess.Popen([sys.executable, "-m", "dsh_plan", *words]) for words in commands]
    assert [caller.wait() for caller in callers] == [0] * 6
    assert_recovers(data)
    assert [row["issue"] for row in user.run("plan", "--json").json["overrides"]] == [2, 4, 6, 12]


@pytest.mark.parametrize("command", [["sync"], ["defer", "12"]])
@pytest.mark.parametrize("blocks", [0, 80])
def test_a_disk_with_no_room_gets_one_message(user, data, assert_recovers, command, blocks):
    # No file may grow past the limit, which is as near to a full disk as a test can come without mounting one.
    limited = ["sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh", sys.executable, "-B", "-m", "dsh_plan"]
    message = user.shell(*limited, *command, status=1).err
    assert message.startswith("error: Cannot ")
    assert (message.count("\n"), "disk" in message) == (1, True)
    assert_recovers(data)


@pytest.mark.parametrize("command", ["sync", "pin 2"])
def test_a_read_only_data_folder_gets_one_message(user, data, assert_recovers, command):
    bound_by_modes = (
        ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    )
    if bound_by_modes and (not shutil.which("setpriv") or user.shell(*bound_by_modes, "true", status=None).status):
        pytest.skip("Root cannot give up its right to write anywhere.")
    user.shell("chmod", "-R", "u-w", data)
    message = user.shell(*bound_by_modes, sys.executable, "-m", "dsh_plan", *command.split(), status=1).err
    assert (message.count("\n"), "DSH_PLAN_HOME" in message) == (1, True)
    user.shell("chmod", "-R", "u+w", data)
    assert_recovers(data)


def test_a_locked_store_still_answers_next_and_names_the_lock_to_a_writer(user, data, assert_recovers, monkeypatch):
    monkeypatch.setattr("dsh_plan.store.database.Database.__init__.__defaults__", (0.1,))
    with closing(sqlite3.connect(next(data.rglob("*.db")), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "#12" in user.run("next", "--offline").out
        assert "locked" in user.run("clear", 12, status=1).err
    assert_recovers(data)
