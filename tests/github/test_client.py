import pytest

from dsh_plan.errors import LoginError, SyncError
from tests.support.github import HALF_A_BODY, HANG_UP, GitHub
from tests.support.hub import SLUG, Answer
from tests.support.user import TOKEN

FAULTS = {
    "hang-up": HANG_UP,
    "cut body": HALF_A_BODY,
    "server error": Answer(503, b"<h1>Unicorn</h1>"),
    "portal": Answer(200, b"<html>Welcome, guest</html>"),
    "empty body": Answer(200, b""),
    "304 that was not asked for": Answer(304, b""),
}


@pytest.fixture
def url(github):
    return f"{github.url}/repos/{SLUG}"


@pytest.fixture
def other_server(github):
    server = GitHub()
    yield server
    server.stop()


def answer_first(github, *troubles):
    waiting = iter(troubles)
    github.intercept = lambda seen: next(waiting, None)


def test_a_request_names_the_api_version_and_a_reply_has_the_servers_time(client, github, url):
    assert client.get(url).date == github.clock
    assert github.seen[0].headers["X-GitHub-Api-Version"] == "2022-11-28"


def test_an_etag_makes_the_request_conditional(client, url):
    assert client.get(url, client.get(url).etag).status == 304


@pytest.mark.parametrize("sent", [f"Bearer {TOKEN}", None])
def test_netrc_is_never_used_even_after_a_redirect(client, github, url, home, sent):
    (home / ".netrc").write_text("machine 127.0.0.1 login me password other\n")
    client.token = sent and client.token
    github.rename("octo/store")
    assert client.get(url).data["full_name"] == "octo/store"
    assert [seen.headers.get("Authorization") for seen in github.seen] == [sent, sent]


@pytest.mark.parametrize("start", ["{}", "//127.0.0.1:{port}", "{own}@127.0.0.1:{port}"])
@pytest.mark.parametrize(("status", "header", "form"), [(301, "Location", "{}"), (200, "Link", '<{}>; rel="next"')])
def test_nothing_is_followed_to_another_origin(client, github, url, other_server, start, status, header, form):
    target = start.format(other_server.url, port=other_server.url.rpartition(":")[2], own=github.url) + "/user"
    answer_first(github, Answer(status, [], {header: form.format(target)}))
    with pytest.raises(SyncError, match="another host"):
        client.get(url)
    assert other_server.seen == []


def test_a_link_that_is_no_url_is_an_error(client, github, url):
    answer_first(github, Answer(200, [], {"Link": '<http://[oops>; rel="next"'}))
    with pytest.raises(SyncError, match="not followed"):
        client.get(url)


@pytest.mark.parametrize(("status", "header", "form"), [(302, "Location", "{}"), (200, "Link", '<{}>; rel="next"')])
def test_an_answer_that_leads_to_itself_is_not_followed_for_ever(client, github, url, status, header, form):
    github.fail(lambda seen: True, Answer(status, [], {header: form.format(url)}))
    with pytest.raises(SyncError, match="circle"):
        client.get(url)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_outlasted_three_times(client, github, url, slept, fault):
    answer_first(github, *[FAULTS[fault]] * 3)
    assert client.get(url).data["full_name"] == SLUG
    assert sum(slept) < 2


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_ends_in_advice(client, github, url, fault):
    github.fail(lambda seen: True, FAULTS[fault])
    with pytest.raises(SyncError, match="Try again"):
        client.get(url)
    assert len(github.seen) == 4


@pytest.mark.parametrize("status", [403, 429, 503])
def test_a_short_retry_after_is_waited_out(client, github, url, slept, status):
    limits = {"Retry-After": "7", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(github.clock + 3000)}
    answer_first(github, Answer(status, {}, limits))
    assert (client.get(url).status, slept) == (200, [7])


def test_a_near_reset_is_waited_for_by_the_servers_clock(client, github, url, slept):
    answer_first(github, Answer(403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(github.clock + 9)}))
    assert (client.get(url).status, slept) == (200, [10])


@pytest.mark.parametrize("anonymous", [False, True])
def test_a_far_reset_is_named_and_not_waited_for(client, github, url, slept, anonymous):
    github.allowance, client.token = 0, None if anonymous else client.token
    with pytest.raises(SyncError, match=r"rate limit.*30 minutes") as caught:
        client.get(url)
    assert ("gh auth login" in str(caught.value)) == anonymous
    assert (len(github.seen), slept) == (1, [])


def test_a_limit_with_no_headers_is_known_by_its_words(client, github, url):
    answer_first(github, Answer(403, {"message": "You have exceeded a secondary rate limit"}))
    with pytest.raises(SyncError, match="1 minute"):
        client.get(url)


def test_all_the_waits_of_a_client_add_up_to_a_minute_at_most(client, github, url, slept):
    for trouble in [Answer(429, {}, {"Retry-After": "29"})] * 2 + [HANG_UP] * 15:
        answer_first(github, trouble)
        assert client.get(url).status == 200
    answer_first(github, Answer(429, {}, {"Retry-After": "1"}))
    with pytest.raises(SyncError, match="rate limit"):
        client.get(url)
    assert sum(slept) == pytest.approx(60)


def test_a_refused_token_is_named_by_its_source_and_not_tried_again(client, github, url):
    github.token = "another"
    with pytest.raises(LoginError, match="GH_TOKEN") as caught:
        client.get(url)
    assert TOKEN not in str(caught.value)
    assert len(github.seen) == 1


@pytest.mark.parametrize("date", ["", "soon", "Mon, 99 Jan 99999 00:00:00 GMT"])
def test_a_date_that_cannot_be_read_gives_way_to_this_machines(client, github, url, monkeypatch, date):
    monkeypatch.setattr("time.time", lambda: 1234.0)
    answer_first(github, Answer(200, {}, {"Date": date}))
    assert client.get(url).date == 1234
