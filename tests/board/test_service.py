"""What the board does while other commands, or mishaps, change things under it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_plan.board.service import Service
from dsh_plan.board.source import repo_source
from dsh_plan.cli.views.board import WORDING
from dsh_plan.errors import SyncError
from dsh_plan.notify import detached
from dsh_plan.workspace.repo import Workspace, open_repo
from tests.notify.inbox import Inbox, eventually
from tests.support.hub import Answer


@pytest.fixture
def told(home, monkeypatch):
    """The title of each notification."""
    Inbox(home).configure()
    titles = []
    monkeypatch.setattr(detached, "dispatch", lambda call, *rest: titles.append(call.arguments[1]))
    return titles


@pytest.fixture
def warned():
    return []


@pytest.fixture
def desk(user, github, told, warned):
    github.open(2, blockers=[github.open(1)])
    desk = Service(repo_source(None), WORDING, warned.append)
    assert order(desk) == ["wp-1", "wp-2"]
    github.wait()
    return desk


@pytest.fixture
def store(desk):
    with open_repo() as workspace:
        return workspace.store


def order(desk):
    return [package["id"] for package in desk.whole_plan()["workPackages"]]


def changes(desk):
    return {kind: group["rows"] for kind, group in desk.view("", {}, True)["plan"]["changes"].items()}


def test_it_announces_what_another_command_has_synced_with_no_page_open(desk, user, github, told):
    github.close(1)
    user.run("sync")
    github.asked()
    desk.keep_fresh()
    desk.keep_fresh()
    assert (told, github.asked()) == (["octo/shop: 1 package ready"], [])


def test_a_package_started_on_it_is_announced_when_another_command_finds_it_closed(desk, user, github, told):
    desk.change(lambda workspace: workspace.start(1, branch=False))
    github.close(1)
    user.run("sync")
    desk.keep_fresh()
    assert told == ["octo/shop: 1 package ready, 1 started package closed"]


def test_what_changed_is_shown_until_it_is_marked_as_seen(desk, github):
    github.close(1)
    desk.sync()
    assert changes(desk) == {"ready": [{"number": 2, "title": "Job 2"}], "closed": [{"number": 1, "title": "Job 1"}]}
    desk.mark_seen()
    assert changes(desk) == {}


def test_the_view_after_a_change_or_a_sync_reads_no_plan(desk, monkeypatch):
    for act in (lambda: desk.change(lambda workspace: workspace.pin(2)), desk.sync, desk.mark_seen):
        act()
        with monkeypatch.context() as patch:
            patch.delattr(Workspace, "plan")
            assert desk.view("", {}, True)["plan"]["columns"]["blocked"]["cards"][0]["mark"] == "pin"


def test_changes_take_turns(desk):
    steps = []

    def use_case(workspace):
        steps.append("in")
        time.sleep(0.05)
        steps.append("out")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(desk.change, [use_case] * 3))
    assert steps == ["in", "out"] * 3


def test_a_store_that_is_deleted_is_fetched_again_at_once(desk, store):
    store.unlink()
    assert order(desk) == ["wp-1", "wp-2"]


def test_it_says_where_a_damaged_store_went_and_keeps_the_pins(desk, store, warned):
    desk.change(lambda workspace: workspace.pin(2))
    store.write_bytes(b"rubbish" * 1000)
    assert [mark["issue"] for mark in desk.whole_plan()["overrides"]] == [2]
    [aside] = store.parent.glob("*.damaged-*")
    assert [str(aside) in warning for warning in warned] == [True]


def test_a_store_that_cannot_be_used_is_reported_once(desk, store, told, warned):
    store.unlink()
    store.mkdir()
    desk.keep_fresh()
    eventually(lambda: warned)
    desk.keep_fresh()
    assert (told, [str(store) in warning for warning in warned]) == (["octo/shop: syncs are failing"], [True])


def test_it_keeps_to_its_repo_when_the_remote_changes(desk, user):
    user.git("remote", "set-url", "origin", "https://github.com/octo/other.git")
    assert desk.whole_plan()["repo"] == "octo/shop"


def test_with_no_issues_stored_each_call_gives_the_cause(user, github, told, warned):
    github.fail(lambda seen: True, Answer(404, {}))
    desk = Service(repo_source(None), WORDING, warned.append)
    for _ in range(2):
        with pytest.raises(SyncError, match="GitHub shows no repo"):
            desk.whole_plan()
