from dataclasses import replace

import pytest

from dsh_plan.backlog import Closed, Reading
from dsh_plan.plan.momentum import momentum_sentence
from tests.support.backlogs import (
    BOT,
    MEMBER,
    STRANGER,
    comment,
    days_ago,
    issue,
    order,
    plan_of,
    reasons,
    touching,
)

FORMER_ORDER = ["importance", "hint", "unblocks", "size", "due", "bug", "votes", "activity"]
FINDING = "The cache misses a lock."


def filed(number, days, body="", **fields):
    return issue(number, body, created_at=days_ago(days), **fields)


def first(*issues, **fields):
    return order(plan_of(*issues, **fields))[0][0]


def test_live_work_goes_before_an_old_bug_but_not_before_an_old_priority():
    assert order(plan_of(filed(1, 900, labels=["bug"]), filed(2, 3), filed(3, 900, labels=["P1"]))) == [[3], [2], [1]]


@pytest.mark.parametrize(
    "better",
    [{"labels": ["bug"]}, {"milestone": "v2"}, {"votes": 5}, {"body": "```\nKeyError\n```"}, {"author": MEMBER}],
)
def test_each_signal_counts(better):
    plain = {"author": STRANGER, "comments": [comment(FINDING, at=days_ago(40))]}
    plan = plan_of(filed(1, 40, **plain), filed(2, 40, **plain | better), settings={"order": ["momentum"]})
    assert plan.packages[0].issues == (2,)
    assert plan.packages[0].rank[1] == plan.packages[1].rank[1] - 1


@pytest.mark.parametrize("idea", [{"title": "Should we cache?"}, {"title": "RFC: cache"}, {"labels": ["type: idea"]}])
def test_a_question_or_an_idea_gives_way(idea):
    assert first(filed(1, 3, **idea), filed(2, 3)) == 2


@pytest.mark.parametrize(
    ("post", "place"),
    [
        (comment(FINDING), 0),
        (comment(FINDING, STRANGER), 1),
        (comment(FINDING, BOT), 2),
        (comment("Any update?", STRANGER), 2),
        (comment("Bump"), 2),
    ],
)
def test_how_far_a_comment_revives_an_old_issue(post, place):
    assert order(plan_of(filed(1, 900, comments=[post]), filed(2, 5), filed(3, 100))).index([1]) == place


@pytest.mark.parametrize(
    ("author", "days", "counts"), [(MEMBER, 14, True), (MEMBER, 15, False), (STRANGER, 1, False), (BOT, 1, False)]
)
def test_a_maintainer_s_recent_mention_counts(author, days, counts):
    naming = filed(3, 900, comments=[comment("See #2.", author, days_ago(days))])
    assert reasons(plan_of(filed(2, 40), naming), 2)["momentum"].get("mentionedIn") == (3 if counts else None)


def test_a_closed_item_mentions_too():
    merged = Closed(9, author=MEMBER, created_at=days_ago(2), reading=Reading(mentions=(2,)))
    assert first(filed(1, 40), filed(2, 40), closed=(merged,)) == 2


@pytest.mark.parametrize("days", [0, 3, 7, 40])
def test_no_title_or_form_puts_a_stranger_before_a_maintainer(days):
    dressed = {"title": "fix: my link", "labels": ["bug"], "type": "Bug", "author": STRANGER}
    assert first(filed(1, 0 if days < 4 else days, "Steps to reproduce: `go`", **dressed), filed(2, days)) == 2


def test_a_stranger_s_blank_issue_does_not_lead_a_quiet_backlog():
    assert first(filed(1, 0, ".", author=STRANGER), filed(2, 60)) == 2
    assert first(filed(1, 0, FINDING, author=STRANGER), filed(2, 60)) == 1


@pytest.mark.parametrize("day", range(1, 11))
def test_a_sitting_keeps_its_order_across_midnight_and_its_own_mentions(day):
    times = ("02-27T23:10", "02-27T23:55", "02-28T00:20", "02-28T01:50")
    issues = [issue(n, "See #3.", created_at=f"2026-{time}:00Z") for n, time in enumerate(times, 1)]
    assert order(plan_of(*issues, synced_at=f"2026-03-{day:02}T00:00:00Z")) == [[1], [2], [3], [4]]


def test_the_hour_of_the_sync_changes_nothing():
    issues = [filed(number, number / 3) for number in range(1, 30)]
    early, late = (plan_of(*issues, synced_at=f"2026-03-02T{hour}:00:00Z") for hour in ("00", "23"))
    assert early.packages == late.packages


def test_a_package_has_the_momentum_size_and_leverage_of_its_best_issue():
    live = replace(touching(3, "a.py"), created_at=days_ago(1))
    assert order(plan_of(touching(1, "b.py"), touching(2, "a.py"), live)) == [[3, 2], [1]]
    assert order(plan_of(touching(1, "b.py", size="M"), touching(2, "a.py", size="M"), live))[0] == [3, 2]
    assert first(touching(1, "b.py"), touching(2, "a.py", size="M"), touching(3, "a.py", size="M", blocked_by=[2])) == 2


def test_an_order_that_names_the_former_keys_does_without_momentum():
    issues = filed(1, 900), filed(2, 1)
    plan = plan_of(*issues, settings={"order": FORMER_ORDER})
    assert (order(plan), reasons(plan, 1)) == ([[1], [2]], {})
    assert first(*issues, settings={"order": [*FORMER_ORDER, "momentum"]}) == 2
    assert first(*issues, settings={"order": ["bug"]}) == 2


@pytest.mark.parametrize(
    ("own", "sentence"),
    [
        (filed(1, 1), "#1 was filed by a maintainer yesterday"),
        (filed(1, 70, FINDING, author=STRANGER), "#1 was filed 2 months ago, but no maintainer has answered it"),
        (
            filed(1, 900, labels=["bug"], milestone="v2", author=STRANGER, comments=[comment(FINDING, at=days_ago(3))]),
            "#1 was discussed by a maintainer 3 days ago. It is a bug and has a milestone",
        ),
        (
            filed(1, 900, comments=[comment(FINDING, STRANGER)]),
            "#1 was filed by a maintainer 2 years ago, and the last comment came today",
        ),
    ],
)
def test_momentum_in_words(own, sentence):
    assert momentum_sentence(reasons(plan_of(own), 1)["momentum"]) == sentence
