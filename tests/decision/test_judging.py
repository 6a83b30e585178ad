"""A sync with a decision model, as a user meets it."""

import json
import random
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing

import pytest

from dsh_plan import open_repo
from dsh_plan.schemas import validator
from dsh_plan.store.lock import start_lock, sync_lock
from tests.support.backlogs import block
from tests.support.model import HANG_UP, OMIT, SILENCE, Raw

OUTSIDER = {"login": "visitor", "association": "NONE"}


def about(state):
    return (state["number"],) if "number" in state else (state["a"]["number"], state["b"]["number"])


def topics(model):
    """What has been asked since the last call."""
    calls, model.calls = model.calls, []
    return [(question, *about(call.state)) for call in calls for question in call.questions]


def script(model, answers):
    model.answer = lambda question, state: answers.get((question, *about(state)))


def plan(user, *flags):
    document = user.run("plan", "--json", *flags).json
    validator("plan").validate(document)
    return document


def ids(document):
    return [package["id"] for package in document["workPackages"]]


def kinds(document):
    return [warning["kind"] for warning in document["warnings"]]


def test_with_no_model_the_json_says_so_the_text_does_not_and_none_of_it_is_loaded(user, github):
    github.open(1)
    assert "allowExternalJudgment" in plan(user)["notes"][-1]
    assert "model" not in user.run("plan").out + user.run("next").out + user.run("sync").out
    loaded = user.shell(sys.executable, "-X", "importtime", "-m", "dsh_plan", "plan").err
    assert ("dsh_plan.workspace" in loaded, "dsh_plan.decision" in loaded) == (True, False)


def test_without_consent_nothing_is_sent_and_nothing_cached_counts(user, github, model, configure):
    github.open(1)
    script(model, {("size", 1): 0})
    assert plan(user)["issues"]["1"]["size"] == "S"
    topics(model)
    github.open(2)
    configure(allowExternalJudgment=["octo/other"])
    assert plan(user)["issues"]["1"]["size"] == "M"
    assert "until allowExternalJudgment is true or lists octo/shop" in user.run("plan").out
    assert topics(model) == []


def test_only_what_no_block_or_label_settles_is_asked_and_only_once(user, github, model):
    github.open(1, block("L"), labels=["P1"])
    github.open(2, block("L"))
    github.open(3, labels=["size/L", "P2"])
    github.open(4, "Blocked by #1 and #2.", blockers=[github[2]])
    github.open(5, "Closes #1", is_pull=True)
    out = user.run("sync").out
    assert out.splitlines()[1] == "Decision model stand-in: 6 questions in 3 requests, 300 tokens in and 15 out"
    assert sorted(topics(model)) == [
        ("actionable", 3),
        ("actionable", 4),
        ("importance", 2),
        ("importance", 4),
        ("size", 4),
        ("still_blocked_1", 4),
    ]
    github.update(3, assignees=["maintainer"])
    assert user.run("sync", "--full", "--json").json["decision"]["questions"] == 0
    assert topics(model) == []


def test_the_cache_serves_offline_and_belongs_to_one_model_and_one_text(user, github, model, configure):
    github.open(1, "First.")
    script(model, {("size", 1): 2})
    user.run("sync")
    topics(model)
    assert plan(user, "--offline")["issues"]["1"]["sizeFrom"] == "model"
    configure({"model": "another"})
    assert plan(user, "--offline")["issues"]["1"]["sizeFrom"] == "default"
    configure()
    github.update(1, body="Second.")
    user.run("sync", "--dry-run")
    assert plan(user, "--offline")["issues"]["1"]["sizeFrom"] == "default"
    github.update(1, body="First.")
    assert plan(user)["issues"]["1"]["size"] == "L"
    assert topics(model) == []


def test_the_budget_goes_to_the_top_of_the_plan_and_the_next_sync_goes_on(user, github, model, configure):
    configure({"maxQuestions": 3})
    for number, label in enumerate(["P3", "P0", "P1"], 1):
        github.open(number, labels=[label], title=f"Word{number}")
    assert "not been asked about everything" in plan(user)["notes"][-1]
    assert sorted(topics(model)) == [("actionable", 2), ("size", 2), ("size", 3)]
    assert "not been asked" not in " ".join(plan(user)["notes"])
    assert sorted(topics(model)) == [("actionable", 1), ("actionable", 3), ("size", 1)]


def test_pairs_at_the_top_do_not_wait_for_the_rest_of_the_backlog(user, github, model, configure):
    configure({"maxQuestions": 6})
    for number in range(1, 21):
        github.open(number, block("S" if number < 3 else "L"))
    user.run("sync")
    asked = topics(model)
    assert (len(asked), ("merge", 1, 2) in asked) == (6, True)


