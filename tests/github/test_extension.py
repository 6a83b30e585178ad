import shutil
import sys

import pytest

from tests.support.programs import needs, path_with, write_script


@pytest.fixture
def stand_in_gh(home, monkeypatch):
    monkeypatch.setenv("PATH", path_with(home / "bin"))
    return lambda body: write_script(home / "bin/gh", body)


def test_gh_is_asked_to_install_the_folder_that_it_runs_in(user, home, stand_in_gh):
    stand_in_gh('echo "$(pwd -P): $*" >"$HOME/asked"')
    user.run("install", "gh")
    assert (home / "asked").read_text() == f"{home}/dsh-plan/gh-dsh-plan: extension install .\n"


def test_an_old_gh_that_wants_a_login_gives_status_4(user, stand_in_gh):
    stand_in_gh("exit 4")
    assert "gh auth login" in user.run("install", "gh", status=4).err


def test_any_other_refusal_is_passed_on(user, stand_in_gh):
    stand_in_gh("echo the disk is full >&2; exit 1")
    assert "the disk is full" in user.run("install", "gh", status=1).err


def test_without_gh_nothing_is_written(user, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "nothing"))
    assert "gh is not installed" in user.run("install", "gh", status=1).err
    assert not (home / "dsh-plan").exists()


def test_the_extension_outlives_the_python_that_made_it(user, home, stand_in_gh, monkeypatch):
    stand_in_gh("exit 0")
    monkeypatch.setattr(sys, "executable", str(home / "it's gone/python"))
    user.run("install", "gh")
    launcher, path = home / "dsh-plan/gh-dsh-plan/gh-dsh-plan", {"PATH": str(home / "bin")}
    assert "gh extension remove dsh-plan" in user.shell(launcher, env=path, status=1).err
    write_script(home / "bin/dsh-plan", 'echo "got $1"; exit 3')
    assert user.shell(launcher, "a b", env=path, status=3).out == "got a b\n"


@needs("gh")
@pytest.mark.parametrize("data_home", ["", "moved data"])
def test_installing_again_restores_a_deleted_folder(user, home, monkeypatch, data_home):
    monkeypatch.setenv("XDG_DATA_HOME", data_home and str(home / data_home))
    user.run("install", "gh")
    shutil.rmtree(home / "dsh-plan")
    user.run("install", "gh")
    assert user.shell("gh", "dsh-plan", "--version").out == user.run("--version").out


@needs("gh")
def test_another_extension_of_that_name_is_left_alone(user, home):
    theirs = write_script(home / "gh-dsh-plan/gh-dsh-plan", "echo theirs")
    user.shell("gh", "extension", "install", ".", cwd=theirs.parent)
    assert "gh extension remove dsh-plan" in user.run("install", "gh", status=1).err
    assert user.shell("gh", "dsh-plan").out == "theirs\n"
