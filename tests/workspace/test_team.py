"""Working beside other people: their branches, a base that has moved, stacks, and packages that are partly done."""

import pytest

from dsh_plan import ArgumentError, open_repo
from dsh_plan.workspace import team
from tests.support.backlogs import block
from tests.support.user import User


def commit(user, name, text="x\n"):
    user.write(name, text)
    user.git("add", "--all", cwd=user.clone)
    user.git("commit", "--message", f"Change {name}", cwd=user.clone)


class Colleague(User):
    def git(self, *arguments, **options):
        return super().git(*arguments, **{"cwd": self.clone} | options)

    def push(self, branch, *files):
        self.git("switch", "--force-create", branch, "main")
        for name in files:
            commit(self, name)
        self.git("push", "origin", branch)
        self.git("switch", "main")


@pytest.fixture
def other(clone, github, home, monkeypatch):
    """Someone with a clone of the same remote, which git reaches through a stand-in for ssh."""
    github.open(1, block(files=["cart.py"], size="S"))
    github.open(2, block(files=["cart.py"], size="S"))
    github.open(3, block(size="L"))
    clone.git("clone", "--bare", ".", home / "hub")
    (home / "ssh").write_text(f'#!/bin/sh\nfor last; do :; done\nexec ${{last%% *}} "{home}/hub"\n')
    (home / "ssh").chmod(0o755)
    monkeypatch.setenv("GIT_SSH", str(home / "ssh"))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file:ssh")
    clone.git("remote", "set-url", "origin", "git@github.com:octo/shop.git")
    clone.git("push", "--set-upstream", "origin", "main")
    clone.git("clone", home / "hub", home / "theirs")
    return Colleague(home / "theirs")


def kinds(started):
    return [warning["kind"] for warning in started["warnings"]]


@pytest.mark.parametrize("files", [(), ("cart.py",)], ids=["empty", "with work"])
def test_start_fetches_and_passes_over_a_pushed_branch_and_all_commands_agree(clone, other, order, refused, files):
    other.push("issues/wp-1-2", *files)
    other.push("main", "later.py")
    assert clone.run("start", "--worktree", "--json").json["package"]["id"] == "wp-3"
    clone.run("stop", 3)
    assert order() == ["wp-1:in_progress", "wp-2:in_progress", "wp-3"]
    assert "pushed to origin/issues/wp-1-2" in clone.run("next").out
    assert [one["id"] for one in clone.run("ready", "--json").json["packages"]] == ["wp-3"]
    assert "someone has pushed origin/issues/wp-1-2" in refused("start", 2)


def test_a_branch_claims_only_the_issues_in_its_name_and_only_while_it_exists(clone, other, order):
    other.push("issues/wp-1-99", "cart.py")
    other.push("issues/wp-20")
    clone.run("sync")
    clone.git("fetch")
    assert order() == ["wp-1:in_progress", "wp-2", "wp-3"]
    other.git("push", "origin", "--delete", "issues/wp-1-99")
    assert clone.run("start", "--json").json["package"]["id"] == "wp-1-2"


@pytest.mark.parametrize("how", ["merge --no-ff --no-edit", "merge --squash", "cherry-pick ^main"])
def test_a_merged_branch_claims_nothing(clone, other, how):
    other.push("issues/wp-1-2", "cart.py", "käse [1].py")
    commit(other, "meanwhile.py")
    other.git(*how.split(), "issues/wp-1-2")
    commit(other, "afterwards.py")
    other.push("main", "cart.py.txt")
    started = clone.run("start", "--json").json
    assert (started["package"]["id"], started["base"]) == ("wp-1-2", "origin/main")


def test_your_own_branch_is_no_claim_until_someone_else_adds_to_it(clone, other, order):
    clone.run("start")
    commit(clone, "cart.py")
    clone.git("push", "origin", "HEAD")
    clone.git("commit", "--amend", "--message", "Reworded")
    assert "Others take origin/issues/wp-1-2 for your claim" in clone.run("stop").out
    assert order() == ["wp-1-2", "wp-3"]
    other.git("fetch")
    other.git("switch", "issues/wp-1-2")
    commit(other, "more.py")
    other.git("push")
    clone.git("fetch")
    assert order() == ["wp-1:in_progress", "wp-2:in_progress", "wp-3"]


def test_a_branch_in_another_repo_claims_nothing(clone, other, order):
    clone.git("remote", "add", "vendor", "https://github.com/else/where.git")
    clone.git("update-ref", "refs/remotes/vendor/issues/wp-3", "HEAD")
    clone.run("sync")
    assert order() == ["wp-1-2", "wp-3"]


def test_forcing_goes_on_from_their_work(clone, other):
    other.push("issues/wp-3", "theirs.py")
    assert clone.run("start", 3, "--force", "--json").json["base"] == "origin/issues/wp-3"
    assert (clone.clone / "theirs.py").exists()


@pytest.mark.parametrize("flag", ["--offline", "--no-branch"])
def test_some_starts_fetch_nothing(clone, other, flag):
    other.push("issues/wp-1-2")
    clone.run("sync")
    assert clone.run("start", flag, "--json").json["package"]["id"] == "wp-1-2"
    assert "wp-1-2" not in clone.git("branch", "--remotes")


