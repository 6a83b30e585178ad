import pytest

from tests.support.programs import editor_typing

UNCOMMENT = 'sed -i.old "s/^. Closes #4/Closes #4/" "$1"'


@pytest.fixture
def edit(started, home):
    """Commits through an editor, and returns what the editor was shown."""
    started.run("install", "hooks")

    def run(*arguments, text="Work", then=":", cwd=None):
        started.git("commit", "--allow-empty", *arguments, env=editor_typing(home, text, then), cwd=cwd)
        return (home / "shown").read_bytes()

    return run


def message(user):
    return user.git("log", "-1", "--format=%B")


def test_the_lines_are_comments_that_git_drops(started, edit):
    assert b"\n# Closes #4\n# Closes #5\n" in edit()
    assert message(started) == "Work"


def test_an_uncommented_line_stays_out_of_the_subject_and_is_not_offered_again(started, edit):
    edit(then=UNCOMMENT)
    assert message(started) == "Work\n\nCloses #4"
    shown = edit("--amend", text="")
    assert (shown.count(b"Closes #4"), shown.count(b"# Closes #5")) == (1, 1)


def test_they_stand_above_the_scissors_and_the_diff_keeps_its_bytes(started, edit):
    started.git("add", started.write("old.txt", b"Closes #4 \x83J\xff\r\n"))
    above, _, below = edit("-v").partition(b">8")
    assert b"# Closes #4" in above
    assert below.endswith(b"+Closes #4 \x83J\xff\r\n")
    assert message(started) == "Work"


@pytest.mark.parametrize("character", [";", "auto"])
def test_they_use_the_comment_character(started, edit, character):
    started.git("config", "core.commentChar", character)
    assert b"\n; Closes #4\n" in edit("--edit", "-m", "#4 first", text="")
    assert message(started) == "#4 first"


@pytest.mark.parametrize(
    "setting", ["commit.cleanup=whitespace", "commit.cleanup=scissors", "core.commentString=//", "commit.status=false"]
)
def test_no_setting_lets_an_offer_slip_into_the_commit(started, edit, setting):
    started.git("config", *setting.split("="))
    edit()
    assert "Closes" not in message(started)


@pytest.mark.parametrize("cleanup", ["verbatim", "scissors"])
def test_nor_does_a_cleanup_flag(edit, cleanup):
    assert b"Closes" not in edit(f"--cleanup={cleanup}")


@pytest.mark.parametrize("flags", [["--no-status"], ["--no-status", "--no-verify"], ["--no-status", "-t", "../hint"]])
def test_nor_does_a_cleanup_flag_where_git_writes_no_note(started, edit, flags):
    started.write("../hint", "\n# Say why.\n#\n")
    edit("--cleanup=whitespace", *flags)
    assert "Closes" not in message(started)


def test_where_git_keeps_comments_unannounced_only_the_uncommented_line_stays(started, edit, home):
    started.git("switch", "main")
    started.git("commit", "--allow-empty", "-m", "Go on")
    started.git("switch", "-")
    started.git("merge", "--no-ff", "--edit", "--cleanup=whitespace", "main", env=editor_typing(home, "", UNCOMMENT))
    assert [line for line in message(started).split("\n") if "Closes" in line or "dsh-plan" in line] == ["Closes #4"]


def test_nothing_is_offered_when_no_editor_runs(started, edit):
    started.git("commit", "--allow-empty", "-m", "Work")
    started.git("commit", "--allow-empty", "--amend", "--no-edit")
    assert message(started) == "Work"


def test_each_worktree_is_offered_its_own_package_and_other_branches_nothing(started, edit):
    shown = edit(cwd=started.run("start", 1, "--offline", "--worktree", "--json").json["worktree"])
    assert shown.count(b"Closes") == shown.count(b"# Closes #1\n") == 1
    started.git("switch", "main")
    assert b"Closes" not in edit()


def test_the_editor_of_a_merge_gets_them_too(started, edit, home):
    started.git("switch", "main")
    started.git("commit", "--allow-empty", "-m", "Go on")
    started.git("switch", "-")
    started.git("merge", "--no-ff", "--edit", "main", env=editor_typing(home, ""))
    assert "\n# Closes #4\n" in (home / "shown").read_text()
    assert "Closes" not in message(started)


def test_a_second_run_adds_nothing(started):
    path = started.write(".git/MESSAGE", "Work\n#\n")
    started.run("hook", "prepare-commit-msg", path, "template")
    first = path.read_text()
    started.run("hook", "prepare-commit-msg", path)
    assert path.read_text() == first != "Work\n#\n"


def test_a_damaged_store_or_a_missing_file_stops_no_commit(started, store, edit):
    assert started.run("hook", "prepare-commit-msg", "absent").err == ""
    store.write_bytes(b"noise" * 2000)
    assert b"Closes" not in edit()
