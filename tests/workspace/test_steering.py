"""`pin`, `defer`, `clear`, `depend`, `group` and `ungroup`."""

import subprocess
import sys

import pytest

from tests.support.backlogs import block


@pytest.fixture
def three(user, github):
    for number in (1, 2, 3):
        github.open(number)
    user.run("sync")


def lines(outcome):
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


def test_a_pin_says_what_moved_and_asks_github_nothing(user, github):
    for number in (1, 2, 3):
        github.open(number)
    github.open(4, "Blocked by #3", labels=["P3"])
    github.update(1, labels=["P0"])
    user.run("sync")
    github.seen.clear()
    assert lines(user.run("pin", 4)) == [
        "Pinned #4.",
        "#4 Job 4 still blocked, at place 1",
        "#3 Job 3 up from place 2 to 1",
        "Next is now wp-3.",
    ]
    assert not github.seen


def test_a_change_that_moves_nothing_says_so(user, three):
    assert lines(user.run("pin", 1)) == ["Pinned #1.", "Nothing moved.", "Next is still wp-1."]


def test_the_json_has_each_move(user, three):
    outcome = user.run("defer", 1, "--json").json
    assert outcome["next"] == "wp-2"
    assert [(move["issue"], move["before"]["position"], move["after"]["position"]) for move in outcome["moves"]] == [
        (1, 1, 3)
    ]


@pytest.mark.parametrize(
    "name", ["3", "#3", "＃３", "octo/shop#3", "https://github.com/Octo/Shop/issues/3#issuecomment-1"]
)
def test_an_issue_is_named_as_people_name_it(user, three, order, name):
    user.run("pin", name)
    assert order()[0] == "wp-3"


def test_the_first_change_syncs_an_empty_store(user, github, order):
    github.open(1)
    github.open(2)
    assert "dsh-plan sync" in user.run("pin", 2, "--offline", status=1).err
    user.run("pin", 2)
    assert order() == ["wp-2", "wp-1"]


def test_the_later_of_a_pin_and_a_deferral_holds_until_it_is_cleared(user, three, order):
    user.run("pin", 2, 3)
    user.run("defer", 2)
    assert order() == ["wp-3", "wp-1", "wp-2"]
    user.run("clear", 2, 3)
    assert order() == ["wp-1", "wp-2", "wp-3"]


def test_a_deferral_ends_on_its_day(user, github, three, order):
    user.run("defer", 1, "--until", "2025/6/20")
    assert order()[-1] == "wp-1:blocked"
    github.wait(5 * 86400)
    user.run("sync")
    assert order()[0] == "wp-1"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["pin", 2, 99], 1, "#99 is not an open issue of octo/shop"),
        (["defer", "https://github.com/octo/lib/issues/1"], 1, "add -R octo/lib"),
        (["pin", "soon"], 2, '"soon" is not an issue'),
        (["defer", 1, "--until", "2030-02-30"], 2, "YYYY-MM-DD"),
        (["depend", 1, "--on", 99], 1, "#99 is not an open issue"),
        (["depend", 1, "--on", 1], 1, "cannot wait for itself"),
        (["depend", 1, "--on", 2, "--remove"], 1, "#1 does not wait for #2"),
        (["group", 1, "#1"], 2, "two issues or more"),
        (["why", 99], 1, "#99 is not an open issue"),
    ],
)
def test_a_bad_request_names_its_cause_and_changes_nothing(three, refused, arguments, status, words):
    assert words in refused(*arguments, status=status)


def test_a_cycle_is_refused_with_its_path(github, refused):
    github.open(1)
    github.open(2, "Blocked by #1")
    github.open(3, blockers=[github[2]])
    message = refused("depend", 1, "--on", 3)
    assert "cycle: #1 would wait for #3, which waits for #2 (native), which waits for #1 (text)." in message


def test_a_long_cycle_is_told_in_short(github, refused):
    for number in range(1, 41):
        github.open(number, f"Blocked by #{number - 1}")
    assert "28 more in turn, which waits for #1 (text)." in refused("depend", 1, "--on", 40)


def test_an_issue_cannot_wait_for_its_parent(github, refused):
    github.open(2, parent=github.open(1))
    assert "#2 would wait for #1, which waits for #2 (sub-issue)" in refused("depend", 2, "--on", 1)


def test_a_strangers_claim_gives_way_to_the_users(user, github, order):
    github.open(1)
    github.open(2, "Blocked by #1", login="visitor", association="NONE")
    user.run("depend", 1, "--on", 2)
    assert order() == ["wp-2", "wp-1:blocked"]


def test_a_dependency_of_any_source_can_be_lifted_and_put_back(user, github, order):
    github.open(2, "Blocked by #1", blockers=[github.open(1)])
    assert "#2 Job 2 now ready" in lines(user.run("depend", 2, "--on", 1, "--remove"))
    assert "To undo: dsh-plan depend 2 --on 1" in user.run("why", 2).out
    user.run("depend", 2, "--on", 1)
    assert order() == ["wp-1", "wp-2:blocked"]


def test_taking_back_an_added_dependency_does_not_hide_a_later_real_one(user, github, three, order):
    user.run("depend", 3, "--on", 1)
    user.run("depend", 3, "--on", 1, "--remove")
    github.say(3, "Blocked by #1")
    user.run("sync")
    assert "wp-3:blocked" in order()


