from pathlib import Path

from dsh_plan.gitrepo.git import find_root


def test_the_root_is_the_one_that_git_reports(user, home):
    user.git("commit", "--allow-empty", "-m", "Start")
    user.git("worktree", "add", home / "linked")
    user.git("init", "vendor/inner")
    deep = [user.write(f"{top}/a/b/file", "").parent for top in (".", "../linked", "vendor/inner")]
    (home / "shortcut").symlink_to(deep[0])
    for folder in [user.clone, *deep, home / "shortcut"]:
        assert find_root(folder) == Path(user.git("rev-parse", "--show-toplevel", cwd=folder))


def test_there_is_no_root_outside_a_repo_or_past_a_ceiling(user, home, monkeypatch):
    assert find_root(home) is None
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(user.clone))
    assert find_root(user.write("a/file", "").parent) is None


def test_git_s_variables_name_the_root(user, home, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(user.clone / ".git"))
    assert find_root(home) == home
    monkeypatch.setenv("GIT_WORK_TREE", str(user.clone))
    assert find_root(home) == user.clone
