"""The text and the JSON of `plan`, `sync`, `demo` and `schema`."""

import re

import pytest
from jsonschema import validate

from dsh_plan.schemas import schema


def ids(text):
    return re.findall(r"^  (wp-\S+)", text, re.MULTILINE)


def test_packages_are_grouped_by_status_and_the_next_is_named_last(user, github):
    github.open(1, "Blocked by #3 and #9")
    github.open(2, labels=["needs info"])
    github.open(3, labels=["P1"])
    github.open(4)
    github.open(9, "Closes #4", is_pull=True)
    assert [" ".join(line.split()) for line in user.run("plan").out.splitlines() if line] == [
        "octo/shop: 4 open issues, synced just now",
        "In progress (1 package)",
        "wp-4 #4 Job 4 pull request #9",
        "Ready (1 package)",
        "wp-3 #3 Job 3 P1, unblocks 1",
        "Blocked (1 package)",
        "wp-1 #1 Job 1 waits for #3 and PR #9",
        "Needs a human",
        '#2 Job 2 held by "needs info"',
        "A held issue comes back when its label is taken off.",
        "To sharpen the plan, add dsh-plan blocks.",
        "Next: wp-3. `dsh-plan next` says why.",
    ]


def test_a_long_plan_shows_its_top_and_how_to_see_all(user, github):
    for number in range(1, 41):
        github.open(number)
    text = user.run("plan").out
    assert ids(text) == [f"wp-{number}" for number in range(1, 11)]
    assert "and 30 more; `dsh-plan plan --all` shows them" in text
    assert "Next: wp-1, tied with 39 others." in text
    assert len(ids(user.run("plan", "--all").out)) == 40


def test_it_says_once_what_changed_since_it_was_last_shown(user, github):
    for number in range(1, 5):
        github.open(number)
    assert "Since" not in user.run("plan").out
    github.close(1)
    github.update(4, labels=["P0"])
    github.open(5)
    assert "Since the last plan: #5 new; #1 closed; wp-4 moved." in user.run("plan").out
    assert "Since" not in user.run("plan").out


def test_many_warnings_are_cut_short_on_stderr_and_whole_in_the_json(user, github):
    for number in range(1, 10):
        github.open(number, "<!-- dsh-plan")
    assert user.run("plan").err.splitlines()[5:] == ["warning: There are 4 more. `dsh-plan plan --all` shows them."]
    assert len(user.run("plan", "--all").err.splitlines()) == 9
    assert len(user.run("plan", "--json").json["warnings"]) == 9


def test_the_json_follows_the_printed_schema(user, github):
    github.open(1, "Blocked by #2")
    github.open(2, "Blocked by #1")
    github.open(3, labels=["P1"])
    plan = user.run("plan", "--json").json
    validate(plan, user.run("schema", "plan").json)
    assert list(plan["issues"]) == ["1", "2", "3"]


@pytest.mark.parametrize(("arguments", "name"), [([], "block"), (["config"], "config")])
def test_schema_prints_the_schema_in_use(user, arguments, name):
    assert user.run("schema", *arguments).json == schema(name)


def test_sync_counts_what_it_found(user, github):
    github.open(1)
    github.open(2)
    assert user.run("sync").out == f"octo/shop: 2 open issues (2 new), {len(github.seen)} requests\n"
    github.wait()
    github.close(1)
    github.update(2, title="Renamed")
    assert "1 open issue (1 updated, 1 closed)" in user.run("sync").out


def test_demo_uses_no_repo_network_or_store(user, github, home, monkeypatch):
    monkeypatch.chdir(home)
    assert "Next: wp-12-7" in user.run("demo").out
    validate(user.run("demo", "--json").json, schema("plan"))
    assert not github.seen
    assert not (home / "dsh-plan").exists()


def test_zero_columns_mean_that_the_width_is_unknown(user, monkeypatch):
    unset = user.run("demo").out
    monkeypatch.setenv("COLUMNS", "0")
    assert user.run("demo").out == unset
