import os

import pytest

from dsh_plan.errors import LoginError, RepoError
from dsh_plan.github.hosts import api_url, find_token, is_github

VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
needs_sh = pytest.mark.skipif(os.name == "nt", reason="the stand-in gh is a shell script")


@pytest.fixture(autouse=True)
def gh(home, monkeypatch):
    """There is no gh until this is called with its script."""
    monkeypatch.setenv("PATH", str(home))

    def install(script):
        (home / "gh").write_text(f"#!/bin/sh\n{script}\n")
        (home / "gh").chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("github.com", "https://api.github.com"),
        ("octo.ghe.com", "https://api.octo.ghe.com"),
        ("code.example.com:8443", "https://code.example.com:8443/api/v3"),
        ("notghe.com", "https://notghe.com/api/v3"),
    ],
)
def test_the_host_implies_the_api(host, url):
    assert api_url(host) == url


def test_the_api_can_be_named_outright(monkeypatch):
    monkeypatch.setenv("DSH_PLAN_API_URL", " http://127.0.0.1:8000/api/ ")
    assert api_url("github.com") == "http://127.0.0.1:8000/api"


@pytest.mark.parametrize("url", ["example.com", "ftp://example.com", "https://me:hush@example.com", "http://a:port"])
def test_a_bad_api_url_is_refused_and_not_repeated(monkeypatch, url):
    monkeypatch.setenv("DSH_PLAN_API_URL", url)
    with pytest.raises(RepoError, match="DSH_PLAN_API_URL") as caught:
        api_url("github.com")
    assert url not in str(caught.value)


@pytest.mark.parametrize(
    ("host", "own"), [("github.com", VARIABLES[:2]), ("octo.ghe.com", VARIABLES[:2]), ("example.com", VARIABLES[2:])]
)
def test_a_host_gets_its_own_two_variables_in_order_and_no_other(monkeypatch, host, own):
    for name in VARIABLES:
        monkeypatch.setenv(name, f"from-{name}\n")
    for name in own:
        assert find_token(host).secret == f"from-{name}"
        monkeypatch.setenv(name, "")
    assert find_token(host) is None


@needs_sh
def test_gh_is_asked_for_that_host_only_when_no_variable_is_set(gh, monkeypatch):
    gh('echo "$1-$2$3=$4"')
    assert find_token("example.com").secret == "auth-token--hostname=example.com"
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "given")
    assert find_token("example.com").secret == "given"


@needs_sh
@pytest.mark.parametrize(("host", "other"), [("example.com", "GH_TOKEN"), ("octo.ghe.com", "GH_ENTERPRISE_TOKEN")])
def test_gh_cannot_pass_on_the_token_of_another_host(gh, monkeypatch, host, other):
    gh(f'echo "${other}"')
    monkeypatch.setenv(other, "for-another-host")
    assert find_token(host) is None


@needs_sh
def test_a_gh_that_is_logged_out_gives_no_token(gh):
    gh("echo nobody; exit 1")
    assert find_token("github.com") is None


def test_a_token_is_not_shown_by_its_repr_or_its_refusal(monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "hush")
    assert "hush" not in repr(find_token("github.com"))
    monkeypatch.setenv("GH_TOKEN", "hush\nhush")
    with pytest.raises(LoginError, match="GH_TOKEN") as caught:
        find_token("github.com")
    assert "hush" not in str(caught.value)


def test_another_host_is_github_only_once_the_user_names_it(home, monkeypatch):
    hosts = ["github.com", "octo.ghe.com", "a.example.com", "b.example.com", "github.com.example.com", "user"]
    assert list(filter(is_github, hosts)) == hosts[:2]
    monkeypatch.setenv("GH_HOST", "A.example.com")
    monkeypatch.setenv("GH_CONFIG_DIR", str(home))
    (home / "hosts.yml").write_text("b.example.com:\n    user: someone\n")
    assert list(filter(is_github, hosts)) == hosts[:4]
