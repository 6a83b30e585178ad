"""The four hooks, installed from the project's repo by the real pre-commit and the real prek."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.drafts import BAD, BAD_BLOCK, GOOD, GOOD_BLOCK, NO_BLOCK
from tests.support.programs import editor_typing

HOOKS = ("dsh-plan-lint", "dsh-plan-commit-msg", "dsh-plan-closes")
STAGES = ("pre-commit", "prepare-commit-msg", "commit-msg")
# Each has its own variable for the folder of its environments.
MANAGERS = {"pre_commit": "PRE_COMMIT_HOME", "prek": "PREK_HOME"}

under_both = pytest.mark.parametrize("manager", MANAGERS)


@pytest.fixture
def manager():
    return "pre_commit"


@pytest.fixture
def offline_uv(stranger, home, monkeypatch):
    """prek downloads uv unless it finds one."""
    (home / "tools/uv").symlink_to(shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv"))
    wheels = json.dumps(os.environ["PIP_FIND_LINKS"])
    (home / "uv.toml").write_text(
        f'offline = true\nno-index = true\nfind-links = [{wheels}]\npython-downloads = "never"'
    )
    monkeypatch.setenv("UV_CONFIG_FILE", str(home / "uv.toml"))


@pytest.fixture
def use_hooks(stranger, source):
    def write(*names):
        hooks = [{"id": name} for name in names]
        repo = {"repo": str(source), "rev": stranger.git("rev-parse", "HEAD", cwd=source), "hooks": hooks}
        stranger.write(".pre-commit-config.yaml", json.dumps({"default_install_hook_types": STAGES, "repos": [repo]}))

    return write


@pytest.fixture
def commit(stranger, manager, offline_uv, use_hooks, once, monkeypatch):
    """Commits everything in a clone that has the hooks, and returns all that git printed."""
    program, variable = (sys.executable, "-m", manager), MANAGERS[manager]
    use_hooks(*HOOKS)
    cache = once(manager, lambda to: stranger.shell(*program, "install-hooks", env={variable: str(to)}))
    monkeypatch.setenv(variable, str(cache))
    stranger.shell(*program, "install")

    def run(*arguments, cwd=None, **options):
        stranger.git("add", ".", cwd=cwd)
        outcome = stranger.shell("git", "commit", *arguments, cwd=cwd, **options)
        return outcome.out + outcome.err

    return run


@under_both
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


@under_both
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


@under_both
def test_the_fix_hook_rewrites_a_block_and_the_next_commit_goes_through(stranger, commit, use_hooks):
    use_hooks("dsh-plan-fix")
    draft = stranger.write("issues/cart.md", GOOD.replace("size: S", "Size: s"))
    commit("-m", "Add a draft", status=1)
    assert draft.read_text() == GOOD
    commit("-m", "Add a draft")


@under_both
def test_on_a_started_branch_an_editor_gets_the_offer_and_warnings_are_seen(stranger, github, commit, home):
    github.open(2, blockers=[github.open(1)])
    stranger.run("sync")
    stranger.run("start", 1)
    stranger.write("issues/idea.md", NO_BLOCK)
    printed = commit("-v", env=editor_typing(home, "Closes #2"))
    assert "\n# Closes #1\n" in (home / "shown").read_text()
    assert "[closes-blocked]" in printed
    assert "[missing-block]" in printed
    commit("--allow-empty", "-m", "Go on")
    assert stranger.git("log", "--format=%B").split() == ["Go", "on", "Closes", "#2"]
