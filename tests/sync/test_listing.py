from contextlib import closing
from dataclasses import replace

import pytest

from dsh_plan.errors import SyncError
from dsh_plan.store.database import Database
from dsh_plan.store.state import read_state, write_state
from tests.support.hub import Answer, stamp

FIELDS = """title body user author_association labels type milestone assignee assignees reactions comments state
    created_at updated_at repository_url parent_issue_url issue_dependencies_summary sub_issues_summary novelty"""


def test_a_first_sync_asks_for_the_repo_the_user_the_open_pages_and_the_past(github, mirror, fill):
    fill(250)
    github.open(251, is_pull=True)
    for number in range(300, 600):
        github.open(number, is_open=False)
    report = mirror.sync()
    assert github.asked() == ["repo", "/user", *["issues"] * 6]
    assert [seen.query["state"] for seen in github.seen[2:]] == ["open"] * 3 + ["closed"] * 3
    assert (report.issues, report.pull_requests, report.new, report.requests) == (250, 1, 250, 8)


def test_a_later_sync_asks_what_changed_and_relists_conditionally(github, mirror, fill):
    fill(250)
    mirror.sync()
    started, github.seen[:] = github.clock, []
    github.wait()
    mirror.sync()
    assert [seen.status for seen in github.seen] == [200, 200, 304, 304, 304]
    assert github.seen[1].query.items() >= {"state": "all", "since": stamp(started - 60)}.items()


def test_new_edited_closed_and_reopened_issues_are_counted(github, mirror, fill):
    fill(4)
    github.close(4)
    mirror.sync()
    github.wait()
    github.open(5)
    github.update(1, title="Better")
    github.close(2)
    github.update(4, is_open=True)
    report = mirror.sync()
    assert (report.new, report.updated, report.closed, mirror.numbers()) == (2, 1, 1, {1, 3, 4, 5})


def test_a_second_change_in_the_same_second_is_seen(github, mirror, fill):
    fill(501)
    github.update(3, title="One", blockers=[github[1]])
    mirror.sync()
    github.update(3, title="Two", blockers=[github[2]])
    mirror.sync()
    assert (mirror.plan().issues[3].title, mirror.waits()) == ("Two", {3: {"#2"}})


def test_up_to_500_items_every_sync_sees_quiet_changes(github, mirror, fill):
    fill(500)
    mirror.sync()
    github.delete(150)
    github.transfer(250, "other/lib", 1)
    github[450].blockers = [github[1]]
    mirror.workspace.plan(refresh=True)
    assert (mirror.numbers() & {150, 250}, mirror.waits()) == (set(), {450: {"#1"}})


@pytest.mark.parametrize(("has_token", "seconds"), [(True, 301), (False, 3600)])
def test_above_500_items_a_plan_relists_now_and_then(github, mirror, fill, monkeypatch, has_token, seconds):
    if not has_token:
        monkeypatch.setattr("dsh_plan.github.hosts.find_token", lambda host: None)
    fill(501)
    mirror.sync()
    github[7].blockers = [github[1]]
    github.wait(seconds - 1)
    assert mirror.sync().requests == 2
    github.wait(1)
    assert mirror.workspace.plan(refresh=True).issues[7].blocked_by


def test_a_deletion_shows_in_the_count_and_brings_the_listing_forward(github, mirror, fill):
    fill(502)
    mirror.sync()
    github.delete(7)
    assert (mirror.sync().closed, mirror.sync().requests) == (1, 2)


def test_a_migrated_store_is_fetched_again_once(github, mirror, fill):
    fill(501)
    note = github.say(2, "Blocked by #1")
    github.wait()
    mirror.sync()
    with closing(Database(mirror.workspace.store)) as database, database.writing():
        write_state(database, replace(read_state(database), full_due=True))
    note.minimized, github[3].extra = {"reason": "outdated"}, {"assignees": [{"login": "Copilot", "type": "Bot"}]}
    github[3].extra["assignees"].append({"login": "maintainer"})
    mirror.sync()
    assert (mirror.waits(), mirror.status(3), mirror.sync().requests) == ({}, "in_progress", 3)


def test_full_relists_at_once_and_sees_what_keeps_the_counts(github, mirror, fill):
    fill(502)
    github[3].blockers = [github[1]]
    note = github.say(4, "Blocked by #1")
    github.wait()
    mirror.sync()
    github.delete(7)
    github[3].blockers, note.body = [github[2]], "Blocked by #2"
    mirror.sync(full=True)
    assert (7 in mirror.numbers(), mirror.waits()) == (False, {3: {"#2"}, 4: {"#2"}})


def test_full_also_doubts_the_pages_of_an_unfinished_first_sync(github, mirror, fill):
    fill(520)
    github.allowance = 3
    with pytest.raises(SyncError):
        mirror.sync()
    github.recover()
    github.delete(7)
    mirror.sync(full=True)
    assert 7 not in mirror.numbers()


def test_an_issue_that_a_listing_skips_is_asked_after_and_kept(github, mirror, fill):
    fill(2)
    mirror.sync()
    github.fail(lambda seen: seen.query.get("state") == "open", Answer(200, []))
    mirror.sync()
    assert mirror.numbers() == {1, 2}


def test_a_304_does_not_vouch_for_an_item_stored_since(github, mirror, fill):
    fill(501)
    github.update(2, title="Just now")
    mirror.sync()
    github[2].blockers = [github[1]]
    mirror.sync()
    github[2].blockers = []
    github.fail(lambda seen: "since" in seen.query, Answer(200, []))
    github.wait(4000)
    mirror.sync()
    assert mirror.waits() == {}


def test_an_item_behind_a_full_last_page_is_not_taken_for_gone(github, mirror, fill):
    fill(100)
    mirror.sync()
    github.open(101).updated -= 9000
    assert mirror.sync().issues == 101


def test_a_stored_link_that_has_expired_starts_the_listing_again(github, mirror, fill):
    fill(150)
    mirror.sync()

    def refuse_until_relisted(seen):
        if "after" in seen.query:
            return Answer(422, {"message": "Bad cursor"})
        if seen.query.get("state") == "open" and "If-None-Match" not in seen.headers:
            github.recover()
        return None

    github.intercept = refuse_until_relisted
    assert mirror.sync().issues == 150


@pytest.mark.parametrize("odd", [None, "text", -3, 1.5, True, [None], {"name": [], "due_on": "2027-99-99T99:00:00Z"}])
def test_any_field_may_hold_anything(github, mirror, odd):
    for number, field in enumerate(FIELDS.split(), 1):
        github.open(number, extra={field: odd})
    mirror.sync()
    assert mirror.numbers() == set(range(1, len(FIELDS.split()) + 1))


def test_a_huge_body_with_crlf_and_nul_is_read_to_its_end(github, mirror):
    github.open(1)
    github.open(2, "Some log\0 line\r\n" * 16_000 + "\r\nBlocked by #1\r\n")
    mirror.sync()
    assert mirror.waits() == {2: {"#1"}}
