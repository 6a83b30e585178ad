import random
import string

import pytest

from dsh_plan.gitrepo.urls import is_host, parse_repo, parse_url
from dsh_plan.model import Repo

FORMS = [
    "https://{host}/{slug}",
    "https://{host}:443/{slug}",
    "http://{host}/{slug}",
    "https://{secret}@{host}/{slug}",
    "https://me:{secret}@{host}/{slug}",
    "https://me@example.com:{secret}@{host}/{slug}",
    "git://{host}/{slug}",
    "ssh://git@{host}/{slug}",
    "ssh://{host}:2222/{slug}",
    "git+ssh://git@{host}/{slug}",
    "git@{host}:{slug}",
    "git@{host}:/{slug}",
    "{host}:{slug}",
    "[git@{host}:2222]:{slug}",
    "git@[{host}:2222]:{slug}",
]
HOSTS = {"github.com": "github.com", "WWW.GitHub.com": "github.com", "ssh.github.com": "github.com", "a.ghe.com": None}


def word(rng, extra):
    return rng.choice(string.ascii_letters) + "".join(rng.choices(string.ascii_letters + "019" + extra, k=8))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_repo_and_drops_the_credentials(form):
    rng = random.Random(form)
    for _ in range(200):
        owner, name, secret, host = word(rng, "-_"), word(rng, "-_."), word(rng, "%:!#"), rng.choice(list(HOSTS))
        url = form.format(host=host, secret=secret, slug=f"{owner}/{name}{rng.choice(['', '.git', '/', '.git/'])}")
        assert parse_repo(url, "unused") == Repo(owner.lower(), name.lower(), HOSTS[host] or host), url
        assert secret.lower() not in repr(parse_url(url)).lower()


def test_no_text_gives_a_repo_that_is_unsafe_in_a_path_or_a_command():
    rng, found = random.Random(1), 0
    pieces = [
        "https://",
        "ssh://",
        "git@",
        "github.com",
        "a",
        "b",
        "/",
        "/",
        "/",
        ":",
        "..",
        "-",
        "\\",
        " ",
        "\n",
        "Ｋ",
    ]
    for _ in range(20_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        if repo := parse_repo(text, "github.com"):
            found += 1
            assert is_host(repo.host), text
            assert not {repo.host[0], repo.owner[0]} & set(".-"), text
            assert repo.name not in (".", ".."), text
            assert set(repo.owner + repo.name) <= set(string.ascii_lowercase + "-_."), text
            assert parse_repo(str(repo), "github.com") == repo
    assert found > 20


@pytest.mark.parametrize("url", ["/srv/shop.git", "../shop", "file://host/a/b", "C:\\a\\b", "c:/a/b", "./a:b/c", ""])
def test_a_folder_is_no_address(url):
    assert parse_url(url) is None


@pytest.mark.parametrize("url", ["https://first/half@github.com/a/b", "https://me:12/34@github.com/a/b"])
def test_credentials_with_a_slash_are_not_taken_for_a_host(url):
    assert parse_url(url) is None


def test_an_alias_may_be_one_letter():
    assert parse_url("g:octo/shop").ssh_name == "g"


@pytest.mark.parametrize(
    ("text", "repo"),
    [
        (" Octo/Shop ", Repo("octo", "shop", "usual.example")),
        ("octo/.github", Repo("octo", ".github", "usual.example")),
        ("github.com:443/octo/shop", Repo("octo", "shop")),
        ("code.example:8443/octo/shop", Repo("octo", "shop", "code.example:8443")),
        ("github.com/octo", None),
        ("shop", None),
        ("octo/..", None),
        ("a/b/c/d", None),
    ],
)
def test_a_typed_name_has_an_owner_a_repo_and_perhaps_a_host(text, repo):
    assert parse_repo(text, "usual.example") == repo
