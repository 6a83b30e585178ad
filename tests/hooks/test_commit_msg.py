import shlex
import sys

import pytest

from tests.support.drafts import BAD_BLOCK, GOOD_BLOCK
from tests.support.programs import editor_typing, write_script

CUT = " ------------------------ >8 ------------------------\n"


def with_note(prefix):
    """A message whose block is valid only if git drops the note."""
    return "Keep the cart\n\n" + GOOD_BLOCK.replace("size:", f"{prefix} ask first\nsize:")


@pytest.fixture
def commit(user):
    """A real commit, with the command as a plain git hook."""
    write_script(
        user.clone / ".git/hooks/commit-msg", f'{shlex.quote(sys.executable)} -m dsh_plan hook commit-msg "$1"'
    )
    return lambda *words, status=None, editor="true": user.shell(
        "git", "commit", "--allow-empty", *words, status=status, env={"GIT_EDITOR": editor}
    )


@pytest.mark.parametrize(
    "text", ["", "Keep the cart\n", f"Keep it\n\n{GOOD_BLOCK}", "Explain `<!-- dsh-plan`\n", b"\xff"]
)
def test_a_message_without_a_bad_block_passes_in_silence(hook, text):
    outcome = hook(text)
    assert outcome.out + outcome.err == ""


def test_a_finding_has_its_line_in_the_file_even_after_comments(hook):
    assert "MESSAGE:8:7: error" in hook(f"Keep it\n# one\n# two\n\n{BAD_BLOCK}", 1).out


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_nothing_below_the_scissors_is_read(hook, line_end):
    text = f"Keep it\n\n{GOOD_BLOCK}#{CUT}{BAD_BLOCK}".replace("\n", line_end)
    assert hook(text.encode() + b"\x83J\xff\0").out == ""


def test_the_scissors_start_with_the_comment_character(user, hook):
    user.git("config", "core.commentChar", ";")
    hook(f"Keep it\n;{CUT}{BAD_BLOCK}")
    assert "huge" in hook(f"Keep it\n#{CUT}{BAD_BLOCK}", 1).out


def test_an_automatic_comment_character_is_the_one_that_git_wrote(user, hook):
    user.git("config", "core.commentChar", "auto")
    assert hook(with_note(";") + "; Please enter the commit message\n").out == ""
    assert hook(with_note("@") + f"@{CUT}{BAD_BLOCK}").out == ""


def test_a_comment_string_may_be_longer_than_a_character(user, hook):
    user.git("config", "core.commentString", "//")
    assert hook(with_note("//") + f"//{CUT}{BAD_BLOCK}").out == ""


def test_a_colon_for_an_editor_keeps_the_comments(hook, monkeypatch):
    text = "Keep it\n\n<!-- dsh-plan\nv: 1\nareas: [cart]\nsize: S\ndependsOn: [\n#0\n]\n-->\n"
    hook(text)
    monkeypatch.setenv("GIT_EDITOR", ":")
    assert "dependsOn" in hook(text, 1).out


@pytest.mark.parametrize("cleanup", ["default", "strip", "whitespace", "verbatim", "scissors"])
@pytest.mark.parametrize("edit", ["--edit", "--no-edit"])
def test_the_hook_fails_exactly_when_git_would_keep_a_bad_block(user, commit, cleanup, edit):
    user.git("config", "core.commentChar", ";")
    user.git("config", "commit.cleanup", cleanup)
    commit("--no-verify", edit, "-m", with_note(";"), status=0)
    is_kept = "ask first" in user.git("log", "--format=%B")
    assert commit(edit, "-m", with_note(";")).status == is_kept


def test_the_message_is_read_in_the_repo_s_commit_encoding(user, hook):
    user.git("config", "i18n.commitEncoding", "Shift_JIS")
    assert '"特大"' in hook(f"直す\n\n{BAD_BLOCK.replace('huge', '特大')}".encode("shift_jis"), 1).out


def test_the_remedy_brings_the_refused_message_back(user, commit):
    remedy = commit("-m", f"Keep it\n\n{BAD_BLOCK}", status=1).err.partition("run: git commit")[2]
    commit(*shlex.split(remedy), editor="sed -i.old s/huge/S/", status=0)
    assert user.git("log", "--format=%B") == f"Keep it\n\n{GOOD_BLOCK}".strip()


def test_broken_settings_and_a_missing_git_fail_no_commit(user, home, hook, monkeypatch):
    user.write(".dsh-plan.yaml", "[")
    monkeypatch.setenv("PATH", str(home / "nothing"))
    assert hook(with_note("#")).err == ""


def test_a_missing_file_is_named(user):
    assert "Cannot read absent" in user.run("hook", "commit-msg", "absent", status=1).err


def test_the_remedy_keeps_the_diff_of_a_verbose_commit_out_of_the_message(user, home):
    user.run("install", "hooks")
    user.git("add", user.write("cart.py", "total = 0\n"))
    refused = user.shell("git", "commit", "-v", env=editor_typing(home, f"Keep it\n\n{BAD_BLOCK}"), status=1)
    user.shell(*shlex.split(refused.err.partition("run: ")[2]), env={"GIT_EDITOR": "sed -i.old s/huge/S/"})
    assert user.git("log", "--format=%B") == f"Keep it\n\n{GOOD_BLOCK}".strip()


def test_a_diff_of_any_length_below_the_scissors_is_no_fault(hook):
    assert "huge" in hook(f"Keep it\n\n{BAD_BLOCK}#{CUT}" + "+" * 17 * 2**20, 1).out
