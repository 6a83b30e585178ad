import plistlib
import re
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from dsh_plan.settings.places import user_file
from dsh_plan.watch.watcher import Watcher, pause_after
from tests.notify.inbox import eventually
from tests.support.hub import Answer
from tests.support.programs import needs
from tests.support.user import PROJECT


class Running:
    """`dsh-plan watch` as a process, with both its streams in one file."""

    def __init__(self, path, arguments):
        self._path = path
        with path.open("wb") as file:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "dsh_plan", "watch", *arguments], stdout=file, stderr=file
            )

    @property
    def said(self):
        return self._path.read_text("utf-8")

    def until(self, words):
        eventually(lambda: words in self.said or self.process.poll() is not None)
        assert words in self.said

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        assert self.process.wait(120) == 0
        assert "Traceback" not in self.said
        assert self.said.endswith("Stopped.\n")


@pytest.fixture
def watch(user, home):
    started = []

    def start(*arguments):
        started.append(Running(home / f"watch {len(started)}.txt", arguments))
        return started[-1]

    yield start
    for one in started:
        one.process.kill()
        one.process.wait()


@pytest.fixture
def backlog(user, github):
    github.open(2, title="Ship the importer", blockers=[github.open(1)])


def test_it_lives_through_failing_syncs_and_says_each_thing_once(backlog, github, inbox, watch):
    watcher = watch("--interval", "0.05")
    watcher.until("2 open issues, 1 package ready. Next is wp-1: Job 1")
    github.fail(lambda seen: True, Answer(401, {}))
    assert inbox.take()[0][0] == "octo/shop: syncs are failing"
    asked = len(github.seen)
    eventually(lambda: len(github.seen) > asked + 3)
    github.close(1)
    github.recover()
    assert inbox.take() == [["octo/shop: 1 package ready", "Ready: #2 Ship the importer"]]
    watcher.until("Next is wp-2")
    watcher.stop()
    for words in ("warning: The sync failed", "Syncs work again.", "Ready: #2 Ship the importer", "Next is wp-1"):
        assert watcher.said.count(words) == 1, watcher.said
    assert all(re.match(r"\d{4}-\d\d-\d\d [\d:]{8}  ", line) for line in watcher.said.splitlines())


def test_one_runs_for_each_repo_and_a_killed_one_leaves_the_way_free(backlog, user, inbox, watch):
    first = watch()
    first.until("with a sync every hour")
    assert "Another `dsh-plan watch` is running for octo/shop" in user.run("watch", status=1).err
    first.until("Next is wp-1")
    user.run("sync")
    first.process.kill()
    first.process.wait()
    second = watch()
    second.until("Next is wp-1")
    second.stop(signal.SIGINT)


def test_only_one_goes_on_after_the_data_folder_is_deleted(backlog, user, inbox, watch, home):
    first = watch("--interval", "3")
    first.until("Next is wp-1")
    first.process.send_signal(signal.SIGSTOP)
    shutil.rmtree(next(home.rglob("octo__shop.db")).parent)
    second = watch()
    second.until("Next is wp-1")
    first.process.send_signal(signal.SIGCONT)
    first.until("Another `dsh-plan watch` is running")
    assert first.process.wait(120) == 1
    second.stop()


def test_a_signal_ends_it_in_the_middle_of_a_request(backlog, user, github, inbox, watch):
    asked, released = threading.Event(), threading.Event()

    def hang(seen):
        asked.set()
        released.wait(120)

    github.intercept = hang
    watcher = watch()
    try:
        assert asked.wait(120)
        watcher.stop()
    finally:
        released.set()
    assert user.run("sync", "--json").json["issues"] == 2


