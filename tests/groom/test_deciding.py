"""Rulings, the review, and the other faces of the findings."""

import os
import subprocess
import sys

import pytest

from dsh_plan.mcp.server import call
from tests.support.programs import write_script

pytestmark = pytest.mark.usefixtures("three_stale")


def test_an_issue_has_one_finding_and_the_surest_come_first(gardener, github):
    github.open(4, "Fixes #3", is_pull=True)
    github.end(4, merged=True)
    assert list(gardener.found().items()) == [(3, "probably-done"), (1, "stale"), (2, "stale")]
    assert gardener.found("--kind", "probably-done") == {3: "probably-done"}


def test_a_fresh_duplicate_keeps_its_original_from_being_stale(gardener, github):
    github.open(4, title="Sell gift cards")
    assert gardener.found() == {4: "duplicate", 1: "stale", 3: "stale"}


def test_a_duplicate_that_another_sync_brings_meanwhile_waits_for_the_next_run(gardener, github, user, monkeypatch):
    def sync_meanwhile(*_):
        github.open(4, title="Sell gift cards")
        user.run_apart("sync")

    with monkeypatch.context() as patch:
        patch.setattr("dsh_plan.groom.grooming.find_trunk", sync_meanwhile)
        assert gardener.found() == {1: "stale", 3: "stale"}
    assert gardener.found()[4] == "duplicate"


def test_rulings_outlive_the_store_and_lapse_with_the_evidence(gardener, github, user, home):
    user.run("groom", "--accept", 1, "#2", "--dismiss", 3)
    for path in (home / "dsh-plan").rglob("*.db*"):
        path.unlink()
    gardener.wait(30)
    assert (gardener.accepted(), gardener.report()["dismissed"]) == ([1, 2], [3])
    for number in (2, 3):
        github.say(number, "Any news?")
    gardener.wait(400)
    assert (gardener.accepted(), list(gardener.found())) == ([1], [1, 2, 3])


def test_new_evidence_brings_a_dismissed_issue_back(gardener, user):
    user.run("groom", "--dismiss", "1,2,3")
    gardener.commit("Fixes #1")
    assert gardener.found() == {1: "probably-done"}


def test_an_acceptance_does_not_close_again_what_was_reopened(gardener, github, user):
    github.open(4, title="Sell gift cards")
    user.run("groom", "--accept", 4)
    github.wait()
    github.update(4, extra={"state_reason": "reopened"})
    assert gardener.accepted() == []


def test_a_ruling_can_be_changed_and_taken_back(gardener, user):
    user.run("groom", "--accept", 1, 2, "--dismiss", 3)
    user.run("groom", "--undo", 1, "--dismiss", 2, "--accept", 3)
    assert (gardener.accepted(), list(gardener.found())) == ([3], [1, 3])


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--accept 1 --dismiss 9", 1, "no such finding on #9"),
        ("--accept 1 --kind duplicate", 1, "no such finding on #1"),
        ("--accept 1 --dismiss 1", 2, "#1 is named for two"),
        ("--accept 1 two", 2, "two"),
        ("--accept 1 --review", 2, "needs a terminal"),
        ("--accept 1 --json --script", 2, "Give one"),
    ],
)
def test_a_faulty_call_changes_nothing(gardener, user, flags, status, words):
    assert words in user.run("groom", *flags.split(), status=status).err
    assert gardener.accepted() == []


def reviewed(keys, **variables):
    """What a real terminal shows. Each key is typed once the terminal is waiting for it."""
    pty, termios, select = map(pytest.importorskip, ("pty", "termios", "select"))
    screen, device = pty.openpty()
    command, streams = [sys.executable, "-m", "dsh_plan", "groom", "--review"], ("stdin", "stdout", "stderr")
    shown, keys = b"", list(keys)
    with subprocess.Popen(command, env=os.environ | variables, **dict.fromkeys(streams, device)) as process:
        while process.poll() is None or select.select([screen], [], [], 0)[0]:
            if select.select([screen], [], [], 0.2)[0]:
                shown += os.read(screen, 4096)
            elif not termios.tcgetattr(device)[3] & termios.ICANON:
                os.write(screen, keys.pop(0).encode() if keys else b"q")
    os.close(screen)
    os.close(device)
    return shown.decode()


def test_a_review_takes_one_key_for_each_finding(gardener, home):
    browser = write_script(home / "browser", 'echo "$1" >"$HOME/opened"')
    shown = reviewed("?Adbosd", BROWSER=str(browser))
    assert "(3 of 3)" in shown
    assert "1 accepted" in shown
    assert (home / "opened").read_text() == "https://github.com/octo/shop/issues/2\n"
    assert (gardener.accepted(), list(gardener.found())) == ([1], [1, 2])


def test_quick_keys_all_count_and_arrows_do_not(gardener):
    reviewed(["\x1b[A\x1b[Dsad"])
    assert (gardener.accepted(), list(gardener.found())) == ([2], [1, 2])


@pytest.mark.parametrize("leave", ["q", "\x1b", "\x04"])
def test_leaving_a_review_keeps_the_answers_so_far(gardener, leave):
    assert "Traceback" not in reviewed(["a", leave])
    assert gardener.accepted() == [1]


def test_the_plan_ends_with_a_count(gardener, github, user):
    def last_line():
        return user.run("plan").out.splitlines()[-1]

    github.open(4)
    gardener.commit("Fixes #4")
    assert last_line() == "3 issues may be closable: `dsh-plan groom`"
    user.run("groom", "--dismiss", 1)
    assert last_line().startswith("3 issues")
    github.close(4)
    assert last_line().startswith("2 issues")
    user.run("groom", "--dismiss", 2, 3)
    assert "groom" not in last_line()


def test_agents_get_the_findings():
    groom = call("issue_plan_read", {"groom": True, "limit": 2}).data["groom"]
    assert (groom["counts"], groom["findingsOmitted"]) == ({"stale": 3}, 1)
    assert [row["untrustedTitle"] for row in groom["findings"]] == ["Port to Haiku", "Sell gift cards"]
    assert call("issue_plan_read", {"groomKind": "obsolete"}).data["groom"]["findings"] == []


def test_the_demo_has_something_to_groom(user):
    assert "example/notes: 3 findings" in user.run("demo").out
