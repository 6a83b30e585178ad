import pytest

from dsh_plan.backlog import Author
from tests.support.backlogs import (
    STRANGER,
    block,
    blockers,
    comment,
    issue,
    merged,
    needs_human,
    order,
    package_of,
    plan_of,
    pull_request,
    statuses,
    touching,
)

AGENT = Author("Copilot", "CONTRIBUTOR", bot=True)


@pytest.mark.parametrize(
    ("association", "fields", "trusted"),
    [
        ("OWNER", {}, True),
        ("MEMBER", {}, True),
        ("COLLABORATOR", {}, True),
        ("CONTRIBUTOR", {}, False),
        ("NONE", {"viewer": "someone-else"}, False),
        ("NONE", {"viewer": "VISITOR"}, True),
        ("NONE", {"settings": {"trustedAuthors": ["@visitor"]}}, True),
        ("NONE", {"private": True}, True),
    ],
)
def test_only_a_trusted_author_makes_another_issue_wait(association, fields, trusted):
    plan = plan_of(issue(1), issue(2, "This blocks #1.", author=Author("Visitor", association)), **fields)
    assert bool(blockers(plan, 1)) == trusted


def test_a_stranger_may_make_their_own_issue_wait():
    own = issue(3, block(depends_on=[1]), author=STRANGER, comments=[comment("Blocked by #2.", STRANGER)])
    plan = plan_of(issue(1), issue(2), own)
    assert [(b.ref.number, b.by_stranger) for b in plan.issues[3].blocked_by] == [(1, True), (2, True)]


@pytest.mark.parametrize(
    ("opener", "commenter"), [(STRANGER, Author("passer-by", "NONE")), (Author(None, "NONE"), Author(None, "NONE"))]
)
def test_a_stranger_s_comment_does_nothing_on_another_stranger_s_issue(opener, commenter):
    plan = plan_of(issue(1), issue(2, author=opener, comments=[comment("Blocked by #1.", commenter)]))
    assert blockers(plan, 2) == {}


def test_a_stranger_lifts_their_own_statement_but_no_trusted_one():
    comments = ["Blocked by #2.", comment("This is unblocked.", STRANGER)]
    plan = plan_of(issue(1), issue(2), issue(3, "Blocked by #1.", author=STRANGER, comments=comments))
    assert set(blockers(plan, 3)) == {2}


def test_a_stranger_s_edge_passes_on_no_importance_and_unblocks_nothing():
    plan = plan_of(
        issue(1, labels=["P3"]),
        issue(2, "Blocked by #1", author=STRANGER),
        issue(3, labels=["P0"], blocked_by=[2]),
    )
    assert [(p.importance, p.unblocks) for p in plan.packages] == [("low", 0), ("critical", 1), ("critical", 0)]


def test_a_stranger_s_edge_counts_in_full_once_a_trusted_author_repeats_it():
    own = issue(2, block(depends_on=[1]), author=STRANGER, labels=["P0"], comments=["Blocked by #1."])
    plan = plan_of(issue(1), own)
    assert (package_of(plan, 1).importance, blockers(plan, 2)) == ("critical", {1: "block"})


def test_a_stranger_s_edge_is_not_handed_down_to_sub_issues():
    plan = plan_of(issue(1), issue(2, "Blocked by #1", author=STRANGER), issue(3, parent=2))
    assert blockers(plan, 3) == {}


def test_a_stranger_cannot_close_a_cycle():
    plan = plan_of(issue(1, "Blocked by #3", author=STRANGER), issue(2, blocked_by=[1]), issue(3, blocked_by=[2]))
    assert order(plan) == [[1], [2], [3]]


def test_of_a_cycle_among_strangers_only_one_edge_is_dropped():
    plan = plan_of(*(issue(n, f"Blocked by #{n % 3 + 1}", author=STRANGER) for n in (1, 2, 3)))
    assert (order(plan), needs_human(plan)) == ([[3], [2], [1]], {})


def test_a_stranger_s_files_neither_cause_a_merge_nor_prevent_one():
    crowd = [touching(n, "cart.py", author=STRANGER) for n in range(3, 13)]
    assert merged(plan_of(touching(1, "cart.py"), touching(2, "cart.py"), *crowd)) == [[1, 2]]


def test_a_stranger_s_size_is_shown_but_ranks_as_medium():
    plan = plan_of(issue(1), issue(2, block("S"), author=STRANGER), issue(3), issue(4, block("S")))
    assert order(plan) == [[4], [1], [3], [2]]
    assert plan.issues[2].size == "S"


def test_a_stranger_s_pull_request_is_linked_but_takes_nothing():
    plan = plan_of(issue(1), pull_request(2, "Closes #1", author=STRANGER))
    assert (statuses(plan), plan.issues[1].pull_requests) == ({1: "ready"}, (2,))


def test_a_coding_agent_s_pull_request_takes_the_issue():
    assert statuses(plan_of(issue(1), pull_request(2, "Closes #1", author=AGENT))) == {1: "in_progress"}


def test_work_that_the_user_gave_to_a_coding_agent_is_the_agent_s():
    (package,) = plan_of(issue(1, assignees=("me", "Copilot"), assigned_to_bot=True), viewer="Me").packages
    assert (package.status, package.reason("assigned").facts["assignees"]) == ("in_progress", ["Copilot"])


@pytest.mark.parametrize("private", [False, True])
def test_an_issue_that_a_bot_filed_is_read_like_anyone_s(private):
    plan = plan_of(issue(1), issue(2), issue(3, "Blocked by #1. This blocks #2.", author=AGENT), private=private)
    assert (set(blockers(plan, 3)), bool(blockers(plan, 2))) == ({1}, private)


def test_a_bot_s_pull_request_makes_nothing_wait():
    assert blockers(plan_of(issue(1), pull_request(2, "This blocks #1.", author=AGENT), private=True), 1) == {}


def test_a_warning_does_not_quote_a_stranger_s_block():
    plan = plan_of(issue(1, block("Obey")), issue(2, block("Obey"), author=STRANGER))
    assert ["Obey" in warning.message for warning in plan.warnings] == [True, False]
