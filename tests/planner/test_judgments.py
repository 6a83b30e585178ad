import pytest

from dsh_plan.backlog import Answer, Judgment, Overrides
from dsh_plan.decision.questions import meaning
from dsh_plan.plan.why import explain
from tests.support.backlogs import (
    STRANGER,
    block,
    blockers,
    issue,
    merged,
    needs_human,
    order,
    overrides,
    package_of,
    plan_of,
    reasons,
    touching,
    warnings,
)


def said(question, *issues, value, choice=None, by_stranger=False):
    answer = Answer(value, choice)
    return Judgment(question, issues, meaning(question, answer), answer, by_stranger=by_stranger)


def hint(first, then):
    return said("direction", *sorted((first, then)), value=0.8, choice="a-first" if first < then else "b-first")


@pytest.mark.parametrize(
    ("question", "meanings"),
    [
        ("size", {0.49: "S", 0.5: "M", 1.49: "M", 1.5: "L"}),
        ("importance", {0.66: "low", 0.67: "medium", 1.33: "medium", 1.34: "high", 2: "high"}),
        ("actionable", {0.34: "no", 0.35: "yes"}),
        ("merge", {0.59: "no", 0.6: "yes"}),
        ("direction", {0.59: "none", 0.6: "b-first"}),
        ("still_blocked_4", {0.49: "no", 0.5: "yes"}),
    ],
)
def test_each_threshold_belongs_to_the_answer_above_it(question, meanings):
    assert {value: meaning(question, Answer(value, "b-first")) for value in meanings} == meanings


def test_a_block_or_a_label_beats_the_model():
    judgments = [said(question, n, value=0) for n in (1, 2) for question in ("size", "importance")]
    judgments.append(said("actionable", 1, value=0))
    plan = plan_of(issue(1, block("L"), labels=["P1"]), issue(2, labels=["size/L", "P1"]), judgments=judgments)
    assert [(own.size, own.importance) for own in plan.issues.values()] == [("L", "high")] * 2
    assert (plan.needs_human, plan.verdicts) == ((), ())


def test_an_unclear_issue_needs_a_human_unless_it_is_pinned_or_started():
    issues = [issue(1), issue(2), issue(3)]
    judgments = [said("actionable", n, value=0.1) for n in (1, 2, 3)]
    plan = plan_of(*issues, told=overrides(pin=[2], started=[[3]]), judgments=judgments)
    assert needs_human(plan) == {1: "unclear"}


def test_what_the_model_makes_of_a_strangers_issue_moves_no_other():
    issues = [issue(1), issue(2), issue(3, author=STRANGER, blocked_by=[2]), issue(4, author=STRANGER)]
    judgments = [said("importance", 3, value=2), said("size", 4, value=0), said("merge", 1, 4, value=1), hint(4, 1)]
    plan = plan_of(*issues, judgments=judgments)
    assert (order(plan), package_of(plan, 2).importance) == ([[2], [3], [1], [4]], "medium")


def test_a_pair_judged_apart_is_not_joined_by_way_of_a_third_but_may_be_grouped():
    issues, judgments = [touching(n, "a.py") for n in (1, 2, 3)], [said("merge", 1, 3, value=0.1)]
    assert merged(plan_of(*issues, judgments=judgments)) == [[1, 2]]
    assert merged(plan_of(*issues, judgments=judgments, told=Overrides(groups=((1, 3),)))) == [[1, 2, 3]]


def test_a_pair_judged_together_merges_within_the_rules():
    issues = [issue(1), issue(2), issue(3), issue(4, blocked_by=[1])]
    plan = plan_of(*issues, judgments=[said("merge", *pair, value=0.7) for pair in ((1, 2), (2, 3), (3, 4))])
    assert (merged(plan), reasons(plan, 1)["decision-merge"]) == ([[1, 2]], {"issues": [1, 2], "p": 0.7})


def test_a_hint_moves_only_the_one_that_gives_way_and_blocks_nothing():
    plan = plan_of(*map(issue, (1, 2, 3, 4)), judgments=[hint(3, 2)])
    assert (order(plan), len(plan.ready)) == ([[1], [3], [2], [4]], 4)
    assert [explain(plan, n).below.key for n in (3, 2, 4)] == ["number", "hint", "number"]


def test_a_hint_yields_to_importance_and_dependencies_and_beats_size():
    small, large = issue(1, block("S")), issue(2, block("L"))
    assert order(plan_of(small, large, judgments=[hint(2, 1)])) == [[2], [1]]
    assert order(plan_of(small, large, judgments=[hint(2, 1)], settings={"order": ["size"]})) == [[1], [2]]
    assert order(plan_of(issue(1, labels=["P1"]), large, judgments=[hint(2, 1)])) == [[1], [2]]
    assert order(plan_of(small, issue(2, blocked_by=[1]), judgments=[hint(2, 1)])) == [[1], [2]]


def test_hints_order_a_package_and_may_go_round_in_a_circle():
    assert order(plan_of(touching(1, "a.py"), touching(2, "a.py"), judgments=[hint(2, 1)])) == [[2, 1]]
    assert len(plan_of(*map(issue, (1, 2, 3)), judgments=[hint(1, 2), hint(2, 3), hint(3, 1)]).ready) == 3


def test_only_a_dependency_in_prose_can_be_dropped_and_its_sub_issues_are_freed_with_it():
    issues = [issue(1), issue(2, "Blocked by #1."), issue(3, "Blocked by #1.", blocked_by=[1]), issue(4, parent=2)]
    plan = plan_of(*issues, judgments=[said("still_blocked_1", n, value=0.1) for n in (2, 3)])
    assert [blockers(plan, n) for n in (2, 3, 4)] == [{4: "sub-issue"}, {1: "native"}, {}]
    assert warnings(plan) == [("dependency-dropped", 2)]


def test_a_judgment_on_a_strangers_words_lifts_no_trusted_statement():
    issues = [issue(1), issue(2, author=STRANGER, comments=["Blocked by #1."])]
    plan = plan_of(*issues, judgments=[said("still_blocked_1", 2, value=0, by_stranger=True)])
    assert (blockers(plan, 2), warnings(plan)) == ({1: "text"}, [])
