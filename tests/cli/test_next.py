"""The text and the JSON of `next`."""

import pytest

from tests.support.backlogs import block


def section(text, heading):
    """The lines under a heading, without their indent."""
    (found,) = (part for part in text.split("\n\n") if part.startswith(heading))
    return [" ".join(line.split()) for line in found.splitlines()[1:]]


def test_it_lists_the_issues_in_order_and_says_how_to_start(user, github):
    github.open(4, block("S", ["cart/total.py"], [9]), title="Round the total")
    github.open(9, block("S", ["cart/*.py"]), title="Use decimals")
    text = user.run("next").out
    assert [line for line in section(text, "Next: wp-9-4") if line[0] == "#"] == [
        "#9 Use decimals",
        "#4 Round the total",
    ]
    assert section(text, "Start") == ["dsh-plan start wp-9-4"]
    assert "- Its issues go together because they share cart/total.py." in section(text, "Why")


def test_why_follows_the_keys_that_thinned_the_field(user, github):
    github.open(1)
    github.open(2, labels=["P1"])
    github.open(3, labels=["P1"])
    github.open(4, "Blocked by #3")
    assert section(user.run("next").out, "Why") == [
        '- #3 is labelled "P1".',
        "- It unblocks 1 package.",
    ]


@pytest.mark.parametrize(
    ("winner", "loser", "sentence"),
    [
        ({}, {"labels": ["P3"]}, "The alternatives have a lower priority"),
        ({"body": block("S")}, {}, "#2 is small"),
        ({}, {"body": block("L")}, "The alternatives are larger"),
        ({"labels": ["bug"]}, {}, "#2 was filed by a maintainer today. It is a bug"),
        ({"extra": {"reactions": {"+1": 3}}}, {}, "It has 3 thumbs-up votes"),
        (
            {"extra": {"milestone": {"title": "v2", "state": "open", "due_on": "2031-05-01T07:00:00Z"}}},
            {},
            'Its milestone "v2" is due on 2031-05-01',
        ),
        ({}, {"extra": {"updated_at": "2001-01-01T00:00:00Z"}}, "It was updated in the last 90 days"),
    ],
)
def test_each_key_has_its_sentence(user, github, winner, loser, sentence):
    github.open(1, **loser)
    github.open(2, **winner)
    assert section(user.run("next").out, "Why") == [f"- {sentence}."]


def test_a_tie_is_admitted_with_what_would_break_it(user, github):
    for number in range(1, 6):
        github.open(number)
    text = user.run("next").out
    assert section(text, "Why") == ["- It is tied with 4 others, and has the lowest issue number."]
    assert text.endswith('\n\nTo sharpen the plan, add priority labels, "Blocked by #N" or dsh-plan blocks.\n')


def test_a_clear_choice_comes_without_advice(user, github):
    github.open(1, labels=["P0"])
    github.open(2)
    assert "To sharpen" not in user.run("next").out


def test_it_says_what_becomes_ready_and_what_goes_on_waiting(user, github):
    github.open(1, labels=["P0"])
    github.open(2)
    github.open(3, "Blocked by #1")
    github.open(4, "Blocked by #1 and #2")
    text = user.run("next").out
    assert section(text, "Waiting for it") == ["wp-3 #3 Job 3 becomes ready", "wp-4 #4 Job 4 also waits for #2"]
    assert section(text, "Also ready") == ["wp-2 #2 Job 2 unblocks 1, filed today"]


def test_work_in_progress_is_one_line_below_the_answer(user, github):
    github.open(1, assignees=["colleague"])
    github.open(2)
    text = user.run("next").out
    assert text.index("Next: wp-2") < text.index("\nIn progress: #1 (assigned to colleague).\n")


def test_an_assignment_that_has_slept_for_years_is_only_counted(user, github):
    github.open(1, assignees=["sleeper"], labels=["P0"], extra={"updated_at": "2001-01-01T00:00:00Z"})
    github.open(2)
    assert "\n1 assigned issue has been quiet for six months or more.\n" in user.run("next").out
    github.open(3, assignees=["colleague"])
    assert "In progress: #3 (assigned to colleague) and 1 more." in user.run("next", "--refresh").out


def test_with_nothing_ready_it_shows_the_cycle_and_what_waits_behind_it(user, github):
    github.open(1, "Depends on #2.")
    github.open(2, blockers=[github[1]])
    github.open(3, "Blocked by #2", labels=["P0"])
    text = user.run("next", status=3).out
    assert section(text, "Nothing is ready") == ["1 package is blocked and 2 issues need a human."]
    assert section(text, "Needs a human") == [
        "#1 Job 1 cycle with #2, blocks 1 (critical)",
        "To break the cycle, remove one of these dependencies:",
        '#1 waits for #2: "Depends on #2."',
        '#2 waits for #1: set as "blocked by" on GitHub',
    ]


def test_a_repo_with_no_issues_says_so(user):
    assert section(user.run("next", status=3).out, "Nothing is ready") == ["There are no open issues."]


@pytest.mark.parametrize(
    "narrowing",
    [
        ["--label", "EASY", "--label", "ui"],
        ["--area", "shop"],
        ["--milestone", "Spring"],
        ["--assignee", "@maintainer"],
        ["--assignee", "@me"],
    ],
)
def test_it_can_be_narrowed(user, github, narrowing):
    github.open(1, labels=["P0", "easy"])
    github.open(2, block(), labels=["easy", "ui"], assignees=["Maintainer"], extra={"milestone": {"title": "spring"}})
    assert user.run("next", "--json", *narrowing).json["package"]["id"] == "wp-2"


def test_a_narrowing_that_matches_nothing_says_how_much_is_ready_without_it(user, github):
    github.open(1)
    assert section(user.run("next", "--label", "easy", status=3).out, "Nothing is ready") == [
        'No ready package has an issue with the label "easy". Without that, 1 package is ready.'
    ]


def test_the_json_has_the_package_its_issues_and_work_in_progress(user, github):
    github.open(1)
    github.open(2, "<!-- dsh-plan\nv: 1\n-->")
    github.open(3, "Fixes #1", is_pull=True)
    answer = user.run("next", "--json").json
    assert (answer["package"]["id"], list(answer["issues"])) == ("wp-2", ["2"])
    assert [package["id"] for package in answer["inProgress"]] == ["wp-1"]
    assert [(warning["kind"], warning["issue"]) for warning in answer["warnings"]] == [("invalid-block", 2)]


def test_only_warnings_about_the_chosen_issues_are_printed(user, github):
    for number in (1, 2):
        github.open(number, "<!-- dsh-plan\nv: 1\n-->")
    errors = user.run("next").err
    assert "block of #1" in errors
    assert "#2" not in errors


@pytest.mark.parametrize("flag", ["--label", "--area", "--milestone", "--assignee"])
def test_an_argument_in_another_encoding_matches_nothing_and_leaves_the_store_alone(user, github, home, flag):
    github.open(1)
    assert '"caf?"' in user.run("next", flag, "caf\udce9", status=3).out
    assert not list(home.rglob("*.damaged*"))


def test_narrowing_to_a_colleague_says_why_their_work_is_not_ready(user, github):
    github.open(1, assignees=["Colleague"])
    assert "counts as in progress" in user.run("next", "--assignee", "colleague", status=3).out
    assert "counts as in progress" not in user.run("next", "--assignee", "other", status=3).out
