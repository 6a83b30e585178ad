import json
import random
import sys
import threading
from http.server import HTTPServer

import pytest

from dsh_plan.errors import DshPlanError
from dsh_plan.notify.hook_input import HookInput, read_hook_input
from dsh_plan.notify.log import log_path
from dsh_plan.settings.places import user_file
from tests.support.programs import needs
from tests.support.serving import QuietHandler

ASKS = {"tool_name": "AskUserQuestion", "tool_input": {"questions": [{"question": "Which port?"}]}}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"title": "Waiting", "message": "May I?", "cwd": "/src/shop/"}, HookInput("Waiting", "May I?", "shop")),
        ({"hook_event_name": "Stop", "last_assistant_message": "Done.\n\nAll pass."}, HookInput("", "Done. All pass.")),
        (
            {"hook_event_name": "Stop", "last_assistant_message": None, "cwd": "C:\\src\\shop"},
            HookInput("", "", "shop"),
        ),
        ({"type": "agent-turn-complete", "last-assistant-message": "Done."}, HookInput("", "Done.")),
        ({"hook_event_name": "StopFailure", "error": "rate_limit"}, HookInput("", "rate_limit")),
        ({"tool_name": "Bash", "tool_input": {"command": "make"}}, HookInput("", "Bash: make")),
        ({"hook_event_name": "AfterAgent", "prompt": "Go", "prompt_response": "Done."}, HookInput("", "Done.")),
        (ASKS, HookInput("", "Which port?")),
        ({"hook_event_name": "SubagentStop"}, HookInput(subagent=True)),
        ({"agent_id": "a1", "tool_name": "Edit"}, HookInput("", "Edit", subagent=True)),
    ],
)
def test_the_message_is_taken_from_each_kind_of_hook(fields, expected):
    assert read_hook_input(json.dumps(fields)) == expected


def test_any_json_object_gives_a_short_message():
    chance = random.Random(7)
    keys = ["title", "message", "cwd", "agent_id", "hook_event_name", "tool_input", "questions", "question", "command"]

    def value(depth):
        if depth and chance.random() < 0.6:
            fields = {key: value(depth - 1) for key in chance.sample(keys, 4)}
            return chance.choice([fields, [fields]])
        return chance.choice([None, 1, True, [], {}, "", "\0\ud800", "word " * 200])

    for _ in range(300):
        body = read_hook_input(json.dumps({key: value(2) for key in chance.sample(keys, 5)})).body
        assert len(body) <= 300
        assert body.isprintable()


@pytest.mark.parametrize("text", ["", "[1]", "{", "[" * 100_000], ids=len)
def test_anything_else_is_refused(text):
    with pytest.raises(DshPlanError):
        read_hook_input(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hook_pipes_its_json_and_gets_nothing_on_stdout(user, inbox, encoding):
    given = '{"cwd": "/src/shop", "last_assistant_message": "完了"}\r\n'.encode(encoding)
    outcome = user.run_apart("notify", "turnComplete", "--stdin", stdin=given)
    assert (outcome.out, outcome.err) == ("", "")
    assert inbox.take() == [["shop: Turn complete", "完了"]]


def test_input_that_is_not_json_still_gives_a_notification(user, inbox):
    assert "not a JSON object" in user.run_apart("notify", "approval", "--stdin", stdin=b"\xff oops").err
    assert inbox.take() == [["Approval needed", ""]]


def test_json_may_be_the_last_argument_and_flags_win_over_it(user, inbox):
    user.run("notify", "turnComplete", "--title", "Codex", '{"last-assistant-message": "Done.", "cwd": "/src/shop"}')
    assert inbox.take() == [["Codex", "Done."]]


def test_check_waits_for_the_notifier_whatever_the_interval(user, inbox):
    inbox.configure(minIntervalMs=3_600_000)
    for _ in range(2):
        assert "custom" in user.run("notify", "ready", "--check").out
        assert inbox.take(0) == [["Work is ready", ""]]


def test_check_says_why_nothing_was_sent(user, inbox):
    assert "notify.rootsOnly" in user.run("notify", "ready", '{"agent_id": "a"}', "--check", status=1).err
    inbox.configure(customCommand="sh -c 'echo no route >&2; exit 7'")
    said = user.run("notify", "ready", "--check", status=1).err
    assert "sh ended with status 7 (no route)" in said
    assert str(log_path()) in said


@pytest.mark.parametrize("trigger", ["approval", "question"])
def test_a_subagent_that_waits_for_a_person_is_heard(user, inbox, trigger):
    user.run("notify", trigger, '{"agent_id": "a", "title": "May I?", "tool_name": "Bash"}')
    assert inbox.take() == [["May I?", "Bash"]]


@pytest.mark.parametrize(
    "command", ["sh -c 'echo bad address $0 >&2; exit 1' https://push.example/hunter2", "KEY=hunter2 push"]
)
def test_a_failure_repeats_no_argument_of_the_command(user, inbox, command):
    inbox.configure(customCommand=command)
    said = user.run("notify", "ready", "--check", status=1).err + log_path().read_text("utf-8")
    assert "***" in said
    assert "hunter2" not in said


def test_a_failure_is_a_warning_that_does_not_fail_the_hook(user, inbox):
    user_file().write_text("notify: {channel: pigeon}")
    assert 'notify.channel cannot be "pigeon"' in user.run("notify", "ready").err


def test_a_repo_cannot_change_notifications_and_is_told_so(user, inbox):
    user.write(".dsh-plan.yaml", "notify: {enabled: false}")
    assert "notify is ignored" in user.run("notify", "ready").err
    assert inbox.take() == [["Work is ready", ""]]


@pytest.mark.parametrize(("arguments", "remedy"), [(["lunch"], "turnComplete"), (["ready", "Hello"], "--title")])
def test_wrong_usage_names_the_right_one(user, arguments, remedy):
    assert remedy in user.run("notify", *arguments, status=2).err


def test_a_hook_loads_neither_requests_nor_gitpython(user, inbox):
    loaded = user.shell(sys.executable, "-X", "importtime", "-m", "dsh_plan", "notify", "ready").err
    assert {"click"} == {"click", "requests", "git"} & {line.rpartition("|")[2].strip() for line in loaded.split("\n")}
    inbox.take()


@needs("curl")
@pytest.mark.parametrize(("option", "body"), [("-d ", "@notes"), ("-F message=", "<notes")])
def test_curl_does_not_take_a_body_for_a_file_to_send(user, home, inbox, option, body):
    (home / "notes").write_text("private words")
    received = []

    class Receiver(QuietHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        inbox.configure(customCommand=f"curl {option}{{body}} http://127.0.0.1:{server.server_port}")
        user.run("notify", "turnComplete", json.dumps({"last_assistant_message": body}), "--check")
    assert [(body in one, "private" in one) for one in received] == [(True, False)]
