"""Finding the subcommand, and exit statuses."""

import os
import re

import pytest

from dsh_plan import __version__
from dsh_plan.cli.app import COMMANDS


def test_with_no_command_it_shows_the_plan(user, github):
    github.open(1)
    assert user.run().out == user.run("plan").out
    assert user.run("--json").json["workPackages"][0]["id"] == "wp-1"


def test_options_may_come_before_the_command(user, github):
    github.open(1)
    assert user.run("-R", "Octo/Shop", "--json", "next").json["package"]["id"] == "wp-1"


def test_a_mistyped_command_gets_a_suggestion(user):
    assert 'Did you mean "next"?' in user.run("nxet", status=2).err


def test_offline_and_refresh_exclude_each_other(user, github):
    assert "--offline" in user.run("next", "--offline", "--refresh", status=2).err
    assert not github.seen


def test_a_bad_token_gets_one_line_and_status_4(user, github):
    github.token = "another"
    outcome = user.run("next", status=4)
    assert outcome.out == ""
    assert outcome.err.startswith("error: GitHub refused the token from GH_TOKEN.")
    assert outcome.err.count("\n") == 1


def test_version(user):
    assert user.run("--version").out == f"dsh-plan {__version__}\n"


def test_the_help_describes_the_commands_of_daily_use_and_names_the_others(user):
    daily, _, others = user.run("--help").out.partition("Other commands:\n")
    described = dict(re.findall(r"^  (\w+)  +(.*)", daily, re.MULTILINE))
    assert len(described) <= 12
    assert all(re.search(r"[^.]\.$", line) for line in described.values())
    assert [*described, *re.findall(r"\w+", others.partition("\n\n")[0])] == list(COMMANDS)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let the current folder be deleted.")
@pytest.mark.parametrize("command", ["next", "lint"])
def test_a_deleted_current_folder_is_named(user, tmp_path, monkeypatch, command):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert user.run(command, status=1).err == "error: The current folder has been deleted. Change to another.\n"


@pytest.mark.parametrize(
    ("words", "span"),
    [
        ("similar cart --limit 0", "of at least 1, not 0"),
        ("batch execute plans --worker true --jobs -1", "of at least 1, not -1"),
        ("board --port 65536", "from 0 to 65535, not 65536"),
    ],
)
def test_a_number_out_of_range_is_refused_in_words(user, words, span):
    assert f"give a number {span}" in " ".join(user.run(*words.split(), status=2).err.split())
