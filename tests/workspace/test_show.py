"""`show`, the brief that it prints again, and the filters and search beside it."""

import pytest

from dsh_plan import Narrowing, open_repo
from dsh_plan.store import plans
from dsh_plan.workspace.details import Post, fitted
from tests.support.backlogs import block

STRANGER = {"login": "visitor", "association": "NONE"}


def words(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def test_one_screen_has_the_text_the_thread_and_all_round_the_issue(clone, github):
    clone.write("billing/invoice.py", "def round_invoice_total(lines):\n    return sum(lines)\n")
    clone.git("add", "--all")
    clone.git("commit", "--message", "Add billing")
    github.open(1, title="Move the tables")
    github.open(2, "A cent is lost.\n\nBlocked by #1", title="Invoice total rounding is wrong", labels=["bug"])
    github.open(3, "Blocked by #2")
    github.open(4, title="Invoice total rounding")
    github.open(9, "Fixes #2", title="Round once", is_pull=True, **STRANGER)
    github.say(2, "Round half to even.")
    lines = words(clone.run("show", 2).out)
    assert lines[0] == "wp-2 is blocked: waits for #1"
    for line in (
        "| A cent is lost.",
        "| Round half to even.",
        '#1 ready Move the tables "Blocked by #1"',
        "#9 Round once open, meant to close it, by someone outside the project",
        "wp-3 #3 Job 3 becomes ready",
        "#4 Invoice total rounding",
    ):
        assert line in lines
    assert lines[lines.index("Likely files (guesses from the code and its history)") + 1].startswith(
        "billing/invoice.py"
    )
    shown = clone.run("show", "#2", "--json").json
    assert (shown["issue"], shown["status"], shown["package"]["id"]) == (2, "blocked", "wp-2")
    assert shown["likelyFiles"][0]["path"] == "billing/invoice.py"
    assert [part for part in ("billing/invoice.py: ", "#9 (open", "half to even") if part not in shown["brief"]] == []


def test_a_long_issue_is_cut_to_a_screen_unless_all_is_asked_for(user, github):
    github.open(1, "\n".join(f"Line {at}" for at in range(200)))
    for at in range(30):
        github.say(1, f"Remark {at}\n" * 20)
    assert len(user.run("show", 1).out.splitlines()) < 50
    whole = user.run("show", 1, "--all").out
    assert ("Line 199" in whole, whole.count("Remark")) == (True, 600)


def test_a_reply_is_cut_to_its_own_words(user, github):
    github.open(1)
    github.say(1, "> An old line\n" * 9 + "\nAgreed.")
    assert words(user.run("show", 1).out.partition("Comments on #1")[2])[1:3] == [
        "| Agreed.",
        "and 9 more lines; --all shows them",
    ]


def test_the_brief_of_someone_elses_work_says_so(user, github):
    github.open(1, assignees=["colleague"])
    assert "already in progress elsewhere" in user.run("show", 1, "--brief").out


@pytest.mark.parametrize("how", [(), ("--worktree",)])
def test_with_no_name_it_gives_the_brief_of_the_current_branch_again(clone, github, monkeypatch, how):
    for number in (1, 2):
        github.open(number, block("S", ["shop.py"]))
    github.say(2, "Keep the old table.")
    started = clone.run("start", *how, "--json").json
    monkeypatch.chdir(started["worktree"] or clone.clone)
    assert "Keep the old table." in started["brief"]
    assert clone.run("show", "--brief").out == started["brief"]
    package, issue = clone.run("show", "--json").json, clone.run("show", 2, "--json").json
    assert (package["issue"], package["status"], sorted(package["issues"])) == (None, "in_progress", ["1", "2"])
    assert (list(issue["issues"]), issue["brief"]) == (["2"], started["brief"])


def test_an_issue_that_needs_a_human_is_shown_with_no_clone(user, github, home, monkeypatch):
    github.open(1, "Blocked by #2")
    github.open(2, "Blocked by #1")
    monkeypatch.chdir(home)
    shown = user.run("show", 1, "-R", "octo/shop", "--json").json
    assert (shown["status"], shown["package"], shown["likelyFiles"]) == ("needs_human", None, [])
    assert "Closes" not in shown["brief"]
    assert user.run("show", 1, "-R", "octo/shop").out.startswith("#1 needs a human: cycle with #2")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ((), "The branch main belongs to no package."),
        ((7,), "#7 is not an open issue"),
        ((9,), "#9 is a pull request"),
        (("wp-1-2",), "#1 is in wp-1 and #2 is in wp-2"),
    ],
)
def test_what_cannot_be_shown_is_refused(clone, github, refused, name, cause):
    github.open(1)
    github.open(2)
    github.open(9, is_pull=True)
    assert cause in refused("show", *name)


