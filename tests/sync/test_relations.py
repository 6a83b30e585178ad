import pytest

from dsh_plan.errors import SyncError
from tests.support.hub import Answer

LIB = "other/lib"


def test_only_issues_with_blockers_have_their_list_read_and_only_once(github, mirror, fill):
    fill(3)
    github[2].blockers = [github[1]]
    mirror.sync()
    mirror.sync()
    assert [path for path in github.asked() if "/" in path[1:]] == ["issues/2/dependencies/blocked_by"]


def test_a_closed_blocker_is_remembered_for_when_it_reopens(github, mirror, fill):
    fill(502)
    github[2].blockers, github[1].is_open = [github[1]], False
    mirror.sync()
    assert mirror.waits() == {}
    github.update(1, is_open=True)
    assert (mirror.sync().requests, mirror.waits()) == (3, {2: {"#1"}})


def test_a_changed_issue_has_its_blockers_read_again(github, mirror, fill):
    fill(3)
    github[3].blockers = [github[1]]
    mirror.sync()
    github.update(3, blockers=[github[2]])
    mirror.sync()
    assert mirror.waits() == {3: {"#2"}}


def test_a_transferred_blocker_blocks_under_its_new_name(github, mirror, fill):
    fill(2)
    github[2].blockers = [github[1]]
    mirror.sync()
    github.transfer(1, LIB, 9)
    mirror.sync()
    assert mirror.waits() == {2: {f"{LIB}#9"}}


def test_a_blocker_in_another_repo_blocks_while_it_is_open(github, mirror):
    native, named = github.open(1, repo=LIB), github.open(2, repo=LIB)
    github.open(1, blockers=[native])
    github.open(2, f"Blocked by {LIB}#2")
    github.wait()
    mirror.sync()
    assert mirror.waits() == {1: {f"{LIB}#1"}, 2: {f"{LIB}#2"}}
    native.is_open = named.is_open = False
    mirror.sync()
    assert mirror.waits() == {}


def test_a_blocker_that_cannot_be_read_warns_and_does_not_block(github, mirror):
    github.open(1, f"Blocked by {LIB}#2")
    mirror.sync()
    assert (mirror.status(1), mirror.warnings()) == ("ready", ["unknown-dependency"])


def test_lookups_past_the_limit_wait_for_the_next_sync(github, mirror, monkeypatch):
    monkeypatch.setattr("dsh_plan.sync.lookups.MOST_LOOKUPS", 2)
    for number in (1, 2, 3):
        github.open(number, repo=LIB, is_open=False)
        github.open(number, f"Blocked by {LIB}#{number}")
    mirror.sync()
    assert (set(mirror.waits()), mirror.warnings()) == ({3}, ["partial-sync"])
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({}, [])


def test_sub_issues_that_name_their_parent_cost_no_request(github, mirror, fill):
    fill(3)
    github[2].parent = github[3].parent = github[1]
    assert (mirror.sync().requests, mirror.waits()) == (4, {1: {"#2", "#3"}})


def test_sub_issues_that_do_not_are_found_from_the_parent(github, mirror, fill):
    fill(2)
    github[2].parent, github[2].extra = github[1], {"parent_issue_url": None}
    mirror.sync()
    assert mirror.waits() == {1: {"#2"}}


def test_a_quietly_moved_sub_issue_changes_parents(github, mirror, fill):
    fill(3)
    github[3].parent = github[1]
    mirror.sync()
    github[3].parent = github[2]
    mirror.sync()
    assert mirror.waits() == {2: {"#3"}}


def test_a_sub_issue_in_another_repo_holds_its_parent_until_it_closes(github, mirror, fill):
    fill(501)
    child = github.open(5, repo=LIB, parent=github[1])
    mirror.sync()
    assert mirror.waits() == {1: {f"{LIB}#5"}}
    child.is_open = False
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({}, [])


def test_a_server_without_the_relation_lists_holds_back_what_it_counts(github, mirror, fill):
    fill(4)
    github[2].parent, github[4].blockers = github[1], [github[3]]
    github.open(5, repo=LIB, parent=github[1])
    github.fail(lambda seen: seen.path.endswith(("blocked_by", "sub_issues")), Answer(404, {}))
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({1: {"#2"}}, ["hidden-blocker"] * 2)
    assert [mirror.status(number) for number in (2, 4)] == ["ready", "blocked"]
    github.recover()
    mirror.sync()
    assert mirror.waits()[4] == {"#3"}


@pytest.mark.parametrize("size", [3, 501])
def test_a_blocker_that_closes_does_not_release_an_issue_that_now_has_another(github, mirror, fill, size):
    fill(size)
    github[3].blockers = [github[1]]
    mirror.sync()
    github[3].blockers = [github[2]]
    github.close(1)
    mirror.sync()
    assert mirror.waits() == {3: {"#2"}}


@pytest.mark.parametrize("repo", [None, LIB])
def test_a_swap_shows_in_what_the_old_blocker_blocks(github, mirror, fill, repo):
    fill(3)
    github[3].blockers = [github.open(9, repo=repo)]
    github.wait()
    mirror.sync()
    github[3].blockers = [github[2]]
    mirror.sync()
    assert mirror.waits() == {3: {"#2"}}


def test_swaps_that_keep_every_count_are_found_in_turn(github, mirror, fill, monkeypatch):
    monkeypatch.setattr("dsh_plan.sync.run.MOST_RECHECKED", 1)
    fill(4)
    github[3].blockers, github[4].blockers = [github[1]], [github[2]]
    mirror.sync()
    github[3].blockers, github[4].blockers = [github[2]], [github[1]]
    for _ in range(2):
        github.wait(3600)
        mirror.sync()
    assert mirror.waits() == {3: {"#2"}, 4: {"#1"}}


@pytest.mark.parametrize("relation", ["blocker", "sub-issue"])
def test_what_is_counted_but_not_shown_blocks_until_it_closes(github, mirror, fill, relation):
    fill(2)
    github.secret_repos, github[2].parent = {LIB}, github[1]
    secret = github.open(9, repo=LIB, parent=github[1] if relation == "sub-issue" else None)
    github[1].blockers = [secret] if relation == "blocker" else []
    mirror.sync()
    assert mirror.status(2) == ("blocked" if relation == "blocker" else "ready")
    github.close(2)
    github.wait()
    mirror.sync()
    github.wait()
    assert (mirror.sync().requests, mirror.status(1), mirror.warnings()) == (3, "blocked", ["hidden-blocker"])
    secret.is_open = False
    mirror.sync()
    assert ([row.reason for row in mirror.plan().needs_human], mirror.warnings()) == (["probably-done"], [])


def test_a_list_that_keeps_failing_holds_up_nothing_else(github, mirror, fill):
    fill(4)
    github[2].blockers = github[3].blockers = [github[1]]
    github.say(4, "Blocked by #1")
    github.fail(lambda seen: "/2/dependencies" in seen.path)
    with pytest.raises(SyncError, match="502"):
        mirror.sync()
    assert (mirror.waits(), mirror.status(2)) == ({3: {"#1"}, 4: {"#1"}}, "blocked")
