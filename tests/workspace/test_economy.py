"""An operation loads its state once and plans at most once, unless another writer got in first."""

from collections import Counter

import pytest

from dsh_plan import open_repo
from dsh_plan.planner import build
from dsh_plan.workspace import context


@pytest.fixture
def calls(user, github, monkeypatch):
    for number in (1, 2, 3, 4):
        github.open(number, "Blocked by #3" if number == 4 else "")
    user.run("sync")
    counted = Counter()

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: counted.update([name]) or real(*given))

    count(build, "plan_backlog")
    count(context, "load_overrides")
    return counted


@pytest.mark.parametrize(
    ("act", "plans"),
    [
        (lambda workspace: workspace.next(), 0),
        (lambda workspace: workspace.why(4), 0),
        (lambda workspace: workspace.ready(), 0),
        (lambda workspace: workspace.pin(2), 1),
        (lambda workspace: workspace.depend(1, 2), 1),
        (lambda workspace: workspace.depend(4, 3, remove=True), 1),
        (lambda workspace: workspace.group(1, 2), 1),
        (lambda workspace: workspace.done(1), 1),
        (lambda workspace: workspace.start(branch=False, offline=True), 1),
    ],
    ids=["next", "why", "ready", "pin", "depend", "undepend", "group", "done", "start"],
)
def test_without_a_sync(calls, act, plans):
    with open_repo() as workspace:
        act(workspace)
        assert calls == Counter(plan_backlog=plans, load_overrides=1)
        workspace.next()
        assert calls["plan_backlog"] == plans


def test_start_plans_once_if_its_sync_finds_nothing_new(calls):
    with open_repo() as workspace:
        assert workspace.start(branch=False).package.id == "wp-3"
    assert calls == {"plan_backlog": 1, "load_overrides": 2}


def test_start_chooses_again_if_its_sync_finds_something(calls, github):
    github.open(5, labels=["P0"])
    with open_repo() as workspace:
        assert workspace.start(branch=False).package.id == "wp-5"
    assert calls["plan_backlog"] == 2
