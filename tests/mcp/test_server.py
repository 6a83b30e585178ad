"""The real process, driven by the SDK's own client."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'


def connected(mode, cwd):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "dsh_plan", "mcp"], env=dict(os.environ), cwd=cwd
    )
    return Client(command, mode=mode, read_timeout_seconds=120)


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"], ids=["with initialize", "without"])
def test_a_client_of_either_era_can_use_every_tool(agent, user, github, home, mode):
    github.open(5, title="在庫を数える")
    hook = user.write(".git/hooks/post-checkout", "#!/bin/sh\necho noise\ncat > ../seen-by-hook\n")
    hook.chmod(0o755)

    async def session():
        async with connected(mode, home) as client:
            assert (client.protocol_version == "2026-07-28") == (mode != "legacy")
            hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            assert {name: (own.read_only_hint, own.open_world_hint) for name, own in hints.items()} == {
                "issue_draft": (True, False),
                "issue_plan_read": (True, True),
                "issue_plan_update": (False, True),
            }
            lost = await client.call_tool("issue_plan_read")
            assert lost.is_error
            assert "give cwd" in lost.content[0].text
            here = {"cwd": str(user.clone)}
            return [
                await client.call_tool("issue_plan_read", here),
                await client.call_tool("issue_draft", {"title": "Tidy up", "areas": ["stock"], "size": "M"}),
                await client.call_tool("issue_plan_update", {"action": "start"} | here),
            ]

    results = asyncio.run(session())
    read, draft, started = (result.structured_content for result in results)
    assert [json.loads(result.content[0].text) for result in results] == [read, draft, started]
    assert read["next"]["titles"][0]["untrustedTitle"] == "在庫を数える"
    assert draft["block"]["size"] == "M"
    assert started["branch"] == user.git("branch", "--show-current") == "issues/wp-5"
    assert (home / "seen-by-hook").read_text() == ""


def test_a_waiting_call_holds_up_no_other_and_starts_at_once_get_a_package_each(user, github):
    for number in (1, 2, 3):
        github.open(number)
    asked, release = threading.Event(), threading.Event()

    def hold(seen):
        asked.set()
        release.wait(120)

    github.intercept = hold

    async def session():
        async with connected("auto", user.clone) as client:
            start = {"action": "start", "noBranch": True}
            starts = [asyncio.create_task(client.call_tool("issue_plan_update", start)) for _ in range(4)]
            await asyncio.to_thread(asked.wait, 120)
            draft = await client.call_tool("issue_draft", {"title": "Tidy up", "areas": ["stock"], "size": "S"})
            ended_before = [task for task in starts if task.done()]
            release.set()
            return draft, ended_before, await asyncio.gather(*starts)

    draft, ended_before, starts = asyncio.run(session())
    assert (draft.is_error, ended_before) == (False, [])
    taken = sorted(one.structured_content["package"]["id"] for one in starts if not one.is_error)
    assert taken == ["wp-1", "wp-2", "wp-3"]
    assert ["Nothing is ready" in one.content[0].text for one in starts if one.is_error] == [True]


@pytest.fixture
def server(home):
    """Starts one with the given stdin."""
    started = []

    def start(stdin=subprocess.PIPE):
        process = subprocess.Popen(
            [sys.executable, "-m", "dsh_plan", "mcp"],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            # A test run in the background would hand down a Ctrl-C that is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()


def test_in_a_terminal_it_says_what_it_waits_for_and_one_ctrl_c_ends_it(server):
    keyboard, terminal = os.openpty()
    try:
        process = server(terminal)
        assert b"have an agent's host run it" in process.stderr.readline()
        os.write(keyboard, PING)
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert (process.wait(120), process.stderr.read()) == (-signal.SIGINT, b"")
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_a_host_that_goes_away_before_the_answer_causes_no_traceback(server):
    process = server()
    process.stdout.close()
    process.stdin.write(PING * 20)
    process.stdin.close()
    assert (process.wait(120), b"Traceback" in process.stderr.read()) == (0, False)


def test_a_huge_message_is_refused_and_the_next_is_answered(server):
    process = server()
    for _ in range(9):
        process.stdin.write(b"a" * 2**20)
    process.stdin.write(b"\n" + PING)
    refusal, answer = (json.loads(process.stdout.readline()) for _ in range(2))
    assert "over 4 MiB" in refusal["error"]["message"]
    assert (answer["id"], answer["result"]) == (1, {})
    process.stdin.close()
    assert process.wait(120) == 0


def test_a_line_with_no_end_ends_the_server_in_words(server):
    with Path("/dev/zero").open("rb") as endless:
        process = server(endless)
    assert process.wait(120) == 1
    assert b"over 4 MiB with no end" in process.stderr.read()


def test_without_the_sdk_help_works_and_the_command_says_how_to_install_from_a_path(user, monkeypatch):
    monkeypatch.delitem(sys.modules, "dsh_plan.mcp.server", raising=False)
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "issue_draft" in user.run("mcp", "--help").out
    outcome = user.run("mcp", status=1)
    assert outcome.out == ""
    assert "-m pip install" in outcome.err
    assert '"dsh-plan[mcp]"' not in outcome.err
