import os
import re
import shlex
import signal
import socket
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from dsh_plan.cli.commands.board import USUAL_PORT
from dsh_plan.store.database import Database
from dsh_plan.store.state import read_state, write_state
from tests.faults.disks import snapshot
from tests.support.programs import write_script


def test_each_run_has_a_new_token_that_no_file_holds(serve, home, github):
    github.open(1)
    first, second = serve(), serve()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#token=[\w-]{40,}", first.address)
    assert first.order() == ["wp-1"]
    assert second.request("GET", "/api/plan", Authorization=f"Bearer {first.token}").status == 401
    first.stop()
    second.stop()
    assert [path for path in home.rglob("*") if path.is_file() and first.token.encode() in path.read_bytes()] == []


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(serve, user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use. Name another" in user.run("board", "--port", port, status=1).err
    boards = [serve(options=["--no-open"]) for _ in range(2)]
    assert boards[1].port != boards[0].port
    assert f"Port {USUAL_PORT} is in use. The board takes a free one" in boards[1].stop()


@pytest.fixture
def opened(serve, home, monkeypatch, user):
    """A board, and the address on its browser's command line."""
    user.shell("mkfifo", pipe := home / "opened")
    monkeypatch.setenv("BROWSER", str(write_script(home / "browser", f'echo "$1" > {shlex.quote(str(pipe))}')))
    board = serve(options=["--port", 0])
    return board, user.shell("cat", pipe).out.strip()


def test_the_browser_gets_no_token_but_an_address_that_leads_to_it_once(opened):
    board, address = opened
    assert board.token not in address
    assert address.startswith(f"http://127.0.0.1:{board.port}/")
    path = urlsplit(address).path
    wrong, first, second = (board.request("GET", one, Authorization="") for one in (path[:-1], path, path))
    assert (wrong.status, first.status, second.status) == (401, 303, 401)
    assert first.headers["Location"] == f"/#token={board.token}"


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="It acts as a second user on Linux.")
def test_another_user_cannot_use_the_browsers_address_first(opened):
    board, address = opened
    os.seteuid(65534)
    try:
        status = board.request("GET", urlsplit(address).path, Authorization="").status
    finally:
        os.seteuid(0)
    assert status == 401
    assert board.request("GET", urlsplit(address).path, Authorization="").status == 303


def test_the_page_is_served_during_a_sync_and_ctrl_c_does_not_wait_for_it(serve, github):
    asked, released = threading.Event(), threading.Event()
    github.intercept = lambda seen: (asked.set(), released.wait(), None)[-1]
    try:
        board = serve()
        assert asked.wait(120)
        waiting = threading.Thread(target=lambda: _sync_quietly(board))
        waiting.start()
        view = board.call("GET", "view")
        assert (view["plan"], view["sync"]["running"]) == (None, True)
        board.stop()
        waiting.join()
    finally:
        released.set()


def _sync_quietly(board):
    with suppress(OSError):
        board.request("POST", "/api/sync")


def test_it_syncs_only_a_plan_that_is_over_five_minutes_old(serve, user, github, config):
    github.open(1)
    user.run("sync")
    github.wait()
    github.open(2)
    board = serve()
    assert board.order() == ["wp-1"]
    database = Database(next(config.parent.rglob("octo__shop.db")))
    with database.writing():
        state = read_state(database)
        state.finished_at -= 301
        write_state(database, state)
    database.close()
    assert board.order() == ["wp-1", "wp-2"]


def test_a_sync_of_the_board_notifies(serve, user, github, home, config):
    user.shell("mkfifo", pipe := home / "told")
    script = write_script(home / "tell", f'echo "$@" > {shlex.quote(str(pipe))}')
    config.write_text(f"notify:\n  channel: custom\n  customCommand: {shlex.quote(str(script))} {{title}} {{body}}\n")
    github.open(1)
    github.open(2, "Blocked by #1", title="Ship it")
    board = serve()
    board.order()
    github.wait()
    github.close(1)
    board.call("POST", "sync")
    assert "Ship it" in user.shell("cat", pipe).out


def test_the_demo_works_and_leaves_nothing_behind(serve, user, github, home, config, monkeypatch):
    (temporary := home / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))

    before, board = snapshot(home), serve("demo", "--board")
    assert board.call("GET", "plan")["workPackages"] == user.run("demo", "--json").json["workPackages"]
    assert "Closes #12" in board.call("POST", "next", {"id": "wp-12-7"})["brief"]
    board.call("POST", "next", {"id": "wp-5", "where": "branch"}, status=400)
    assert board.call("PUT", "settings", {"sound": False})["channel"] == "auto"
    board.call("POST", "sync")
    board.stop(signal.SIGTERM)
    assert (snapshot(home), github.seen) == (before, [])


def test_the_demos_board_options_need_the_board(user):
    assert "Add --board" in user.run("demo", "--port", 0, status=2).err
    assert "Give one" in user.run("demo", "--board", "--json", status=2).err
