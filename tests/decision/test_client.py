import json
import threading
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from dsh_plan.backlog import Answer
from dsh_plan.decision.client import ModelClient, ask_all, connect
from dsh_plan.decision.providers import DecisionError, endpoint_of
from dsh_plan.model import Repo
from tests.support.model import HANG_UP, OMIT, SILENCE, Model, Raw

REPO = Repo("octo", "shop")
KEY = "secret-key"
TWO = {"one": {"type": "noul", "instructions": "?"}, "two": {"type": "noul", "instructions": "?"}}


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def client(server, pauses):
    with closing(ModelClient(endpoint_of(server.settings), KEY, sleep=pauses.append)) as client:
        yield client


def refusal(call, *arguments):
    with pytest.raises(DecisionError) as caught:
        call(*arguments)
    assert KEY not in str(caught.value)
    return caught.value


@pytest.mark.parametrize(
    ("provider", "variable", "url", "name"),
    [
        ("liquid", "LIQUID_API_KEY", "https://api.liquid.ai/decisions/v1/systemone", "d1.2"),
        ("openrouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1/systemone", "~liquid/d1-latest"),
        ("typesafe", "TYPESAFE_API_KEY", "https://api.typesafe.ai/v1/systemone", "jev-latest"),
    ],
)
def test_a_hosted_provider_has_its_own_url_key_and_model(home, monkeypatch, provider, variable, url, name):
    settings = {"allowExternalJudgment": True, "decision": {"provider": provider, "url": "http://127.0.0.1:1/"}}
    monkeypatch.setenv("DECISION_API_KEY", "another")
    error = refusal(connect, settings, REPO)
    assert (error.reason, variable in str(error)) == ("no_api_key", True)
    monkeypatch.setenv(variable, f" {KEY}\r\n")
    # It is only prepared: no test sends anything to a hosted service.
    request = connect(settings, REPO).prepare({}, TWO)
    assert (request.method, request.url, json.loads(request.body)["model"]) == ("POST", url, name)
    assert request.headers["Authorization"] == f"Bearer {KEY}"


def test_https_to_a_plain_server_is_told_from_a_network_that_is_down(server):
    settings = {"decision": server.settings["decision"] | {"url": server.url.replace("http:", "https:")}}
    with closing(ModelClient(endpoint_of(settings), KEY, sleep=lambda seconds: None)) as client:
        assert "no secure connection" in str(refusal(client.ask, {}, TWO))


@pytest.mark.parametrize("consent", [False, None, [], ["octo/other"], ["octo"], ["git.example.com/octo/shop"]])
def test_there_is_no_client_without_consent_for_this_repo(server, consent):
    assert refusal(connect, server.settings | {"allowExternalJudgment": consent}, REPO).reason == "not_allowed"


@pytest.mark.parametrize(
    ("forced", "logins", "default"),
    [
        ("", [], "github.com"),
        ("", ["github.com", "git.example.com"], "github.com"),
        ("", ["git.example.com"], "git.example.com"),
        ("git.example.com", ["github.com"], "git.example.com"),
    ],
)
@pytest.mark.parametrize("host", ["github.com", "git.example.com", "octo.ghe.com"])
def test_a_bare_name_gives_consent_on_the_default_host_alone(server, home, monkeypatch, forced, logins, default, host):
    (home / "hosts.yml").write_text("".join(f"{login}:\n  user: me\n" for login in logins))
    monkeypatch.setenv("GH_CONFIG_DIR", str(home))
    monkeypatch.setenv("GH_HOST", forced)
    repo, bare = Repo("octo", "shop", host), server.settings | {"allowExternalJudgment": ["octo/shop"]}
    if host == default:
        connect(bare, repo).close()
    else:
        error = refusal(connect, bare, repo)
        assert (error.reason, f"list {host}/octo/shop under" in error.remedy) == ("not_allowed", True)
    connect(server.settings | {"allowExternalJudgment": [f"{host}/octo/shop"]}, repo).close()


@pytest.mark.parametrize("consent", [True, ["a/b", "Octo/Shop"], ["github.com/octo/shop"]])
def test_a_custom_server_needs_no_key_and_gets_none_from_netrc(server, home, consent):
    (home / ".netrc").write_text("machine 127.0.0.1 login me password mine\n")
    with closing(connect(server.settings | {"allowExternalJudgment": consent}, REPO)) as client:
        assert client.ask({}, TWO).answers == {"one": Answer(0.9), "two": Answer(0.9)}
    assert "Authorization" not in server.calls[0].headers


