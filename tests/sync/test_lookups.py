"""Blockers that are closed or in other repos, and parents in other repos."""

from contextlib import suppress

import pytest

from dsh_plan.errors import SyncError
from tests.support.hub import SLUG, Answer

LIB = "other/lib"


def close_as_duplicate(github, ticket, comment=None, reason="duplicate", login="maintainer", association="MEMBER"):
    ticket.is_open, ticket.updated, ticket.extra = False, github.clock, {"state_reason": reason}
    if comment:
        github.say(ticket, comment, login, association)


def needs_human(mirror):
    return {row.issue: row.reason for row in mirror.plan().needs_human}


@pytest.mark.parametrize("synced_before", [False, True])
@pytest.mark.parametrize("source", ["native", "text"])
@pytest.mark.parametrize("repo", ["", LIB])
def test_a_duplicate_is_followed_until_its_original_closes(github, mirror, repo, source, synced_before):
    duplicate, between, original = (github.open(number, repo=repo) for number in (1, 2, 3))
    github.open(9, **({"blockers": [duplicate]} if source == "native" else {"body": f"Blocked by {repo}#1"}))
    if synced_before:
        mirror.sync()
    close_as_duplicate(github, duplicate, "Thanks!\r\n\r\nDuplicate of #2")
    close_as_duplicate(github, between, "Closing as a duplicate of #3.", reason="not_planned")
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({9: {f"{repo}#3"}}, ["duplicate-blocker"])
    original.is_open, original.updated = False, github.clock
    mirror.sync()
    assert (mirror.status(9), mirror.warnings()) == ("ready", [])


@pytest.mark.parametrize(
    ("comment", "association"),
    [
        (None, "MEMBER"),
        ("Duplicate of #2", "NONE"),
        ("This is not a duplicate of #2", "MEMBER"),
        ("> Duplicate of #2", "MEMBER"),
        ("Duplicate of #1", "MEMBER"),
        ("Duplicate of secret/lib#1", "MEMBER"),
    ],
)
def test_a_duplicate_of_who_knows_what_needs_a_human(github, mirror, comment, association):
    close_as_duplicate(github, github.open(1), comment, login="someone", association=association)
    github.open(2, is_open=False)
    github.open(3, "Blocked by #1")
    mirror.sync()
    assert needs_human(mirror) == {3: "duplicate-blocker"}
    github.say(1, "Duplicate of #2")
    mirror.sync()
    assert mirror.status(3) == "ready"


def test_the_dependency_on_a_duplicate_can_be_lifted(github, mirror, user):
    close_as_duplicate(github, github.open(1))
    github.open(2, blockers=[github[1]])
    assert "waits for a duplicate" in user.run("plan").out
    user.run("why", "2")
    mirror.workspace.depend(2, 1, remove=True)
    assert mirror.status(2) == "ready"


def test_a_transferred_issue_that_prose_names_goes_on_blocking(github, mirror):
    github.open(1)
    github.open(2, "Blocked by #1")
    mirror.sync()
    github.transfer(1, LIB, 9)
    mirror.sync()
    assert mirror.waits() == {2: {f"{LIB}#9"}}


def test_many_closed_blockers_cost_a_page_and_only_once(github, mirror):
    for number in range(1, 41):
        github.open(number, is_open=False)
        github.open(100 + number, f"Depends on #{number}")
    close_as_duplicate(github, github[40], "Duplicate of #101")
    github.wait()
    assert (mirror.sync().requests, mirror.sync().requests, mirror.waits()) == (7, 3, {140: {"#101"}})


@pytest.mark.parametrize("how", ["native", "text", "grandparent"])
def test_a_parent_in_another_repo_hands_down_its_blockers(github, mirror, how):
    blocker, top = github.open(1, repo=LIB), github.open(2, repo=LIB)
    top.blockers, top.body = ([], "Blocked by #1") if how == "text" else ([blocker], None)
    github.open(1, parent=github.open(3, repo=LIB, parent=top) if how == "grandparent" else top)
    github.open(2, parent=github[1])
    mirror.sync()
    assert mirror.waits() == {1: {"#2", f"{LIB}#1"}, 2: {f"{LIB}#1"}}
    blocker.is_open = False
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({1: {"#2"}}, [])


def test_such_a_parent_does_not_hand_down_its_own_sub_issues(github, mirror):
    parent = github.open(1, f"Depends on {SLUG}#1 and #2", repo=LIB)
    github.open(2, repo=LIB, parent=parent)
    github.open(1, parent=parent)
    github.open(2, f"Blocked by {LIB}#1", parent=parent)
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({}, ["depends-on-parent"])


def test_a_blocker_is_handed_down_through_another_repo(github, mirror):
    top = github.open(2, blockers=[github.open(1)])
    github.open(3, parent=github.open(1, repo=LIB, parent=top))
    mirror.sync()
    assert mirror.waits()[3] == {"#1"}


def test_a_parent_that_is_not_read_yet_holds_its_sub_issues(github, mirror):
    github.open(1, parent=github.open(1, repo=LIB))
    github.fail(lambda seen: LIB in seen.path)
    with pytest.raises(SyncError):
        mirror.sync()
    assert (mirror.status(1), mirror.warnings()) == ("blocked", ["partial-sync"])


def test_strangers_cost_few_requests_or_none(github, mirror):
    spam = "\n".join(f"Blocked by spam/spam#{number}." for number in range(1, 71))
    github.open(1)
    github.say(1, spam, login="visitor", association="NONE")
    assert (mirror.sync().requests, mirror.warnings()) == (5, [])
    github.open(2, spam, login="visitor", association="NONE")
    github.open(3, f"Blocked by {LIB}#1")
    github.allowance = 60
    mirror.sync()
    assert (github.allowance > 40, mirror.status(3)) == (True, "ready")


def test_more_outside_blockers_than_the_rate_limit_allows_take_turns(github, mirror, monkeypatch):
    monkeypatch.setattr("dsh_plan.github.hosts.find_token", lambda host: None)
    others = [github.open(number, repo=LIB) for number in range(1, 71)]
    for number in range(1, 71):
        github.open(number, f"Blocked by {LIB}#{number}")
    github.allowance = 60
    with suppress(SyncError):
        mirror.sync()
    for other in others:
        other.is_open = False
    for _ in range(5):
        github.wait(3600)
        github.allowance = 60
        mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({}, [])


def test_a_refusal_to_show_an_open_blocker_does_not_release_work(github, mirror):
    github.open(1, repo=LIB)
    github.open(1, f"Blocked by {LIB}#1")
    mirror.sync()
    github.fail(lambda seen: LIB in seen.path, Answer(403, {"message": "Single sign-on"}))
    mirror.sync()
    assert mirror.status(1) == "blocked"


def test_an_issue_that_turns_out_to_be_a_parent_is_read_as_one(github, mirror):
    top = github.open(1, repo=LIB, blockers=[github.open(1)])
    github.open(2, f"Blocked by {LIB}#1")
    github.open(3, parent=github.open(2, repo=LIB, parent=top))
    mirror.sync()
    assert (mirror.waits()[3], mirror.warnings()) == ({"#1"}, [])


def test_the_backlog_is_not_read_where_nothing_names_a_blocker(github, mirror, fill, monkeypatch):
    fill(3)
    github.say(2, "Thank you.")
    monkeypatch.setattr("dsh_plan.sync.lookups.read_backlog", lambda *_: pytest.fail("The backlog was read."))
    assert mirror.sync().issues == 3