def test_settings_are_read_again_and_bad_ones_do_not_stop_the_syncs(backlog, user, github, told):
    watcher = Watcher(None)
    watcher.next_round()
    user.write(".dsh-plan.yaml", "holdLabels: [parked]")
    github.open(3, labels=["parked"])
    watcher.next_round()
    assert told() == [["octo/shop: 1 issue needs a human", 'Needs a human: #3 Job 3 (held by "parked")']]
    user.write(".dsh-plan.yaml", "maxPackageSize: huge")
    github.close(1)
    [trouble] = watcher.next_round().troubles
    assert "last good settings" in trouble
    assert "maxPackageSize cannot be" in trouble
    assert told() == [["octo/shop: 1 package ready", "Ready: #2 Ship the importer"]]


def test_a_users_file_that_cannot_be_read_is_one_trouble(backlog, told):
    watcher = Watcher(None)
    user_file().write_text("notify: [")
    report = watcher.next_round()
    assert list(report.plan.issues) == [1, 2]
    assert [str(user_file()) in trouble for trouble in report.troubles] == [True]


def test_it_keeps_to_its_repo_when_the_remote_changes(backlog, user, told):
    watcher = Watcher(None)
    user.git("remote", "set-url", "origin", "https://github.com/octo/other.git")
    assert watcher.next_round().plan.repo == "octo/shop"


def test_a_missing_notifier_is_named_before_any_event(backlog, inbox):
    inbox.program.unlink()
    [trouble] = Watcher(None).next_round().troubles
    assert re.match("Notifications cannot be sent. The program of notify.customCommand, .*record'?, is not", trouble)


def test_it_outlives_a_network_that_is_down_from_the_start(backlog, github, told, monkeypatch):
    monkeypatch.setattr("dsh_plan.github.client._PAUSES", (0, 0))
    watcher = Watcher(None)
    github.stop()
    reports = [watcher.next_round() for _ in range(2)]
    assert [report.plan for report in reports] == [None, None]
    assert reports[0].troubles == reports[1].troubles
    assert "will be tried again" in reports[0].troubles[0]
    assert (watcher.setbacks, len(told())) == (2, 1)


def test_it_outlives_a_store_that_cannot_be_used(backlog, told):
    watcher = Watcher(None)
    watcher.store.mkdir(parents=True)
    assert all(str(watcher.store) in watcher.next_round().troubles[0] for _ in range(2))
    assert len(told()) == 1
    watcher.store.rmdir()
    assert (watcher.next_round().troubles, watcher.setbacks) == ((), 0)


def test_events_that_came_too_soon_bring_the_next_round_forward(backlog, user, github, inbox, told):
    watcher = Watcher(None)
    watcher.next_round()
    inbox.configure(minIntervalMs=3_600_000)
    user.run("notify", "error")
    github.close(1)
    watcher.next_round()
    assert pause_after(watcher.setbacks, 3600) == 60
    inbox.configure()
    watcher.next_round()
    assert (told()[-1][0], pause_after(watcher.setbacks, 3600)) == ("octo/shop: 1 package ready", 3600)


def test_a_repo_that_github_does_not_show_ends_it_at_once(user, told):
    assert "octo/typo" in user.run("watch", "-R", "octo/typo", status=1).err


@pytest.mark.parametrize("interval", ["0", "-5", "nan", "inf", "1h"])
def test_a_bad_interval_is_a_usage_error(user, interval):
    assert "--interval" in user.run("watch", "--interval", interval, status=2).err


def in_docs(language):
    page = (PROJECT / "docs/watching.md").read_text("utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


def test_the_launchd_unit_of_the_docs_is_a_property_list():
    assert plistlib.loads(in_docs("xml").encode())["ProgramArguments"][1:] == ["watch"]


@needs("systemd-analyze")
def test_the_systemd_unit_of_the_docs_is_valid(user, home):
    unit = home / "dsh-plan-shop.service"
    unit.write_text(in_docs("ini").replace("%h/.local/bin/dsh-plan", sys.executable))
    assert unit.name not in user.shell("systemd-analyze", "verify", "--man=no", unit).err
