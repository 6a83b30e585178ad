import os
import subprocess
import sys

import pytest

from dsh_plan.errors import SyncError
from tests.support.github import HANG_UP
from tests.support.hub import SLUG, Answer, stamp


def cut_short(mirror, github, allowance):
    github.allowance = allowance
    with pytest.raises(SyncError, match=r"rate limit.*is kept"):
        mirror.sync()
    github.recover()


def test_a_first_listing_goes_on_from_its_last_page(github, mirror, fill):
    fill(250)
    cut_short(mirror, github, 4)
    assert (len(mirror.numbers()), mirror.warnings()) == (200, ["partial-sync"])
    github.seen.clear()
    mirror.sync()
    assert (github.seen[1].query["after"], len(mirror.numbers()), mirror.warnings()) == ("200", 250, [])


def test_what_a_partial_plan_cannot_know_yet_blocks(github, mirror, fill):
    fill(150)
    github[1].body, github[2].blockers, github[3].body = "Blocked by #140", [github[4]], "Blocked by #5"
    github[140].is_open = github[5].is_open = False
    cut_short(mirror, github, 3)
    assert [mirror.status(number) for number in (1, 2, 3)] == ["blocked", "blocked", "ready"]
    mirror.sync()
    assert mirror.waits() == {2: {"#4"}}


def test_the_watermark_moves_only_after_a_whole_walk_and_to_its_start(github, mirror, fill):
    fill(150)
    before = mirror.sync().synced_until
    github.wait()
    for number in range(1, 151):
        github.update(number, title="Changed")
    cut_short(mirror, github, 2)
    assert (mirror.plan().synced_until, mirror.warnings()) == (before, ["partial-sync"])
    github.wait()
    github.update(1, title="Behind the cursor")
    github.intercept = lambda seen: github.wait(100)
    resumed = github.clock
    # The second request ends the old walk, and the third begins the new one.
    assert mirror.sync().synced_until == stamp(resumed + 300)
    assert mirror.plan().issues[1].title == "Behind the cursor"


def test_a_few_requests_at_a_time_get_there(github, mirror, fill):
    fill(320)
    for number in range(2, 8):
        github[number].blockers = [github[1]]
        github.say(number + 200, f"Blocked by #{number}")
    github.wait()
    for _ in range(8):
        github.allowance = 4
        mirror.workspace.plan(refresh=True)
    github.recover()
    assert mirror.content() == mirror.fresh_content()


def test_a_killed_sync_keeps_its_pages_and_leaves_no_lock(github, mirror, fill):
    fill(250)
    process = subprocess.Popen([sys.executable, "-m", "dsh_plan", "sync", "-R", SLUG])
    github.intercept = lambda seen: process.kill() or HANG_UP if seen.query.get("after") == "200" else None
    assert process.wait(120) != 0
    github.recover()
    assert (len(mirror.numbers()), mirror.warnings()) == (200, ["partial-sync"])
    mirror.sync()
    assert mirror.content() == mirror.fresh_content()


def test_a_refusal_to_show_an_issue_neither_removes_it_nor_stops_later_syncs(github, mirror, fill, monkeypatch):
    monkeypatch.setattr("dsh_plan.sync.run.ALWAYS_RELISTED", 0)
    fill(2)
    mirror.sync()
    github.fail(lambda seen: seen.path.endswith("/issues/2"), Answer(403, {"message": "Not now"}))
    mirror.workspace.start(2, branch=False)
    assert any(seen.status == 403 for seen in github.seen)
    mirror.sync()
    assert mirror.status(2) == "in_progress"


def test_an_item_that_is_neither_listed_nor_shown_is_gone(github, mirror, fill):
    fill(2)
    mirror.sync()
    github.delete(2)
    github.fail(lambda seen: seen.path.endswith("/issues/2"), Answer(403, {"message": "Not for this token"}))
    mirror.sync()
    assert mirror.numbers() == {1}


@pytest.mark.skipif(os.name != "posix", reason="Elsewhere an open file cannot be deleted.")
def test_a_sync_outlasts_the_deletion_of_its_store(github, mirror, fill, user):
    fill(250)
    mirror.sync()
    mirror.workspace.pin(7)
    mirror.workspace.close()
    for number in range(1, 121):
        github.update(number, body="")

    def replace_store(seen):
        if "after" in seen.query:
            github.recover()
            mirror.workspace.store.unlink()
            user.run_apart("next", "--offline", status=1)

    github.intercept = replace_store
    mirror.sync()
    mirror.workspace.close()
    mirror.sync()
    assert [mark.issue for mark in mirror.plan().overrides] == [7]
    assert len(mirror.numbers()) == 250


def test_a_listing_that_was_taken_up_again_does_not_vouch_for_its_old_pages(github, mirror, fill):
    fill(150)
    mirror.sync()
    github.fail(lambda seen: "after" in seen.query)
    with pytest.raises(SyncError):
        mirror.sync()
    github.recover()
    github.delete(7)
    mirror.sync()
    assert 7 not in mirror.numbers()
