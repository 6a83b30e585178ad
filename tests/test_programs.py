"""A clone may hold programs of any name. None of them runs, whatever PATH is."""

import os
import shutil
import sys

import pytest

from dsh_plan.programs import find_program, output_of, search_variables
from tests.support.drafts import GOOD
from tests.support.programs import write_script


@pytest.fixture(params=["", ".", "tools"], ids=["empty", "dot", "relative"])
def unsafe(request, user, home):
    """A PATH that leads into the clone first, where each program would leave its name in a file."""
    for name in ("git", "gh", "ssh", "dirname", "grep", "cat", "xdg-open", "dsh-plan"):
        write_script(user.clone / request.param / name, f'echo {name} >>"$HOME/ran"')
    yield {"PATH": os.pathsep.join([request.param, os.environ["PATH"]])}
    assert not (home / "ran").exists(), (home / "ran").read_text()


def test_the_command_runs_no_git_gh_or_ssh_of_the_clone(user, unsafe):
    user.git("remote", "add", "upstream", "git@alias.invalid:octo/other.git")
    checks = user.run_apart("doctor", "--json", env=unsafe | {"GH_TOKEN": ""}, status=None).json["checks"]
    assert {check["check"] for check in checks if check["status"] == "ok"} >= {"git", "remote"}


def test_nor_does_the_library_which_leaves_the_environment_as_it_was(user, unsafe):
    program = "import os, dsh_plan; old = dict(os.environ); dsh_plan.open_repo(); print(old == dict(os.environ))"
    assert user.shell(sys.executable, "-c", program, env=unsafe).out == "True\n"


def test_nor_does_a_hook_though_the_earlier_hook_gets_the_users_path(user, unsafe, home):
    write_script(user.clone / ".git/hooks/pre-commit", 'printf %s "$PATH" >"$HOME/path"')
    user.run("install", "hooks")
    user.git("add", user.write("issues/a.md", GOOD.replace("v: 1", "v: 1\nnonsense: 1")))
    refusal = user.shell(user.clone / ".git/hooks/pre-commit", env=unsafe, status=1)
    assert "nonsense" in refusal.out + refusal.err
    assert (home / "path").read_text() == unsafe["PATH"]


def test_nor_does_a_program_that_was_started_for_us(user, unsafe, home, monkeypatch):
    tool = write_script(home / "tool", 'cat "$1"')
    monkeypatch.setenv("PATH", unsafe["PATH"])
    assert output_of(str(tool), [str(user.write("note", "fine"))], 60) == "fine"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system opens its own browser")
def test_nor_does_the_board_open_a_browser_of_the_clone(user, unsafe, home):
    write_script(home / "bin/xdg-open", 'echo "$1" >"$HOME/opened"')
    first = unsafe["PATH"].split(os.pathsep)[0]
    variables = {"PATH": os.pathsep.join([first, str(home / "bin")]), "BROWSER": "xdg-open"}
    program = "from dsh_plan.cli.commands.board import _open_browser; _open_browser('about:blank')"
    user.shell(sys.executable, "-c", program, env=variables)
    assert (home / "opened").read_text() == "about:blank\n"


def test_a_path_with_no_full_entry_finds_nothing(user, monkeypatch):
    write_script(user.clone / "git", "")
    monkeypatch.setenv("PATH", ":.")
    assert shutil.which("git")
    assert find_program("git") is find_program("./git") is None
    assert not shutil.which("git", path=search_variables()["PATH"])


def test_on_windows_a_name_needs_its_ending_and_a_batch_file_must_be_allowed(user, home, monkeypatch):
    for path in (user.clone / "git.exe", home / "a/git", home / "a/git.cmd", home / "b/git.exe"):
        write_script(path, "")
    monkeypatch.setenv("PATH", os.pathsep.join([str(home / "a"), str(home / "b")]))
    monkeypatch.setattr(sys, "platform", "win32")
    assert find_program("git") == find_program("git.exe") == str(home / "b/git.exe")
    assert find_program("git", or_script=True) == str(home / "a/git.cmd")
    assert "NoDefaultCurrentDirectoryInExePath" in search_variables()
