import pytest

from dsh_plan.evidence.substance import is_concrete, says_something


@pytest.mark.parametrize(
    "comment",
    [
        "",
        "+1",
        ":+1: 🎉",
        "Same here!",
        "Me too, on Windows 11.",
        "Any update?",
        "@maintainer Hi, is there any news on this? We really need it. Thanks!",
        "+1, would love to see this feature",
        "Not stale.",
        "/remove-lifecycle rotten",
        "> The parser drops the last line of a file that has no line end.\n\nThis.",
        "<!-- The parser drops the last line of a file. -->",
        "同问，有进展吗？",
        "同じ問題です",
    ],
)
def test_a_chorus_says_nothing(comment):
    assert not says_something(comment)


@pytest.mark.parametrize(
    "comment",
    [
        "Confirmed.",
        "Let us do it.",
        "+1. The cause is a missing lock around the cache.",
        "Same here:\n```\nKeyError: total in cart/pay.py\n```",
        "原因是缓存没有加锁",
    ],
)
def test_a_decision_or_a_finding_says_something(comment):
    assert says_something(comment)


@pytest.mark.parametrize(
    ("body", "concrete"),
    [
        ("It fails:\n```\nKeyError\n```", True),
        ("`total()` rounds down.", True),
        ("1. Open the cart\n2. Pay", True),
        ("Steps to reproduce: pay twice.", True),
        ("A dark theme would be nice.", False),
        ("<!-- Give the steps to reproduce it. -->\nIt is broken.", False),
    ],
)
def test_a_concrete_report_shows_code_output_or_steps(body, concrete):
    assert is_concrete(body) is concrete
