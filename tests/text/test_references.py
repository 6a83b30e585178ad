"""Names of issues, and GitHub's closing words."""

import pytest

from dsh_plan.text.references import REFERENCE, RepoNames, closed_by

REPO_NAMES = RepoNames(("shop/api", "shop/old-api"))


def named(text, repo_names=REPO_NAMES):
    return [str(ref) for ref in map(repo_names.resolve, REFERENCE.finditer(text)) if ref]


@pytest.mark.parametrize(
    "text",
    [
        "(#7).",
        "GH-7",
        "PR#7",
        "issue 7",
        "先に#7を",
        "Shop/API#7",
        "shop/old-api#7",
        "https://github.com/shop/api/issues/7#issuecomment-55",
        "<https://www.github.com/shop/api/pull/7/files>",
    ],
)
def test_an_issue_of_this_repo_has_many_names(text):
    assert named(text) == ["#7"]


@pytest.mark.parametrize(
    "text", ["#0", "#007", "#7fa", "#7.1", "&#7;", "C#7", "\\#7", "a/..#7", "#12345678901", "https://example.com/a/#7"]
)
def test_other_things_with_a_hash_are_no_reference(text):
    assert named(text) == []


def test_another_repo_is_named_in_lower_case():
    assert named("Shop/Web#7 https://github.com/shop/web.js/issues/8") == ["shop/web#7", "shop/web.js#8"]


def test_a_url_counts_only_on_the_host_of_the_repo():
    text = "https://git.example.com/shop/api/issues/7 https://github.com/shop/api/issues/8"
    assert named(text) == ["#8"]
    assert named(text, RepoNames(REPO_NAMES.names, "git.example.com")) == ["#7"]


@pytest.mark.parametrize(
    "word", ["close", "Closes", "closed", "fix", "FIXES", "fixed:", "resolve", "resolves", "Resolved"]
)
def test_each_closing_word_closes(word):
    assert closed_by(f"Round once. {word} #7.", REPO_NAMES) == [7]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Fixes #7, #8 and #9", [7]),
        ("Fixes #8, fixes\t#7, closes #8", [8, 7]),
        ("Fixes shop/api#7, fixes shop/web#8", [7]),
        ("Fixes https://github.com/shop/api/issues/7", [7]),
        ("Hotfix #7, fixing #8, a fix for #9", []),
        ("Fixes issue #7, fixes issue 8", []),
        ("Other fixes:\n#7 is left", []),
    ],
)
def test_a_closing_word_closes_only_the_issue_of_this_repo_right_after_it(text, numbers):
    assert closed_by(text, REPO_NAMES) == numbers
