"""`plan --with-drafts`."""

from jsonschema import validate

from dsh_plan.schemas import schema
from tests.drafts.test_publish import Filer
from tests.support.backlogs import block


def preview(user):
    plan = user.run("plan", "--with-drafts", "--json").json
    validate(plan, schema("plan"))
    return plan


def test_drafts_are_ranked_merged_and_blocked_as_issues_would_be(user, github):
    github.open(1, block(files=["cart.py"]))
    github.open(2)
    user.write("issues/base.md", "---\ntitle: Base\nlabels: [P0]\n---\n" + block("L"))
    user.write("issues/later.md", "---\ntitle: Later\nafter: [base]\n---\n" + block())
    user.write("issues/small.md", "# Small\n\n" + block(files=["cart.py"]))
    plan = preview(user)
    assert [(one["id"], one["status"]) for one in plan["workPackages"]] == [
        ("wp-3", "ready"),
        ("wp-1-5", "ready"),
        ("wp-4", "blocked"),
        ("wp-2", "ready"),
    ]
    assert (plan["issues"]["4"]["title"], plan["issues"]["4"]["draft"]) == ("Later", "issues/later.md")
    text = " ".join(user.run("plan", "--with-drafts").out.split())
    assert text.startswith("octo/shop: 2 open issues")
    assert "#5 issues/small.md ready, in wp-1-5 at place 2 of 3" in text


def test_nothing_of_a_draft_is_stored(user, github, home):
    github.open(1)
    user.write("issues/a.md", "# Unfiled idea\n\n" + block())
    preview(user)
    plan = user.run("plan", "--json").json
    assert (list(plan["issues"]), plan["changesSinceLast"]["closed"]) == (["1"], [])
    assert not [path for path in (home / "dsh-plan").rglob("*.*") if path.is_file() and b"Unfiled" in path.read_bytes()]


def test_a_draft_never_takes_a_number_that_something_names(user, github):
    github.open(1, "Blocked by #2")
    user.write("issues/a.md", "# A\n\n" + block(depends_on=[3]))
    plan = preview(user)
    assert plan["drafts"] == [{"issue": 4, "path": "issues/a.md"}]
    assert {package["status"] for package in plan["workPackages"]} == {"ready"}


def test_a_draft_that_is_filed_stands_for_its_issue(user, github):
    github.open(7, title="Base")
    user.write("issues/base.md", "# Base\n\n" + block())
    user.write("issues/later.md", "---\ntitle: Later\nafter: base\n---\n" + block())
    assert preview(user)["issues"]["8"]["blockedBy"] == [{"issue": 7, "source": "block"}]


def test_a_bad_block_is_a_warning_and_no_drafts_a_remark(user):
    assert "No drafts to place" in user.run("plan", "--with-drafts").out
    user.write("issues/a.md", "# A\n\n" + block("XXL"))
    assert "[invalid-block]" in user.run("plan", "--with-drafts").err


def test_a_published_draft_is_no_draft_any_more_even_if_its_issue_is_closed_or_its_file_gone(user, github, home):
    github.open(2, title="Retitled on GitHub")
    for name in ("a", "b"):
        user.write(f"issues/{name}.md", f"# {name}\n\n" + block())
    filer = Filer(user, home)
    filer.print()
    filer.run()
    (user.clone / "issues/b.md").unlink()
    user.write("issues/later.md", "---\ntitle: Later\nafter: a, b\n---\n" + block())
    plan = preview(user)
    assert plan["drafts"] == [{"issue": 3, "path": "issues/later.md"}]
    assert plan["issues"]["3"]["blockedBy"] == [{"issue": 2, "source": "block"}]


def test_a_drafts_title_counts_as_an_issues_does(user, github):
    user.write("issues/a.md", "# Epic: Checkout\n\n" + block())
    user.write("issues/b.md", "# [P0] Round the totals\n\n" + block())
    plan = preview(user)
    assert [one["reason"] for one in plan["needsHuman"]] == ["umbrella"]
    assert [one["importance"] for one in plan["workPackages"]] == ["critical"]
