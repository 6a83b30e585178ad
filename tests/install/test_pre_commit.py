import json
import shlex
import sys

import pytest

from tests.support.drafts import BAD, BAD_BLOCK, GOOD, GOOD_BLOCK, NO_BLOCK
from tests.support.programs import write_script

PRE_COMMIT = (sys.executable, "-m", "pre_commit")


@pytest.fixture
def commit(stranger, source, once, monkeypatch):
    """Commits everything in a clone that has both hooks, and returns all that git printed."""
    hooks = [{"id": "dsh-plan-lint"}, {"id": "dsh-plan-commit-msg"}]
    repo = {"repo": str(source), "rev": stranger.git("rev-parse", "HEAD", cwd=source), "hooks": hooks}
    stranger.write(".pre-commit-config.yaml", json.dumps({"repos": [repo]}))
    cache = once(
        "pre-commit", lambda to: stranger.shell(*PRE_COMMIT, "install-hooks", env={"PRE_COMMIT_HOME": str(to)})
    )
    monkeypatch.setenv("PRE_COMMIT_HOME", str(cache))
    stranger.shell(*PRE_COMMIT, "install", "--hook-type", "pre-commit", "--hook-type", "commit-msg")

    def run(*arguments, cwd=None, **options):
        stranger.git("add", ".", cwd=cwd)
        outcome = stranger.shell("git", "commit", *arguments, cwd=cwd, **options)
        return outcome.out + outcome.err

    return run


def editor_typing(home, text):
    script = write_script(
        home / "editor", f'{{ printf %s {shlex.quote(text)}; cat "$1"; }} >"$1.new"; mv "$1.new" "$1"'
    )
    return {"GIT_EDITOR": shlex.quote(str(script))}


def test_a_bad_block_stops_the_commit_until_it_is_mended(stranger, commit):
    stranger.write("issues/カート 1.md", BAD)
    assert "issues/カート 1.md:6:7: error" in commit("-m", "Add a draft", status=1)
    assert stranger.git("rev-list", "--all") == ""
    stranger.write("issues/カート 1.md", GOOD)
    commit("-m", f"Add a draft\n\n{GOOD_BLOCK}")
    assert stranger.git("log", "--format=%s") == "Add a draft"


def test_only_a_draft_is_warned_of_a_missing_block_and_the_commit_goes_through(stranger, commit):
    stranger.write("issues/idea.md", NO_BLOCK)
    stranger.write("README.md", NO_BLOCK)
    stranger.write("sample.txt", BAD)
    printed = commit("-m", "Add an idea")
    assert "issues/idea.md:1:1: warning" in printed
    assert printed.count("[missing-block]") == 1


def test_a_bad_block_given_with_m_stops_the_commit(stranger, commit):
    assert "COMMIT_EDITMSG:6:7: error" in commit("-m", f"Keep the cart\n\n{BAD_BLOCK}", status=1)
    assert stranger.git("rev-list", "--all") == ""


def test_a_bad_block_typed_in_an_editor_stops_the_commit(commit, home):
    assert "COMMIT_EDITMSG:6:7: error" in commit(env=editor_typing(home, f"Keep the cart\n\n{BAD_BLOCK}"), status=1)


def test_comments_and_the_diff_in_the_editor_are_not_linted(stranger, commit, home):
    stranger.write("sample.txt", BAD)
    commit("--verbose", env=editor_typing(home, "Add a sample\n\n# <!-- dsh-plan\n"))
    assert stranger.git("log", "--format=%B") == "Add a sample"


def test_the_hooks_use_the_settings_of_a_linked_worktree(stranger, commit, home):
    commit("--no-verify", "-m", "Start")
    stranger.git("worktree", "add", home / "other")
    stranger.write("../other/.dsh-plan.yaml", "drafts: [ideas]\nrules: {missing-block: error}\n")
    stranger.write("../other/ideas/a.md", NO_BLOCK)
    assert "ideas/a.md:1:1: error" in commit("-m", "Add an idea", cwd=home / "other", status=1)