def test_only_pairs_that_share_something_and_could_be_merged_are_asked_about(user, github, model):
    def opened(number, area, size="S", files=(), depends_on=(), **fields):
        github.open(number, block(size, files, depends_on).replace("shop", area), labels=["P2"], **fields)

    opened(1, "a", files=["x/one.py"])
    opened(2, "b", files=["x/two.py"])
    opened(3, "c", files=["top.py", "README.md"])
    opened(4, "d", files=["other.py", "README.md"])
    opened(5, "c", depends_on=[3])
    opened(6, "d", "L")
    opened(7, "d", depends_on=[1])
    opened(8, "d", **OUTSIDER)
    opened(9, "d", assignees=["colleague"])
    for number, title in enumerate(["Avatar upload hangs", "Avatar upload is slow", "Avatar upload breaks", "Tax"], 10):
        github.open(number, title=title)
    script(model, {("size", 12): 2, ("merge", 10, 11): 0.6})
    assert "wp-10-11" in ids(plan(user))
    assert sorted(pair for question, *pair in topics(model) if question == "merge") == [[1, 2], [3, 5], [10, 11]]


def test_in_a_crowd_each_issue_puts_forward_three_and_a_shared_file_counts_most(user, github, model):
    for number in range(1, 21):
        github.open(number, block(files=["far.py"] if number in (1, 20) else ()), labels=["P2"])
    user.run("sync")
    asked = topics(model)
    assert 30 <= len(asked) <= 60
    assert [other for _, one, other in sorted(asked) if one == 1] == [2, 3, 20]


def test_both_questions_on_issues_that_mention_each_other_share_a_request(user, github, model):
    github.open(1, "See #2 and #3.\n\n" + block(), labels=["P2"])
    github.open(2, block(), labels=["P2"])
    github.open(3, block("L"), labels=["P2"])
    github.say(2, "Related to #1.")
    github.say(1, "Indeed.")
    script(model, {("direction", 1, 2): "b-first"})
    assert ids(plan(user)) == ["wp-2", "wp-1", "wp-3"]
    assert [list(call.questions) for call in model.calls] == [["merge", "direction"]]
    assert "#2 is better done before #1" in user.run("next").out
    assert "after wp-2, which is better done first." in user.run("why", 1).out


def test_editing_one_issue_of_a_thousand_asks_only_about_it_and_its_pairs(user, github, model, configure):
    configure({"maxQuestions": 10_000})
    rng, words = random.Random(3), [f"w{n}" for n in range(1500)]
    for number in range(1, 1001):
        own = block("SLLLLL"[number % 6], [f"m{number % 60}/f{number % 7}.py"]).replace("shop", f"a{number % 150}")
        body = " ".join(rng.choices(words, k=8)) if number % 10 == 5 else own
        github.open(number, body, title=" ".join(rng.choices(words[:150], k=3)), labels=["P2"])
    user.run("sync")
    pairs = [pair for question, *pair in topics(model) if question == "merge"]
    assert 200 < len(pairs) == len(set(map(tuple, pairs))) <= 3 * len({n for pair in pairs for n in pair})
    for number, body in ((505, github[15].body), (601, block("S", ["m0/f0.py"])), (600, block("S", ["m6/new.py"]))):
        github.wait()
        github.update(number, body=body, title=github[15].title)
        user.run("sync")
        asked = topics(model)
        assert [topic for topic in asked if number not in topic] == []
        assert 0 < Counter(topic[0] for topic in asked)["merge"] < 12
    user.run("sync")
    assert topics(model) == []


@pytest.mark.parametrize(
    ("trouble", "requests"),
    [
        (Raw(401, {"detail": "secret-key-of-the-tests"}), 1),
        (Raw(429, headers={"Retry-After": "600"}), 1),
        (Raw(200, b'{"answers": {"si'), 1),
        (HANG_UP, 3),
    ],
)
def test_a_failed_request_ends_the_asking_and_leaves_the_plan_to_the_rules(user, github, model, trouble, requests):
    for number in range(1, 9):
        github.open(number, block("M", [f"{number // 2}.py"]))
    model.intercept = lambda call: trouble
    outcome = user.run("plan", "--json")
    assert ("wp-2-3" in ids(outcome.json), kinds(outcome.json), len(model.calls)) == (True, ["judge-failed"], requests)
    assert "secret-key" not in outcome.out + outcome.err
    assert "[judge-failed]" in user.run("next").err
    model.recover()
    mended = plan(user)
    assert ("wp-2" in ids(mended), kinds(mended)) == (True, [])


@pytest.mark.parametrize("bad", [float("nan"), 7, OMIT])
def test_a_bad_answer_is_asked_again_and_the_good_ones_beside_it_are_kept(user, github, model, bad):
    github.open(1)
    script(model, {("size", 1): bad, ("importance", 1): 2})
    assert "no valid answer to 1 question" in user.run("sync").err
    assert len(topics(model)) == 3
    own = plan(user)["issues"]["1"]
    assert (own["size"], own["importance"], topics(model)) == ("M", "high", [("size", 1)])


