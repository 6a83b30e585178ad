"""`install hooks` and `uninstall hooks`."""

import json
import os
import shutil
import subprocess
import sys
from itertools import count

import pytest

from tests.faults.disks import read_only, snapshot
from tests.support.drafts import BAD, BAD_BLOCK
from tests.support.programs import write_script

LOG = 'echo "$(basename "$0") $#" >>"$HOME/log"'
KILL_AT_A_RENAME = """
import itertools, signal, sys
from dsh_plan.cli import main

last, renames = int(sys.argv[1]), itertools.count(1)
sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == last and signal.raise_signal(9))
main(sys.argv[2:])
"""
# It stops before its first rename, until its input ends.
PAUSE = """
import sys
from dsh_plan.cli import main

sys.addaudithook(lambda event, _: event == "os.rename" and (print(flush=True), sys.stdin.read()))
main(sys.argv[1:])
"""


@pytest.fixture
def hooks(user):
    return user.clone / ".git/hooks"


@pytest.fixture
def commit(user):
    return lambda text="Work", **options: user.shell("git", "commit", "--allow-empty", "-m", text, **options).err


def test_installing_twice_changes_nothing_and_uninstalling_restores_everything(user, hooks):
    write_script(hooks / "pre-commit", "exit 0").chmod(0o750)
    (hooks / "commit-msg").symlink_to("../../nowhere")
    (hooks / "prepare-commit-msg").write_bytes(b"\xff not executable\r\n")
    (hooks / "pre-push").symlink_to("pre-commit")
    (hooks / ".gitignore").write_text("*\n")
    before = snapshot(user.clone)
    user.run("install", "hooks")
    installed = snapshot(user.clone)
    assert "up to date" in user.run("install", "hooks").out
    assert snapshot(user.clone) == installed != before
    assert user.run("uninstall", "hooks").err == ""
    assert "no hooks" in user.run("uninstall", "hooks").out
    assert snapshot(user.clone) == before


def test_an_earlier_hook_gets_its_arguments_and_input_and_gives_its_status(user, hooks):
    write_script(hooks / "commit-msg", 'echo "$1|$2|$(cat)"; exit 7')
    user.run("install", "hooks")
    assert user.shell(hooks / "commit-msg", "a b", "c", stdin="typed", status=7).out == "a b|c|typed\n"


def test_what_an_earlier_hook_stages_is_linted(user, hooks, commit):
    user.write("a.md", BAD)
    write_script(hooks / "pre-commit", "git add a.md")
    user.run("install", "hooks")
    assert "a.md:6:7: error" in commit(status=1)


def test_linked_hooks_that_act_on_their_own_name_keep_working(user, home, hooks, commit):
    write_script(user.clone / "tools/dispatch", LOG)
    (hooks / "pre-commit").symlink_to("../../tools/dispatch")
    for name in ("commit-msg", "post-commit"):
        (hooks / name).symlink_to("pre-commit")
    user.run("install", "hooks")
    commit()
    assert (home / "log").read_text() == "pre-commit 0\ncommit-msg 1\npost-commit 0\n"


def test_an_earlier_hook_finds_the_files_round_it_and_loses_none_that_it_writes(user, home, commit):
    user.git("config", "core.hooksPath", "tools/_")
    user.write("tools/_/.gitignore", "*\n")
    user.write("tools/_/shared", 'touch "$(dirname "$0")/stamp"; "$(dirname "$(dirname "$0")")/$(basename "$0")"')
    write_script(user.clone / "tools/_/pre-commit", '. "$(dirname "$0")/shared"')
    write_script(user.clone / "tools/pre-commit", LOG)
    assert user.run("install", "hooks").err == ""
    commit()
    assert (home / "log").read_text() == "pre-commit 0\n"
    assert user.git("status", "--short", "-uall") == "?? tools/pre-commit"
    user.run("uninstall", "hooks")
    assert (user.clone / "tools/_/stamp").exists()


