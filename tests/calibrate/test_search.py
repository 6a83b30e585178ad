import hashlib
import json
import random
from itertools import pairwise

import pytest

from dsh_plan.calibrate.search import GRID, replay_search
from dsh_plan.triage.given import InputError


def case(scores, relevant, hits=0, **more):
    results = [{"issue": number, "score": score} for number, score in enumerate(scores, 1)]
    head = {"keywordHits": hits, "similarityMax": scores[0] if scores else None}
    return head | {"results": results, "relevant": relevant} | more


def lines(*cases):
    return "".join(json.dumps(one) + "\n" for one in cases).encode()


def row(policy, threshold, *cases):
    rows = replay_search(lines(*cases), "f").rows
    return next(one for one in rows if (one.policy, one.threshold) == (policy, threshold))


@pytest.mark.parametrize(
    ("policy", "lost", "noise", "flagged"),
    [("baseline", 0, 2, 0), ("no-signal", 0, 1, 0), ("top-score", 1, 1, 0), ("flag", 0, 2, 2), ("gap", 2, 0, 0)],
)
def test_each_policy_has_its_own_losses_and_noise(policy, lost, noise, flagged):
    cases = case([0.7, 0.65], [2]), case([0.06, 0.01], [1], hits=2), case([0.09, 0.08], []), case([0.1, 0.1], [])
    found = row(policy, 0.1, *cases)
    assert (found.lost, found.answerable, found.noise, found.unanswerable, found.flagged) == (
        lost,
        2,
        noise,
        2,
        flagged,
    )


@pytest.mark.parametrize("policy", ["no-signal", "top-score", "flag", "gap"])
@pytest.mark.parametrize(
    "scores", [[], [None, 0.1], [float("nan")] * 2, [float("-inf")] * 2, ["low", 0], [False, False]]
)
def test_a_missing_score_is_never_taken_as_zero(policy, scores):
    found = row(policy, 0.9, case(scores, []))
    assert (found.undecidable, found.noise, found.flagged) == (1, 1, 0)


def test_only_a_needed_score_makes_a_case_undecidable():
    assert row("no-signal", 0.5, case([None], [], hits=1)).undecidable == 0
    assert row("no-signal", 0.5, case([0.1], [], hits=None)).undecidable == 1
    assert [row(policy, 0.5, case([0.1, None], [])).undecidable for policy in ("top-score", "gap")] == [0, 1]


def test_a_gap_equal_to_the_threshold_is_not_below_it():
    assert row("gap", 0.01, case([0.03, 0.02], [1])).lost == 0


def test_unjudged_and_unretrieved_cases_are_in_no_denominator():
    found = row("top-score", 0.9, case([0.1], None), case([0.1], [77]))
    assert (found.unjudged, found.unretrieved, found.answerable, found.unanswerable, found.lost) == (1, 1, 0, 0, 0)


def test_a_higher_threshold_only_trades_noise_for_losses():
    chance = random.Random(3)
    cases = [
        case(
            [chance.choice([None, chance.random() ** 3]) for _ in range(chance.randrange(4))],
            chance.choice([None, [], [1]]),
        )
        for _ in range(200)
    ]
    rows = replay_search(lines(*cases), "f").rows
    assert len(rows) == 5 * len(GRID)
    for low, high in pairwise(rows):
        assert low.policy != high.policy or (low.lost <= high.lost and low.noise >= high.noise)
        assert low.answerable + low.unanswerable + low.unjudged + low.unretrieved == 200


def test_a_file_gives_the_same_rows_however_it_is_saved():
    cases = [case([0.3, 0.1], [2]), case([0.1], [], split="holdout")]
    spread = "\r\n\r\n".join(json.dumps(one, indent=2) for one in [case(["0.3", "0.1"], "#2"), cases[1]])
    files = (spread.encode("utf-16"), json.dumps(cases).encode("utf-8-sig"))
    assert {replay_search(data, "f").rows for data in files} == {replay_search(lines(*cases), "f").rows}


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (lines(case([], [], group="g", split="holdout")), 'group "g" is in holdout here, and in dev on line 1'),
        (lines(case([], [], split="test")), '"split" is "test"'),
        (lines(case([], True)), '"relevant" holds true'),
        (b"{}", "not a case"),
        (b'{"results": [], }', "not JSON"),
    ],
)
def test_a_faulty_case_is_refused_with_its_line(second, complaint):
    with pytest.raises(InputError, match=f"^f:2:.*{complaint}"):
        replay_search(lines(case([], [], group="g")) + second, "f")


def test_captured_searches_are_judged_and_replayed(user, github):
    github.open(1, title="Refresh the token early")
    github.open(2, title="Print invoices")
    path = user.write("cases.jsonl", json.dumps(case([], None, id="q2", group="zebra", split="holdout")))
    for query in ("token refresh", "Zebra"):
        assert "Added q" in user.run("similar", query, "--capture", path, "--json").err
    _, hit, miss = map(json.loads, path.read_text().splitlines())
    assert (hit["id"], hit["query"], hit["relevant"], hit["keywordHits"]) == ("q3", "token refresh", None, 1)
    assert (miss["id"], miss["split"], miss["keywordHits"], miss["similarityMax"]) == ("q4", "holdout", 0, 0)
    assert "To judge a case" in user.run("calibrate", "search", path).out
    path.write_bytes(lines(hit | {"relevant": [1]}, miss | {"relevant": []}))
    assert "dev: 1 case; 1 answerable" in user.run("calibrate", "search", path).out
    report = user.run("calibrate", "search", path, "--json").json
    assert report["inputSha256"] == hashlib.sha256(path.read_bytes()).hexdigest()


def test_capture_leaves_a_file_of_something_else_alone(user, github):
    path = user.write("README.md", "# Shop\n")
    assert "README.md:1" in user.run("similar", "token", "--capture", path, status=1).err
    assert path.read_text() == "# Shop\n"


def test_with_no_cases_it_says_how_to_get_some(user):
    assert "--capture" in user.run("calibrate", "search", "absent.jsonl", status=1).err
    assert "--capture" in user.run("calibrate", "search", user.write("empty.jsonl", "\n")).out
