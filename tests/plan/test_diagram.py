from itertools import pairwise

from hypothesis import given

from dsh_plan.plan.diagram import diagram_of
from tests.support.backlogs import block, issue, plan_of, pull_request, touching
from tests.support.strategies import any_plan


def arrows(diagram):
    return sorted((edge.blocker, edge.waiter) for edge in diagram.edges)


def test_the_longest_chain_is_marked_and_a_short_cut_across_it_is_not():
    diagram = diagram_of(plan_of(*(issue(n, blocked_by=own) for n, own in {1: [], 2: [1], 3: [1, 2], 4: [1]}.items())))
    assert diagram.longest_chain == ("wp-1", "wp-2", "wp-3")
    assert [(e.blocker, e.waiter) for e in diagram.edges if e.on_longest_chain] == [("wp-1", "wp-2"), ("wp-2", "wp-3")]
    assert len(diagram.edges) == 4


def test_of_equal_chains_the_heavier_is_the_longest():
    plan = plan_of(issue(1), issue(2, blocked_by=[1]), issue(3, block("L")), issue(4, blocked_by=[3]))
    assert diagram_of(plan).longest_chain == ("wp-3", "wp-4")


def test_packages_that_wait_for_nothing_make_no_chain():
    assert diagram_of(plan_of(issue(1), issue(2))).longest_chain == diagram_of(plan_of()).longest_chain == ()


def test_a_package_has_no_arrow_to_itself_and_one_to_each_waiter():
    plan = plan_of(touching(1, "a.py"), touching(2, "a.py", blocked_by=[1]), issue(3, blocked_by=[1, 2]))
    assert arrows(diagram_of(plan)) == [("wp-1-2", "wp-3")]


def test_what_lies_outside_the_packages_is_drawn_with_its_own_blockers():
    plan = plan_of(
        issue(1, blocked_by=[2, 4, 6, "octo/lib#1"]),
        issue(2, blocked_by=[3]),
        issue(3, blocked_by=[2]),
        issue(4, labels=["wontfix"], blocked_by=[5]),
        issue(5),
        pull_request(6),
        elsewhere={"octo/lib#1": "open"},
    )
    diagram = diagram_of(plan)
    assert {node.id: (node.kind, node.status) for node in diagram.nodes} == {
        "wp-1": ("package", "blocked"),
        "wp-5": ("package", "ready"),
        "issue-2": ("needs-human", "dependency-cycle"),
        "issue-3": ("needs-human", "dependency-cycle"),
        "issue-4": ("needs-human", "held-by-label"),
        "pr-6": ("pull-request", None),
        "other-1": ("other-repo", None),
    }
    inward = [(blocker, "wp-1") for blocker in ("issue-2", "issue-4", "pr-6", "other-1")]
    assert arrows(diagram) == sorted([*inward, ("issue-2", "issue-3"), ("issue-3", "issue-2"), ("wp-5", "issue-4")])


def test_a_blocker_that_a_first_sync_has_not_reached_is_drawn_as_unfetched():
    diagram = diagram_of(plan_of(issue(1, blocked_by=[9]), partial=True, listed_up_to=1))
    assert [(node.id, node.kind) for node in diagram.nodes] == [("wp-1", "package"), ("issue-9", "unfetched")]


def test_a_chain_of_twenty_thousand_is_followed_to_its_end():
    diagram = diagram_of(plan_of(*(issue(n, blocked_by=[n + 1]) for n in range(1, 20_001))))
    assert diagram.longest_chain == tuple(f"wp-{n}" for n in range(20_000, 0, -1))


@given(any_plan)
def test_any_diagram_agrees_with_its_plan(plan):
    diagram, waits_for = diagram_of(plan), {package.id: package.depends_on for package in plan.packages}

    def depth(package):
        return 1 + max(map(depth, waits_for[package]), default=0)

    ids = [node.id for node in diagram.nodes]
    between = [pair for pair in arrows(diagram) if set(pair) <= set(waits_for)]
    assert len(set(ids)) == len(ids)
    assert {end for pair in arrows(diagram) for end in pair} <= set(ids)
    assert between == sorted((blocker, own) for own, blockers in waits_for.items() for blocker in blockers)
    assert set(pairwise(diagram.longest_chain)) <= set(between)
    assert (len(diagram.longest_chain) or 1) == max(map(depth, waits_for), default=1)