def test_a_blocker_in_another_repo_blocks_at_once_and_until_it_closes(user, github, three, order):
    elsewhere = github.open(8, repo="octo/lib")
    user.run("depend", 1, "--on", "octo/lib#8")
    assert order()[-1] == "wp-1:blocked"
    elsewhere.is_open = False
    user.run("sync")
    assert order()[0] == "wp-1"


def test_a_group_ignores_files_and_size_and_keeps_blockers_first(user, github, order):
    github.open(1, block("L", depends_on=[2, 3]))
    github.open(2, block("L"))
    github.open(3, block("L"))
    user.run("group", 2, 3)
    user.run("group", 1, 3)
    assert order() == ["wp-2-3-1"]
    assert "You grouped #1, #2 and #3." in user.run("next").out


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"body": "Blocked by #3"}, "#2 waits for #3, which would hold up the rest"),
        ({"assignees": ["colleague"]}, "#2 is in progress"),
        ({"labels": ["wontfix"]}, "#2 needs a human"),
    ],
)
def test_a_group_that_would_hold_up_work_is_refused(github, three, refused, fields, words):
    github.update(2, **fields)
    assert words in refused("group", 1, 2)


def test_a_deferred_issue_is_not_grouped_with_others(user, three, refused):
    user.run("defer", 2)
    assert "dsh-plan clear 2" in refused("group", 1, 2)


def test_a_group_gives_way_to_a_later_dependency_with_a_warning(user, github, three, order):
    user.run("group", 1, 2)
    github.say(2, "Blocked by #3")
    assert "[split-group]" in user.run("plan").err
    assert sorted(order()) == ["wp-1", "wp-2:blocked", "wp-3"]


def test_an_ungrouped_issue_stays_alone_until_that_is_cleared(user, github, order):
    for number in (1, 2, 3):
        github.open(number, block(files=["cart.py"]))
    user.run("ungroup", 2)
    assert order() == ["wp-1-3", "wp-2"]
    user.run("clear", 2)
    assert order() == ["wp-1-3", "wp-2"]
    user.run("clear", 2, "--grouping")
    assert order() == ["wp-1-2-3"]


def test_changes_at_once_are_all_kept_and_never_close_a_cycle(user, three):
    commands = [["depend", "1", "--on", "2"], ["depend", "2", "--on", "1"], ["pin", "1"], ["defer", "3"]]
    callers = [subprocess.Popen([sys.executable, "-m", "dsh_plan", *words]) for words in commands]
    assert sorted(caller.wait() for caller in callers) == [0, 0, 0, 1]
    plan = user.run("plan", "--json").json
    assert ([row["issue"] for row in plan["overrides"]], plan["cycles"]) == ([1, 3], [])


def test_all_that_the_user_said_outlives_the_store(user, github, three, home, order):
    for number in (4, 5):
        github.open(number, block(files=["cart.py"]))
    for words in ("sync", "group 1 2", "ungroup 4", "depend 5 --on 3", "start 3 --no-branch", "defer 4"):
        user.run(*words.split())
    before = order()
    next(home.rglob("*.db")).write_bytes(b"not a store" * 500)
    assert "damaged" in user.run("sync").err
    assert order() == before == ["wp-3:in_progress", "wp-5:blocked", "wp-1-2", "wp-4"]


@pytest.mark.parametrize("command", ["pin", "defer", "clear", "ungroup", "why", "start", "done"])
def test_a_pull_request_is_called_one(github, clone, refused, command):
    github.open(1)
    github.open(2, is_pull=True)
    assert "#2 is a pull request" in refused(command, 2)


def test_a_package_id_in_place_of_issues_is_answered_with_its_issues(three, refused):
    assert "wp-3-1 is a package. Name issues here, such as 3 1." in refused("pin", "wp-3-1", status=2)


def test_a_pin_that_cannot_bring_an_issue_forward_says_why(user, github):
    github.open(1, "Blocked by #2")
    github.open(2, "Blocked by #1")
    github.open(3, "Blocked by #1")
    assert "#1 lies on a dependency cycle" in user.run("pin", 1).out
    assert "#3 is still blocked" in user.run("pin", 3).out


def test_a_deferred_issue_that_is_still_next_says_why(user, github):
    github.open(1)
    github.open(2, "Blocked by #1")
    assert lines(user.run("defer", 1))[0] == "Deferred #1. All that is ready is deferred."
    user.run("pin", 2)
    assert lines(user.run("defer", 1))[0] == "Deferred #1. wp-1 stays first, since the pinned #2 waits for it."


@pytest.mark.parametrize("edit", [lambda text: text[:20], lambda text: text.replace('"pin"', '"defer"')])
def test_a_copy_of_the_overrides_that_was_damaged_or_edited_is_reported_and_kept(user, three, order, home, edit):
    user.run("pin", 3)
    copy = next(home.rglob("*.overrides.json"))
    copy.write_text(text := edit(copy.read_text()))
    assert f"{copy} was damaged or edited" in user.run("next").err
    warnings = user.run("plan", "--json").json["warnings"]
    (aside,) = home.rglob("*.damaged-*")
    assert (aside.read_text(), str(aside) in warnings[-1]["message"], order()[0]) == (text, True, "wp-3")
    assert not user.run("next").err
