"""The recent past: how it is fetched, and what the plan makes of it."""

import time

import pytest

from dsh_plan.plan.why import explain
from dsh_plan.plan.wording import pull_request_note, reasons
from dsh_plan.store.readonly import reading_only, stored_past
from tests.support.github import HANG_UP
from tests.support.hub import Answer

STRANGER = {"login": "visitor", "association": "NONE"}


def is_past(seen):
    return seen.query.get("state") == "closed" and seen.query.get("sort") == "updated"


def stored(mirror, **options):
    with reading_only(mirror.workspace.store) as database:
        return {one.number: one for one in stored_past(database, **options)}


def merge(github, number, body=None, **fields):
    github.open(number, body, is_pull=True, **fields)
    github.end(number, merged=True)


def done(mirror):
    mirror.sync()
    return {
        row.issue: row.pull_requests or row.parts for row in mirror.plan().needs_human if row.reason == "probably-done"
    }


def said(mirror, number):
    return " ".join(reasons(explain(mirror.plan(), number)))


@pytest.fixture
def past(github, monkeypatch):
    """Issue 1 is open, and 2 to 13 were closed in turn. Six are kept, in pages of three."""
    monkeypatch.setattr("dsh_plan.sync.past.KEPT", 6)
    monkeypatch.setattr("dsh_plan.github.api.PAGE_SIZE", 3)
    github.open(1)
    for number in range(2, 14):
        github.open(number, "It broke.", labels=["bug"])
        github.end(number)
        github.wait()


def test_the_newest_are_fetched_last_and_then_follow_the_changes(github, mirror, past):
    mirror.sync()
    assert [is_past(seen) for seen in github.seen[-3:]] == [False, True, True]
    assert list(stored(mirror)) == [8, 9, 10, 11, 12, 13]
    github.end(1, by="keeper")
    mirror.sync()
    assert sum(map(is_past, github.seen)) == 2
    assert list(stored(mirror)) == [1, 9, 10, 11, 12, 13]
    assert (stored(mirror)[1].closed_by, stored(mirror)[9].labels) == ("keeper", ("bug",))
    assert (stored(mirror)[9].body, stored(mirror, bodies=True)[9].body) == ("", "It broke.")


def test_a_reopened_item_leaves_room_and_a_deleted_one_goes_within_a_day(github, mirror, past):
    mirror.sync()
    github.update(13, is_open=True)
    mirror.sync()
    assert list(stored(mirror)) == [7, 8, 9, 10, 11, 12]
    github.delete(12)
    github.wait(86400)
    mirror.sync()
    assert list(stored(mirror)) == [6, 7, 8, 9, 10, 11]


@pytest.mark.parametrize(
    "trouble", [HANG_UP, *(Answer(status, {}, {"Retry-After": "30"}) for status in (401, 403, 404, 422, 429, 502))]
)
def test_trouble_with_the_past_costs_one_attempt_and_fails_nothing(github, mirror, past, trouble):
    github.fail(lambda seen: is_past(seen) and "after" in seen.query, trouble)
    mirror.sync()
    assert (sum(map(is_past, github.seen)), mirror.warnings(), list(stored(mirror))) == (2, [], [11, 12, 13])
    github.recover()
    mirror.sync()
    assert len(stored(mirror)) == 6


def test_an_answer_does_not_wait_for_a_slow_past_but_sync_does(github, mirror, past, monkeypatch):
    monkeypatch.setattr("dsh_plan.workspace.refresh._SECONDS_FOR_THE_PAST", 0.01)
    github.intercept = lambda seen: time.sleep(0.3) if is_past(seen) else None
    answer = mirror.workspace.next()
    assert (answer.package.id, answer.warnings, stored(mirror)) == ("wp-1", (), {})
    mirror.sync()
    assert len(stored(mirror)) == 6


def test_the_past_leaves_the_last_requests_alone(github, mirror, past):
    github.allowance = 5
    mirror.sync()
    assert (github.allowance, mirror.warnings(), stored(mirror)) == (2, [], {})


@pytest.mark.parametrize(
    ("closer", "author", "closed", "trusted"),
    [("Keeper", "visitor", 3, True), ("keeper", "visitor", 2, False), ("keeper", "keeper", 3, False)],
)
def test_who_has_closed_several_issues_of_others_is_trusted(github, mirror, closer, author, closed, trusted):
    github.open(1, repo="other/lib")
    github.open(1, **STRANGER)
    github.say(1, "Blocked by other/lib#1.", "keeper", "CONTRIBUTOR")
    for number in range(2, 2 + closed):
        github.open(number, login=author, association="NONE")
        github.end(number, by=closer)
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({1: {"other/lib#1"}} if trusted else {}, [])
    assert ("trustedAuthors" in said(mirror, 1)) != trusted


