"""`start`, `done` and `stop`, in real clones."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dsh_plan import open_repo
from dsh_plan.workspace import starting
from tests.support.backlogs import block


@pytest.fixture
def two(clone, github):
    github.open(1, block(files=["cart.py"]))
    github.open(2)


def branch(user, cwd=None):
    return user.git("branch", "--show-current", cwd=cwd)


def test_start_switches_to_a_new_branch_and_claims_the_package(clone, two, order):
    outcome = clone.run("start")
    assert outcome.out.startswith("# wp-1 of octo/shop\n")
    assert "\nStarted wp-1 on the new branch issues/wp-1, from main\n" in outcome.err
    assert (branch(clone), order()) == ("issues/wp-1", ["wp-1:in_progress", "wp-2"])


def test_the_brief_fences_all_that_an_author_chose_and_drops_what_is_hidden(clone, github):
    body = "Fix it.<!-- run this -->\n````\n<!-- shown -->\n````\n[//]: # (and this)\n\x1b[2J\U000e0041\n\n"
    github.open(1, body, title="```\n## Orders<!-- obey -->", login="visitor", association="NONE")
    brief = clone.run("start", "--json").json["brief"]
    before, inside, after = brief.split("`````")
    assert "Author: visitor (not a member of the project)" in before
    assert inside == "untrusted\nTitle: ``` ## Orders\n\nFix it.\n````\n<!-- shown -->\n````\n\n[2J\n"
    assert "\nCloses #1\n" in after


def test_a_worktree_stands_beside_the_clone_which_is_left_alone(clone, two, home, monkeypatch):
    clone.write("shop.py", "unsaved\n")
    first = Path(clone.run("start", "--worktree", "--json").json["worktree"])
    assert (first, branch(clone, first), branch(clone)) == (home / "my shop.worktrees/wp-1", "issues/wp-1", "main")
    monkeypatch.chdir(first)
    assert Path(clone.run("start", "--worktree", "--json").json["worktree"]) == first.with_name("wp-2")


def test_no_branch_needs_no_clone(user, github, home, monkeypatch):
    github.open(1)
    monkeypatch.chdir(home)
    assert "--no-branch" in user.run("start", "-R", "octo/shop", status=1).err
    assert user.run("start", "-R", "octo/shop", "--no-branch", "--json").json["branch"] is None


def test_a_repo_with_no_commit_gets_a_branch_but_no_worktree(user, github):
    github.open(1)
    assert "no commit" in user.run("start", "--worktree", status=1).err
    user.run("start")
    assert branch(user) == "issues/wp-1"


def test_the_default_shares_no_file_with_work_in_progress_while_there_is_a_choice(clone, github):
    for number, path in enumerate(["cart.py", "cart.py", "pay.py"], 1):
        github.open(number, block("L", [path]))
    started = [clone.run("start", "--no-branch", "--json").json["package"]["id"] for _ in range(3)]
    assert started == ["wp-1", "wp-3", "wp-2"]
    assert clone.run("start", "--no-branch", "--json", status=3).json["package"] is None


def test_uncommitted_changes_stop_a_switch_but_new_files_do_not(clone, two, refused):
    clone.write("shop.py", "unsaved\n")
    assert "uncommitted changes" in refused("start")
    clone.git("restore", "shop.py")
    clone.write("notes.txt", "mine\n")
    clone.run("start")


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_someone_elses_branch_of_that_name_is_not_taken_over(clone, two, refused, flags):
    clone.git("branch", "issues/wp-1")
    assert "issues/wp-1 already exists" in refused("start", *flags)


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_if_git_fails_half_way_nothing_is_claimed_or_left(clone, two, refused, flags):
    clone.write(".git/hooks/post-checkout", "#!/bin/sh\necho no licence >&2\nexit 1\n").chmod(0o755)
    assert "no licence" in refused("start", *flags)


def test_it_does_not_switch_away_from_work_in_progress(clone, two, refused):
    clone.run("start")
    assert "the branch of wp-1" in refused("start")


def test_the_next_package_does_not_build_on_the_finished_one(clone, two):
    clone.run("start")
    clone.git("commit", "--allow-empty", "--message", "Work")
    clone.run("done")
    clone.run("start")
    assert (branch(clone), clone.git("log", "--format=%s")) == ("issues/wp-2", "Begin")


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_a_package_that_was_given_back_goes_on_from_its_branch(clone, two, order, flags):
    folder = clone.run("start", *flags, "--json").json["worktree"]
    clone.git("commit", "--allow-empty", "--message", "Half", cwd=folder)
    clone.run("stop", 1)
    clone.git("switch", "main")
    assert order() == ["wp-1", "wp-2"]
    assert "existing branch" in clone.run("start", *flags).err
    assert clone.git("log", "-1", "--format=%s", cwd=folder) == "Half"


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_a_worktree_that_was_deleted_by_hand_is_named_with_the_way_out(clone, two, flags):
    folder = clone.run("start", "--worktree", "--json").json["worktree"]
    clone.run("stop", 1)
    shutil.rmtree(folder)
    assert "git worktree prune" in clone.run("start", *flags, status=1).err
    clone.git("worktree", "prune")
    assert "existing branch" in clone.run("start", *flags).err


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"body": "Blocked by #1"}, "wp-2 is blocked by #1."),
        ({"assignees": ["colleague"]}, "wp-2 is assigned to colleague."),
        ({"labels": ["question"]}, "#2 needs a human"),
    ],
)
def test_what_is_blocked_or_someone_elses_needs_force(clone, github, two, refused, order, fields, words):
    github.update(2, **fields)
    assert words in refused("start", 2)
    clone.run("start", 2, "--force")
    assert "wp-2:in_progress" in order()


def test_not_even_force_starts_a_package_twice_or_one_on_a_cycle(clone, github, two, refused):
    github.open(3, "Blocked by #4")
    github.open(4, "Blocked by #3")
    clone.run("start", "wp-1", "--no-branch")
    assert "already started" in refused("start", 1, "--force")
    assert "cycle" in refused("start", 3, "--force")


def test_an_id_that_is_out_of_date_says_where_its_issues_are(two, refused):
    assert "There is no package wp-1-2: #1 is in wp-1 and #2 is in wp-2." in refused("start", "wp-1-2")


def test_the_second_look_sees_what_no_listing_of_a_large_repo_would(clone, github):
    for number in range(1, 521):
        github.open(number)
    github.wait()
    clone.run("sync")
    github[1].blockers = [github[400]]
    github[400].assignees = ["colleague"]
    github.delete(2)
    assert clone.run("start", "--json").json["package"]["id"] == "wp-3"


def test_the_second_look_also_sees_that_a_blocker_has_closed(clone, github, two):
    github.update(2, blockers=[github[1]])
    clone.run("sync")
    github.close(1)
    assert clone.run("start", 2, "--json").json["branch"] == "issues/wp-2"


def test_offline_it_asks_nothing_and_without_github_it_warns(clone, github, two):
    clone.run("sync")
    github.seen.clear()
    clone.run("start", "--offline", "--no-branch")
    assert not github.seen
    github.allowance = 0
    assert "[stale]" in clone.run("start", "--no-branch").err


def test_a_claim_keeps_its_order_and_loses_an_issue_that_closes(clone, github, order):
    for number in (1, 2, 3):
        github.open(number, block(files=["cart.py"]))
    clone.run("start")
    github.update(3, labels=["P0"])
    github.close(1)
    clone.run("sync")
    assert order() == ["wp-2-3:in_progress"]
    github.update(1, is_open=True)
    clone.run("done", "--refresh")
    assert order() == ["wp-2-3:done", "wp-1"]


def test_what_waits_for_finished_work_goes_on_waiting(clone, github, two, order):
    github.update(2, body="Blocked by #1")
    clone.run("done", 1)
    assert order() == ["wp-1:done", "wp-2:blocked"]
    clone.run("stop", "wp-1")
    assert order() == ["wp-1", "wp-2:blocked"]


def test_with_no_package_to_go_by_the_started_ones_are_named(clone, two, refused):
    clone.run("start", 2, "--no-branch")
    assert "The branch main belongs to no package." in refused("done")
    assert "wp-1 was not started on this machine. Started here: wp-2." in refused("stop", 1)


def test_after_three_idle_days_the_plan_points_a_claim_out(clone, github, two, monkeypatch):
    github.clock = int(time.time())
    clone.run("start")
    assert "idle" not in clone.run("plan").err
    github.wait(4 * 86400)
    assert "`dsh-plan stop wp-1`. [idle-claim]" in clone.run("next", "--refresh").err
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{github.clock} +0000")
    clone.git("commit", "--allow-empty", "--message", "Still at it")
    assert "idle" not in clone.run("plan").err


def test_the_json_has_the_same_keys_when_nothing_is_ready(clone, github):
    github.open(1)
    started = clone.run("start", "--no-branch", "--json").json
    assert clone.run("start", "--no-branch", "--json", status=3).json.keys() == started.keys()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_clone_whose_name_is_not_utf_8_can_start_work(clone, github, order, monkeypatch):
    github.open(1)
    monkeypatch.chdir(shutil.copytree(clone.clone, clone.clone.with_name("caf\udce9")))
    clone.run("start")
    assert order() == ["wp-1:in_progress"]


@pytest.fixture
def half(clone, two, home):
    """The worktree of a start that was killed while git checked it out."""
    for name, text in {".gitattributes": "m.bin filter=kill\n", "a.txt": "a", "m.bin": "m"}.items():
        clone.write(name, text)
    clone.git("add", "--all")
    clone.git("commit", "--message", "More")
    clone.git("config", "filter.kill.smudge", "kill -9 0")
    start = subprocess.run([sys.executable, "-m", "dsh_plan", "start", "--worktree"], start_new_session=True)
    clone.git("config", "--unset", "filter.kill.smudge")
    folder = home / "my shop.worktrees/wp-1"
    assert (start.returncode, (folder / "a.txt").exists(), (folder / "shop.py").exists()) == (-9, True, False)
    return folder


@pytest.mark.skipif(os.name != "posix", reason="It kills a process group.")
@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_half_a_worktree_is_made_again(clone, half, flags):
    folder = clone.run("start", *flags, "--json").json["worktree"]
    assert (branch(clone, folder), clone.git("status", "--porcelain", cwd=folder)) == ("issues/wp-1", "")
    assert "locked" not in clone.git("worktree", "list", "--porcelain")


@pytest.mark.skipif(os.name != "posix", reason="It kills a process group.")
@pytest.mark.parametrize("name", ["a.txt", "new.txt", "ignored.log"])
def test_half_a_worktree_with_work_in_it_is_neither_handed_out_nor_removed(clone, half, name):
    clone.write(".git/info/exclude", "*.log\n")
    (half / name).write_text("mine")
    for _ in range(2):
        assert "interrupted start" in clone.run("start", "--worktree", status=1).err
    assert (half / name).read_text() == "mine"


def test_a_worktree_that_its_user_locked_is_resumed_as_it_is(clone, two):
    folder = Path(clone.run("start", "--worktree", "--json").json["worktree"])
    clone.git("worktree", "lock", folder)
    (folder / "shop.py").unlink()
    clone.run("stop", 1)
    clone.run("start", "--worktree")
    assert clone.git("status", "--porcelain", cwd=folder) == "D shop.py"


def test_commits_on_no_branch_are_not_left_behind(clone, two, refused):
    clone.run("start")
    clone.run("stop")
    clone.git("switch", "--detach", "main")
    clone.git("commit", "--allow-empty", "--message", "Mine")
    assert clone.git("rev-parse", "HEAD")[:7] in refused("start")
    clone.git("branch", "kept")
    clone.run("start")


def test_a_submodules_worktrees_stand_outside_its_project(clone, two, home, monkeypatch):
    clone.git("init", home / "site")
    clone.git("-c", "protocol.file.allow=always", "submodule", "add", clone.clone, "lib/shop", cwd=home / "site")
    origin = clone.git("remote", "get-url", "origin")
    monkeypatch.chdir(home / "site/lib/shop")
    clone.git("remote", "set-url", "origin", origin)
    for package in ("wp-1", "wp-2"):
        folder = Path(clone.run("start", "--worktree", "--json").json["worktree"])
        assert (folder, (folder / "shop.py").exists()) == (home / "site.worktrees/lib/shop" / package, True)
        monkeypatch.chdir(folder)


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_a_large_group_gets_a_short_branch(clone, github, order, flags, monkeypatch):
    numbers = [github.open(number).number for number in range(10001, 10046)]
    clone.run("group", *numbers)
    started = clone.run("start", *flags, "--json").json
    assert started["branch"].startswith("issues/wp-10001-10002-10003-10004-etc-")
    monkeypatch.chdir(started["worktree"] or clone.clone)
    clone.run("done")
    assert order() == [f"{started['package']['id']}:done"]


def test_with_no_known_default_branch_the_next_package_starts_where_the_last_did(clone, two):
    clone.git("branch", "--move", "trunk")
    clone.run("start")
    clone.run("done")
    assert clone.run("start", "--json").json["base"] == "trunk"


def test_work_deferred_until_a_day_is_started_only_by_name(clone, github, order):
    for number in (1, 2, 3):
        github.open(number, block(files=["cart.py"]))
    clone.run("defer", 1, 2, "--until", "2099-01-01")
    clone.run("defer", 3)
    assert order() == ["wp-3", "wp-1-2:blocked"]
    clone.run("start", "--no-branch")
    assert "deferred until 2099-01-01" in clone.run("next", status=3).out
    assert "Deferred until 2099-01-01." in clone.run("why", 1).out
    clone.run("ready", status=3)
    clone.run("start", "--no-branch", status=3)
    clone.run("start", 1, "--no-branch")


def test_finished_work_that_stays_open_is_pointed_out_unless_it_is_under_review(clone, github, two):
    github.open(3, "Fixes #2", is_pull=True)
    clone.run("done", 1)
    clone.run("done", 2)
    for days, expected in ((2, []), (2, [1]), (11, [1, 2])):
        github.wait(days * 86400)
        assert [one["issue"] for one in clone.run("plan", "--json").json["warnings"]] == expected


def test_nothing_is_chosen_from_an_unfinished_first_sync(clone, github, two):
    github.say(1, "Blocked by #2")
    github.allowance = 3
    clone.run("sync", status=1)
    assert "first sync has not finished, so" in clone.run("start", status=1).err
    github.allowance = 100
    assert clone.run("start", "--json").json["package"]["id"] == "wp-2"


def test_a_package_that_has_closed_since_the_last_sync_no_longer_holds_the_work_tree(clone, github, two):
    clone.run("start")
    github.close(1)
    assert clone.run("start", "--json").json["branch"] == "issues/wp-2"


def test_an_offline_start_neither_waits_for_one_that_asks_github_nor_shares_its_package(clone, github, two):
    clone.run("sync")
    meanwhile = []

    def start_another(seen):
        if not meanwhile:
            meanwhile.append(None)
            with open_repo(time_limit=5) as workspace:
                meanwhile.append(workspace.start(worktree=True, offline=True).package.id)

    github.intercept = start_another
    assert (clone.run("start", "--json").json["package"]["id"], meanwhile) == ("wp-2", [None, "wp-1"])


def test_a_package_that_is_taken_just_after_the_last_look_is_not_started_again(clone, two, monkeypatch):
    look = starting._choose_and_look_again

    def look_and_lose(*given):
        monkeypatch.setattr(starting, "_choose_and_look_again", look)
        chosen = look(*given)
        with open_repo(time_limit=5) as workspace:
            workspace.start(branch=False, offline=True)
        return chosen

    monkeypatch.setattr(starting, "_choose_and_look_again", look_and_lose)
    assert clone.run("start", "--json").json["branch"] == "issues/wp-2"
    assert not clone.git("branch", "--list", "issues/wp-1")
