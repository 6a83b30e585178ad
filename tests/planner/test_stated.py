"""Facts from fields, titles, forms, task lists and labels, as the plan weighs them."""

import pytest

from dsh_plan.backlog import Author
from dsh_plan.plan.records import PlannedIssue
from dsh_plan.plan.why import explain
from dsh_plan.plan.wording import origin, reasons
from tests.support.backlogs import BOT, STRANGER, block, issue, order, overrides, plan_of


def blockers(plan):
    return {n: [one.ref.number for one in own.blocked_by] for n, own in plan.issues.items() if own.blocked_by}


def said(plan, number):
    return " ".join(reasons(explain(plan, number)))


def test_a_field_outranks_a_label_a_title_and_a_form():
    plan = plan_of(
        issue(1, "Priority: Low"),
        issue(2, "Priority: Low", title="[P2] Cart"),
        issue(3, "Priority: Low", title="[P2] Cart", labels=["P1"]),
        issue(4, "Priority: Low", title="[P2] Cart", labels=["P1"], fields=(("Priority", "Urgent"),)),
    )
    assert order(plan) == [[4], [3], [2], [1]]
    words = ['"Priority: Low" in its body', '"[P2]" in its title', 'labelled "P1"', 'the field "Priority: Urgent"']
    assert [said(plan, n).count(own) for n, own in enumerate(words, 1)] == [1] * 4
    assert "labelled" not in said(plan, 4)


def test_a_block_s_size_outranks_all_others():
    plan = plan_of(issue(1, block("L"), fields=(("Effort", "Low"),)), issue(2, "Size: S\nFiles: a.py"))
    assert [(own.size, own.size_from) for own in plan.issues.values()] == [("L", "block"), ("S", "form")]
    assert said(plan, 2).endswith('Its size is S: it has "Size: S" in its body. Its body names 1 file.')


def test_a_stranger_wins_no_place_with_a_title_or_a_form():
    pushy = issue(2, "Priority: Critical\nSize: S", title="[P0] fix: my link", author=STRANGER)
    plan = plan_of(issue(1, "Round the total to cents.", author=STRANGER), pushy)
    assert order(plan) == [[1], [2]]
    assert plan.packages[0].rank == plan.packages[1].rank
    assert "trustedAuthors" in said(plan, 2)


def test_a_parent_waits_for_its_parts_and_hands_down_its_blockers_and_importance():
    plan = plan_of(
        issue(1, "Blocked by #5.\n\n- [ ] #2\n- [x] #4\n- [ ] #77", labels=["P0"]),
        *(issue(2, "Depends on #1"), issue(3, "Part of #1"), issue(4), issue(5)),
    )
    assert blockers(plan) == {1: [2, 3, 5], 2: [5], 3: [5]}
    assert [origin(one) for one in plan.issues[1].blocked_by[:2]] == [
        "listed as one of its parts",
        "#3 names it as its parent",
    ]
    assert [package.importance for package in plan.packages] == ["critical"] * 4 + ["medium"]


def test_the_json_keeps_parts_apart_from_stated_blockers():
    parent = plan_of(issue(1, "Blocked by #3."), issue(2, "Part of #1"), issue(3, "Part of #1")).issues[1]
    row = parent.to_json()
    assert [[one["issue"] for one in row[key]] for key in ("blockedBy", "parts")] == [[3], [2]]
    assert PlannedIssue.from_json(1, row) == parent


def test_a_part_of_two_parents_waits_for_neither():
    plan = plan_of(issue(1, "- [ ] #3"), issue(2, "- [ ] #3"), issue(3, "Depends on #1 and #2"))
    assert blockers(plan) == {1: [3], 2: [3]}


def test_written_parts_close_no_cycle_and_give_way_to_native_ones():
    plan = plan_of(issue(1), issue(2, "- [ ] #1", parent=1), issue(3, "- [ ] #4"), issue(4, "- [ ] #3"))
    assert (blockers(plan)[1], 2 in blockers(plan), len(blockers(plan)), plan.cycles) == ([2], False, 2, ())


def test_a_part_can_be_lifted():
    plan = plan_of(issue(1, "Blocked by #3.\n\n- [ ] #2"), issue(2), issue(3), told=overrides(lifted=[(1, 2)]))
    assert blockers(plan) == {1: [3]}


def test_a_stranger_makes_a_parent_only_of_their_own_issue():
    plan = plan_of(
        issue(1, labels=["P0"]),
        issue(2, "Part of #1", author=STRANGER),
        issue(3, "Blocked by #2.\n\n- [ ] #1", author=STRANGER),
        issue(4, "Parent: #3", author=STRANGER),
    )
    assert blockers(plan) == {3: [1, 2, 4]}
    assert {package.unblocks for package in plan.packages} == {0}
    assert "trustedAuthors" in said(plan, 2)


def test_a_title_s_dependency_says_where_it_stands_and_can_be_taken_back():
    title = "Tests (depends on #1)"
    plan = plan_of(issue(1), issue(2, title=title), issue(3, title=title, comments=["No longer blocked by #1."]))
    assert blockers(plan) == {2: [1]}
    assert origin(plan.issues[2].blocked_by[0]).endswith("in its title")


@pytest.mark.parametrize(
    ("fields", "is_work"),
    [
        ({"title": "Dependency Dashboard", "author": BOT}, False),
        ({"title": "Renovate Dashboard 🤖", "author": Author("acme-bot")}, False),
        ({"title": "[status] Weekly activity report - 2026-02-01", "author": BOT}, False),
        ({"title": "Updates", "body": "This issue lists Renovate updates and detected dependencies."}, False),
        ({"title": "Dependency dashboard"}, True),
        ({"title": "Fix the sales dashboard", "author": BOT}, True),
        ({"title": "Dashboard: totals are wrong", "author": BOT}, True),
        ({"title": "Nightly build failed", "author": BOT}, True),
    ],
)
def test_a_bot_s_dashboard_is_not_work(fields, is_work):
    assert [row.reason for row in plan_of(issue(1, **fields)).needs_human] == ([] if is_work else ["dashboard"])


@pytest.mark.parametrize(
    ("label", "state"),
    [
        *((label, "in_progress") for label in ("In Progress", "status: in-review", "2 - Doing", "🚧 WIP")),
        *(
            ("bot:blocked", "held-by-label"),
            ("blocked: design", "held-by-label"),
            ("crew:epic", "umbrella"),
            ("workflow::on hold", "held-by-label"),
        ),
        *((label, "ready") for label in ("progress-bar", "area: code review", "needs review", "epic: search")),
        *((label, "ready") for label in ("not:blocked", "bot:unblocked", "store/epic", "seo:meta", "review")),
    ],
)
def test_a_label_may_say_that_an_issue_is_not_to_start(label, state):
    plan = plan_of(issue(1, labels=[label]))
    assert [*(one.status for one in plan.packages), *(row.reason for row in plan.needs_human)] == [state]
