"""Each draft is filed exactly once, whoever publishes it and whatever has become of its file."""

import os
import shutil
import time

import pytest

from dsh_plan.drafts import recognition
from tests.batch.author import LIBRARY
from tests.drafts.test_publish import Filer
from tests.support.drafts import GOOD_BLOCK

TEXT = f"- [ ] Back off.\n\n{GOOD_BLOCK}"
RETRY = f"# Retry\n\n{TEXT}"
STRANGER = {"login": "stranger", "association": "NONE"}


@pytest.fixture
def filer(user, home):
    return Filer(user, home)


@pytest.fixture
def filed(filer, user, github):
    """The file of a draft that is now #1."""
    path = user.write("issues/a.md", RETRY)
    file(filer, github)
    return path


def file(filer, github, *arguments):
    """Publishes, and puts what gh was given on GitHub."""
    before = len(filer.calls())
    filer.print(*arguments)
    filer.run()
    for number, (title, call) in list(enumerate(zip(filer.titles(), filer.calls(), strict=True), 1))[before:]:
        github.open(number, call[-1], title=title)


def issues(user, *arguments):
    return [draft["issue"] for draft in user.run("publish", *(arguments or ["issues"]), "--json").json["drafts"]]


def stop(user, *arguments):
    outcome = user.run("publish", *(arguments or ["issues"]), status=1)
    assert outcome.out == ""
    return outcome.err


def answer(path, words):
    path.write_text(f"---\nfiled-as: {words}\n---\n{path.read_text()}")


@pytest.mark.parametrize("is_closed", [False, True])
@pytest.mark.parametrize("has_stale_store", [False, True])
def test_a_teammate_files_only_what_is_new(filer, user, github, home, is_closed, has_stale_store):
    if has_stale_store:
        user.run("sync")
    user.write("issues/a.md", RETRY)
    user.write("issues/b.md", "---\nafter: a\n---\n# No block\nText.")
    file(filer, github)
    github.update(1, body=TEXT.replace("[ ]", "[x]").replace("\n", "\r\n").replace("size: S", "size: L"))
    if is_closed:
        github.close(1)
    shutil.rmtree(home / "dsh-plan/published")
    user.write("issues/c.md", f"---\nafter: a, b\n---\n# Log\n{GOOD_BLOCK}")
    assert issues(user) == [1, 2, None]
    file(filer, github, "issues/c.md")
    assert filer.titles() == ["Retry", "No block", "Log"]
    assert "dependsOn: [1, 2]" in filer.calls()[2][-1]


def test_a_teammate_knows_a_module_by_an_earlier_revision(filer, user, github, home):
    user.run("batch", "plan", user.write("needs.md", LIBRARY))
    file(filer, github, "plans")
    shutil.rmtree(home / "dsh-plan/published")
    user.run("batch", "plan", user.write("needs.md", LIBRARY.replace("Members", "Readers")))
    assert issues(user, "plans") == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("issues/税 1.md", RETRY),
        ("issues/done/a.md", RETRY.replace("Back", "Ease")),
        ("issues/a.md", RETRY.replace("Retry", "Try again")),
        ("issues/a.md", RETRY.replace("Back", "Ease")),
    ],
)
def test_two_signs_tell_a_filed_draft_and_it_is_said_once(filer, filed, user, name, text):
    filed.unlink()
    user.write(name, text)
    assert "#1 was filed from issues/a.md" in filer.print().err
    filer.run()
    assert (filer.print().err, filer.titles()) == ("", ["Retry"])


@pytest.mark.parametrize(("words", "count"), [("1", 1), ("not #1", 2)])
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.md", "# Export\nOther."), ("b.md", "# Retry\nOther."), ("b.md", RETRY.replace("Retry", "Try again"))],
)
def test_one_sign_stops_it_until_the_draft_answers(filer, filed, user, github, name, text, words, count):
    filed.unlink()
    path = user.write(f"issues/{name}", text)
    assert '"filed-as: not 1"' in stop(user)
    answer(path, words)
    file(filer, github)
    file(filer, github)
    assert (len(filer.calls()), issues(user)) == (count, [count])


def test_after_does_not_take_an_old_issue_for_the_new_draft_of_that_name(filed, user):
    filed.write_text("# Export\nOther.")
    user.write("issues/next.md", "---\nafter: a\n---\n# Next")
    assert "issues/a.md may be filed" in stop(user, "issues/next.md")
    answer(filed, "not 1")
    assert "not among the drafts" in stop(user, "issues/next.md")


