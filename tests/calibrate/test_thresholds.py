import json

import pytest

from dsh_plan.backlog import Answer, Judgment
from dsh_plan.calibrate.thresholds import replay_judgments
from dsh_plan.triage.criteria import bundled_text, load_criteria
from tests.support.model import Model


def errors(rows, threshold, **wanted):
    (row,) = (row for row in rows if row["threshold"] == threshold and row.items() >= wanted.items())
    return row["missed"], row["positives"], row["falseAlarms"], row["negatives"]


def judged(question, *cases):
    corrections = [Judgment(question, (1,), answer, Answer(*recorded), corrected=True) for answer, *recorded in cases]
    return replay_judgments(corrections).to_json()["rows"]


def test_both_kinds_of_error_come_with_their_denominators():
    rows = judged("merge", ("yes", 0.9), ("yes", 0.5), ("yes", 0.6), ("no", 0.7), ("no", 0.1))
    assert [errors(rows, threshold) for threshold in (0.5, 0.6, 0.8)] == [(0, 3, 1, 2), (1, 3, 1, 2), (2, 3, 0, 2)]
    assert [row["threshold"] for row in rows if row["current"]] == [0.6]


def test_a_score_has_a_threshold_at_each_end():
    rows = judged("importance", ("low", 0.7), ("medium", 1.4), ("high", 1.9))
    assert (errors(rows, 0.67), errors(rows, 1.34)) == ((1, 1, 0, 2), (0, 1, 1, 2))


def test_a_hint_the_wrong_way_is_a_false_alarm():
    rows = judged("direction", ("a-first", 0.9, "b-first"), ("a-first", 0.9, "none"), ("none", 0.9, "none"))
    assert errors(rows, 0.6) == (1, 1, 1, 2)


def test_a_dependency_is_dropped_below_the_threshold():
    assert errors(judged("still_blocked_12", ("yes", 0.4), ("no", 0.5)), 0.5) == (1, 1, 1, 1)


@pytest.mark.parametrize(("subject", "way"), [("judgments", "dsh-plan feedback"), ("triage", "--set")])
def test_with_no_data_it_says_how_to_get_some(user, github, subject, way):
    assert way in user.run("calibrate", subject).out
    report = user.run("calibrate", subject, "--json").json
    assert (report["rows"], way in report["notes"][0], github.seen) == ([], True, [])


def test_feedback_on_a_model_s_answer_is_replayed_offline(user, github, home):
    github.open(1, "It crashes.")
    with Model() as model:
        (home / "dsh-plan").mkdir()
        (home / "dsh-plan/config.yaml").write_text(json.dumps(model.settings))
        user.run("sync")
    user.run("feedback", "size", 1, "--answer", "L")
    rows = user.run("calibrate", "judgments", "--json").json["rows"]
    assert [errors(rows, at, outcome="L") for at in (1, 1.5)] == [(0, 1, 0, 0), (1, 1, 0, 0)]
    assert "L: size >= 1.5" in user.run("calibrate", "judgments").out


def test_triage_is_replayed_against_the_last_tier_that_was_set(user, github):
    for number, effects, tiers in [(1, 0.65, ["L", "M"]), (2, 0.9, ["L"]), (3, 0.9, [])]:
        github.open(number)
        scores = dict.fromkeys(load_criteria().questions, 0.1) | {"touches_side_effects": effects}
        user.run("triage", number, "--scores", user.write("scores.json", json.dumps(scores)))
        for tier in tiers:
            user.run("triage", number, "--set", tier)
    report = user.run("calibrate", "triage", "--json").json
    assert report["groups"] == [{"stage": "initial", "source": "agent", "right": 1, "tooLow": 0, "tooHigh": 1}]
    assert [errors(report["rows"], at, outcome="L") for at in (0.6, 0.7)] == [(0, 1, 1, 1), (0, 1, 0, 1)]
    assert "L: touches_side_effects >= 0.6" in user.run("calibrate", "triage").out

    stricter = user.write("mine.json", bundled_text().replace(">= 0.6", ">= 0.7"))
    assert "2 right" in user.run("calibrate", "triage", "--criteria", stricter).out
    other = user.write("other.json", bundled_text().replace("touches_side_effects", "risky"))
    assert "Left out: 2 records" in user.run("calibrate", "triage", "--criteria", other).out