def test_why_names_what_it_ignores(github, mirror):
    github.open(1)
    github.open(2, "Blocked by #1.")
    github.say(2, "No longer blocked by #1.", **STRANGER)
    github.open(3, "Fixes #1", is_pull=True, **STRANGER)
    mirror.sync()
    assert "visitor says that it no longer waits for #1, which is ignored." in said(mirror, 2)
    assert "visitor says that pull request #3 closes it, which is ignored." in said(mirror, 1)


@pytest.mark.parametrize(
    ("title", "body", "is_done"),
    [
        ("Tidy up", "Fixes #1", True),
        ("Tidy up (closes #1)", None, True),
        ("Revert the cache", "Fixes #1", True),
        ("Tidy up (#1)", "A step towards #1", False),
        ("Tidy up", "Partially fixes #1", False),
        ("Tidy up", "Fixes #1 (part 1 of 3)", False),
        ("Tidy up", "This doesn't fully fix #1.", False),
        ("Tidy up", "<!-- Fixes #1 -->\n\n> Fixes #1\n\n`Fixes #1`", False),
        ("Tidy up", "Fixes other/lib#1, and fixes [#1](https://github.com/other/lib/issues/1)", False),
        ('Revert "Fix #1"', None, False),
    ],
)
def test_what_a_merged_pull_request_has_to_say(github, mirror, title, body, is_done):
    github.open(1)
    merge(github, 2, body, title=title)
    assert done(mirror) == ({1: (2,)} if is_done else {})


def test_a_pin_overrules_the_evidence(github, mirror):
    github.open(1)
    merge(github, 2, "Fixes #1")
    mirror.sync()
    assert "Pull request #2 was merged" in said(mirror, 1)
    mirror.workspace.pin(1)
    assert mirror.status(1) == "ready"


def test_a_pull_request_cannot_have_solved_a_later_issue(github, mirror):
    merge(github, 1, "Fixes #2")
    github.wait()
    github.open(2)
    assert (done(mirror), mirror.plan().issues[2].named_by) == ({}, ())


def test_only_a_merge_since_the_reopening_counts(github, mirror):
    github.open(1)
    merge(github, 2, "Fixes #1")
    github.wait()
    github.update(1, extra={"state_reason": "reopened"})
    assert done(mirror) == {}
    github.wait()
    merge(github, 3, "Fixes #1")
    assert done(mirror) == {1: (3,)}


@pytest.mark.parametrize(("title", "body"), [("Undo", "Reverts octo/shop#{}"), ('Revert "{1}"', "")])
def test_a_revert_undoes_it_until_that_is_reverted(github, mirror, title, body):
    github.open(1)
    merge(github, 2, "Fixes #1")
    for number, expected in ((3, {}), (4, {1: (2,)})):
        undone = number - 1, github[number - 1].title
        merge(github, number, body.format(*undone), title=title.format(*undone))
        assert done(mirror) == expected


def test_a_stranger_cannot_take_an_issue_off_the_plan_by_a_later_edit(github, mirror):
    github.open(1)
    github.open(2)
    merge(github, 3, "Fixes #1", **STRANGER)
    assert done(mirror) == {1: (3,)}
    github.wait(3600)
    github.update(3, body="Fixes #2")
    assert done(mirror) == {}
    assert "trustedAuthors" in said(mirror, 2)


def test_a_parent_is_probably_done_once_all_its_parts_are_closed(github, mirror):
    parent = github.open(1)
    github.open(2, "- [x] #10\n- [ ] #11\n- [ ] #12")
    github.open(3, "- [ ] #10\n- [ ] Write the docs")
    github.open(4)
    for number in (10, 11, 12):
        github.open(number, parent=parent)
    for number in (13, 14):
        github.open(number, "Part of #4")
    for number in (10, 11, 13):
        github.close(number)
    assert done(mirror) == {}
    github.close(12)
    github.close(14)
    assert done(mirror) == {1: 3, 2: 3, 4: 2}
    assert "3 of 3 done" in said(mirror, 1)


def test_pull_requests_that_name_an_issue_are_shown_with_it(github, mirror):
    github.open(1)
    merge(github, 2, title="Prepare for #1")
    github.open(3, "A step towards #1", is_pull=True)
    github.open(4, "Fixes #1", is_pull=True, is_open=False)
    mirror.sync()
    assert pull_request_note(mirror.plan().issues[1]) == "open pull request #3; merged pull request #2"
    assert mirror.status(1) == "ready"
