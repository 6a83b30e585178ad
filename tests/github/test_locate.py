from pathlib import Path

import pytest

from dsh_plan.errors import RepoError
from dsh_plan.github.locate import find_repo, may_be_clone_of, named_repo
from dsh_plan.gitrepo.git import run_git
from dsh_plan.model import Repo
from tests.support.drafts import GOOD
from tests.support.programs import needs
from tests.support.user import TOKEN

SHOP = Repo("octo", "shop")
SERVER = "code.example.invalid"


def found(folder="."):
    return find_repo(None, Path(folder))


@pytest.fixture
def origin(user):
    return lambda url: user.git("remote", "set-url", "origin", url)


@pytest.fixture
def refusal(user, github):
    """The one line that `plan` fails with, before any request."""

    def run(*arguments):
        outcome = user.run("plan", *arguments, status=1)
        assert (outcome.out, outcome.err.count("\n"), github.seen) == ("", 1, [])
        return outcome.err

    return run


def test_the_flag_beats_the_variable_which_beats_the_remotes(user, monkeypatch):
    monkeypatch.setenv("GH_REPO", "")
    assert found() == SHOP
    monkeypatch.setenv("GH_REPO", "From/Variable")
    assert found() == Repo("from", "variable")
    assert named_repo("from/flag") == Repo("from", "flag")


def test_remotes_count_in_gh_s_order(user):
    for name in ("zed", "alpha", "github", "upstream"):
        user.git("remote", "add", name, f"git@github.com:{name}/shop.git")
    for name, owner in [("upstream",) * 2, ("github",) * 2, ("origin", "octo"), ("alpha",) * 2, ("zed",) * 2]:
        assert found().owner == owner
        user.git("remote", "remove", name)


@pytest.mark.parametrize(("resolved", "repo"), [("base", Repo("me", "fork")), ("Big/Parent", Repo("big", "parent"))])
def test_the_default_chosen_in_gh_comes_first(user, resolved, repo):
    user.git("remote", "add", "upstream", "https://github.com/up/stream")
    user.git("remote", "add", "My.Fork", "https://github.com/me/fork")
    user.git("config", "remote.My.Fork.gh-resolved", resolved)
    assert found() == repo


def test_remotes_that_are_not_on_github_are_passed_over(user):
    user.git("remote", "add", "upstream", f"https://{SERVER}/up/stream")
    user.git("remote", "add", "github", "../a folder")
    assert found() == SHOP


def test_the_fetch_url_counts_after_instead_of(user, origin):
    user.git("config", "--global", "url.git@github.com:.insteadOf", "hub:")
    origin("hub:Octo/Shop")
    user.git("remote", "set-url", "--push", "origin", "git@github.com:me/fork")
    user.git("config", "remote.origin.partialclonefilter", "blob:none")
    assert found() == SHOP


@needs("ssh")
@pytest.mark.parametrize("url", ["git@Work:octo/shop", "ssh://git@Work/octo/shop.git", "github.com-me:octo/shop"])
def test_an_ssh_alias_stands_for_its_host(user, origin, url):
    user.write("../.ssh/config", "Host Work github.com-me\n  HostName ssh.github.com\n")
    origin(url)
    assert found() == SHOP


@needs("ssh")
def test_an_alias_of_another_host_is_refused_with_a_remedy_that_works(user, origin, refusal, monkeypatch):
    user.write("../.ssh/config", f"Host work\n  HostName {SERVER}\n")
    origin("work:octo/shop")
    assert f"GH_HOST={SERVER}." in refusal()
    monkeypatch.setenv("GH_HOST", SERVER)
    assert found() == Repo("octo", "shop", SERVER)


def test_subfolders_and_linked_worktrees_have_the_repo_of_their_clone(user, home):
    assert found(user.write("a/b/file", "").parent) == SHOP
    user.git("commit", "--allow-empty", "-m", "Start")
    user.git("worktree", "add", home / "linked")
    assert found(user.write("../linked/a/file", "").parent) == SHOP


def test_an_inherited_git_dir_names_the_repo(user, home, monkeypatch):
    monkeypatch.setenv("GIT_DIR", ".git")
    assert found() == SHOP
    monkeypatch.setenv("GIT_DIR", str(user.clone / ".git"))
    assert found(home) == SHOP


@pytest.mark.parametrize("option", ["--bare", "--object-format=sha256", "--ref-format=reftable"])
def test_any_format_of_repo_is_read(user, home, option):
    if user.shell("git", "init", option, home / "other", status=None).status:
        pytest.skip(f"this git has no {option}")
    user.git("remote", "add", "origin", "https://github.com/in/other", cwd=home / "other")
    assert found(home / "other") == Repo("in", "other")


def test_a_version_4_index_is_no_obstacle(user):
    user.git("add", user.write("file", ""))
    user.git("update-index", "--index-version", "4")
    assert found() == SHOP


def test_a_ghe_com_host_needs_no_naming(origin):
    origin("octo@octo.ghe.com:octo/shop.git")
    assert found() == Repo("octo", "shop", "octo.ghe.com")


@pytest.mark.parametrize("host", [SERVER, f"{SERVER}:8443"])
def test_gh_host_makes_a_server_count(origin, refusal, monkeypatch, host):
    origin(f"https://{host}/octo/shop")
    assert f"GH_HOST={host}." in refusal()
    monkeypatch.setenv("GH_HOST", host.upper())
    assert found() == named_repo("octo/shop") == Repo("octo", "shop", host)