@pytest.mark.parametrize(("script", "cause"), [("sleep 600", "took over"), ("read word </dev/tty", "Could not read")])
def test_a_remote_that_hangs_or_asks_is_given_up(clone, other, home, monkeypatch, script, cause):
    (home / "ssh").write_text(f"#!/bin/sh\n{script}\n")
    monkeypatch.setattr(team, "FETCH_SECONDS", 1 if cause == "took over" else 60)
    [warning] = clone.run("start", "--json").json["warnings"]
    assert warning["kind"] == "unfetched-remote"
    assert cause in warning["message"]


def test_start_says_how_to_tell_the_team(clone, other):
    assert "gh issue edit 1 2 --add-assignee @me -R github.com/octo/shop\n" in clone.run("start").err


@pytest.mark.parametrize("tracks", [True, False])
def test_a_base_that_is_behind_gives_way_to_its_upstream(clone, other, tracks):
    if not tracks:
        clone.git("branch", "--unset-upstream")
    main = clone.git("rev-parse", "main")
    other.push("main", "merged.py")
    assert "from origin/main" in clone.run("start").err
    assert (clone.clone / "merged.py").exists()
    assert clone.git("rev-parse", "main") == main
    assert clone.git("config", "branch.issues/wp-1-2.merge", status=1) == ""


def test_a_base_that_has_diverged_is_kept_with_a_warning(clone, other):
    other.push("main", "merged.py")
    commit(clone, "mine.py")
    started = clone.run("start", "--json").json
    assert (started["base"], kinds(started)) == ("main", ["behind-upstream"])
    assert "lacks 1 commit of origin/main" in started["warnings"][0]["message"]


def test_a_resumed_branch_and_no_branch_warn_when_behind(clone, other):
    clone.run("start")
    clone.run("stop")
    clone.git("switch", "main")
    other.push("main", "merged.py")
    assert kinds(clone.run("start", "--worktree", "--json").json) == ["behind-upstream"]
    assert kinds(clone.run("start", "--no-branch", "--json").json) == ["behind-upstream"]


def finish(clone, number, *flags):
    clone.run("start", number, *flags)
    commit(clone, f"{number}.py")
    clone.run("done")


def test_work_is_stacked_once_its_blocker_is_done(clone, other, github, refused):
    github.open(4, "Blocked by #3")
    clone.run("start", 3)
    commit(clone, "3.py")
    clone.git("switch", "main")
    assert "once all that it waits for is marked done" in refused("start", 4, "--stack")
    assert "No package waits only" in refused("start", "--stack", status=3)
    clone.run("done", 3)
    assert "--stack" in refused("start", 4)
    started = clone.run("start", "--stack", "--json").json
    assert (started["branch"], started["stackedOn"]) == ("issues/wp-4", "issues/wp-3")
    assert "--base issues/wp-3" in started["brief"]
    assert (clone.clone / "3.py").exists()


def test_a_stack_needs_one_branch_with_all_the_work(clone, other, github, refused):
    github.open(4, block(size="L"))
    github.open(5, "Blocked by #3 and #4")
    finish(clone, 3)
    finish(clone, 4)
    assert "none holds it all" in refused("start", 5, "--stack")
    clone.git("merge", "--no-edit", "issues/wp-3")
    assert clone.run("start", 5, "--stack", "--worktree", "--json").json["stackedOn"] == "issues/wp-4"


def test_a_stack_may_stand_on_a_pushed_branch_but_not_on_none(clone, other, github, refused):
    github.open(4, "Blocked by #3")
    clone.run("done", 3)
    assert "no branch issues/wp-3" in refused("start", 4, "--stack")
    other.push("issues/wp-3", "3.py")
    started = clone.run("start", 4, "--stack", "--json").json
    assert (started["base"], started["stackedOn"]) == ("origin/issues/wp-3", "issues/wp-3")
    with open_repo() as workspace, pytest.raises(ArgumentError, match="needs a branch"):
        workspace.start(stack=True, branch=False)


@pytest.mark.parametrize("rest", [(), ("wp-1-2",), (2,)])
def test_part_of_a_package_is_marked_done_and_then_the_rest(clone, other, order, refused, rest):
    clone.run("start")
    assert "#3 is not in wp-1-2" in refused("done", "--only", 1, "--only", 3)
    assert "left #2 to do" in clone.run("done", "--only", 1).out
    assert order() == ["wp-2:in_progress", "wp-1:done", "wp-3"]
    clone.run("done", *rest)
    assert order() == ["wp-1:done", "wp-2:done", "wp-3"]


def test_the_rest_can_be_given_back_and_an_issue_still_names_its_whole_package(clone, other, order):
    clone.run("start")
    with open_repo() as workspace:
        workspace.done(only="#1")
    assert "goes on from it" not in clone.run("stop").out
    assert order() == ["wp-1:done", "wp-2", "wp-3"]
    clone.run("stop", 1)
    clone.run("done", 1)
    assert order() == ["wp-1-2:done", "wp-3"]
