import pytest

from tests.batch.author import LIBRARY
from tests.drafts.test_publish import Filer


@pytest.fixture
def filer(author, home):
    author.plan(LIBRARY)
    return Filer(author.user, home)


def test_the_latest_active_revisions_are_filed_in_order(author, filer):
    author.plan(LIBRARY.partition("## Opening")[0].replace("Register", "Enrol"))
    assert filer.print("plans", "checklist.md", "plans/members.md").err == ""
    filer.run()
    assert (filer.titles(), filer.waits()) == (["Members", "Loans"], [(), (1,)])
    assert "Enrol readers" in filer.calls()[0][-1]


def test_a_filed_module_is_not_filed_again_after_a_revision_or_a_rename(author, filer):
    filer.print("plans")
    filer.run()
    author.plan(LIBRARY.replace("Members", "Readers") + "\n## Fines\nDepends on: Readers\n")
    assert "members.rev-1.md revises a module that was filed as #1" in filer.print("plans").err
    filer.run()
    assert (filer.titles()[3:], filer.waits()[3:]) == (["Fines"], [(1,)])


def test_another_sources_module_of_the_same_name_is_filed(author, filer):
    filer.print("plans")
    filer.run()
    author.plan("## Members\nOf the board.\n", given="board/needs.md")
    filer.print("board/plans")
    filer.run()
    assert filer.titles().count("Members") == 2


def test_the_filed_issues_are_planned_in_the_same_order(author, filer, github):
    filer.print("plans")
    filer.run()
    for number, call in enumerate(filer.calls(), 1):
        github.open(number, body=call[-1])
    plan = author.user.run("plan", "--json").json
    assert (plan["needsHuman"], plan["warnings"]) == ([], [])
    assert [one["issue"] for one in plan["issues"]["2"]["blockedBy"]] == [1]


def test_modules_are_filed_in_the_order_of_the_source_as_it_is_now(author, filer):
    author.plan("## Zoo\n## Loans\nDepends on: Zoo\n## Members\n## Art\n")
    author.plan("## Zoo\n## Loans\nDepends on: Zoo\n## Art\n## Members\n")
    filer.print("plans")
    filer.run()
    assert filer.titles() == ["Zoo", "Loans", "Art", "Members"]


def test_plans_that_are_behind_their_source_get_no_script(author, filer):
    author.edit("needs.md", "Register", "Enrol")
    refusal = author.user.run("publish", "plans", status=1)
    assert refusal.out == ""
    assert "needs.md has changed since planning, in members. Run `dsh-plan batch plan plans`" in " ".join(
        refusal.err.split()
    )
    author.plan()
    assert filer.print("plans").err == ""


def test_a_plan_that_was_copied_among_other_drafts_is_filed(author, filer):
    author.user.write("drafts/members.md", author.read("plans/members.md"))
    assert filer.print("drafts").err == ""
    filer.run()
    assert filer.titles() == ["Members"]


def test_one_plan_is_filed_though_its_folder_is_in_doubt(author, filer):
    author.user.write("plans/loans.md", "# Loans\n")
    assert "plans cannot be compared with its source" in filer.print("plans/members.md").err
    filer.run()
    assert filer.titles() == ["Members"]
