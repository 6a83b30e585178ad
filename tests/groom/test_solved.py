"""`probably-done`, from commits and pull requests."""

import pytest

DONE = {1: "probably-done"}
TITLE = "Export the order history as CSV"


@pytest.fixture(autouse=True)
def issue(github):
    github.open(1, title=TITLE)


@pytest.mark.parametrize(
    "message",
    [
        "Write rows\n\nFixes #1",
        "Write rows\n\nCloses: #7 #1 #8",
        "Write rows\n\nCloses #7, #8 and #1.",
        "Write rows\n\nA simple fix for #1.",
        "Write rows\n\nThis implements #1.",
        "Write rows (fixes issue #1)",
        f"{TITLE} (#1)",
        f"feat(orders): {TITLE.lower()}",
    ],
)
def test_a_commit_that_solves_an_issue_is_found(gardener, message):
    gardener.commit(message)
    assert gardener.found() == DONE


@pytest.mark.parametrize(
    "message",
    [
        "Write rows, see #1",
        "Write rows\n\nThis does not fix #1.",
        "Write rows\n\nPartially fixes #1",
        "Write rows\n\nA partial fix for #1",
        "Write rows\n\nFixes #7, #1 is next",
        "Write rows\n\nFixes other/repo#1",
        "Write rows\n\n```\nFixes #1\n```",
        "Squashed 'lib/' changes\n\nFixes #1",
        "Fix for #1 (part 1 of 3)",
        "Will fix #1 later",
        "Fix for #1 didn't work",
        f"{TITLE}, part 1 (#1)",
        f"test: {TITLE} (#1)",
        "Export the order history as PDF",
    ],
)
def test_a_commit_that_does_not_is_left_alone(gardener, message):
    gardener.commit(message)
    assert gardener.found() == {}


def test_only_the_pushed_default_branch_counts(gardener, user):
    gardener.commit()
    user.git("update-ref", "refs/remotes/origin/main", "HEAD")
    gardener.commit("Fixes #1")
    assert gardener.found() == {}
    user.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert gardener.found() == DONE


@pytest.mark.parametrize(("name", "expected"), [("trunk", DONE), ("develop", DONE), ("my-fix", {})])
def test_a_clone_that_does_not_know_the_default_branch_goes_by_the_usual_names(gardener, user, name, expected):
    gardener.commit("Fixes #1")
    user.git("branch", "--move", name)
    assert gardener.found() == expected
    user.git("update-ref", f"refs/remotes/origin/{name}", "HEAD")
    user.git("branch", "--move", "mine")
    assert gardener.found() == expected
    user.git("symbolic-ref", "refs/remotes/origin/HEAD", f"refs/remotes/origin/{name}")
    assert gardener.found() == DONE


def test_a_revert_undoes_it_until_it_is_reverted(gardener, user):
    gardener.commit("Write rows\n\nFixes #1", {"rows.py": "rows"})
    for expected in ({}, DONE):
        gardener.commit(f"Take it back\n\nThis reverts commit {user.git('rev-parse', 'HEAD')}.")
        assert gardener.found() == expected


def test_a_revert_that_was_squashed_undoes_it_by_its_title(gardener):
    gardener.commit("Write rows (#5)\n\nFix for #1")
    gardener.commit('Revert "Write rows" (#6)')
    assert gardener.found() == {}


@pytest.mark.parametrize("by_pull_request", [False, True])
def test_the_revert_of_a_merge_undoes_the_commits_of_its_branch_alone(gardener, github, user, by_pull_request):
    github.open(2)
    gardener.commit("Fix for #2")
    user.git("checkout", "-b", "rows")
    gardener.commit("Fix for #1")
    gardener.commit()
    user.git("checkout", "-")
    user.git("merge", "--no-ff", "--no-commit", "rows")
    gardener.commit("Merge pull request #3 from octo/rows")
    assert set(gardener.found()) == {1, 2}
    if by_pull_request:
        for number, title in ((3, "Write rows"), (4, 'Revert "Write rows"')):
            github.open(number, title=title, is_pull=True)
            github.end(number, merged=True)
    else:
        gardener.commit(f"Take it back\n\nThis reverts commit {user.git('rev-parse', 'HEAD')}, reversing")
    assert set(gardener.found()) == {2}


def test_a_commit_from_before_the_issue_means_another_number(gardener, github):
    gardener.commit("Fixes #2")
    github.open(2)
    assert gardener.found() == {}


@pytest.mark.parametrize(
    ("comment", "expected"),
    [("It still fails on Windows.", {}), ("Here is a log of the crash.", {}), ("I think this can be closed.", DONE)],
)
def test_the_talk_after_a_commit_has_the_last_word(gardener, github, comment, expected):
    gardener.commit("Fixes #1")
    github.say(1, comment)
    assert gardener.found() == expected


@pytest.mark.parametrize("reopening", [{"state_reason": "reopened"}, {"closed_by": {"login": "octo"}}])
def test_later_work_a_pin_and_a_reopening_each_overrule_a_commit(gardener, github, user, reopening):
    for number in (2, 3, 4):
        github.open(number)
    gardener.commit("Fixes #1, #2, #3, #4")
    gardener.wait(3)
    gardener.commit("More rows for #2")
    github.update(3, extra=reopening)
    user.run("sync")
    user.run("pin", 4)
    assert gardener.found() == DONE


@pytest.mark.parametrize("body", ["Fixes #1", "This PR implements #1."])
def test_a_merged_pull_request_needs_no_clone(gardener, github, body):
    github.open(2, body, is_pull=True)
    github.end(2)
    assert gardener.found() == {}
    github.wait()
    github.end(2, merged=True)
    report = gardener.report()
    assert report["findings"][0]["command"].endswith("--reason completed --comment 'Done in #2.'")
    assert "takes a clone" in report["notes"][0]
