import json
import random

import pytest

from dsh_plan.triage.criteria import bundled_text, load_criteria
from dsh_plan.triage.given import InputError, read_scores

CRITERIA = load_criteria()
IDS = list(CRITERIA.questions)


@pytest.mark.parametrize(
    ("stage", "scores", "tier", "uncertain"),
    [
        ("confirm", (0.9, 0.9, 0.7, 0, 0), "XL", False),
        ("confirm", (0.9, 0.9, 0.4, 0.7, 0), "XL", False),
        ("confirm", (0, 0.6, 0.69, 0.69, 0), "L", False),
        ("confirm", (0.8, 0.29, 0.29, 0.5, 0.5), "S", False),
        ("confirm", (0.8, 0.3, 0, 0, 0), "M", False),
        ("initial", (0.85, 0.19, 0.19, 0.29, 1), "S", False),
        ("initial", (0.84, 0, 0, 0, 0), "M", False),
        ("initial", (1, 0, 0.2, 0, 0), "M", False),
        ("initial", (1, 0, 0, 0.3, 0), "M", False),
        ("initial", (0, 1, 0.59, 0.9, 0), "M", True),
        ("initial", (0, 0, 0.6, 0.9, 0), "XL", False),
        ("initial", (0.5, 0.5, 0.5, 0.5, 0.5), "M", False),
    ],
)
def test_the_first_rule_that_matches_wins_unless_it_names_a_doubtful_score(stage, scores, tier, uncertain):
    verdict = CRITERIA.decide(stage, dict(zip(IDS, scores, strict=True)))
    assert (verdict.tier, verdict.uncertain) == (tier, uncertain)


@pytest.mark.parametrize(
    ("tier", "names", "tasks", "then"),
    [("S", 0, 4, "S"), ("S", 9, 9, "M"), ("M", 0, 5, "L"), ("M", 1, 0, "L"), ("L", 2, 99, "L"), ("L", 3, 0, "XL")],
)
def test_a_promotion_is_one_step_at_most(tier, names, tasks, then):
    counts = {"side_effect_identifiers": names, "tasks": tasks}
    assert (CRITERIA.promote(tier, counts).tier, CRITERIA.promote("XL", counts).tier) == (then, "XL")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"rules"', '"rule"', 'unknown key "rule". Did you mean "rules"'),
        ('"version": 1', '"version": 2', "reads version 1"),
        ('"version": 1,', '"version": 1', r"mine.json:3:3: this is not JSON"),
        ('"version": 1,', '"version": 1, "version": 2,', '"version" is given twice'),
        ('"tier": "L"', '"tier": "XXL"', r'rules\[1\].tier is "XXL"'),
        ('"tier": "L", "all"', '"tier": "L", "any": [], "all"', "not both"),
        ("effects >= 0.6", "effects >= 60", r"rules\[1\].all\[0\].*from 0 to 1"),
        ("effects >= 0.6", "effect >= 0.6", 'Did you mean "touches_side_effects"'),
        ('"above": 0.4', '"above": NaN', "uncertain is"),
        ('"L": {"side', '"XL": {"side', 'promote has the unknown key "XL"'),
        ('"tasks": 5', '"tasks": 0.5', "promote.S.tasks is 0.5"),
    ],
)
def test_a_faulty_criteria_file_is_refused_with_the_place(tmp_path, old, new, complaint):
    (tmp_path / "mine.json").write_text(bundled_text().replace(old, new))
    with pytest.raises(InputError, match=complaint):
        load_criteria(tmp_path / "mine.json")


def test_no_value_in_a_criteria_file_causes_anything_but_a_clear_error(tmp_path):
    chance, refused = random.Random(1), 0
    for _ in range(300):
        document = node = json.loads(bundled_text())
        while True:
            key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or chance.random() < 0.3:
                break
            node = node[key]
        node[key] = chance.choice([None, True, -1, 10**400, float("inf"), float("nan"), "", "x", [], [[]], {}])
        (tmp_path / "mine.json").write_text(json.dumps(document))
        try:
            load_criteria(tmp_path / "mine.json").decide("initial", dict.fromkeys(IDS, 0.1))
        except InputError:
            refused += 1
    assert refused > 250


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scores_are_read_however_they_are_saved(encoding):
    assert read_scores('{\r\n"b": 1, "a": 0.5}\r\n'.encode(encoding), "f", ["a", "b"]) == {"a": 0.5, "b": 1}


def test_scores_may_be_fenced_and_quoted():
    assert read_scores(b'```json\n{"a": "0.5"}\n```\n', "f", ["a"]) == {"a": 0.5}


@pytest.mark.parametrize("value", ['"NaN"', "NaN", "1.1", "-0.1", "true", "null", '"high"', "1e999"])
def test_a_score_must_be_a_probability(value):
    with pytest.raises(InputError, match="from 0 to 1"):
        read_scores(f'{{"a": {value}}}'.encode(), "f", ["a"])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("", "is empty"), ("[1]", "not one JSON object"), ("{}", "no score for a"), ('{"z": 1}', '"z"')],
)
def test_scores_must_answer_each_question_and_no_other(text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_scores(text.encode(), "f", ["a"])