def test_a_relative_hooks_path_counts_from_the_top_and_is_said_to_show_in_git(user, commit, monkeypatch):
    user.git("config", "core.hooksPath", "my hooks")
    monkeypatch.chdir(user.write("src/a.py", "").parent)
    assert "git status" in user.run("install", "hooks").err
    assert (user.clone / "my hooks/commit-msg").exists()
    assert "huge" in commit(BAD_BLOCK, status=1)


def test_a_hooks_path_for_all_repos_is_pointed_out(user, home):
    user.git("config", "--global", "core.hooksPath", "~/hooks")
    assert "all your repos" in user.run("install", "hooks").err
    assert (home / "hooks/pre-commit").exists()


def test_from_a_linked_worktree_the_hooks_go_to_the_whole_clone(user, home, hooks, commit, monkeypatch):
    commit()
    user.git("worktree", "add", home / "other")
    monkeypatch.chdir(home / "other")
    assert str(hooks) in user.run("install", "hooks").out


def test_the_hooks_outlive_a_move_of_the_clone(user, home, hooks, commit):
    write_script(hooks / "pre-commit", LOG)
    user.run("install", "hooks")
    commit(cwd=user.clone.rename(home / "moved"))
    assert (home / "log").exists()


@pytest.mark.parametrize("python", ["deleted", "without dsh-plan"])
def test_a_moved_dsh_plan_is_found_and_a_missing_one_stops_no_commit(user, home, hooks, commit, monkeypatch, python):
    if python != "deleted":
        write_script(home / "it's old/python", f'exec "{sys.executable}" -S "$@"')
    write_script(hooks / "pre-commit", LOG)
    monkeypatch.setattr(sys, "executable", str(home / "it's old/python"))
    user.run("install", "hooks")
    assert "huge" in commit(BAD_BLOCK, status=1)
    others = [folder for folder in os.get_exec_path() if not shutil.which("dsh-plan", path=folder)]
    printed = commit(BAD_BLOCK, env={"PATH": os.pathsep.join(others)})
    assert printed.count("no longer installed") == 2
    assert "pre-commit back to .git/hooks/pre-commit." in printed
    assert "delete .git/hooks/commit-msg." in printed
    assert (home / "log").read_text().count("pre-commit") == 2


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_an_edited_hook_is_never_overwritten(user, hooks, command):
    user.run("install", "hooks")
    with (hooks / "commit-msg").open("a") as file:
        file.write("echo mine\n")
    before = snapshot(user.clone)
    assert "has been edited" in user.run(command, "hooks", status=1).err
    assert snapshot(user.clone) == before


def test_when_another_tool_overwrites_the_hook_neither_its_hook_nor_the_earlier_one_is_lost(user, hooks):
    write_script(hooks / "pre-commit", "echo first")
    user.run("install", "hooks")
    write_script(hooks / "pre-commit", "echo first")
    user.run("install", "hooks")
    write_script(hooks / "pre-commit", "echo second")
    assert "Delete the one" in user.run("install", "hooks", status=1).err
    assert "stays where it is" in user.run("uninstall", "hooks").err
    assert "second" in (hooks / "pre-commit").read_text()
    assert "first" in (user.clone / ".git/hooks.before-dsh-plan/pre-commit").read_text()


def test_a_link_that_would_loop_is_refused(user, hooks):
    (hooks / "pre-push").symlink_to(write_script(hooks / "pre-commit", LOG))
    before = snapshot(user.clone)
    assert "ln -sf pre-commit" in user.run("install", "hooks", status=1).err
    assert snapshot(user.clone) == before


