"""What the board does while other commands, or mishaps, change things under it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_plan.board.service import Service
from dsh_plan.board.source import repo_source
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
def service(user, github, told, warned):
    github.open(2, blockers=[github.open(1)])
    service = Service(repo_source(None), warned.append)
    assert order(service) == ["wp-1", "wp-2"]
    github.wait()
    return service


@pytest.fixture
def store(service):
    with open_repo() as workspace:
        return workspace.store


def order(service):
    return [package["id"] for package in service.whole_plan()["workPackages"]]


def changes(service):
    return {kind: group["rows"] for kind, group in service.view("", {}, True)["plan"]["changes"].items()}


def test_it_announces_what_another_command_has_synced_with_no_page_open(service, user, github, told):
    github.close(1)
    user.run("sync")
    github.asked()
    service.keep_fresh()
    service.keep_fresh()
    assert (told, github.asked()) == (["octo/shop: 1 package ready"], [])


def test_a_package_started_on_it_is_announced_when_another_command_finds_it_closed(service, user, github, told):
    service.change(lambda workspace: workspace.start(1, branch=False))
    github.close(1)
    user.run("sync")
    service.keep_fresh()
    assert told == ["octo/shop: 1 package ready, 1 started package closed"]


def test_what_changed_is_shown_until_it_is_marked_as_seen(service, github):
    github.close(1)
    service.sync()
    assert changes(service) == {"ready": [{"number": 2, "title": "Job 2"}], "closed": [{"number": 1, "title": "Job 1"}]}
    service.mark_seen()
    assert changes(service) == {}


def test_the_view_after_a_change_or_a_sync_reads_no_plan(service, monkeypatch):
    for act in (lambda: service.change(lambda workspace: workspace.pin(2)), service.sync, service.mark_seen):
        act()
        with monkeypatch.context() as patch:
            patch.delattr(Workspace, "plan")
            assert service.view("", {}, True)["plan"]["columns"]["blocked"]["cards"][0]["mark"] == "pin"


def test_changes_take_turns(service):
    steps = []

    def use_case(workspace):
        steps.append("in")
        time.sleep(0.05)
        steps.append("out")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(service.change, [use_case] * 3))
    assert steps == ["in", "out"] * 3


def test_a_store_that_is_deleted_is_fetched_again_at_once(service, store):
    store.unlink()
    assert order(service) == ["wp-1", "wp-2"]


def test_it_says_where_a_damaged_store_went_and_keeps_the_pins(service, store, warned):
    service.change(lambda workspace: workspace.pin(2))
    store.write_bytes(b"rubbish" * 1000)
    assert [mark["issue"] for mark in service.whole_plan()["overrides"]] == [2]
    [aside] = store.parent.glob("*.damaged-*")
    assert [str(aside) in warning for warning in warned] == [True]


def test_a_store_that_cannot_be_used_is_reported_once(service, store, told, warned):
    store.unlink()
    store.mkdir()
    service.keep_fresh()
    eventually(lambda: warned)
    service.keep_fresh()
    assert (told, [str(store) in warning for warning in warned]) == (["octo/shop: syncs are failing"], [True])


def test_it_keeps_to_its_repo_when_the_remote_changes(service, user):
    user.git("remote", "set-url", "origin", "https://github.com/octo/other.git")
    assert service.whole_plan()["repo"] == "octo/shop"


def test_with_no_issues_stored_each_call_gives_the_cause(user, github, told, warned):
    github.fail(lambda seen: True, Answer(404, {}))
    service = Service(repo_source(None), warned.append)
    for _ in range(2):
        with pytest.raises(SyncError, match="GitHub shows no repo"):
            service.whole_plan()
