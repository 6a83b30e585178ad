import os
import shlex
import subprocess
import sys

import pytest

from dsh_plan.notify import channels, detached
from dsh_plan.notify.message import Event
from dsh_plan.notify.options import read_notify_settings
from dsh_plan.notify.sending import send
from tests.notify.inbox import configure
from tests.support.programs import write_script

TITLE = '-e "a" \'b\' ‘c’ \\" & (do shell script "x") $(y) `z` %PATH%'
BODY = "-one\ntwo\\n\\ <b>&amp;</b> ]]> '; exit; '"


@pytest.fixture
def programs(home, monkeypatch):
    """Only the named programs are on PATH. None is ever a system's own."""
    monkeypatch.setenv("PATH", str(home / "programs"))
    return lambda *names: [write_script(home / "programs" / name, "") for name in names]


@pytest.fixture
def call_for(home, monkeypatch):
    """What would be run for a title and a body under some settings."""
    calls = []
    monkeypatch.setattr(detached, "dispatch", lambda call, *rest: calls.append(call))

    def call_for(title=TITLE, body=BODY, **settings):
        configure(minIntervalMs=0, **settings)
        delivery = send([Event("ready", title, body)])
        assert delivery.outcome == "sent", delivery.detail
        return calls.pop()

    return call_for


def test_on_macos_the_text_follows_a_script_that_never_changes(programs, call_for):
    programs("osascript")
    awkward, plain = call_for(channel="osascript", appName="-Shop"), call_for("a", "b", channel="osascript")
    assert awkward.arguments[-3:] == [f" {TITLE}", f" {BODY}", " -Shop"]
    assert awkward.arguments[:-3] == plain.arguments[:-3]
    assert "sound name" in " ".join(plain.arguments)
    assert "sound name" not in " ".join(call_for(channel="osascript", sound=False).arguments)


def test_on_windows_the_text_is_in_the_environment_of_a_script_that_never_changes(programs, call_for, monkeypatch):
    programs("powershell.exe")
    monkeypatch.setenv("WSLENV", "OWN/p")
    awkward, plain = call_for(channel="powershell"), call_for("a", "b", channel="powershell", sound=False)
    assert awkward.arguments == plain.arguments
    assert awkward.variables == {
        "DSH_PLAN_TITLE": f" {TITLE}",
        "DSH_PLAN_BODY": f" {BODY}",
        "DSH_PLAN_SILENT": "false",
        "WSLENV": "OWN/p:DSH_PLAN_TITLE:DSH_PLAN_BODY:DSH_PLAN_SILENT",
    }
    assert plain.variables["DSH_PLAN_SILENT"] == "true"
    # Windows PowerShell drops double quotes from its command line.
    assert subprocess.list2cmdline(plain.arguments[-1:]).count('"') == 2


@pytest.mark.parametrize(
    ("platform", "variables", "installed", "terminal", "channel"),
    [
        ("darwin", [], [], True, "osascript"),
        ("win32", [], [], True, "powershell"),
        ("linux", ["WSL_DISTRO_NAME", "DISPLAY"], ["powershell.exe", "notify-send"], True, "powershell"),
        ("linux", ["WAYLAND_DISPLAY"], ["notify-send"], True, "notify-send"),
        ("linux", ["DBUS_SESSION_BUS_ADDRESS"], ["notify-send"], False, "notify-send"),
        ("linux", ["DBUS_SESSION_BUS_ADDRESS", "SSH_CONNECTION"], ["notify-send"], True, "bell"),
        ("linux", ["DISPLAY"], [], True, "bell"),
        ("linux", [], ["notify-send"], True, "bell"),
    ],
)
def test_auto_picks_what_can_reach_the_user(programs, monkeypatch, platform, variables, installed, terminal, channel):
    programs(*installed)
    options = read_notify_settings()
    for name in variables:
        monkeypatch.setenv(name, "set")
    monkeypatch.setattr(channels, "has_terminal", lambda: terminal)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        chosen = channels.choose_channel(options)
    assert chosen == channel


@pytest.mark.parametrize("channel", ["notify-send", "osascript", "powershell", "bell"])
def test_a_channel_that_is_missing_is_named_with_a_way_out(programs, no_terminal, channel):
    configure(channel=channel)
    delivery = send([Event("ready")])
    assert delivery.outcome == "failed"
    assert channel in delivery.detail
    assert "choose another notify.channel" in delivery.detail


