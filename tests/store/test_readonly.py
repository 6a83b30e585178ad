import sys

import pytest

from dsh_plan import open_repo
from dsh_plan.store.readonly import find_store


@pytest.fixture
def synced(user, github):
    github.open(1)
    user.run("sync")
    with open_repo() as workspace:
        return workspace.repo, workspace.store


def test_the_store_is_the_one_that_the_commands_use(user, synced):
    user.git("remote", "rename", "origin", "upstream")
    user.git("remote", "add", "origin", "git@github.com:fork/shop.git")
    assert find_store(user.write("src/a.py", "").parent) == synced
    user.git("config", "remote.origin.gh-resolved", "base")
    assert find_store(user.clone) is None


def test_gh_repo_names_the_store_outside_any_clone(home, synced, monkeypatch):
    assert find_store(home) is None
    monkeypatch.setenv("GH_REPO", synced[0].slug)
    assert find_store(home) == synced


@pytest.mark.parametrize(("name", "value"), [("GH_REPO", "no repo"), ("PATH", "absent"), ("GIT_DIR", "absent")])
def test_what_stops_a_command_only_means_no_store(user, synced, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert find_store(user.clone) is None


def test_looking_creates_nothing_and_loads_neither_gitpython_nor_requests(user, home):
    code = """import sys, pathlib; from dsh_plan.store.readonly import find_store
print(find_store(pathlib.Path.cwd()), {"git", "requests", "jsonschema"} & set(sys.modules))"""
    assert user.shell(sys.executable, "-c", code).out == "None set()\n"
    assert not (home / "dsh-plan").exists()
