"""`install hooks` under the real husky, lefthook, pre-commit and prek."""

import os
import shutil
import sys

import pytest

from tests.support.drafts import BAD, BAD_BLOCK, GOOD
from tests.support.programs import write_script
from tests.support.user import PROJECT

HUSKY = PROJECT / "tests/support/husky/node_modules/husky/bin.js"
LEFTHOOK = shutil.which("lefthook", path=os.path.dirname(sys.executable))  # noqa: PTH120

with_husky = pytest.mark.skipif(not (HUSKY.exists() and shutil.which("node")), reason="husky is not installed")
with_lefthook = pytest.mark.skipif(not LEFTHOOK, reason="lefthook is not installed")


def diagnosis(user):
    checks = user.run("doctor", "--offline", status=None).out
    return " ".join(checks[checks.index("hooks") : checks.rindex("model")].split())


def assert_commits_are_checked(user):
    user.git("add", ".", user.write("issues/a.md", BAD))
    outcome = user.shell("git", "commit", "-m", "Add a draft", status=1)
    assert "issues/a.md:6:7" in outcome.out + outcome.err
    user.git("add", user.write("issues/a.md", GOOD))
    outcome = user.shell("git", "commit", "-m", f"Add a draft\n\n{BAD_BLOCK}", status=1)
    assert "COMMIT_EDITMSG:6:7" in outcome.out + outcome.err
    user.git("commit", "-m", "Add a draft")
    assert "dsh-plan runs at pre-commit, prepare-commit-msg and commit-msg" in diagnosis(user)


@with_husky
@pytest.mark.parametrize("folder", [".husky", "web/hooks"])
def test_under_husky_the_hooks_outlast_an_npm_install_and_are_taken_out_again(user, home, folder):
    own = user.write(f"{folder}/pre-commit", script := 'exec touch "$HOME/ran"')
    user.shell("node", HUSKY, folder)
    assert "husky" in user.run("install", "hooks").out
    assert "already" in user.run("install", "hooks").out
    user.shell("node", HUSKY, folder)
    assert_commits_are_checked(user)
    assert (home / "ran").exists()
    user.run("uninstall", "hooks")
    assert sorted(path.name for path in own.parent.iterdir()) == ["_", "pre-commit"]
    assert own.read_text() == script


@with_husky
def test_doctor_notices_a_clone_in_which_husky_has_not_run(user):
    user.write("package.json", '{"scripts": {"prepare": "husky"}}')
    user.write(".husky/pre-commit", "true\n")
    assert "npx husky" in user.run("install", "hooks").err
    assert "npx husky" in diagnosis(user)
    user.shell("node", HUSKY)
    assert_commits_are_checked(user)


@with_husky
def test_hooks_that_husky_has_wiped_are_noticed_and_replaced(user):
    user.git("config", "core.hooksPath", "hooks/_")
    write_script(user.clone / "hooks/_/pre-commit", "exit 0")
    user.run("install", "hooks")
    user.shell("node", HUSKY, "hooks")
    assert "no longer run" in diagnosis(user)
    user.run("install", "hooks")
    assert_commits_are_checked(user)


@with_husky
def test_a_teammate_without_dsh_plan_can_commit(user):
    user.shell("node", HUSKY)
    user.run("install", "hooks")
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("dsh-plan", path=folder))
    assert "not on PATH" in user.shell("git", "commit", "--allow-empty", "-m", "Go", env={"PATH": path}).err


def test_an_older_huskys_opening_lines_stay_first(user):
    user.git("config", "core.hooksPath", ".husky")
    opening = '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n'
    script = user.write(".husky/pre-commit", f"{opening}\nnpm test\n")
    user.run("install", "hooks")
    assert script.read_text().startswith(f"{opening}if command -v dsh-plan")


def test_a_husky_script_that_is_a_link_is_not_written_through(user, home):
    user.git("config", "core.hooksPath", ".husky/_")
    user.write(".husky/pre-commit", "true\n").with_name("commit-msg").symlink_to(user.write(home / "rc", "mine\n"))
    assert "dsh-plan hook commit-msg" in user.run("install", "hooks", status=1).err
    assert [(home / "rc").read_text(), (user.clone / ".husky/pre-commit").read_text()] == ["mine\n", "true\n"]


@with_lefthook
@pytest.mark.parametrize("name", ["lefthook.yml", ".lefthook.toml", ".config/lefthook.json"])
def test_the_lines_for_lefthook_work_in_each_of_its_formats(user, name):
    user.write(name, "")
    outcome = user.run("install", "hooks")
    assert name in outcome.err
    assert not (user.clone / ".git/hooks/pre-commit").exists()
    user.write(name, outcome.out)
    assert "lefthook install" in diagnosis(user)
    user.shell(LEFTHOOK, "install")
    assert_commits_are_checked(user)
    assert "already" in user.run("install", "hooks").out
    assert name in user.run("uninstall", "hooks").err


@with_lefthook
def test_doctor_notices_hooks_that_lefthook_has_put_aside(user):
    user.run("install", "hooks")
    job = ":\n  jobs:\n    - run: 'true'\n"
    user.write("lefthook.yml", f"pre-commit{job}prepare-commit-msg{job}commit-msg{job}")
    user.shell(LEFTHOOK, "install")
    assert "no longer run" in diagnosis(user)


@pytest.mark.parametrize(
    ("manager", "name", "start"), [("pre_commit", ".pre-commit-config.yaml", "repos:\n"), ("prek", "prek.toml", "")]
)
def test_the_lines_for_pre_commit_and_prek_work(user, manager, name, start):
    user.write(name, start + ("" if start else "repos = []"))
    user.shell(sys.executable, "-m", manager, "install")
    user.write(name, start + user.run("install", "hooks").out)
    user.shell(sys.executable, "-m", manager, *diagnosis(user).split("`")[1].split()[1:])
    assert_commits_are_checked(user)
