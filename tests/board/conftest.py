import json
import shutil
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

QUIET = "gpu quic background-networking component-update sync"


class Board:
    """A board in a process of its own."""

    def __init__(self, *arguments):
        command = [sys.executable, "-m", "dsh_plan", *map(str, arguments)]
        self.process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A test run in the background would hand down a Ctrl-C that is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.communicate()[1]
        self.port, self.token = urlsplit(self.address).port, self.address.partition("#token=")[2]

    def request(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        try:
            connection.request(method, path, data, {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            response.data = response.read()
        finally:
            connection.close()
        return response

    def call(self, method, route, body=None, status=200):
        response = self.request(method, f"/api/{route}", body)
        assert response.status == status, response.data
        return json.loads(response.data)

    def order(self):
        return [package["id"] for package in self.call("GET", "plan")["workPackages"]]

    def stop(self, number=signal.SIGINT):
        """Returns all that it printed after the address."""
        self.process.send_signal(number)
        printed = "".join(self.process.communicate(timeout=120))
        assert (self.process.returncode, "Traceback" in printed, self.token in printed) == (0, False, False), printed
        return printed


@pytest.fixture
def config(home):
    """No test may put a notification on the developer's desktop."""
    path = home / "dsh-plan/config.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_text("# Mine\nnotify:\n  channel: none\n")
    return path


@pytest.fixture
def serve(user, config):
    boards = []

    def start(*arguments, options=("--port", 0, "--no-open")):
        boards.append(Board(*(arguments or ["board"]), *options))
        return boards[-1]

    yield start
    for board in boards:
        try:
            if board.process.returncode is None:
                board.stop()
        finally:
            board.process.kill()


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        flags = ["--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        flags += [f"--disable-{name}" for name in QUIET.split()]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def demo(serve, page):
    board = serve("demo", "--board")
    page.goto(board.address)
    page.locator(".next", has_text="wp-12-7").wait_for()
    return board
