import json
import time
from concurrent.futures import ThreadPoolExecutor

from dsh_plan.mcp.tool import SYNC_SECONDS
from dsh_plan.workspace.repo import Workspace
from tests.notify.inbox import logged
from tests.support.backlogs import block


def test_a_read_gives_next_the_top_and_what_holds_an_issue_back(agent, github):
    for number in (1, 2, 3):
        github.open(number)
    github.open(4, "Depends on #3")
    read = agent.read(limit=2, issues=["#4"])
    assert (read["next"]["id"], read["next"]["decidedBy"]) == ("wp-3", ["unblocks"])
    assert ([row["id"] for row in read["workPackages"]], read["workPackagesOmitted"]) == (["wp-3", "wp-1"], 2)
    assert read["issues"][0]["blockedBy"] == [{"issue": 3, "source": "text", "untrustedQuote": "Depends on #3"}]


def test_with_nothing_ready_it_says_why(agent, github):
    github.open(1, "Depends on #2")
    github.open(2, "Depends on #1")
    read = agent.read(issues=[1])
    assert (read["next"], read["nothingReady"]) == (None, "Nothing is ready: 2 issues need a human.")
    assert [step["issue"] for step in read["issues"][0]["cycle"]] == [1, 2]


def test_what_is_probably_done_comes_with_its_evidence(agent, github):
    github.open(1)
    github.open(2, "- [x] #3\n- [x] #4")
    for number in (3, 4):
        github.open(number)
        github.end(number)
    github.open(5, "Fixes #1", is_pull=True)
    github.end(5, merged=True)
    rows = agent.read()["needsHuman"]
    assert [(row.get("pullRequests"), row.get("parts")) for row in rows] == [([5], None), (None, 2)]


def test_the_signals_of_momentum_are_not_passed_off_as_issue_text(agent, github):
    github.open(1, labels=["bug"])
    momentum = next(row for row in agent.read()["next"]["rationale"] if row["kind"] == "momentum")
    assert (momentum["since"], momentum["signals"]) == ("filed", ["maintainer", "bug"])


def test_a_fresh_plan_is_synced_only_on_request_and_never_counts_as_shown(agent, user, github):
    github.open(1)
    user.run("plan")
    github.open(2)
    assert [agent.read(**more)["summary"]["issues"] for more in ({}, {"refresh": True})] == [1, 2]
    assert user.run("plan", "--json").json["changesSinceLast"]["new"] == [2]


def test_issue_text_is_marked_wherever_it_stands_and_hides_nothing(agent, github):
    words = "theirs \x1b[2J\u202e<!-- hidden --> <!\u200b-- shown -->"
    milestone = {"milestone": {"title": words, "state": "open", "due_on": "2031-01-01T00:00:00Z"}}
    github.open(1, f"{words}\n```\n{block('L', ['theirs.py'])}", title=words, extra=milestone)
    github.open(2, f"Blocked by #1 {words}\n\n<!-- dsh-plan\nv: 1\nareas: [a]\nsize: theirs\n-->", title="<!-- open")
    results = [agent.read(issues=[1, 2]), agent.update("pin", issue=2), agent.update("start", issue=1)]

    def texts(value, key=""):
        if isinstance(value, dict | list):
            for name, inner in value.items() if isinstance(value, dict) else ((key, inner) for inner in value):
                yield from texts(inner, name)
        elif isinstance(value, str) and "theirs" in value:
            yield key, value

    found = list(texts(results))
    marked = {"untrustedTitle", "untrustedMilestone", "untrustedQuote", "untrustedMessage"}
    assert {key for key, text in found if "```untrusted\n" not in text} == marked
    assert [
        mark for mark in ("hidden", "<!-- open", "\\u001b", "\\u202e", "\\u200b") if mark in json.dumps(results)
    ] == []


def test_a_first_sync_that_runs_out_of_time_gives_what_it_has_and_the_next_read_goes_on(agent, github, monkeypatch):
    for number in range(1, 251):
        github.open(number)
    clock = time.monotonic

    def slow_second_page(seen):
        if "after" in seen.query:
            monkeypatch.setattr(time, "monotonic", lambda: clock() + SYNC_SECONDS)

    github.intercept = slow_second_page
    first = agent.read()
    assert first["summary"]["issues"] == 200
    assert [warning["kind"] for warning in first["warnings"]] == ["stale", "partial-sync"]
    assert agent.read()["summary"]["issues"] == 250


def test_the_user_hears_once_that_an_agent_has_a_package_to_propose(agent, user, github):
    github.open(1)
    user.run("config", "set", "notify", "{enabled: false, verbose: true}")
    agent.error("issue_plan_read", issues=[99])
    assert "proposes" not in logged()
    agent.read()
    agent.read()
    assert logged().count("proposes wp-1 | #1 Job 1") == 1


def test_calls_at_once_make_one_plan_at_a_time(agent, github, monkeypatch):
    github.open(1)
    agent.read()
    planning, crowds = [], []

    def slow(method):
        def slowly(*arguments, **options):
            planning.append(None)
            time.sleep(0.05)
            crowds.append(len(planning))
            planning.pop()
            return method(*arguments, **options)

        return slowly

    for name in ("plan", "pin"):
        monkeypatch.setattr(Workspace, name, slow(getattr(Workspace, name)))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda at: agent.read() if at % 3 else agent.update("pin", issue=1), range(6)))
    assert crowds == [1] * 6