def test_the_bell_rings_on_the_terminal_and_no_text_goes_there(user):
    configure(channel="bell")
    screen, terminal = os.openpty()
    code = (
        "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); import dsh_plan.notify.sending as n;"
        "n.notify('ready', 'Title', 'Body'); open('/dev/tty', 'w').write('end')"
    )
    try:
        done = subprocess.run([sys.executable, "-c", code], stdin=terminal, capture_output=True, start_new_session=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(screen, 100)
        assert shown == b"\aend"
    finally:
        os.close(screen)
        os.close(terminal)


def test_a_custom_command_is_split_before_it_is_filled_in(home, programs, call_for):
    [program] = programs("my push")
    command = "'~/programs/my push' --from={app} 'T: {title}' {body} {other} #tag https://example.com//a"
    call = call_for("{body} 'x", "", channel="custom", customCommand=command, appName="Shop")
    assert call.arguments[1:] == ["--from=Shop", "T: {body} 'x", "", "{other}", "#tag", "https://example.com//a"]
    assert call.arguments[0] == str(program)


@pytest.mark.parametrize(
    "command",
    [
        "node push.js -title {title}",
        "sh ~/push -c {title}",
        "pwsh -File a.ps1 {title}",
        "pwsh -NoProfile -ExecutionPolicy Bypass -File 'my a.ps1' -Title {title}",
        "python3 -u push.py --title {title}",
        "python3 -m push --title {title}",
        "python3 -c 'import sys; print(sys.argv)' {title}",
        "curl https://push.example/cmd -d {title}",
    ],
)
def test_a_script_in_a_file_may_take_the_title_after_any_option(programs, call_for, command):
    programs("node", "sh", "pwsh", "python3", "curl")
    assert call_for("Hello", channel="custom", customCommand=command).arguments[-1] == "Hello"


def test_a_shell_gets_the_text_as_an_argument_or_from_the_environment(home):
    script = 'printf "%s|%s" "$1" "$DSH_PLAN_BODY" > out'
    configure(channel="custom", customCommand=f"sh -c {shlex.quote(script)} sh {{title}}")
    assert send([Event("ready", TITLE, BODY)], trial=True).outcome == "sent"
    assert (home / "out").read_text("utf-8") == f" {TITLE}| {BODY}"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "is empty"),
        ("push 'open", "no closing quotation"),
        ("{title}", "run as code"),
        ("sh -c 'echo {title}'", "run as code"),
        ("env A=1 /bin/bash -lc 'echo {body}'", "run as code"),
        ("python3 -c 'print(\"{title}\")'", "run as code"),
        ("osascript -e 'delay 0.5' -e 'display notification \"{body}\"'", "run as code"),
        ("PowerShell.exe -Command Show-It {title}", "run as code"),
        ("toast.cmd {title}", "run as code"),
        ("ssh desk notify-send {title}", "run as code"),
        ("no-such-program {title}", "is not found"),
    ],
)
def test_a_custom_command_that_cannot_work_or_would_run_a_title_is_refused(programs, command, cause):
    configure(channel="custom", customCommand=command)
    assert cause in send([Event("ready")]).detail


@pytest.mark.parametrize(
    "command",
    [
        "bash -ce 'echo {title}'",
        "sh -c -e 'echo {title}'",
        "sh -c -- 'echo {title}'",
        "sh -c -x {title}",
        "sh +e -c -o errexit {title}",
        "bash -o pipefail --rcfile a/b.sh -c 'echo {title}'",
        "sh {title}",
        "busybox ash -c 'echo {title}'",
        "timeout 5 nice ksh93 -c 'echo {title}'",
        "fish --command='echo {title}'",
        "env -S 'sh -c \"echo {title}\"'",
        "env '-Ssh -c {title}'",
        "env ssh desk notify-send {title}",
        "su me -c {title}",
        "flock a.lock -c 'echo {title}'",
        "unknown-shell -c 'echo {title}'",
        "emacsclient --eval '(message \"{title}\")'",
        "tmux display-message {title}",
        "python3.12 -W ignore '-cprint(\"{title}\")'",
        "node -r ./a.js -p '\"{title}\"'",
        "deno eval 'alert(\"{title}\")'",
        "perl -I lib -E 'say \"{title}\"'",
        "php -r 'echo \"{title}\";'",
        "awk -v a=1 'BEGIN { print \"{title}\" }'",
        "cmd /c push -file {title}",
        "env cmd.exe /c echo {title}",
        "pwsh -Command Show-It -File a {title}",
        "powershell -NoProfile Show-It -File a {title}",
        "pwsh -File {title}",
    ],
)
def test_no_way_of_giving_a_script_lets_a_title_into_it(programs, command):
    configure(channel="custom", customCommand=command)
    assert "run as code" in send([Event("ready")]).detail


def test_a_name_that_turns_out_to_be_a_batch_file_gets_no_title(programs, monkeypatch):
    [found] = programs("toast.cmd")
    monkeypatch.setattr(channels, "_find", lambda name: str(found))
    configure(channel="custom", customCommand="toast {title}")
    assert "run as code" in send([Event("ready")]).detail


def test_only_a_plain_name_goes_into_a_script_since_the_board_can_set_it(home):
    command = "sh -c 'echo {app} > out'"
    configure(channel="custom", customCommand=command, appName="Shop; echo more")
    assert "run as code" in send([Event("ready")], trial=True).detail
    assert not (home / "out").exists()
    configure(channel="custom", customCommand=command, appName="My shop-2.0")
    assert send([Event("ready")], trial=True).outcome == "sent"
    assert (home / "out").read_text("utf-8") == "My shop-2.0\n"
