import shutil

import pytest

from tests.support.drafts import BAD
from tests.support.programs import needs, path_with, write_script

COMMANDS = [
    (["demo"], 0),
    (["--help"], 0),
    (["lint", "a b*.md", "--json"], 1),
    (["lint", "-"], 1),
    (["lint", "--no-such-flag"], 2),
    (["next", "--offline", "-R", "octo/never-synced"], 1),
]


@pytest.fixture
def script(stranger, source, home):
    stranger.git("clone", source, home / "gh-dsh-plan")
    return home / "gh-dsh-plan/gh-dsh-plan"


def assert_alike(stranger, command, program, **options):
    stranger.write("a b*.md", BAD)
    for arguments, status in COMMANDS:
        through = stranger.shell(*command, *arguments, stdin=BAD, status=status, **options)
        assert through == stranger.shell(program, *arguments, stdin=BAD, status=status)


@needs("gh")
def test_gh_runs_the_installation_that_made_the_extension(stranger, installed):
    for _ in range(2):
        assert "gh dsh-plan" in stranger.shell(installed, "install", "gh").out
    assert_alike(stranger, ["gh", "dsh-plan"], installed)


@needs("gh")
def test_the_extension_runs_no_code_from_the_current_folder(stranger, installed):
    stranger.shell(installed, "install", "gh")
    stranger.write("click.py", "raise SystemExit(99)\n")
    stranger.write("dsh_plan/__init__.py", "raise SystemExit(99)\n")
    assert stranger.shell("gh", "dsh-plan", "--version").out.startswith("dsh-plan ")


@needs("gh")
def test_a_clone_installed_in_gh_runs_the_dsh_plan_on_the_path(stranger, script, installed, home):
    stranger.shell("gh", "extension", "install", ".", cwd=script.parent)
    assert_alike(stranger, ["gh", "dsh-plan"], installed, env={"PATH": path_with(installed.parent)})
    assert not (home / "dsh-plan/gh-environment").exists()


def test_the_script_hands_over_to_an_installed_dsh_plan(stranger, script, installed):
    outcome = stranger.shell(script, "lint", "-", stdin=BAD, status=1, env={"PATH": path_with(installed.parent)})
    assert outcome.out.startswith("-:6:7: error")
    assert outcome.err == ""


def test_the_script_sets_itself_up_once_and_again_for_a_new_commit(stranger, script):
    first = stranger.shell(script, "lint", "-", "--json", stdin=BAD, status=1)
    assert "Setting up" in first.err
    assert first.json["files"][0]["findings"][0]["line"] == 6
    second = stranger.shell(script, "demo")
    assert (second.out, second.err) == (stranger.run("demo").out, "")
    assert stranger.git("status", "--porcelain", "--ignored", cwd=script.parent) == ""

    (script.parent / "pyproject.toml").unlink()
    stranger.git("commit", "-am", "Break the build", cwd=script.parent)
    assert "pip could not install" in stranger.shell(script, "demo", status=1).err


def test_the_script_says_when_python_is_too_old(stranger, script, home):
    write_script(home / "old/python3", "exit 1")
    for name in ("cat", "dirname"):
        (home / "old" / name).symlink_to(shutil.which(name))
    assert "Python 3.10 or later" in stranger.shell(script, "demo", status=1, env={"PATH": str(home / "old")}).err
