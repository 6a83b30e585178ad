"""notify-send, against dunst on a bus and a screen of the test's own."""

import json
import os
import subprocess
import tempfile
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest

from tests.notify.inbox import configure, eventually, logged
from tests.support.programs import needs

pytestmark = [needs(program) for program in ("notify-send", "dbus-daemon", "dunst", "Xvfb", "busctl")]

# With no folder of services, the bus can start nothing by itself.
BUS = """<busconfig><type>session</type><listen>unix:dir={}</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""
DUNST = '[global]\nmarkup = full\nformat = "%s|%b"\n[short]\ntimeout = 1ms\n'
SERVICE = "org.freedesktop.Notifications"


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.terminate)
            return process

        yield start


@pytest.fixture
def bus(home, start, monkeypatch):
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory() as folder:
        (home / "bus.conf").write_text(BUS.format(folder))
        address = start("dbus-daemon", "--config-file=bus.conf", "--print-address").stdout.readline().strip()
        assert address.startswith(f"unix:path={folder}")
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield


@pytest.fixture
def shown(home, bus, start, monkeypatch):
    """Waits for a notification to have been on the screen, and gives dunst's record of it."""
    display = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp").stdout.readline().strip()
    assert display.isdecimal()
    monkeypatch.setenv("DISPLAY", f":{display}")
    (home / "dunstrc").write_text(DUNST)
    start("dunst", "-config", home / "dunstrc")
    eventually(history)
    return lambda: {key: value["data"] for key, value in eventually(lambda: history()["data"][0])[0].items()}


def history():
    place = f"--address={os.environ['DBUS_SESSION_BUS_ADDRESS']}"
    method = [SERVICE, "/org/freedesktop/Notifications", "org.dunstproject.cmd0", "NotificationListHistory"]
    done = subprocess.run(["busctl", place, "--json=short", "call", *method], capture_output=True)
    return json.loads(done.stdout or "null")


def test_markup_options_and_backslashes_stay_text_even_in_the_c_locale(shown, user):
    configure(appName="My shop")
    title, body = "--urgency <b>日本語</b> & \\n", "-t <a href='x'>link</a> &amp; C:\\new\\101\nline é"
    user.run_apart("notify", "ready", "--title", title, "--body", body, env={"LC_ALL": "C"})
    record = shown()
    assert (record["appname"], record["summary"]) == ("My shop", f" {title}")
    # This is the markup that dunst draws: it has no element, and its text is what was sent.
    drawn = ElementTree.fromstring(f"<all>{record['message']}</all>")
    assert (list(drawn), drawn.text) == ([], f" {title}| {body}")
    assert logged() == ""


def test_a_bus_with_no_notification_service_is_explained(bus, user):
    configure(sound=False)
    assert SERVICE in user.run("notify", "ready", "--check", status=1).err