@pytest.mark.parametrize(
    "url", ["", "localhost:8080", "ftp://127.0.0.1/", "http://", "http://127.0.0.1:x/", "http://["]
)
def test_a_bad_url_is_named_as_the_fault(home, url):
    settings = {"allowExternalJudgment": True, "decision": {"provider": "custom", "url": url}}
    assert "decision.url" in str(refusal(connect, settings, REPO))


@pytest.mark.parametrize("key", [f"{KEY}\nmore", f"{KEY}鍵"])
def test_a_key_that_fits_no_header_is_refused_and_not_shown(server, monkeypatch, key):
    monkeypatch.setenv("DECISION_API_KEY", key)
    assert refusal(connect, server.settings, REPO).reason == "no_api_key"


@pytest.mark.parametrize(
    ("status", "attempts"), [(400, 1), (401, 1), (402, 1), (404, 1), (422, 1), (408, 3), (429, 3), (500, 3), (529, 3)]
)
def test_only_passing_faults_are_tried_again(server, client, status, attempts):
    server.fail(status, {"detail": f"{KEY} is wrong"})
    assert refusal(client.ask, {}, TWO).reason == f"http_{status}"
    assert len(server.calls) == attempts


@pytest.mark.parametrize(
    ("header", "pause"), [("7", 7), ("2.5", 2.5), ("soon", 0.3), ("nan", 0.3), (formatdate(0), 0.3)]
)
def test_a_retry_waits_as_long_as_it_is_asked_to(server, client, pauses, header, pause):
    server.intercept = lambda call: Raw(429, headers={"Retry-After": header}) if len(server.calls) == 1 else None
    assert client.ask({}, TWO).input_tokens == 100
    assert pauses == [pause]


@pytest.mark.parametrize("header", ["3600", "inf", formatdate(4_000_000_000, usegmt=True)])
def test_a_long_wait_is_not_sat_out(server, client, pauses, header):
    server.fail(429, Retry_After=header)
    assert refusal(client.ask, {}, TWO).reason == "http_429"
    assert (len(server.calls), pauses) == (1, [])


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_never_followed(server, client, status):
    with Model() as other:
        server.fail(status, Location=other.url)
        assert refusal(client.ask, {}, TWO).reason == f"http_{status}"
    assert (len(server.calls), other.calls) == (1, [])


@pytest.mark.parametrize("trouble", [SILENCE, HANG_UP])
def test_a_server_that_does_not_answer_is_given_up_after_two_retries(server, pauses, trouble):
    server.intercept = lambda call: trouble
    with closing(ModelClient(endpoint_of(server.settings), KEY, timeout=0.1, sleep=pauses.append)) as client:
        assert refusal(client.ask, {}, TWO).reason == "timeout"
    assert len(pauses) == 2


def test_nothing_is_sent_after_the_deadline(server):
    with closing(connect(server.settings, REPO, deadline=time.monotonic())) as client:
        assert refusal(client.ask, {}, TWO).reason == "timeout"
    assert server.calls == []


@pytest.mark.parametrize("body", [b"", b"<html>", b"[]", b'{"answers": 1}', b"\xff\xfe\x00", b"[" * 2_000_000], ids=len)
def test_what_is_no_reply_is_bad_json(server, client, body):
    server.fail(200, body)
    assert refusal(client.ask, {}, TWO).reason == "bad_json"


def test_a_missing_answer_is_an_error_unless_part_will_do(server, client):
    server.answer = lambda question, state: OMIT if question == "two" else None
    assert refusal(client.ask, {}, TWO).reason == "bad_json"
    assert list(client.ask({}, TWO, partial=True).answers) == ["one"]


def test_after_the_first_request_four_go_at_once(server, client):
    together = threading.Barrier(4)

    def wait_for_three_others(call):
        if call.state["n"]:
            together.wait(60)

    server.intercept = wait_for_three_others
    outcomes = dict(ask_all(client, [({"n": n}, TWO) for n in range(9)]))
    assert [len(outcomes[n].answers) for n in range(9)] == [2] * 9


def test_no_request_is_begun_once_one_has_failed(server, client):
    server.intercept = lambda call: Raw(401) if call.state["n"] else None
    assert sorted(dict(ask_all(client, [({"n": n}, TWO) for n in range(50)]))) == [0, 1, 2, 3, 4]
