"""The wire format, against the models that the `typesafe-sdk` package generates from the published API."""

import importlib
import json
import random
import sys

import pytest

from dsh_plan.backlog import Answer
from dsh_plan.decision.questions import wire_question
from dsh_plan.decision.wire import encode, read_reply, request_body

QUESTIONS = {name: wire_question(name) for name in ("merge", "size", "direction")}


@pytest.fixture
def models():
    if sys.version_info < (3, 11):
        pytest.skip("typesafe-sdk needs Python 3.11")
    return importlib.import_module("typesafe_sdk._schemas.models")


def read(**answers):
    return read_reply(json.dumps({"answers": answers}).encode(), QUESTIONS).answers


def test_all_that_a_sync_sends_fits_the_published_request_with_no_key_to_spare(user, github, model, models):
    github.open(1, "Totals are rounded twice in the cart. See #2.")
    github.open(2, "Totals are rounded twice in the invoice. See #1.")
    github.open(3, "Blocked by #1.")
    github.say(3, "Still so.")
    user.run("sync")
    assert set(model.asked()) == {"size", "actionable", "importance", "merge", "direction", "still_blocked_1"}
    for call in model.calls:
        parsed = models.SystemOneRequest.model_validate(call.body, strict=True)
        assert parsed.model_dump(exclude_unset=True) == call.body
        assert call.headers["Content-Type"] == "application/json"


def test_a_reply_built_from_the_published_models_is_read(models):
    answers = {
        "merge": models.NoulAnswer(type="noul", noul=0.25),
        "size": models.ScoreAnswer(type="score", score=1.75, confidence=0.5, legend={"0": "a"}, probabilities={"0": 1}),
        "direction": models.ChoiceAnswer(
            type="choice", choice="b-first", confidence=0.4, probabilities={"a-first": 0.3, "b-first": 0.7, "none": 0}
        ),
    }
    usage = models.Usage(input_tokens=31, output_tokens=4)
    sent = models.SystemOneResponse(model="m", answers={n: models.Answer(a) for n, a in answers.items()}, usage=usage)
    reply = read_reply(sent.model_dump_json().encode(), QUESTIONS)
    assert reply.answers == {"merge": Answer(0.25), "size": Answer(1.75), "direction": Answer(0.7, "b-first")}
    assert (reply.input_tokens, reply.output_tokens) == (31, 4)


def test_a_question_goes_without_keys_of_the_callers_own():
    body = request_body("m", {"title": "half a pair \ud83d"}, {"q": {"type": "noul", "threshold": 0.5}})
    assert json.loads(encode(body))["questions"] == {"q": {"type": "noul"}}


@pytest.mark.parametrize(
    "value", [float("nan"), float("inf"), -0.01, 2.01, 10**400, True, "0.5", None, [0.5]], ids=type
)
def test_a_value_that_is_no_number_in_range_is_no_answer(value):
    assert read(merge={"type": "noul", "noul": value}, size={"type": "score", "score": value}) == {}


def test_an_answer_of_another_kind_or_an_unknown_choice_is_no_answer():
    assert read(merge={"type": "score", "noul": 0.5}, size=1, direction={"type": "choice", "choice": "both"}) == {}
    assert read(direction={"choice": "none", "probabilities": {"none": float("nan")}}, extra={"noul": 1}) == {}


def test_a_choice_without_probabilities_counts_by_its_confidence_or_else_in_full():
    assert read(direction={"choice": "a-first", "confidence": 0.3}) == {"direction": Answer(0.3, "a-first")}
    assert read(direction={"choice": "a-first"}) == {"direction": Answer(1, "a-first")}


def test_no_json_makes_the_reader_fail_or_pass_a_bad_value():
    rng, valid = random.Random(1), 0
    words = ["type", "noul", "score", "choice", "probabilities", "confidence", "a-first", "input_tokens"]

    def anything(depth):
        if depth and rng.random() < 0.7:
            return {rng.choice(words): anything(depth - rng.randint(1, depth)) for _ in range(4)}
        return rng.choice([*words, None, True, [], 0, 0.5, 2, -1, 1e308, float("nan")])

    for _ in range(2000):
        content = json.dumps({"answers": {name: anything(2) for name in QUESTIONS}, "usage": anything(1)})
        reply = read_reply(content.encode(), QUESTIONS)
        assert all(0 <= one.value <= (2 if name == "size" else 1) for name, one in reply.answers.items())
        assert reply.input_tokens in (0, 2)
        valid += len(reply.answers)
    assert valid > 50


@pytest.mark.parametrize("before", ["", "a\n", "鍵は", 'KEY="'])
@pytest.mark.parametrize("prefix", ["ghp_", "github_pat_", "sk-", "AKIA", "xoxb-", "Bearer "])
def test_a_pasted_credential_is_not_sent(before, prefix):
    state = {"thread": [f"{before}{prefix}{'A1b2' * 9} fails"]}
    assert request_body("m", state, {})["state"] == {"thread": [f"{before}[secret] fails"]}


def test_a_password_in_an_address_and_a_private_key_are_not_sent_but_like_words_are():
    words = "task-runner-for-python-3 npm_config_registry_url https://a.example:80/@b"
    state = {"body": f"db://me:pw@host {words} -----BEGIN PRIVATE KEY-----\nAb+/\nCd==\n-"}
    assert request_body("m", state, {})["state"] == {"body": f"db://[secret]@host {words} [secret]-"}


@pytest.mark.parametrize("text", ["The card is\npm_1MqLiJLkdIwHu7ixUEgbFdYF", "a\rk-means-clustering-2-is-slow"])
def test_a_line_break_is_no_part_of_a_credential(text):
    assert request_body("m", {"body": text}, {})["state"] == {"body": text}


@pytest.mark.parametrize(
    "text",
    [
        r'{"key": "-----BEGIN PRIVATE KEY-----\nAb+/\nHIDE==\n-----END PRIVATE KEY-----\n"}',
        r'{"key": "-----BEGIN PRIVATE KEY-----\nAb+/\nHIDE',
        "> -----BEGIN PRIVATE KEY-----\n> Ab+/\n> HIDE",
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nHIDE\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nHIDE\n-----END PGP PRIVATE KEY BLOCK-----",
        "redis://:HIDE@host",
    ],
)
def test_a_secret_is_not_sent_however_it_was_pasted(text):
    assert "HIDE" not in request_body("m", {"body": text}, {})["state"]["body"]
