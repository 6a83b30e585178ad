import os
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_plan.notify import detached
from dsh_plan.notify.log import MOST_BYTES, log_path, write_log
from dsh_plan.notify.message import TRIGGERS, Event
from dsh_plan.notify.options import read_notify_settings
from dsh_plan.notify.sending import notify, send, take_turn
from dsh_plan.settings.places import user_file
from tests.notify.inbox import configure, eventually, logged
from tests.support.programs import write_script
from tests.support.user import TOKEN

HOUR_MS = 3_600_000


def test_text_arrives_as_it_is_but_for_controls_and_a_leading_dash(inbox):
    notify("ready", "--help $(touch x) {body} 日本語", "-a 'b' \"c\" \\n\r\nd\0\x1b\udcff")
    assert inbox.take() == [[" --help $(touch x) {body} 日本語", " -a 'b' \"c\" \\n\nd???"]]


def test_a_huge_message_is_cut_to_fit_a_command_line(inbox):
    notify("ready", "t" * 10**6, "😀" * 10**6)
    assert inbox.take() == [["t" * 197 + "...", "😀" * 1997 + "..."]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"enabled": False}, "notify.enabled"),
        ({"channel": "none"}, "notify.channel"),
        ({"triggers": {"goal": False}}, "notify.triggers.goal"),
        ({}, "notify.rootsOnly"),
    ],
)
def test_a_switch_drops_an_event_and_verbose_logs_which(inbox, settings, cause):
    inbox.configure(**settings)
    assert send([Event("goal")], subagent=True).outcome == "off"
    assert logged() == ""
    inbox.configure(verbose=True, **settings)
    notify("goal", "Dropped", "", subagent=True)
    assert cause in logged()
    assert "[goal] Dropped" in logged()


def test_a_subagent_is_heard_without_roots_only_and_verbose_logs_the_delivery(inbox):
    inbox.configure(rootsOnly=False, verbose=True)
    notify("turnComplete", "Worker 1", "", subagent=True)
    assert inbox.take() == [["Worker 1", ""]]
    eventually(lambda: "sent: [turnComplete] Worker 1" in logged())


def test_the_interval_holds_across_processes_and_the_log_names_what_it_cost(user, inbox):
    inbox.configure(minIntervalMs=HOUR_MS, triggers={"goal": False})
    notify("goal", "Off, and takes no turn", "")
    user.run_apart("notify", "ready", "--title", "First")
    notify("error", "Second", "Its body")
    assert inbox.take() == [["First", ""]]
    assert "too soon: " in logged()
    assert "[error] Second | Its body" in logged()


def test_of_many_senders_at_once_one_gets_the_turn(home):
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: take_turn(home, HOUR_MS), range(8))) == 1


@pytest.mark.parametrize("shift", [3601, -86400])
def test_the_turn_comes_back_after_the_interval_or_when_the_clock_is_put_back(home, monkeypatch, shift):
    assert take_turn(home, HOUR_MS)
    later = time.time() + shift
    monkeypatch.setattr(time, "time", lambda: later)
    assert [take_turn(home, HOUR_MS) for _ in range(2)] == [True, False]


def test_a_damaged_record_of_the_last_send_silences_nothing_and_is_replaced(home):
    (home / "notify.last").write_bytes(b"rubbish" * 100)
    assert [take_turn(home, HOUR_MS) for _ in range(3)] == [True, False, False]


def test_the_sender_ends_while_the_notifier_still_runs(user, home, inbox):
    os.mkfifo(home / "gate")
    slow = write_script(home / "slow", f"cat gate; exec {shlex.quote(str(inbox.program))} late")
    inbox.configure(customCommand=shlex.quote(str(slow)))
    user.run_apart("notify", "error")
    (home / "gate").write_text("")
    assert inbox.take() == [["late"]]


def test_a_notifiers_complaint_is_logged_without_tokens_or_its_arguments(user, home):
    script = write_script(home / "push", 'echo "refused $GH_TOKEN" >&2; exit 3')
    configure(channel="custom", customCommand=f"{shlex.quote(str(script))} private-topic")
    notify("error", "Hello", TOKEN)
    assert eventually(logged).endswith(" failed: push ended with status 3 (refused ***). [error] Hello | ***\n")
    assert log_path().stat().st_mode & 0o077 == 0


def test_a_notifier_that_hangs_is_stopped(home):
    assert "was stopped" in detached.run(detached.Call([sys.executable, "-c", "import time; time.sleep(600)"]), 0.1)


def test_no_module_or_program_of_the_current_folder_is_run(user, inbox, monkeypatch):
    user.write("json.py", "raise SystemExit")
    write_script(user.clone / "record", "exit 1")
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(inbox.program.parent), os.environ["PATH"]]))
    inbox.configure(customCommand="record {title}")
    notify("ready", "Hello", "")
    assert inbox.take() == [["Hello"]]


def test_with_no_desktop_and_no_terminal_nothing_is_started(home, no_terminal, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(detached, "dispatch", lambda *arguments: pytest.fail("A process was started."))
    for trigger in TRIGGERS:
        notify(trigger, "Hello", "")
    assert logged().count("failed: There is no desktop session") == len(TRIGGERS)


@pytest.mark.parametrize("text", ["notify: [", "notify: 3", "notify: {enabled: maybe}", "notify: {chanel: none}"])
def test_bad_settings_send_nothing_and_are_logged(inbox, text):
    user_file().write_text(text)
    notify("error", "Hello", "")
    assert f"bad settings: {user_file()}" in logged()


def test_a_slip_under_another_key_silences_nothing(inbox):
    inbox.configure({"maxPackageSize": "huge"})
    notify("error", "Hello", "")
    assert inbox.take() == [["Hello", ""]]


def test_an_unknown_trigger_is_logged(inbox):
    notify("lunch", "Hello", "")
    assert "lunch is not a trigger" in logged()


def test_a_data_folder_that_cannot_be_written_raises_nothing(home, no_terminal, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("DSH_PLAN_HOME", str(home / ".gitconfig" / "data"))
    assert send([Event("error")]).outcome == "failed"


def test_the_log_stays_small_and_keeps_the_newest_lines(home):
    for number in range(400):
        write_log(log_path(), f"line {number}\n" + "x" * 2000)
    sizes = [path.stat().st_size for path in log_path().parent.iterdir()]
    assert len(sizes) == 2
    assert max(sizes) <= MOST_BYTES
    assert " line 399 x" in logged().splitlines()[-1]


def test_each_trigger_has_a_switch_that_is_on_by_default(home):
    assert read_notify_settings().triggers == dict.fromkeys(TRIGGERS, True)
