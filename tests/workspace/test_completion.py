"""Shell completion, in real bash."""

import json
import shutil

import pytest

from tests.compatibility.test_stores import STORES

SCRIPT = """
eval "$(dsh-plan completion bash)"
COMP_WORDS=(dsh-plan "$@") COMP_CWORD=$#
_dsh_plan_completion dsh-plan
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.fixture
def complete(user):
    def run(*words):
        outcome = user.shell("bash", "-c", SCRIPT, "bash", *words)
        assert outcome.err == ""
        return outcome.out.split()

    return run


def test_commands_issues_and_packages_come_from_the_store(user, github, complete):
    github.open(7)
    github.open(12, title="Two\nlines")
    github.open(15, "Blocked by #7")
    user.run("start", 7, "--no-branch")
    github.seen.clear()
    assert complete("st") == ["start", "stop"]
    assert sorted(complete("pin", "1")) == ["12", "15"]
    assert complete("depend", "12", "--on", "7") == ["7"]
    assert (complete("start", ""), complete("done", "wp")) == (["wp-12"], ["wp-7"])
    assert not github.seen


def test_before_the_first_sync_it_offers_nothing_and_makes_no_store(home, complete):
    assert complete("why", "") == []
    assert not (home / "dsh-plan").exists()


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script_that_calls_back(user, shell):
    assert f"_DSH_PLAN_COMPLETE={shell}_complete" in user.run("completion", shell).out


@pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)
def test_a_store_of_any_format_is_read_as_it_is(home, complete, folder):
    store = shutil.copytree(folder, home / "dsh-plan/github.com") / "octo__shop.db"
    packages = json.loads((folder / "expected.json").read_text("utf-8"))["packages"]
    assert complete("start", "") == [name for name, status in packages.items() if status == "ready"]
    assert store.read_bytes() == (folder / store.name).read_bytes()


def test_a_damaged_store_is_left_for_a_command_that_can_say_so(user, home, complete):
    user.run("sync")
    (home / "dsh-plan/github.com/octo__shop.db").write_bytes(b"nonsense" * 1000)
    assert complete("why", "") == []
    assert "was damaged, and has been moved" in user.run("plan").err