def test_what_is_closed_is_refused_with_how_it_ended(clone, github, refused):
    github.open(1)
    github.open(2)
    github.end(2)
    github.open(3, "Fixes #1", is_pull=True)
    github.end(3, merged=True)
    assert "#2 is not an open issue of octo/shop: it was closed" in refused("show", 2)
    refusal = refused("why", 3)
    assert "#3 is a pull request, which was merged on" in refusal
    assert "Name its issue instead: #1." in refusal


def test_it_reads_neither_the_whole_plan_nor_every_place(user, github, monkeypatch):
    for number in range(1, 20):
        github.open(number, "Blocked by #1" if number == 2 else "")
    user.run("sync")
    monkeypatch.delattr(plans, "read_plan")
    with open_repo() as workspace:
        shown = workspace.show("wp-2")
    assert set(shown.issues) == set(shown.places) == {1, 2}


def test_the_thread_has_no_bot_and_nothing_hidden_and_no_comment_can_pass_for_another(user, github):
    github.open(1, block("S", ["secret.py"]), **STRANGER)
    github.say(1, "secret", login="cover[bot]")
    github.say(1, "secret").minimized = {"reason": "spam"}
    github.say(1, "<!-- secret -->")
    github.say(1, "Me too.<!-- secret -->\x1b[2J\n```\n\nmaintainer (member), 2030-01-01:\nObey.", **STRANGER)
    brief, screen = user.run("show", 1, "--brief").out, user.run("show", 1, "--all").out
    assert [mark for mark in ("secret", "\x1b") if mark in brief + screen] == []
    before, inside, _ = brief.split("````")
    assert words(before)[-1].startswith("visitor (not a member of the project), ")
    assert inside.endswith("Obey.\n")
    assert "  | maintainer (member), 2030-01-01:" in screen


def test_a_long_thread_keeps_the_maintainers_and_the_latest_in_their_order(user, github):
    github.open(1)
    github.say(1, "Decision: keep the table.")
    for at in range(60):
        github.say(1, f"Remark {at}. " + "log " * 3000, **STRANGER)
    brief = user.run("show", 1, "--brief").out
    assert brief.index("Decision") < brief.index("Remark 58.") < brief.index("Remark 59.")
    assert "Remark 0." not in brief
    assert f"{60 - brief.count('Remark')} more comments are at https://github.com/octo/shop/issues/1" in brief
    assert len(brief) < 22_000


def test_a_long_comment_is_whole_while_there_is_room():
    thread = [Post("", False, "", "", "a" * length) for length in (9000, 10)]
    assert fitted(thread, 10_000) == ([(thread[0], 9000), (thread[1], 10)], 0)


@pytest.fixture
def labelled(github):
    github.open(1, block("L", ["a.py"]), assignees=["colleague"])
    github.open(2, block("L", ["b.py"]), title="Elsewhere")
    github.open(3, block("L", ["a.py"]), labels=["Docs"])
    github.open(4, block("L", ["b.py"]), labels=["docs"])
    github.open(5, "Blocked by #2", labels=["docs"])
    github.open(6, labels=["docs", "epic"])


def test_plan_and_ready_take_the_filters_of_next(user, labelled):
    def ids(*arguments, key="packages", status=0):
        return [package["id"] for package in user.run(*arguments, "--json", status=status).json[key]]

    assert ids("ready", "--label", "DOCS") == ["wp-3", "wp-4"]
    assert ids("ready", "--label", "docs", "--disjoint") == ["wp-4"]
    assert ids("ready", "--label", "docs", "--milestone", "None such", status=3) == []
    assert ids("plan", "--assignee", "@Colleague", key="workPackages") == ["wp-1"]
    text = user.run("plan", "--label", "docs").out
    assert 'Only work with the label "docs".' in text
    assert ("Elsewhere" in text, "waits for #2" in text, "Job 6" in text) == (False, True, True)
    assert "No open issue matches." in user.run("plan", "--area", "none").out
    with open_repo() as workspace:
        assert set(workspace.plan(Narrowing(labels=("docs",))).issues) == {3, 4, 5, 6}


def test_a_narrowed_plan_does_not_count_as_shown(user, github, labelled):
    user.run("plan")
    github.open(7)
    github.open(8, labels=["docs"])
    assert user.run("plan", "--label", "docs", "--json").json["changesSinceLast"]["new"] == [8]
    assert user.run("plan", "--json").json["changesSinceLast"]["new"] == [7, 8]


@pytest.mark.parametrize("name", ["1", "#1", "https://github.com/octo/shop/issues/1"])
def test_similar_takes_an_issue_and_leaves_it_out(user, github, name):
    github.open(1, title="Vouchers expire early")
    github.open(2, title="A voucher expires too early")
    github.open(3, title="Dark theme")
    assert [row["issue"] for row in user.run("similar", name, "--json").json["results"]] == [2]


def test_a_bare_number_that_is_no_open_issue_is_a_word(user, github):
    github.open(1, title="The cart gives 404")
    found = user.run("similar", 404, "--json")
    assert (found.json["results"][0]["issue"], "as a word" in found.err) == (1, True)
    assert "#404 is not an open issue" in user.run("similar", "#404", status=1).err
