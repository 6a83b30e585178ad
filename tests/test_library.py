"""The names that `dsh_plan` exports."""

import sys

import pytest

import dsh_plan
from dsh_plan import Backlog, Issue, Narrowing, Repo, RepoError, SettingsError, build_plan, choose_next, open_repo


def test_every_exported_name_resolves_and_no_other():
    assert [getattr(dsh_plan, name).__name__ for name in dsh_plan.__all__] == dsh_plan.__all__
    with pytest.raises(AttributeError):
        dsh_plan.no_such_name  # noqa: B018


def test_importing_the_package_loads_none_of_its_modules(user):
    code = "import sys, dsh_plan; print([name for name in sys.modules if name.startswith('dsh_plan.')])"
    assert user.shell(sys.executable, "-c", code).out == "[]\n"


def test_a_plan_from_issues_in_memory_knows_its_own_repo():
    plan = build_plan([Issue(1, body="Blocked by Octo/Shop#2"), Issue(2)], repo="octo/shop")
    assert [(package.id, package.status) for package in plan.packages] == [("wp-2", "ready"), ("wp-1", "blocked")]


def test_settings_apply_and_are_checked():
    backlog = Backlog(Repo("octo", "shop"), (Issue(1), Issue(2, labels=("fire",))))
    assert build_plan(backlog, settings={"priorityLabels": {"fire": "critical"}}).ready[0].id == "wp-2"
    with pytest.raises(SettingsError, match="maxPackageSize"):
        build_plan(backlog, settings={"maxPackageSize": 0})
    with pytest.raises(RepoError, match="OWNER/REPO"):
        build_plan([], repo="shop")


def test_the_next_package_of_a_plan_in_memory():
    plan = build_plan([Issue(1), Issue(2, labels=("easy",))])
    assert choose_next(plan).standing.tied == 1
    assert choose_next(plan, Narrowing(labels=("easy",))).package.id == "wp-2"


def test_an_opened_repo_gives_what_the_command_prints(user, github, home, monkeypatch):
    github.open(1)
    printed = user.run("next", "--json").json
    monkeypatch.chdir(home)
    with open_repo(folder=user.clone) as workspace:
        assert workspace.next().to_json() == printed
