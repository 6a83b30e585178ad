"""Which files `lint` picks."""

import pytest

from tests.support.drafts import BAD, GOOD, NO_BLOCK

DRAFTS = [".github/issue-drafts/a.md", "issues/b.md", "issues/later/c.MD", "src/d.issue.md"]
OTHERS = ["README.md", "docs/issues/e.md", "issues/f.txt", "issues-old/g.md"]


def linted(user, *paths):
    return [file["path"] for file in user.run("lint", "--json", *paths).json["files"]]


@pytest.fixture
def tree(user):
    for name in DRAFTS + OTHERS:
        user.write(name, NO_BLOCK)


def test_with_no_path_the_drafts_are_linted(user, tree):
    assert linted(user) == DRAFTS


def test_drafts_need_neither_a_repo_nor_git(user, tree, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "nothing"))
    assert linted(user) == DRAFTS
    (user.clone / ".git").rename(home / "aside")
    assert linted(user) == DRAFTS


def test_from_a_subfolder_paths_are_relative_to_it(user, tree, monkeypatch):
    monkeypatch.chdir("issues")
    assert linted(user) == ["../.github/issue-drafts/a.md", "b.md", "later/c.MD", "../src/d.issue.md"]
    assert user.run("lint", "b.md", "../README.md").out.count("[missing-block]") == 1


def test_a_folder_gives_its_markdown_files_once_and_only_drafts_need_a_block(user, tree):
    files = user.run("lint", "--json", ".", "issues", "./README.md").json["files"]
    assert len(files) == len(DRAFTS + OTHERS) - 1
    assert sorted(file["path"] for file in files if file["findings"]) == DRAFTS


def test_the_setting_replaces_the_default_places(user, tree):
    user.write(".dsh-plan.yaml", "drafts: ['./{docs,issues-old}/', README.md]\n")
    assert linted(user) == ["README.md", "docs/issues/e.md", "issues-old/g.md"]


def test_ignored_files_count_only_in_a_folder_that_the_setting_names(user):
    user.write(".gitignore", "build/\nissues/\n")
    user.write("build/a.issue.md", BAD)
    user.write("issues/private.md", GOOD)
    assert linted(user) == ["issues/private.md"]


def test_other_people_s_folders_are_passed_over(user):
    for name in ("node_modules/a.md", "env/b.md", "env/pyvenv.cfg", "vendor/c.md", "vendor/.git"):
        user.write(name, BAD)
    assert linted(user, ".") == []


def test_a_tracked_draft_that_was_deleted_is_no_error(user):
    draft = user.write("a.issue.md", GOOD)
    user.git("add", ".")
    draft.unlink()
    assert linted(user) == []


def test_no_glob_or_link_leads_out_of_the_work_tree(user, home):
    outside = user.write("../outside/private.md", BAD)
    user.write("issues/own.md", GOOD)
    links = {"issues/file.md": outside, "issues/folder": outside.parent, "out": outside.parent, "issues/x.md": "x.md"}
    for name, target in (links | {"a.issue.md": ".git/config"}).items():
        (user.clone / name).symlink_to(target)
    user.write(".dsh-plan.yaml", f"drafts: [issues, out, ../outside, '{outside}', '**/*.issue.md']\n")
    assert linted(user) == linted(user, ".") == ["issues/own.md"]


@pytest.mark.parametrize("path", ["issues/file.md", "issues/folder", "issues/folder/private.md"])
def test_a_link_out_of_the_work_tree_is_refused_even_when_named(user, path):
    outside = user.write("../outside/private.md", BAD)
    user.write("issues/own.md", GOOD)
    (user.clone / "issues/file.md").symlink_to(outside)
    (user.clone / "issues/folder").symlink_to(outside.parent)
    outcome = user.run("lint", path, status=1)
    assert outcome.out == ""
    assert "leads out of the work tree" in outcome.err
    assert "huge" in user.run("lint", "../outside/private.md", status=1).out


def test_a_link_within_the_work_tree_is_followed(user):
    user.write("issues/a.md", GOOD)
    (user.clone / "issues/b.md").symlink_to(user.write("notes/b.md", GOOD))
    assert linted(user) == ["issues/a.md", "issues/b.md"]


def test_a_file_is_judged_by_the_settings_of_its_own_clone(user, home, monkeypatch):
    user.write(".dsh-plan.yaml", "rules: {missing-block: error}\n")
    draft = user.write("issues/a.md", NO_BLOCK)
    monkeypatch.chdir(home)
    assert "[missing-block]" in user.run("lint", draft, status=1).out


def test_finding_nothing_is_said_and_is_no_failure(user):
    assert "No drafts found in issues/" in user.run("lint").err
    assert "No Markdown files found in ." in user.run("lint", ".").err
