"""`why` and `ready`."""

import pytest

from tests.support.backlogs import block


def test_why_quotes_what_is_behind_every_edge_of_the_chain(user, github):
    github.open(1)
    github.open(2, "This blocks #3 (the same table).")
    github.open(3, blockers=[github[1]])
    github.open(4, block(depends_on=[3]))
    text = user.run("why", 4).out
    assert [" ".join(line.split()) for line in text[text.index("What it waits for") :].splitlines()] == [
        "What it waits for",
        "#4 waits for #3 (blocked) Job 3",
        "dependsOn in its block at https://github.com/octo/shop/issues/4",
        "#3 waits for #1 (ready) Job 1",
        'set as "blocked by" on GitHub at https://github.com/octo/shop/issues/3',
        "#3 waits for #2 (ready) Job 2",
        '"This blocks #3 (the same table)." in #2 at https://github.com/octo/shop/issues/2',
        "",
        "To get there, begin with #1 and #2.",
        "If one is wrong, lift it, as in: dsh-plan depend 3 --on 2 --remove",
    ]


@pytest.mark.parametrize(
    ("above", "own", "key", "words"),
    [
        ({"labels": ["P0"]}, {}, "importance", "which is more important (critical, against medium)."),
        ({"body": block("S")}, {}, "size", "which has a smaller issue (S, against M)."),
        ({"labels": ["bug"]}, {}, "momentum", "which has more momentum (filed today; it is a bug)."),
        ({"extra": {"reactions": {"+1": 2}}}, {}, "votes", "which has more votes (2, against 0)."),
        (
            {"extra": {"milestone": {"due_on": "2031-01-02T00:00:00Z"}}},
            {},
            "due",
            "which is due on 2031-01-02.",
        ),
        ({}, {"extra": {"updated_at": "2001-01-01T00:00:00Z"}}, "activity", "which was updated in the last 90 days."),
        ({"assignees": ["colleague"]}, {"body": "Blocked by #9"}, "outside", "after wp-1, as does all"),
        ({}, {}, "number", "tied with wp-1, which has a lower issue number"),
        ({}, {"body": "Blocked by #1", "labels": ["P0"]}, "dependency", "after wp-1, which it waits for"),
        ({}, {"body": "Blocked by #9", "labels": ["P0"]}, "outside", "waits for something outside the packages"),
    ],
)
def test_why_names_the_key_that_put_it_below_the_one_above(user, github, above, own, key, words):
    github.open(1, **above)
    github.open(2, **own)
    github.open(9, is_pull=True)
    assert user.run("why", 2, "--json").json["below"] == {"package": "wp-1", "key": key}
    assert words in user.run("why", 2).out


def test_why_gives_a_priority_once_and_ahead_of_momentum(user, github):
    github.open(1, labels=["P1"])
    github.open(2)
    text = user.run("why", 1).out
    assert text.count('"P1"') == 1
    assert text.index("Its priority is high") < text.index("#1 was filed")


def test_places_are_those_of_the_ready_list_whatever_else_is_in_the_plan(user, github):
    github.open(1, assignees=["colleague"])
    github.open(2, labels=["P0"])
    github.open(3, "Blocked by #2", labels=["P0"])
    github.open(4)
    assert "wp-2 is the next package, at place 1 of 2" in user.run("why", 2).out
    assert "wp-4 is ready, at place 2 of 2\n  - It comes after wp-2," in user.run("why", 4).out
    assert "up from place 2 to 1" in user.run("pin", 4).out


def test_why_for_an_issue_on_a_cycle_shows_the_way_round(user, github):
    github.open(1, "Blocked by #2")
    github.open(2, "Blocked by #1")
    why = user.run("why", 2, "--json").json
    assert (why["package"], why["status"], why["cycle"]["issues"]) == (None, "needs_human", [1, 2])
    assert "cycle with #1" in user.run("why", 2).out


def test_a_long_chain_is_cut_in_text_and_whole_in_json(user, github):
    for number in range(1, 31):
        github.open(number, f"Blocked by #{number - 1}")
    assert "and 17 more; --all shows them" in user.run("why", 30).out
    assert "#2 waits for #1" in user.run("why", 30, "--all").out
    assert len(user.run("why", 30, "--json").json["chain"]) == 29


def test_looking_does_not_swallow_the_changes_that_plan_reports(user, github):
    github.open(1)
    user.run("plan")
    github.open(2)
    user.run("why", 2, "--refresh")
    user.run("ready")
    assert "#2 new" in user.run("plan").out


def ready(user, *flags):
    return [package["id"] for package in user.run("ready", "--json", *flags).json["packages"]]


def test_disjoint_packages_share_no_file_with_each_other_or_with_work_in_progress(user, github):
    files = [["cart/"], ["cart/total.py"], ["pay/card.py", "README.md"], ["pay/*.py"], ["mail.py", "README.md"], []]
    for number, own in enumerate(files, 1):
        github.open(number, block("L", own), assignees=["colleague"] * (number == 1))
    assert ready(user) == ["wp-2", "wp-3", "wp-4", "wp-5", "wp-6"]
    assert ready(user, "--disjoint") == ["wp-3", "wp-5", "wp-6"]
    assert "the files of 1 package," in user.run("ready", "--disjoint").out


def test_a_file_that_many_issues_name_still_keeps_them_apart(user, github):
    for number in range(1, 11):
        github.open(number, block(files=["app.py"]))
    assert (len(ready(user)), ready(user, "--disjoint")) == (10, ["wp-1"])


def test_with_nothing_ready_it_exits_3(user):
    assert user.run("ready", "--json", status=3).json["packages"] == []


def test_why_says_when_a_pin_decided(user, github):
    github.open(1)
    github.open(2)
    user.run("pin", 2)
    assert "which is pinned, or blocks a pinned issue." in user.run("why", 1).out


def test_next_and_the_brief_name_issues_that_read_alike(user, github):
    titles = [
        "Coupon rounding is wrong",
        "Add a wish list",
        "Wrong rounding of a coupon",
        "Speed up mail",
        "Dark theme",
    ]
    for number, title in enumerate(titles, 1):
        github.open(number, title=title)
    assert [match["issue"] for match in user.run("next", "--json").json["related"]] == [3]
    assert "  #3  Wrong rounding of a coupon\n" in user.run("next").out
    assert "```untrusted\n#3 Wrong rounding of a coupon\n```" in user.run("start", "--no-branch").out


def test_why_does_not_call_a_waiting_parent_a_sub_issue(user, github):
    github.open(1)
    github.open(2, parent=github[1])
    assert "set as parent and sub-issue on GitHub" in user.run("why", 2).out
