"""`obsolete`: files that are gone rather than moved."""

import pytest

CODE = "".join(f"handle_{line} = open_the_native_handle({line})\n" for line in range(20))
OTHER = "".join(f"price_{line} = look_up_a_price_in_the_list({line})\n" for line in range(90))
OBSOLETE = {1: "obsolete"}


@pytest.fixture(autouse=True)
def files(gardener):
    gardener.commit(files={"java/Binding.java": CODE, "src/app.py": OTHER, "build.sh": "make"})


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("`java/Binding.java` leaks.", OBSOLETE),
        ("All of java/ leaks.", OBSOLETE),
        ("See https://github.com/octo/shop/blob/main/java/Binding.java#L3", OBSOLETE),
        ("java/Binding.java and src/app.py leak.", {}),
        ("Run ./build.sh and it leaks.", {}),
        ("Create `java/Pool.java`.", {}),
        ("Port `java/Binding.java` to `src/binding.rs`.", {}),
        ("`java/Binding.java` leaks, as /var/log/shop.log shows.", OBSOLETE),
        ("All of `java/**` leaks.", OBSOLETE),
    ],
)
def test_an_issue_must_be_about_deleted_files_alone(gardener, github, body, expected):
    github.open(1, body)
    gardener.commit(files={"java": None, "build.sh": None})
    assert gardener.found() == expected


@pytest.mark.parametrize(
    "commits",
    [
        [{"java": None, "jvm/Glue.java": CODE}],
        [{"java": None, "jvm/Glue.java": CODE}, {"jvm/Glue.java": "rewritten"}],
        [{"jvm/Glue.java": CODE}, {"java": None}],
        [{"java": None, "src/app.py": OTHER + CODE}],
        [{"java": None, "java/Binding.kt": "rewritten"}],
        [{"java": None}, {"java/Binding.java": "back"}],
    ],
    ids=["renamed", "renamed and rewritten", "copied first", "merged", "ported", "brought back"],
)
def test_a_file_that_lives_on_is_not_gone(gardener, github, commits):
    github.open(1, "`java/Binding.java` leaks.")
    for files in commits:
        gardener.commit(files=files)
    assert gardener.found() == {}


def test_a_file_that_was_moved_and_then_deleted_is_gone(gardener, github):
    github.open(1, "`java/Binding.java` leaks.")
    gardener.commit(files={"java": None, "jvm/Glue.java": CODE})
    gardener.commit(files={"jvm": None})
    assert gardener.found() == OBSOLETE


def test_a_file_that_came_and_went_since_the_issue_is_not_what_it_is_about(gardener, github):
    github.open(1, "The built page `html/all.html` has dead links.")
    gardener.commit(files={"html/all.html": "checked in by mistake"})
    gardener.commit(files={"html": None})
    assert gardener.found() == {}


def test_an_issue_filed_after_the_deletion_is_about_something_else(gardener, github):
    github.open(2)
    gardener.commit(files={"java": None})
    github.open(1, "Bring back `java/Binding.java`.")
    assert gardener.found() == {}


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_an_incomplete_clone_finds_nothing_false_and_fetches_nothing(gardener, github, user, home, monkeypatch, flag):
    github.open(1, "`java/Binding.java` leaks.")
    gardener.commit(files={"java": None, "jvm/Glue.java": CODE + "more"})
    user.git("config", "uploadpack.allowFilter", "true")
    user.git("clone", flag, user.clone.as_uri(), home / "part")
    monkeypatch.chdir(home / "part")
    objects = sorted((home / "part/.git/objects").rglob("*"))
    report = gardener.report("-R", "octo/shop")
    assert report["findings"] == []
    assert any("partial clone" in note for note in report["notes"]) == ("filter" in flag)
    assert sorted((home / "part/.git/objects").rglob("*")) == objects
