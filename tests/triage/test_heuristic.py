import pytest

from dsh_plan.triage.criteria import load_criteria
from dsh_plan.triage.grep import identifiers
from dsh_plan.triage.stages import TriageState, by_heuristic

CRITERIA = load_criteria()
STORY = "On the orders screen the total differs from what the customer was shown at checkout."


def tier(stage, **state):
    return by_heuristic(CRITERIA, stage, TriageState(state)).tier


@pytest.mark.parametrize(
    ("title", "body", "labels", "expected"),
    [
        ("Fix typo in the payment guide", "", [], "S"),
        ("ヘルプの誤字", "", [], "S"),
        ("fix: total is rounded twice", "See shop/cart/total.py, line 4.", [], "S"),
        ("Sort orders by date", STORY, ["size/XS"], "S"),
        ("Total differs", STORY, ["bug"], "S"),
        ("The tooltip is cut off", STORY, [], "S"),
        ("Wrong total", STORY, [], "S"),
        ("Total differs", f"{STORY} The root cause is rounding.", [], "S"),
        ("Total differs", f"{STORY}\n\n## Suggested fix\n\nRound once.", [], "S"),
        ("Total differs", STORY, ["bug", "size/L"], "M"),
        ("Total differs", f"{STORY} The database has it right.", ["bug"], "M"),
        ("docs: explain the migration", STORY, [], "M"),
        ("Add export", "", [], "M"),
        ("Add an export of the monthly orders", "", [], "M"),
        ("The loader takes CHANGELOG.md for a plugin", STORY, [], "M"),
        ("Total differs", f"### Is a database, password or webhook involved?\n\nNo.\n\n{STORY}", [], "M"),
        ("Total differs", f"{STORY}\n```\ndatabase password webhook refund\n```", [], "M"),
        ("Refunds are paid twice", STORY, ["bug"], "L"),
        ("注文テーブルのマイグレーション", STORY, [], "L"),
        ("Epic: new checkout", STORY, [], "XL"),
        ("Wrong password is accepted", STORY, ["bug", "size/XS", "good first issue"], "L"),
    ],
)
def test_an_issue_s_words_give_a_plausible_tier(title, body, labels, expected):
    assert tier("initial", title=title, body=body, labels=labels) == expected


def test_the_summary_stands_in_for_a_title_in_another_language():
    state = {"title": "Возврат денег дважды", "body": STORY, "labels": []}
    assert (tier("initial", **state), tier("initial", **state, summary_en="Refunds are paid twice.")) == ("M", "L")


@pytest.mark.parametrize(
    ("title", "hit", "located", "expected"),
    [
        ("Rename `cart_total`", 2, 0, "S"),
        ("Rename `cart_total`", 3, 0, "M"),
        ("Rename `cart_total`", 40, 2, "S"),
        ("Rename `cart_total`", 40, 3, "M"),
        ("Add OpenCL support to `cart_total`", 1, 1, "M"),
        ("Migrate `cart_total`", 1, 1, "L"),
    ],
)
def test_work_that_is_placed_in_few_files_is_small_unless_it_is_new_or_risky(title, hit, located, expected):
    state = {"title": title, "body": "", "labels": [], "grep": {"files_hit": hit, "files_with_writes": hit}}
    assert by_heuristic(CRITERIA, "initial", TriageState(state), located).tier == expected


@pytest.mark.parametrize(
    ("stage", "state", "evidence"),
    [
        ("initial", {"title": "Hmm", "body": "", "labels": []}, None),
        ("initial", {"title": "add OpenCL support", "body": "With a button. See the database.", "labels": []}, None),
        ("initial", {"title": "Hmm", "body": "", "labels": ["size/M"]}, "size M"),
        ("initial", {"title": "Hmm", "body": "See the database.", "labels": ["bug"]}, '"database"'),
        ("confirm", {"ui_change": True}, None),
        ("confirm", {"changed_files": 9}, "changed_files 9"),
    ],
)
def test_m_is_a_finding_only_where_a_clue_led_to_it(stage, state, evidence):
    found = by_heuristic(CRITERIA, stage, TriageState(state))
    assert (found.tier, found.uncertain) == ("M", evidence is None)
    assert (evidence or "no evidence") in found.reason


@pytest.mark.parametrize(
    ("signals", "expected"),
    [
        ({"changed_files": 2, "side_effect_identifiers": 0, "top_candidate_gap": "large", "ac_count": 3}, "S"),
        ({"changed_files": "2-6", "side_effect_identifiers": "unknown"}, "M"),
        ({"ac_count": 2}, "M"),
        ({"changed_files": 1, "side_effect_identifiers": ["save"]}, "L"),
        ({"top_candidate_gap": "small", "high_impact_blind_spots": 1}, "XL"),
        ({"changed_files": 1, "ac_count": 0}, "XL"),
    ],
)
def test_signals_give_a_plausible_tier(signals, expected):
    assert tier("confirm", **signals) == expected


def test_identifiers_are_names_in_backticks_and_words_shaped_like_code():
    body = "`cart.total()` and `--dry-run` give `true` on GitHub in `a.json`, via loadCart, MAX_ITEMS and flush()."
    noise = "\nhttps://x.test/some_page <!-- hidden_name -->\n```\nfrom_a_log\n```"
    assert identifiers("Rename old_name", body + noise) == [
        "total",
        "--dry-run",
        "old_name",
        "loadCart",
        "MAX_ITEMS",
        "flush",
    ]
    assert identifiers("Crash", noise) == ["from_a_log"]
