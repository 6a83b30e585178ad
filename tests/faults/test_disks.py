"""A disk that is full or read-only gets one message, and a change is made whole or not at all."""

import os
import sys
from contextlib import closing

import pytest

from dsh_plan.store.database import Database
from tests.faults.disks import on_a_full_disk, read_only, snapshot

# From none to nearly enough, so that the command fails at a different write each time.
ROOMS = [0, 36_864, 53_248]


def assert_one_message(outcome):
    assert outcome.status == 1
    assert outcome.err.startswith("error: ")
    assert outcome.err.count("\n") == 1
    assert "disk" in outcome.err or "space" in outcome.err


@pytest.mark.parametrize("room", ROOMS)
def test_sync_on_a_full_disk(user, data, assert_recovers, room):
    assert_one_message(on_a_full_disk(user, data, "sync", room=room))
    assert_recovers(data)


@pytest.mark.parametrize("room", ROOMS)
def test_pins_on_a_full_disk_are_made_all_or_none(user, data, assert_recovers, room):
    outcome = on_a_full_disk(user, data, "pin", 2, 3, "--offline", room=room)
    if outcome.status or not room:
        assert_one_message(outcome)
    else:
        assert ("Pinned #2 and #3." in outcome.out, "could not be stored" in outcome.err) == (True, True)
    assert assert_recovers(data) == ([12] if outcome.status else [2, 3, 12])


@pytest.mark.parametrize(("place", "room"), [*(("data", room) for room in ROOMS), ("clone", 0), ("clone", 8192)])
def test_a_start_on_a_full_disk_is_made_whole_or_can_be_repeated(user, data, place, room):
    def started():
        packages = user.run("plan", "--offline", "--json").json["workPackages"]
        return [f"issues/{one['id']}" for one in packages if one["status"] == "in_progress"]

    user.git("commit", "--allow-empty", "-m", "Begin")
    outcome = on_a_full_disk(user, data if place == "data" else user.clone, "start", "--offline", room=room)
    if outcome.status or not room:
        assert (outcome.status, outcome.err[:7], outcome.err.count("\n")) == (1, "error: ", 1)
    if outcome.status:
        assert (started(), user.git("branch", "--show-current")) == ([], "main")
        user.run("start", "--offline")
    assert started() == [user.git("branch", "--show-current")]


def test_config_set_on_a_full_disk(user, home):
    user.run("config", "set", "maxPackageSize", 6)
    before = snapshot(home / "dsh-plan")
    assert_one_message(on_a_full_disk(user, home / "dsh-plan", "config", "set", "maxPackageSize", 7))
    assert snapshot(home / "dsh-plan") == before


@pytest.mark.parametrize(
    "command",
    ["lint --fix issues/a.md", "draft --title T --area a --size S -o issues/a.md --force", "install hooks"],
)
def test_files_in_a_clone_on_a_full_disk(user, command):
    user.write("issues/a.md", "# Title\n\n<!-- dsh-plan\nv: 1\nareas: cart\nsize: s\n-->\n")
    user.write(".git/hooks/pre-commit", "#!/bin/sh\n")
    before = snapshot(user.clone)
    outcome = on_a_full_disk(user, user.clone, *command.split())
    assert (outcome.status, "No space left" in outcome.out + outcome.err) == (1, True)
    assert snapshot(user.clone) == before


@pytest.mark.skipif(os.name != "posix", reason="It sets a POSIX limit.")
def test_a_limit_on_the_size_of_files_is_like_a_full_disk(user, github, data, assert_recovers):
    # Only the rows that differ are written, so the pin has to change many.
    for number in range(20, 220):
        github.open(number, f"Blocked by #{number - 1}" * (number > 20))
    user.run("sync")
    limited = ["sh", "-c", 'ulimit -f 80; exec "$@"', "sh", sys.executable, "-B", "-m", "dsh_plan"]
    assert "could not be stored" in user.shell(*limited, "pin", "219").err
    github.update(20, body="Long. " * 10_000)
    assert_one_message(user.shell(*limited, "sync", status=1))
    assert assert_recovers(data) == [12, 219]


@pytest.mark.parametrize("command", ["sync", "pin 2", "done 2", "start --offline"])
@pytest.mark.parametrize("pattern", ["*", "github.com", "*.db"])
def test_a_read_only_data_folder_refuses_a_change(user, data, command, pattern):
    before = snapshot(data)
    with read_only(*data.rglob(pattern)) as bound:
        message = user.shell(*bound, sys.executable, "-m", "dsh_plan", *command.split(), status=1).err
    assert (message.count("\n"), "read-only" in message, "DSH_PLAN_HOME" in message) == (1, True, True)
    assert (snapshot(data), user.git("branch", "--show-current")) == (before, "main")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("next --refresh", "Next: wp-12"),
        ("plan", "[stale]"),
        ("ready", "wp-12"),
        ("why 2", "Blocked by #1"),
        ("graph", "Job 2"),
        ("similar Job", "Job 1"),
    ],
)
def test_a_read_only_data_folder_can_be_read_though_its_plan_is_out_of_date(user, data, command, words):
    user.run("config", "set", "maxPackageSize", 6)
    next(data.glob("*/*.index")).unlink()
    before = snapshot(data)
    with read_only(data, *data.rglob("*")) as bound:
        outcome = user.shell(*bound, sys.executable, "-m", "dsh_plan", *command.split())
    assert words in outcome.out + outcome.err
    assert snapshot(data) == before


@pytest.mark.parametrize("writer_stays", [False, True])
def test_a_reader_that_cannot_write_follows_a_writer(data, monkeypatch, writer_stays):
    store = next(data.glob("*/*.db"))
    with closing(Database(store)) as writer, closing(Database(store)) as reader:
        for value in (1, 2):
            with writer.writing():
                writer.set("key", value)
            if not writer_stays:
                writer.close()
            with monkeypatch.context() as patch:
                patch.setattr("dsh_plan.store.database.is_read_only", lambda store: True)
                with reader.reading():
                    assert (reader.read_only, reader.get("key")) == (True, value)
