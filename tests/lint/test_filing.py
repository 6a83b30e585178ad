"""Lint and the hook report what publish would refuse."""

import pytest

from tests.support.drafts import GOOD, GOOD_BLOCK
from tests.support.programs import path_with, write_script


def draft(title, *front):
    return "\n".join(["---", f"title: {title}", *front, "---", GOOD_BLOCK])


def found(user, *paths):
    files = user.run("lint", "--json", *paths, status=None).json["files"]
    return [(one["line"], one["column"], one["rule"]) for file in files for one in file["findings"]]


def hook(user, status=0):
    return user.run("hook", "pre-commit", status=status).out


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (draft("A", "lables: [x]"), (3, 1, "unknown-key")),
        (draft("A", "Title: B"), (3, 1, "duplicate-key")),
        (draft("A", "labels: [x"), (3, 1, "front-matter")),
        (draft("A", "filed-as: soon"), (3, 1, "front-matter")),
        ("---\ntitle: A\n" + GOOD_BLOCK, (1, 1, "front-matter")),
        (draft("A", "after:", "  - base", "  - bas"), (5, 5, "unknown-draft")),
        (draft("A", "after: [a]"), (3, 9, "draft-cycle")),
        (draft("A", "parent: a"), (3, 9, "draft-cycle")),
        (draft("A" * 257), (2, 1, "too-large")),
        (f"# {'A' * 257}\n{GOOD_BLOCK}", (1, 1, "too-large")),
        ("# A\n" + "word\n" * 14_000 + GOOD_BLOCK, (2, 1, "too-large")),
        ("Text.\n\n## Steps\n" + GOOD_BLOCK, (1, 1, "missing-title")),
        ("# #\n" + GOOD_BLOCK, (1, 1, "missing-title")),
        (GOOD, (1, 1, "duplicate-draft")),
    ],
    ids=lambda value: str(value)[:30],
)
def test_lint_and_publish_object_to_the_same(user, text, finding):
    user.write("issues/base.md", GOOD)
    user.write("issues/a.md", text)
    assert found(user) == [finding]
    assert f"[{finding[2]}]" in user.run("publish", "issues", status=1).err


def test_only_drafts_are_held_to_it(user):
    user.write("blog/post.md", draft("A", "lables: x", "after: nothing"))
    user.write("issues/README.md", "Our drafts.")
    user.write("issues/other.md", draft("A", "project: x", "path: y", "files: z", "depends_on: []", "parent: 12"))
    assert found(user, "blog", "issues") == [(1, 1, "missing-block")]


def test_a_missing_title_hides_no_error(user):
    user.write("issues/a.md", f"---\nafter: b\n---\n{GOOD_BLOCK}")
    assert found(user) == [(2, 8, "unknown-draft"), (4, 1, "missing-title")]


def test_a_draft_with_no_block_is_checked_though_none_is_asked_for(user):
    user.write(".dsh-plan.yaml", "rules: {missing-block: off, missing-title: error}")
    user.write("issues/a.md", "Text")
    assert "error: the draft has no title" in user.run("lint", status=1).out


def test_one_file_is_judged_among_the_others_from_any_folder(user, monkeypatch):
    user.write("issues/a.md", draft("A", "after: b"))
    user.write("issues/deep/b.md", draft("B", "after: c.issue"))
    user.write("src/c.issue.md", draft("C"))
    monkeypatch.chdir(user.clone / "issues")
    assert found(user, "./a.md") == []
    user.write("src/c.issue.md", draft("C", "after: A.md"))
    assert found(user, user.clone / "issues/a.md") == [(3, 8, "draft-cycle")]


def test_the_hook_goes_by_what_is_staged(user):
    user.git("add", user.write("issues/a.md", draft("A", "after: b")))
    user.write("issues/b.md", draft("B"))
    assert "[unknown-draft]" in hook(user, status=1)
    user.git("add", ".")
    user.git("commit", "-m", "Add both")
    user.git("add", user.write("issues/a.md", draft("A again", "after: b")))
    user.write("issues/b.md", draft("B", "after: a"))
    assert hook(user) == ""
    user.git("commit", "-m", "Retitle")
    user.git("add", ".")
    user.write("issues/b.md", draft("B"))
    assert "issues/b.md:3:8: error: the drafts form a cycle" in hook(user, status=1)


def test_a_deleted_draft_stops_no_commit_and_is_fine_once_filed(user, home):
    user.git("add", user.write("issues/b.md", draft("B")))
    user.git("commit", "-m", "Add it")
    script = user.run("publish", "issues").out
    user.git("rm", "issues/b.md")
    user.git("add", user.write("issues/a.md", draft("A", "after: b")))
    assert "[deleted-draft]" in hook(user)
    user.git("commit", "-m", "Replace it")
    assert found(user) == [(3, 8, "deleted-draft")]
    gh = write_script(home / "bin/gh", "echo https://github.com/octo/shop/issues/4")
    user.shell("sh", stdin=script, env={"PATH": path_with(gh.parent)})
    assert found(user) == []


def test_a_rename_is_reported_in_the_draft_that_still_has_the_old_name(user):
    user.write("issues/a.md", draft("A", "after: b").replace("size: S", "size: huge"))
    user.git("add", ".", user.write("issues/b.md", draft("B")))
    user.git("commit", "-m", "Add both")
    user.git("mv", "issues/b.md", "issues/c.md")
    assert hook(user).startswith('issues/a.md:3:8: warning: the draft "b" is gone')


def test_plans_and_their_revisions_raise_no_alarm(user):
    user.write(".dsh-plan.yaml", "drafts: [plans]\nrules: {unknown-area: off}")
    for text in ("List them.", "List and sort them."):
        user.write("needs.md", f"# Shop\n\n## Catalog\n{text}\n\n## Cart\nDepends on: Catalog\n\nPay.\n")
        user.run("batch", "plan", "needs.md")
    assert (user.clone / "plans/catalog.rev-1.md").exists()
    assert found(user) == found(user, "plans/cart.md") == found(user, "plans/catalog.md") == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GOOD.replace("-->", "dependsOn: [retry]\n-->"), '"after" in the front matter'),
        (GOOD.replace("-->", "priority: high\n-->"), "a label"),
        (GOOD.replace("-->", "after: [retry]\n-->"), "front matter"),
        (draft("A", "dependsOn: [retry]"), 'name drafts in "after"'),
    ],
)
def test_a_key_in_the_wrong_place_points_to_the_right_one(user, text, words):
    assert words in user.run("lint", "--strict", user.write("issues/a.md", text), status=1).out


@pytest.mark.parametrize(
    "top", ["---\ntitle: Same\n---\n", "---\nTitle: 'Same'\n---\n", "---\ntype: Bug\n---\n# Same\n"]
)
def test_a_copy_is_found_though_only_one_has_front_matter(user, top):
    user.write("issues/a.md", f"# Same\nText.\n{GOOD_BLOCK}")
    user.write("issues/b.md", f"{top}Text.\n{GOOD_BLOCK}")
    assert "[duplicate-draft]" in user.run("lint").out
