import pytest

from dsh_plan.errors import LoginError, RepoError, SyncError
from dsh_plan.github.api import Api
from tests.support.hub import SLUG, Answer


@pytest.fixture
def api(client):
    return Api(client, SLUG)


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (Answer(403, {"message": "SAML enforcement"}), LoginError, "SAML.*read access"),
        (Answer(404, {}), RepoError, "Check the name"),
        (Answer(410, {}), SyncError, "upgrade"),
        (Answer(418, {"message": "\x1b[2J"}), SyncError, r"418.*\\x1b"),
        (Answer(200, {"has_issues": False, "parent": {"full_name": "up/shop"}}), RepoError, "fork.*-R up/shop"),
    ],
)
def test_each_refusal_of_the_repo_has_its_own_advice(api, github, answer, error, words):
    github.fail(lambda seen: True, answer)
    with pytest.raises(error, match=words):
        api.repo()


def test_a_repo_hidden_from_an_anonymous_caller_asks_for_a_login(api, github):
    github.private, api.client.token = True, None
    with pytest.raises(LoginError, match="gh auth login"):
        api.repo()


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_token_may_belong_to_nobody(api, github, status):
    github.fail(lambda seen: True, Answer(status, {"message": "Not for integrations"}))
    assert api.viewer() is None


@pytest.mark.parametrize("status", [403, 404, 410, 422, 451])
def test_a_single_issue_that_is_refused_is_out_of_reach(api, github, status):
    github.fail(lambda seen: True, Answer(status, {}))
    assert api.item(1, "other/lib").rows == []


def test_a_forbidden_list_is_not_taken_for_an_empty_one(api, github):
    github.fail(lambda seen: True, Answer(403, {}))
    assert api.blockers(1) is None
    with pytest.raises(SyncError, match="403"):
        api.comments(api.thread_url(1))


def test_blockers_are_read_past_the_first_page(api, github):
    github.open(1, blockers=[github.open(number, repo="Other/Lib") for number in range(1, 131)])
    assert [(one.repo, one.issue.number) for one in api.blockers(1)] == [("other/lib", n) for n in range(1, 131)]
    assert len(github.seen) == 2


def test_an_object_in_place_of_a_list_is_an_error(api, github):
    github.fail(lambda seen: True, Answer(200, {"items": []}))
    with pytest.raises(SyncError, match="other than a list"):
        api.items(api.items_url("open"))