@pytest.mark.parametrize("manager", ["pre_commit", "prek"])
def test_pre_commit_or_prek_may_be_installed_before_and_after(user, home, hooks, commit, manager):
    log = {"id": "log", "name": "log", "language": "system", "entry": "sh -c 'echo ran >>../log'", "always_run": True}
    user.git("add", user.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [log]}]})))
    user.shell(sys.executable, "-m", manager, "install")
    before = snapshot(hooks)
    # With no settings in sight, plain hooks go over the manager's, as an earlier version's did.
    user.git("mv", ".pre-commit-config.yaml", "aside")
    user.run("install", "hooks")
    user.git("mv", "aside", ".pre-commit-config.yaml")
    commit()
    user.shell(sys.executable, "-m", manager, "install")
    commit()
    assert (home / "log").read_text() == "ran\nran\n"
    assert "up to date" in user.run("install", "hooks").out
    assert user.run("uninstall", "hooks").err == ""
    assert snapshot(hooks) == before


def test_where_there_is_no_place_for_hooks_the_cause_is_named(user, home, monkeypatch):
    user.git("config", "core.hooksPath", os.devnull)
    assert "core.hooksPath" in user.run("install", "hooks", status=1).err
    monkeypatch.chdir(home)
    assert "not in a git repo" in user.run("install", "hooks", status=1).err


def test_a_damaged_installation_is_named_and_is_not_taken_for_none(user, home, commit):
    user.run("install", "hooks")
    user.write("../damage/jsonschema.py", "import one_that_is_gone")
    printed = commit(BAD_BLOCK, env={"PYTHONPATH": str(home / "damage")}, status=1)
    assert "No module named 'one_that_is_gone'. Install it again" in printed
    assert "no longer installed" not in printed


@pytest.mark.skipif(os.name != "posix", reason="It needs signals.")
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_wherever_it_is_killed_the_earlier_hooks_run_and_it_can_be_run_again(user, home, hooks, command):
    write_script(hooks / "pre-commit", "exit 7")
    (hooks / "commit-msg").symlink_to(write_script(home / "shared hook", "exit 7"))
    for last in count(1):
        if command == "uninstall":
            user.run("install", "hooks")
        if user.shell(sys.executable, "-c", KILL_AT_A_RENAME, last, command, "hooks", status=None).status == 0:
            break
        user.shell(hooks / "pre-commit", status=7)
        user.shell(hooks / "commit-msg", status=7)
        user.run(command, "hooks")
        assert user.run("uninstall", "hooks").err == ""
        assert (hooks / "commit-msg").readlink().read_text() == (hooks / "pre-commit").read_text()
    assert last > 2


@pytest.mark.parametrize("folder", [".git", ".git/hooks"])
def test_a_read_only_folder_is_named_and_nothing_is_left_behind(user, hooks, folder):
    write_script(hooks / "pre-commit", "exit 0")
    with read_only(user.clone / folder) as bound:
        before = snapshot(user.clone)
        message = user.shell(*bound, sys.executable, "-m", "dsh_plan", "install", "hooks", status=1).err
        assert snapshot(user.clone) == before
    assert f"Cannot change the hooks in {hooks}: Permission denied." in message


def test_hooks_from_before_a_hooks_path_was_set_are_uninstalled_too(user, hooks):
    before = snapshot(hooks)
    user.run("install", "hooks")
    user.git("config", "core.hooksPath", "tools")
    assert f"from {hooks}." in user.run("uninstall", "hooks").out
    assert snapshot(hooks) == before


def test_a_missing_git_is_named(user, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in user.run("install", "hooks", status=1).err


@pytest.mark.parametrize("second", ["install", "uninstall"])
@pytest.mark.parametrize("first", ["install", "uninstall"])
def test_two_runs_at_once_take_turns(user, hooks, monkeypatch, first, second):
    write_script(hooks / "pre-commit", "exit 7")
    before = snapshot(user.clone)
    if first == "uninstall":
        user.run("install", "hooks")
    monkeypatch.setattr("dsh_plan.install.hooks._PATIENCE", 0)
    command = [sys.executable, "-c", PAUSE, first, "hooks"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as paused:
        paused.stdout.readline()
        assert "Another dsh-plan" in user.run(second, "hooks", status=1).err
        paused.communicate()
    user.run("uninstall", "hooks")
    assert snapshot(user.clone) == before