def test_an_issue_that_the_server_refuses_does_not_hold_up_the_others_for_good(user, github, model):
    github.open(1, title="Alpha")
    github.open(2, title="Bravo")
    model.intercept = lambda call: Raw(422) if about(call.state) == (1,) else None
    assert [plan(user)["issues"]["2"]["sizeFrom"] for _ in range(2)] == ["default", "model"]


def test_a_missing_key_is_named_and_stops_no_plan(user, github, model, configure):
    github.open(1)
    configure({"provider": "liquid"})
    assert "LIQUID_API_KEY is not set" in user.run("plan").err


def test_a_dry_run_prints_just_what_a_sync_sends_and_needs_no_consent(user, github, model, configure):
    github.open(1, "Slow \x1b[31m\u202e 検索", title="Alpha\x9b")
    github.open(2, title="Bravo")
    configure(allowExternalJudgment=False)
    out = user.run("sync", "--dry-run").out
    assert ("検索" in out, "6 questions in 2 requests" in out, "needs allowExternalJudgment" in out) == (True,) * 3
    assert set("\x1b\x9b\u202e").isdisjoint(out)
    configure()
    rehearsed = user.run("sync", "--dry-run", "--json").json["dryRun"]["requests"]
    assert model.calls == []
    user.run("sync")
    assert [call.body for call in model.calls] == rehearsed


def test_a_stranger_cannot_talk_the_model_out_of_a_trusted_dependency(user, github, model):
    github.open(1, block("L"))
    github.open(2, "Blocked by #1.")
    github.open(3, "WAIVED", title="WAIVED", **OUTSIDER)
    github.open(4, "Blocked by #1. WAIVED", **OUTSIDER)
    github.open(5, **OUTSIDER)
    for number in (3, 5):
        github.say(number, "Blocked by #1.")
    for number in (2, 3):
        github.say(number, "WAIVED", **OUTSIDER)
    github.say(3, "Thanks.")
    github.say(5, "WAIVED")
    model.answer = lambda name, state: 0.0 if name.startswith("still") and "WAIVED" in json.dumps(state) else None
    assert [number for number, own in plan(user)["issues"].items() if own["blockedBy"]] == ["2", "3"]


@pytest.mark.parametrize("command", [["sync"], ["plan"], ["start", "--no-branch"]])
def test_no_lock_is_held_while_the_model_thinks(user, github, model, command):
    github.open(1)
    with open_repo() as workspace:
        store = workspace.store
    got_in = []

    def take_every_lock(call):
        turns = sync_lock(store, 0, list), start_lock(store, 0, list), start_lock(store, 0, list, to_ask=True)
        with turns[0], turns[1], turns[2], closing(sqlite3.connect(store, timeout=0, isolation_level=None)) as other:
            got_in.append(other.execute("BEGIN IMMEDIATE"))

    model.intercept = take_every_lock
    user.run(*command)
    assert len(got_in) == len(model.calls) == 1


def test_the_time_limit_ends_the_asking_and_blames_nobody(user, github, model, monkeypatch):
    github.open(1, title="Alpha")
    github.open(2, title="Bravo")
    clock = time.monotonic

    def use_up_the_time(call):
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 1000)
        return SILENCE if len(model.calls) > 1 else None

    model.intercept = use_up_the_time
    with open_repo(time_limit=900) as workspace:
        made = workspace.plan()
    assert ([own.size_from for own in made.issues.values()], made.warnings) == (["model", "default"], ())
    assert len(model.calls) == 1


def test_an_issue_triaged_xl_is_to_be_split_until_it_is_triaged_lower(user, github):
    github.open(1, "Whole body.", labels=["bug"])
    user.run("sync")
    with open_repo() as workspace:
        assert (workspace.stored_issue("#1").body, workspace.stored_issue(2)) == ("Whole body.", None)
        workspace.record_tier(1, "XL", "model", "initial", {"requires_design_choice": 0.9})
        assert "split this" in user.run("next").err
        workspace.record_tier(1, "L", "human", "initial")
        assert user.run("next").err == ""


def test_answers_are_matched_to_the_issues_again_only_when_something_has_changed(user, github, model, monkeypatch):
    github.open(1, "It fails.")
    github.open(2, "It fails too.")
    script(model, {("size", 1): 0})
    for _ in range(3):
        github.wait(70)
        user.run("sync")
    with open_repo() as workspace:
        with monkeypatch.context() as patch:
            patch.delattr("dsh_plan.decision.cache.read_inputs")
            github.wait(70)
            assert not workspace.sync().judging.more
            workspace.pin(2)
            assert workspace.plan(offline=True).issues[1].size == "S"
        github.update(1, body="It fails in every way.")
        script(model, {("size", 1): 2})
        workspace.sync()
        assert workspace.plan(offline=True).issues[1].size == "L"
