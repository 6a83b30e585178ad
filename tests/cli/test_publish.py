"""The script that publish prints, run against a gh that only records its calls."""

import random

import pytest

from dsh_plan.authoring.front_matter import Draft, render_draft
from dsh_plan.block import parse_block
from tests.support.drafts import BAD, GOOD_BLOCK
from tests.support.programs import needs, path_with, write_script

# The call for issue $AT does $MISHAP first.
GH = """
number=$(($(ls "$CALLS" | wc -l) + 1))
[ "$number" != "$AT" ] || eval "$MISHAP"
{ printf '%s\\0' "$@"; cat; } >"$CALLS/$number"
echo "https://github.com/octo/shop/issues/$number"
"""


class Filer:
    def __init__(self, user, home):
        self.user, self.script, self._calls = user, home / "script.sh", home / "calls"
        self._calls.mkdir()
        self._env = {"PATH": path_with(write_script(home / "bin/gh", GH).parent), "CALLS": str(self._calls)}

    def print(self, *arguments):
        outcome = self.user.run("publish", *(arguments or ["issues"]))
        self.script.write_text(outcome.out, "utf-8")
        return outcome

    def run(self, status=0, **env):
        return self.user.shell("sh", self.script, status=status, env=self._env | env)

    def calls(self):
        """Each is gh's arguments, and then the body."""
        paths = sorted(self._calls.iterdir(), key=lambda path: int(path.name))
        return [path.read_bytes().decode().split("\0") for path in paths]

    def titles(self):
        return [call[call.index("--title") + 1] for call in self.calls()]

    def waits(self):
        return [parse_block(call[-1]).depends_on for call in self.calls()]


@pytest.fixture
def filer(user, home):
    return Filer(user, home)


@pytest.fixture
def chain(user):
    user.write("issues/a.md", "---\nafter: b, c\n---\n# Ship\n" + GOOD_BLOCK.replace("-->", "dependsOn: 90\n-->"))
    user.write("issues/b.md", f"---\nafter: c\n---\n# Build\n{GOOD_BLOCK}")
    user.write("issues/c.md", f"# Design\n{GOOD_BLOCK}")


@pytest.fixture
def awkward(user):
    rng = random.Random(4)
    parts = [*"'\"`$\\%!*;&|<#~ “’税\x1b\u202e\x85", "$(touch x)", "${HOME}", "\\n", "-n", "EOF"]

    def text(*more):
        return "." + "".join(rng.choices([*parts, *more], k=20)) + "."

    drafts = [Draft(title=text(), body=text("\n", "\n", "\t") + "\n") for _ in range(10)]
    for at, draft in enumerate(drafts):
        user.write(f"issues/{at} it's $税.md", render_draft(draft))
    return drafts


def test_printing_runs_nothing_and_writes_nothing(filer, chain, github, home):
    drafts = filer.print("issues", "./issues/a.md", "--json").json["drafts"]
    assert [(one["title"], one["issue"]) for one in drafts] == [("Design", None), ("Build", None), ("Ship", None)]
    assert not github.seen
    assert not (home / "dsh-plan").exists()


@pytest.mark.parametrize("reprint", [False, True])
def test_after_a_failure_it_goes_on_and_still_fills_in_the_numbers(filer, chain, reprint):
    filer.print()
    assert "issues/b.md" in filer.run(status=1, AT="2", MISHAP="exit 1").err
    if reprint:
        filer.print()
    filer.run()
    filer.run()
    assert (filer.titles(), filer.waits()) == (["Design", "Build", "Ship"], [(), (1,), (90, 2, 1)])


@pytest.mark.parametrize("mishap", ["exit 0", "kill -9 $$"])
def test_where_gh_leaves_it_open_whether_it_filed_the_user_is_asked(filer, chain, home, mishap):
    filer.print()
    filer.run(status=1, AT="1", MISHAP=mishap)
    assert "may or may not" in filer.run(status=1).err
    (ledger,) = (home / "dsh-plan").rglob("*.ledger")
    ledger.write_text(ledger.read_text().replace("?", "55"))
    filer.run()
    assert (filer.titles(), filer.waits()[0]) == (["Build", "Ship"], (55,))


def test_a_second_script_does_not_run_beside_the_first(filer, chain, home):
    filer.print()
    filer.run(AT="1", MISHAP=f"AT= sh '{filer.script}' 2>'{home}/second' </dev/null")
    assert "Another script" in (home / "second").read_text()
    assert len(filer.calls()) == 3


def test_after_may_name_a_draft_that_was_filed_and_deleted(filer, chain, user):
    assert '"c"' in user.run("publish", "issues/b.md", status=1).err
    filer.print("issues/c.md")
    filer.run()
    (user.clone / "issues/c.md").unlink()
    filer.print("issues/b.md")
    filer.run()
    assert filer.waits() == [(), (1,)]


def test_a_filed_draft_is_known_after_a_move_and_a_new_title_but_not_in_another_repo(filer, user):
    user.write("issues/a.md", "# One")
    user.write("done/a.md", "# One")
    user.write("other/a.md", "# Two")
    for folder in ("issues", "done", "other"):
        filer.print(folder)
        filer.run()
    user.write("done/a.md", "# Reworded")
    assert "filed as #1 under another title" in filer.print("done").err
    filer.run()
    filer.print("done", "-R", "octo/other")
    filer.run()
    assert filer.titles() == ["One", "Two", "Reworded"]


def test_with_no_remote_the_script_takes_the_repo_from_the_environment(filer, chain, user):
    user.git("remote", "remove", "origin")
    assert "GH_REPO" in filer.print().err
    assert "GH_REPO" in filer.run(status=None).err
    filer.run(GH_REPO="Octo/Shop")
    filer.print("issues", "-R", "octo/shop")
    filer.run()
    assert [call[3] for call in filer.calls()] == ["github.com/octo/shop"] * 3


def test_front_matter_becomes_options_and_after_becomes_prose_where_there_is_no_block(filer, user):
    user.write("issues/a.md", "# A")
    user.write("issues/b.md", "---\ntitle: B\nlabels: ['x, y']\nassignees: '@me'\nmilestone: 1.10\nafter: a\n---\nText")
    filer.print()
    filer.run()
    expected = ["--label", '"x, y"', "--assignee", "@me", "--milestone", "1.10", "Text\n\nDepends on #1.\n"]
    assert filer.calls()[1][-7:] == expected


def test_issue_text_reaches_gh_exactly_and_is_never_run(filer, awkward, user):
    assert not set(filer.print().out) & set("\x1b\u202e\x85")
    filer.run()
    assert filer.titles() == [draft.title for draft in awkward]
    assert [call[-1] for call in filer.calls()] == [draft.body for draft in awkward]
    assert not (user.clone / "x").exists()


@needs("shellcheck")
def test_the_script_passes_shellcheck(filer, chain, awkward, user):
    filer.print()
    assert user.shell("shellcheck", filer.script).out == ""
    user.git("remote", "remove", "origin")
    filer.print()
    assert user.shell("shellcheck", filer.script).out == ""


def test_one_bad_draft_stops_the_whole_script(chain, user):
    user.write("issues/bad.md", BAD)
    outcome = user.run("publish", "issues", status=1)
    assert outcome.out == ""
    assert "issues/bad.md:6:7" in outcome.err
