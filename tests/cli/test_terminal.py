"""What reaches a real terminal, a pipe, or a locale without Unicode."""

import errno
import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout

import pytest

from dsh_plan.cli import main
from dsh_plan.cli.cells import cut, safe, width, wrapped

HOSTILE = "Pay \x1b]0;title\x07\x1b[2J\x9b1A\u202eyap\r\nerror: fake"
COMMAND = [sys.executable, "-m", "dsh_plan"]


def on_terminal(*arguments, columns=80, **variables):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    screen, device = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": str(columns)} | variables
    termios.tcflush(device, termios.TCIOFLUSH)
    with subprocess.Popen([*COMMAND, *arguments], stdout=device, stderr=device, env=environment):
        os.close(device)
        shown = b""
        try:
            while chunk := os.read(screen, 4096):
                shown += chunk
        except OSError:
            pass  # Linux reports the end of a terminal in this way.
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def test_a_terminal_gets_colour_links_and_a_progress_bar(user, github):
    for number in range(1, 151):
        github.open(number)
    shown = on_terminal("next")
    assert re.search(r"\rFetching issues \[#+-+\] 100/150, 50 left", shown)
    assert "\x1b]8;;https://github.com/octo/shop/issues/1\x1b\\" in shown
    assert "\x1b[1;32mNext: wp-1" in shown


def test_no_color_and_pipes_get_no_escapes(user, github):
    github.open(1)
    piped = user.run_apart("plan")
    assert not set("\x1b\r") & set(piped.out + piped.err)
    assert "\x1b" not in on_terminal("plan", NO_COLOR="1")


@pytest.mark.parametrize("command", ["plan", "next"])
def test_issue_text_cannot_steer_the_terminal_or_fake_a_line(user, github, command):
    github.open(1, title=HOSTILE, labels=["P0 " + HOSTILE])
    github.open(2, f"<!-- dsh-plan\nsize: {HOSTILE}\n-->", assignees=[HOSTILE])
    shown = on_terminal(command, NO_COLOR="1", columns=160)
    assert "Pay" in shown
    assert not set("\x1b\x07\x9b\u202e") & set(shown)
    assert "\nerror: fake" not in shown


@pytest.mark.parametrize("command", ["plan", "next"])
def test_lines_fit_a_narrow_terminal(user, github, command):
    github.open(1, title="とても長い題名" * 12, labels=["P1"])
    github.open(2, "Blocked by #1", title="A very long title " * 9)
    github.open(3, title="Epic: " + "everything " * 12)
    user.run("sync")
    shown = on_terminal(command, "--offline", NO_COLOR="1", columns=60)
    assert 50 < max(map(width, shown.splitlines())) <= 60


def test_columns_line_up_with_japanese_text(user, github):
    github.open(1, title="合計が合わない", labels=["bug"])
    github.open(2, title="Café totals", labels=["bug"])
    rows = [line for line in user.run("plan").out.splitlines() if line.endswith("bug")]
    assert rows == ["  wp-1  #1  合計が合わない  filed today, bug", "  wp-2  #2  Café totals     filed today, bug"]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_pipe_gets_utf_8_in_any_locale(user, github, encoding):
    github.open(1, title="合計 total")
    locale = {"PYTHONIOENCODING": encoding}
    assert "合計 total" in user.run_apart("next", env=locale).out
    assert "合計 total" in user.run_apart("graph", env=locale).out
    assert "合計.md" in user.run_apart("lint", "合計.md", env=locale, status=1).err
    assert user.run_apart("next", "--json", env=locale).json["issues"]["1"]["title"] == "合計 total"


def test_a_terminal_keeps_its_own_encoding(user, github):
    github.open(1, title="合計 total")
    assert "?? total" in on_terminal("next", PYTHONIOENCODING="ascii")


def test_a_body_is_exact_in_a_pipe_and_harmless_on_a_terminal(user, github):
    body = "It prints:\r\n```\r\n10%\r20% \x1b[31mFAIL\x9b\u202e\r\n```"
    github.open(1, body)
    assert user.run_apart("suggest", 1).out.startswith(body)
    assert "20% ?[31mFAIL??" in on_terminal("suggest", "1", TERM="dumb")


def test_a_pipe_that_windows_calls_invalid_is_closed_too(user, tmp_path):
    class Closed(io.FileIO):
        def write(self, data):
            if not os.path.samestat(os.fstat(self.fileno()), os.stat(os.devnull)):  # noqa: PTH116
                raise OSError(errno.EINVAL, "Invalid argument")
            return len(data)

    with io.TextIOWrapper(Closed(tmp_path / "pipe", "w")) as pipe, redirect_stdout(pipe):
        with pytest.raises(SystemExit) as ending:
            main(["next"])
        assert ending.value.code == 3


@pytest.mark.parametrize(("command", "status"), [("plan", 0), ("next", 3)])
def test_a_closed_pipe_changes_nothing(user, command, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, command], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


@pytest.mark.parametrize(
    ("text", "columns"),
    [("abc", 3), ("日本", 4), ("e\u0301", 1), ("ｶﾅ", 2), ("🐛", 2), ("⚠\ufe0f", 2), ("👩\u200d💻", 2)],
)
def test_width(text, columns):
    assert width(text) == columns


def test_a_cut_never_splits_a_wide_character():
    assert [cut("日本語の題名", most) for most in (12, 9, 8)] == ["日本語の題名", "日本語...", "日本..."]


def test_wrapping_keeps_words_whole_and_breaks_japanese_anywhere():
    assert wrapped("see https://example.com/long now", 10) == ["see", "https://example.com/long", "now"]
    assert wrapped("日本語の題名", 8) == ["日本語の", "題名"]


def test_safe_text_keeps_its_length_so_that_underlines_stay_in_place():
    assert safe("a\tb\x00c\u202e") == "a b?c?"