@pytest.mark.parametrize(
    ("variable", "folder"), [("UNUSED", ".config/gh"), ("XDG_CONFIG_HOME", "set/gh"), ("GH_CONFIG_DIR", "set")]
)
def test_a_login_in_gh_makes_a_server_count(user, home, origin, monkeypatch, variable, folder):
    monkeypatch.setenv(variable, str(home / "set"))
    user.write(f"../{folder}/hosts.yml", f"github.com:\n    user: me\n{SERVER}:\n    user: me\n")
    origin(f"git@{SERVER}:octo/shop")
    assert found() == Repo("octo", "shop", SERVER)


@pytest.mark.parametrize("default", [None, "upstream"])
@pytest.mark.parametrize(
    ("variable", "logins", "host"),
    [
        (SERVER, [], SERVER),
        (SERVER, ["github.com"], SERVER),
        ("", [SERVER], SERVER),
        ("", [SERVER, "github.com"], "github.com"),
        ("www.github.com", [SERVER], "github.com"),
    ],
)
def test_the_host_is_chosen_as_in_gh_for_commands_and_hooks(user, origin, monkeypatch, variable, logins, host, default):
    monkeypatch.setenv("GH_HOST", variable)
    user.write("../.config/gh/hosts.yml", "".join(f"{login}:\n    user: me\n" for login in logins))
    origin(f"https://{SERVER}/octo/shop")
    user.git("remote", "add", "upstream", "https://github.com/octo/shop")
    if default:
        user.git("config", f"remote.{default}.gh-resolved", "base")
    assert found() == find_repo(None, user.clone, run_git) == named_repo("octo/shop") == Repo("octo", "shop", host)
    assert f"repo={host}/octo/shop" in user.run("publish", user.write("a.md", f"# Plan\n\n{GOOD}")).out.replace("'", "")
    assert may_be_clone_of(user.clone, SHOP)


def test_a_remote_on_another_host_will_do_for_a_login_but_not_for_gh_host(user, refusal, monkeypatch):
    user.write("../.config/gh/hosts.yml", f"{SERVER}:\n    user: me\n")
    assert found() == SHOP
    monkeypatch.setenv("GH_HOST", SERVER)
    assert f"GH_HOST is {SERVER}, and this repo has no remote there" in refusal()
    with pytest.raises(RepoError, match="no remote there"):
        find_repo(None, user.clone, run_git)


def test_the_flag_vouches_for_a_server_but_gh_repo_does_not(user, github, home, refusal, monkeypatch):
    monkeypatch.setenv("GH_REPO", f"{SERVER}/octo/shop")
    assert f"GH_HOST={SERVER}." in refusal()
    user.run("sync", "-R", f"{SERVER}/octo/shop")
    assert (home / "dsh-plan" / SERVER / "octo__shop.db").exists()
    assert TOKEN not in repr(github.seen)


@pytest.mark.parametrize("host", [SERVER, "github.com.example.invalid", "notghe.com"])
def test_another_host_is_named_without_its_credentials(origin, refusal, host):
    origin(f"https://me:{TOKEN}@{host}/octo/shop.git")
    assert f"is on {host}," in refusal()


@pytest.mark.parametrize("url", ["../elsewhere", "https://github.com/octo", f"https://{TOKEN}/x@github.com/octo/shop"])
def test_a_remote_that_names_no_repo_is_refused(origin, refusal, url):
    origin(url)
    assert "git remote -v" in refusal()


def test_a_repo_with_no_remote_is_told_to_add_one(user, refusal):
    user.git("remote", "remove", "origin")
    assert "git remote add" in refusal()


def test_outside_a_repo_the_flag_is_the_way_out(user, home, refusal, monkeypatch):
    monkeypatch.chdir(home)
    assert "not in a git repo" in refusal()
    assert user.run("plan", "--json", "-R", "Octo/Shop").json["repo"] == "octo/shop"


def test_without_git_the_flag_is_the_way_out(user, home, github):
    no_git = {"PATH": str(home / "nothing")}
    assert "git is not installed" in user.run_apart("plan", env=no_git, status=1).err
    assert not github.seen
    user.write(".dsh-plan.yaml", "maxPackageSize: 2\n")
    user.run_apart("plan", "-R", "octo/shop", env=no_git)


def test_a_damaged_git_config_is_reported(user, refusal):
    user.write(".git/config", "[remote\n")
    assert "bad config line 1" in refusal()


@pytest.mark.parametrize("name", ["GH_REPO", "GIT_DIR"])
def test_a_bad_variable_is_named_but_not_repeated(refusal, monkeypatch, name):
    monkeypatch.setenv(name, f"https://me:{TOKEN}@github.com")
    assert f"{name} does not name" in refusal()


def test_gh_host_must_be_a_host(refusal, monkeypatch):
    monkeypatch.setenv("GH_HOST", "../elsewhere")
    assert "GH_HOST is not a host name" in refusal("-R", "octo/shop")
    assert "GH_HOST is not a host name" in refusal()


def test_a_missing_folder_is_not_taken_for_the_current_one(user, home):
    with pytest.raises(RepoError, match="is not a folder"):
        found(home / "mistyped")
