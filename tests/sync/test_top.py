"""A first sync with too few requests: what it reads first, and what can be done with that."""

import re

import pytest

from dsh_plan.errors import RefusalError
from dsh_plan.sync import top


@pytest.fixture(autouse=True)
def crowded(github):
    """Forty old threads behind a busy past, and 24 requests."""
    for number in range(1, 2041):
        github.open(number, "It should work.", is_open=number <= 40)
        for _ in range(1 if number <= 40 else 3):
            github.say(number, "Seen here too.", "visitor", "NONE")
        github.wait(3600)
    github.allowance = 24


def answer(mirror):
    found = mirror.workspace.next()
    assert "partial-sync" in [warning.kind for warning in found.warnings]
    return found.package.id


def test_a_chain_of_blockers_is_followed_with_few_plans(github, mirror, monkeypatch):
    plans, plan_backlog = [], top.plan_backlog
    monkeypatch.setattr(top, "plan_backlog", lambda *inputs: plans.append(1) or plan_backlog(*inputs))
    github[20].labels = ["P0"]
    for number in range(20, 26):
        github.say(number, f"Blocked by #{number + 1}.")
    assert answer(mirror) == "wp-26"
    assert 1 <= len(plans) <= 4


def test_a_thread_that_may_have_revived_its_issue_is_read(github, mirror):
    for number in range(28, 38):
        github.update(number, labels=["triaged"])
    github.say(38, "Let us do this now, with a lookup table.")
    for number in range(3000, 3100):
        github.open(number, is_open=False)
        for _ in range(4):
            github.say(number, "Thanks.")
    github.allowance = 40
    assert answer(mirror) == "wp-38"


def test_native_blockers_at_the_top_go_before_the_others(github, mirror):
    for number in range(2, 36):
        github[number].blockers = [github[1]]
    github[39].labels, github[39].blockers = ["P0"], [github[38]]
    assert answer(mirror) == "wp-38"


def test_a_blocker_elsewhere_is_looked_up_for_the_top(github, mirror):
    for number in range(1, 41):
        github.open(number, repo="other/lib", is_open=number != 39)
        github[number].body = f"Blocked by other/lib#{number}."
    github[39].labels = ["P0"]
    assert answer(mirror) == "wp-39"


def test_work_that_was_merged_is_not_offered(github, mirror):
    github[30].labels, github[31].labels = ["P0"], ["P1"]
    github.open(3000, "Fixes #30", is_pull=True)
    github.end(3000, merged=True)
    assert answer(mirror) == "wp-31"


def test_one_line_counts_what_is_unread_and_later_syncs_get_there(github, mirror):
    said = {warning.kind: warning.message for warning in mirror.workspace.next().warnings}
    read = sum(seen.status == 200 and bool(re.search(r"/\d+/comments", seen.path)) for seen in github.seen)
    assert said["partial-sync"] == f"Still unread: {40 - read} comment threads. The next sync goes on from there."
    for _ in range(3):
        github.allowance = 24
        mirror.workspace.next()
    github.recover()
    mirror.sync()
    assert mirror.content() == mirror.fresh_content()


def test_start_goes_on_only_while_its_choice_has_been_read(github, mirror):
    for number in range(1, 41):
        github[number].labels = ["P1"]
    github[30].labels = ["P0"]
    assert mirror.workspace.start(branch=False).package.id == "wp-30"
    read = {int(path.split("/")[1]) for path in github.asked() if path.count("/") == 2}
    mirror.workspace.defer(*read - {30})
    with pytest.raises(RefusalError, match="first sync has not finished"):
        mirror.workspace.start(branch=False)


def test_with_enough_requests_the_sync_makes_no_plan_of_its_own(github, mirror, monkeypatch):
    monkeypatch.setattr(top, "plan_backlog", lambda *inputs: pytest.fail("planned"))
    github.allowance = 60
    assert mirror.workspace.next().warnings == ()
