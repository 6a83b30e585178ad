"""The script, run by a real shell."""

import re

import pytest

from tests.support.programs import needs, path_with, write_script

HOSTILE = "It's $(touch oops) `touch oops`\ntouch oops\r\x1b[2J \\"


@pytest.fixture(autouse=True)
def backlog(github, gardener, three_stale):
    github.update(1, title=HOSTILE)
    gardener.wait(400)
    github.open(4, title="Sell gift cards")
    github.open(5)
    github.open(6, "Blocked by #5", labels=[f"blocked: {HOSTILE}"])
    github.close(5)


@pytest.fixture
def run(user, home):
    def run(*accepted, lacks="--nothing", fails="never", status=0):
        """The calls that a gh without some flags has carried out, and the pauses between them."""
        refusal = f'for word; do case $word in {lacks}) echo "unknown flag: $word" >&2; exit 1;; esac; done'
        failure = f'[ "$3" != {fails} ] || {{ echo "HTTP 403" >&2; exit 1; }}'
        write_script(home / "bin/gh", f'{refusal}\n{failure}\nprintf "%s\\0" "$*" >>"$HOME/calls"')
        write_script(home / "bin/sleep", 'printf "pause\\0" >>"$HOME/calls"')
        (home / "calls").write_text("")
        script = user.run("groom", "--script", *(("--accept", *accepted) if accepted else ())).out
        user.shell("sh", user.write("groom.sh", script), env={"PATH": path_with(home / "bin")}, status=status)
        assert not list(home.rglob("oops"))
        return (home / "calls").read_bytes().decode().replace(" --repo github.com/octo/shop", "").split("\0")[:-1]

    return run


def test_only_what_was_accepted_is_live(run, gardener):
    assert gardener.found() == {4: "duplicate", 6: "unblocked", 1: "stale", 3: "stale"}
    assert run() == []
    label, pause, closed = run(1, 6)
    assert (label, pause) == (f"issue edit 6 --remove-label blocked: {HOSTILE}", "pause")
    assert closed.startswith("issue close 1 --reason not planned --comment Closing this")


@pytest.mark.parametrize(
    ("lacks", "flags"),
    [
        ("--nothing", " --duplicate-of 2 --comment Duplicate of #2"),
        ("--duplicate-of", " --reason not planned --comment Duplicate of #2"),
        ("--duplicate-of|--reason", " --comment Duplicate of #2"),
        ("--duplicate-of|--reason|--comment", ""),
    ],
)
def test_an_older_gh_gets_the_flags_that_it_has(run, lacks, flags):
    assert run(4, lacks=lacks) == [f"issue close 4{flags}"]


def test_a_failure_stops_it(run):
    assert run(4, 1, fails=4, status=1) == []


@needs("shellcheck")
@pytest.mark.parametrize("flags", [(), ("--accept", 1, 4, 6)])
def test_it_passes_shellcheck(user, flags):
    user.shell("shellcheck", user.write("groom.sh", user.run("groom", "--script", *flags).out))


@needs("gh")
def test_gh_refuses_an_unknown_flag_in_the_words_that_the_script_expects(user):
    refusal = user.shell("gh", "issue", "close", 1, "--no-such-flag", status=1).err
    assert re.search(r"case \$said in \*'(.+?)'", user.run("groom", "--script").out)[1] in refusal