def test_a_chore_whose_issue_is_closed_can_be_filed_again(filer, filed, user, github):
    github.close(1)
    filed.write_text("# Retry\nThis year's.")
    assert "#1 was filed from issues/a.md with another text" in stop(user)
    answer(filed, "not 1")
    file(filer, github)
    assert (filer.titles(), issues(user)) == (["Retry", "Retry"], [2])


@pytest.mark.parametrize("given", ["issues", "issues/b.md"])
@pytest.mark.parametrize("text", ["# Retry\nOther.", RETRY.replace("Retry", "Retry mail")])
def test_the_issue_of_another_draft_raises_no_doubt(filer, filed, user, github, given, text):
    user.write("issues/b.md", text)
    file(filer, github, given)
    assert issues(user) == [1, 2]


def test_a_copy_of_a_draft_is_refused(user):
    user.write("issues/a.md", RETRY)
    user.write("issues/b.md", RETRY)
    assert "same title and text" in stop(user)


def test_a_stranger_cannot_stand_in_for_a_draft(user, github):
    user.write("issues/a.md", RETRY)
    github.open(7, "Mine.", title="Retry", **STRANGER)
    assert "#7" in user.run("publish", "issues").err
    assert issues(user) == [None]
    github.update(7, body=TEXT)
    assert "an outsider filed it" in stop(user)
    github.open(8, TEXT, title="Retry")
    assert issues(user) == [8]


def test_a_pull_request_is_no_drafts_issue(user, github):
    user.write("issues/a.md", RETRY)
    github.open(7, TEXT, title="Retry", is_pull=True)
    assert issues(user) == [None]


def test_after_a_timeout_the_issue_is_found_even_if_the_draft_is_renamed(filer, user, github):
    path = user.write("issues/a.md", RETRY)
    filer.print()
    filer.run(status=1, AT="1", MISHAP="exit 0")
    github.open(7, TEXT, title="Retry")
    path.rename(path.with_name("b.md"))
    filer.print()
    assert ("b.md is #7 already" in filer.run().out, filer.calls()) == (True, [])


def test_after_a_timeout_an_old_issue_of_the_title_is_not_taken_for_the_draft(filer, user, github):
    github.open(7, "Last year's.", title="Retry", is_open=False)
    path = user.write("issues/a.md", RETRY)
    assert "#7 has its title" in stop(user)
    answer(path, "not 7")
    filer.print()
    filer.run(status=1, AT="1", MISHAP="exit 0")
    filer.run(LATEST="7 Retry\nend")
    assert issues(user) == [1]


def test_github_is_asked_only_about_what_the_ledger_leaves_open(filed, user, github):
    github.open(7, "Text.", title="Log")
    user.run("sync")
    github.asked()
    assert (issues(user), github.asked()) == ([1], [])
    user.write("issues/b.md", "# Log\nText.")
    assert (issues(user, "issues", "--offline"), github.asked()) == ([1, 7], [])
    assert "--offline" in stop(user, "issues", "-R", "octo/unknown")


def test_the_listing_goes_back_to_the_first_commit_of_a_draft(user, github, monkeypatch):
    monkeypatch.setattr(recognition, "_LEAST_ITEMS", 100)
    github.open(1, TEXT, title="Retry", is_open=False)
    for number in range(2, 150):
        github.open(number)
    path = user.write("issues/a.md", RETRY)
    later = max(time.time(), github[1].created) + 10**7
    os.utime(path, (later, later))
    assert issues(user) == [None]
    user.git("add", "issues")
    user.git("commit", "-m", "Draft", f"--date=@{int(github[1].created)} +0000")
    assert issues(user) == [1]


def test_a_plan_is_not_filed_without_its_review_notes(user):
    user.run("batch", "plan", user.write("needs.md", LIBRARY))
    path = user.clone / "plans/loans.md"
    path.write_text("<!-- No fines -->\n" + path.read_text())
    assert "loans.md has review notes" in stop(user, "plans")


@pytest.mark.parametrize("words", ["yes", "1, 2", "not", "0"])
def test_an_answer_that_cannot_be_read_is_refused(user, words):
    answer(user.write("issues/a.md", RETRY), words)
    assert 'a.md:2: cannot read "filed-as"' in stop(user)
