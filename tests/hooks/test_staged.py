"""Real commits, through the plain hooks."""

import pytest

from tests.support.drafts import BAD, BAD_BLOCK, GOOD, NO_BLOCK
from tests.support.programs import editor_typing


@pytest.fixture
def commit(user):
    user.run("install", "hooks")
    return lambda *words, **options: user.shell("git", "commit", "-m", "Work", *words, **options).err


def stage(user, name, content):
    user.git("add", "--", user.write(name, content))


def test_what_is_staged_is_linted_whatever_the_work_tree_holds(user, commit):
    stage(user, "issues/カート 1.md", BAD)
    user.write("issues/カート 1.md", GOOD)
    assert "issues/カート 1.md:6:7: error" in commit(status=1, cwd=user.clone / "issues")
    stage(user, "issues/カート 1.md", GOOD)
    user.write("issues/カート 1.md", BAD)
    assert commit() == ""


@pytest.mark.parametrize("how", ["-a", "a.md"])
def test_files_that_the_commit_itself_stages_are_linted(user, commit, how):
    stage(user, "a.md", GOOD)
    commit("--no-verify")
    user.write("a.md", BAD)
    assert "a.md:6:7: error" in commit(how, status=1)


def test_a_warning_is_shown_and_lets_the_commit_through(user, commit):
    stage(user, "issues/idea.md", NO_BLOCK)
    stage(user, "README.md", NO_BLOCK)
    assert commit().count("[missing-block]") == 1


def test_deletions_links_and_other_files_pass_but_a_renamed_file_is_read(user):
    stage(user, "old.md", BAD)
    stage(user, "notes.txt", BAD)
    user.git("commit", "-m", "Begin")
    user.git("rm", "old.md")
    stage(user, "empty.md", "")
    (user.clone / "link.md").symlink_to("notes.txt")
    user.git("add", "link.md")
    assert user.run("hook", "pre-commit").out == ""
    user.git("mv", "--", "notes.txt", "-notes.MD")
    assert "-notes.MD:6:7: error" in user.run("hook", "pre-commit", status=1).out


def test_a_merge_answers_only_for_what_neither_side_had(user, commit):
    commit("--no-verify", "--allow-empty")
    user.git("switch", "-c", "other")
    stage(user, "theirs.md", BAD)
    stage(user, "both.md", "Theirs\n")
    commit("--no-verify")
    user.git("switch", "main")
    stage(user, "both.md", "Ours\n")
    commit("--no-verify")
    user.git("merge", "other", status=1)
    stage(user, "both.md", BAD)
    assert "both.md:6:7: error" in commit(status=1)
    stage(user, "both.md", GOOD)
    assert commit() == ""


def test_the_message_of_a_merge_is_checked(planned, commit):
    planned.git("switch", "-c", "other")
    commit("--no-verify", "--allow-empty")
    planned.git("switch", "main")
    assert "[closes-blocked]" in planned.shell("git", "merge", "--no-ff", "-m", "Closes #2", "other").err


def test_a_message_is_checked_but_not_the_diff_below_it(user, commit, home):
    stage(user, "sample.txt", f"Closes #1, #2\n{BAD}")
    assert "huge" in commit("-m", BAD_BLOCK, status=1)
    assert commit("--edit", "-v", env=editor_typing(home, "")) == ""


def test_a_linked_worktree_has_the_hooks_its_own_index_and_the_same_plan(planned, commit, home):
    planned.git("worktree", "add", home / "other")
    planned.git("add", planned.write("../other/a.md", BAD), cwd=home / "other")
    assert "a.md:6:7: error" in commit(cwd=home / "other", status=1)
    planned.write("../other/a.md", GOOD)
    assert "[closes-blocked]" in commit("-a", "-m", "Closes #2", cwd=home / "other")


def test_no_code_from_the_repo_runs(user, commit):
    for name in ("dsh_plan/__init__.py", "click.py", "linecache.py"):
        stage(user, name, "open('ran', 'w')")
    assert commit() == ""
    assert not (user.clone / "ran").exists()


def test_outside_a_repo_the_hook_says_so(user, home, monkeypatch):
    monkeypatch.chdir(home)
    assert "not in a git repo" in user.run("hook", "pre-commit", status=1).err


def test_a_huge_staged_file_is_refused_by_name_and_a_large_one_passes(user):
    stage(user, "large.md", "text\n" * 10**6)
    stage(user, "z.md", BAD)
    assert user.run("hook", "pre-commit", status=1).out.startswith("z.md:6:7: error")
    stage(user, "huge.md", bytes(65 * 2**20))
    assert "huge.md is over 64 MiB" in user.run("hook", "pre-commit", status=1).err
