"""Shell completion, in real bash."""

import pytest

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
