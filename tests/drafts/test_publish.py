"""The script that publish prints, run against a gh that only records its calls, and against real gh."""

import json
import random
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from typing import ClassVar

import pytest

from dsh_plan.block import parse_block
from dsh_plan.drafts.front_matter import render_draft
from dsh_plan.drafts.records import Draft
from tests.support.drafts import BAD, GOOD_BLOCK
from tests.support.programs import needs, path_with, write_script
from tests.support.serving import QuietHandler

# The call for issue $AT does $MISHAP first. Asked for a list, it prints $LATEST; for a body, $BODY; for help, $HELP.
GH = """
[ "$3" != --help ] || exec printf %s "$HELP"
[ "$2" != view ] || exec printf %s "$BODY"
[ "$2" != list ] || exec printf %s "$LATEST"
number=$(($(ls "$CALLS" | wc -l) + 1))
[ "$number" != "$AT" ] || eval "$MISHAP"
{ printf '%s\\0' "$@"; cat; } >"$CALLS/$number"
echo "https://github.com/octo/shop/issues/$number"
"""
NEW_HELP = "  --blocked-by numbers\n  --parent number\n  --type name\n"


class Filer:
    def __init__(self, user, home):
        self.user, self.script, self._calls = user, home / "script.sh", home / "calls"
        self._calls.mkdir()
        write_script(home / "bin/sleep", 'echo "$1 after $(ls "$CALLS" | wc -l)" >>"$HOME/sleeps"')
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


def test_printing_runs_nothing_and_writes_nothing(filer, chain, home):
    drafts = filer.print("issues", "./issues/a.md", "--json").json["drafts"]
    assert [(one["title"], one["issue"]) for one in drafts] == [("Design", None), ("Build", None), ("Ship", None)]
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


def test_with_no_repo_there_is_no_script(filer, chain, user, monkeypatch):
    user.git("remote", "remove", "origin")
    assert "-R" in user.run("publish", "issues", status=1).err
    monkeypatch.setenv("GH_REPO", "Octo/Shop")
    filer.print()
    filer.run()
    assert [call[3] for call in filer.calls()] == ["github.com/octo/shop"] * 3


def test_front_matter_becomes_options_and_after_becomes_prose_where_there_is_no_block(filer, user):
    user.write("issues/a.md", "# A")
    user.write("issues/b.md", "---\ntitle: B\nlabels: ['x, y']\nassignees: '@me'\nmilestone: 1.10\nafter: a\n---\nText")
    filer.print()
    filer.run()
    expected = ["--label", '"x, y"', "--assignee", "@me", "--milestone", "1.10", "Text\n\nDepends on #1.\n"]
    assert filer.calls()[1][-7:] == expected


def test_a_new_gh_is_given_the_blockers_the_parent_and_the_type(filer, chain, user, home):
    user.write("issues/0.md", "---\ntitle: Part\nparent: c\ntype: Bug\n---\n")
    user.write("issues/d.md", "---\ntitle: Other part\nparent: #12\n---\n")
    filer.print()
    assert filer.run(HELP=NEW_HELP).err == ""
    assert {call[7]: call[8:-1] for call in filer.calls()} == {
        "Design": [],
        "Part": ["--parent", "1", "--type", "Bug"],
        "Build": ["--blocked-by", "1"],
        "Ship": ["--blocked-by", "90,3,1"],
        "Other part": ["--parent", "12"],
    }
    assert (home / "sleeps").read_text().splitlines() == [f"1 after {made}" for made in range(1, 5)]


def test_an_older_gh_files_everything_and_says_what_it_left_out(filer, chain, user):
    user.write("issues/d.md", "---\ntitle: Part\nparent: c\ntype: Bug\n---\n")
    filer.print()
    said = filer.run(HELP="  --title string\n  --template name").err
    assert [call[8:-1] for call in filer.calls()] == [[]] * 4
    assert [flag in said for flag in ("--parent", "--type", "--blocked-by")] == [True, True, False]


def test_another_tools_parent_is_ignored_aloud(filer, user):
    user.write("issues/a.md", "---\ntitle: Part\nparent: EPIC-3\nproject: Shop\nfiles: [a]\ndependsOn: [b]\n---\n")
    said = filer.print().err
    assert 'issues/a.md:3: parent "EPIC-3" is ignored' in said
    assert 'name drafts in "after"' in said
    filer.run(HELP=NEW_HELP)
    assert filer.calls()[0][8:-1] == []


@pytest.mark.parametrize(("body", "status"), [("Text.", 0), ("Last year's.", 1)])
def test_an_issue_whose_type_gh_could_not_set_is_found_by_title_and_body(filer, user, body, status):
    user.write("issues/a.md", "---\ntitle: Part\ntype: Bugg\n---\nText.")
    filer.print()
    mishap = "echo 'type not found' >&2; exit 1"
    said = filer.run(status, HELP=NEW_HELP, AT="1", MISHAP=mishap, LATEST="8 Part\nend", BODY=body).err
    assert ("did not say whether" if status else "#8 may lack") in said
    filer.run(status, HELP=NEW_HELP, LATEST="8 Part\nend")
    assert filer.calls() == []


def test_next_sees_what_was_just_published_and_then_rests(filer, user, github):
    user.run("sync")
    user.write("issues/a.md", "# Design")
    filer.print()
    filer.run()
    github.open(1, title="Design")
    assert user.run("next", "--json").json["package"]["issues"] == [1]
    github.seen.clear()
    user.run("next")
    assert not github.seen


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
    filer.run()
    filer.print()
    assert user.shell("shellcheck", filer.script).out == ""


def test_one_bad_draft_stops_the_whole_script(chain, user):
    user.write("issues/bad.md", BAD)
    outcome = user.run("publish", "issues", status=1)
    assert outcome.out == ""
    assert "issues/bad.md:6:7" in outcome.err


def test_after_an_attempt_with_no_answer_the_script_goes_on_only_if_no_issue_has_the_title(filer, chain):
    filer.print()
    assert "HTTP 502" in filer.run(status=1, AT="1", MISHAP="echo 'HTTP 502 (/graphql)' >&2; exit 1").err
    assert "may be #8" in filer.run(status=1, LATEST="9 Design 2\n8 Design\nend").err
    filer.run(LATEST="9 Other\nend")
    filer.run()
    assert filer.waits() == [(), (1,), (90, 2, 1)]


def test_the_look_passes_over_issues_of_other_drafts_and_cannot_follow_a_new_title(filer, user):
    user.write("issues/a.md", "# Same\nOne.")
    user.write("issues/b.md", "# Same\nTwo.")
    filer.print()
    filer.run(status=1, AT="2", MISHAP="exit 0")
    assert "did not say" in filer.run(status=1, AT="2", MISHAP="exit 0", LATEST="1 Same\nend").err
    user.write("issues/b.md", "# Changed")
    assert "may or may not" in user.run("publish", "issues", status=1).err


def test_a_script_stops_if_a_later_one_has_filed_another_version(filer, user):
    user.write("issues/a.md", "# One")
    first = filer.print().out
    user.write("issues/a.md", "# Two")
    filer.print()
    filer.run()
    filer.script.write_text(first)
    assert "Print a new one" in filer.run(status=1).err


def test_a_ledger_that_notepad_saved_is_read_alike(filer, chain, home):
    filer.print()
    filer.run(status=1, AT="1", MISHAP="exit 0")
    ledger = next(home.rglob("*.ledger"))
    ledger.write_bytes(ledger.read_text().replace("?", "#55").replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    filer.run()
    assert filer.waits()[0] == (55,)


def test_a_readme_among_the_drafts_is_not_filed(filer, chain, user):
    user.write("issues/README.md", f"# Our drafts\n\n```\n{GOOD_BLOCK}```\n")
    assert len(filer.print("issues", "--json").json["drafts"]) == 3


@pytest.mark.parametrize("lines", [20_000, 500_000])
def test_a_body_beyond_githubs_limit_is_refused(user, lines):
    user.write("issues/a.md", "# Title\n" + "- a\n" * lines)
    assert "65,536" in user.run("publish", "issues", status=1).err


class FailingLate(QuietHandler):
    """As much of GitHub's GraphQL as gh needs. It makes the issue, and answers with an error."""

    CREATED: ClassVar = {"errors": [{"message": "Something went wrong"}]}

    def do_POST(self):
        asked, issues = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server.issues
        repo = {"id": "R", "name": "shop", "owner": {"login": "octo"}, "hasIssuesEnabled": True}
        answer = {"data": {"repository": repo | {"viewerPermission": "WRITE", "issues": {"nodes": issues}}}}
        if "createIssue" in asked["query"]:
            issues.append({"number": 7, "title": asked["variables"]["input"]["title"]})
            self.server.body, answer = asked["variables"]["input"]["body"], self.CREATED
        elif "IssueByNumber" in asked["query"]:
            answer["data"]["repository"]["issue"] = issues[0] | {"__typename": "Issue", "body": self.server.body}
        elif "viewer{" in asked["query"]:
            answer = {"data": {"viewer": {"login": "me"}}}
        self.send_response(200)
        self.send_header("Content-Length", str(len(body := json.dumps(answer).encode())))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def github_for_gh(handler):
    """gh speaks plain HTTP to github.localhost, here by way of the mock server as its proxy."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.issues = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.issues, {"http_proxy": f"http://127.0.0.1:{server.server_port}"}
        finally:
            server.shutdown()


@needs("gh")
def test_real_gh_files_once_an_issue_for_which_it_reports_only_an_error(user, filer):
    title = 'A \\n "$(税)"  *'
    user.write("issues/a.md", f"# {title}")
    filer.print("issues", "-R", "github.localhost/octo/shop", "--offline")
    with github_for_gh(FailingLate) as (issues, proxy):
        assert "did not say whether" in user.shell("sh", filer.script, env=proxy, status=1).err
        assert "may be #7" in user.shell("sh", filer.script, env=proxy, status=1).err
    assert issues == [{"number": 7, "title": title}]


class LackingTypes(FailingLate):
    """It makes the issue, and knows no type to give it."""

    CREATED: ClassVar = {
        "data": {"createIssue": {"issue": {"id": "I", "url": "http://github.localhost/octo/shop/issues/7"}}}
    }


@needs("gh")
def test_real_gh_is_given_the_type_and_the_issue_is_noted_though_it_cannot_be_set(user, filer):
    user.write("issues/a.md", "---\ntitle: Part\ntype: Bugg\n---\nText.")
    filer.print("issues", "-R", "github.localhost/octo/shop", "--offline")
    with github_for_gh(LackingTypes) as (issues, proxy):
        said = user.shell("sh", filer.script, env=proxy).err
        assert '"Bugg" not found' in said
        assert "#7 may lack" in said
        assert "is #7 already" in user.shell("sh", filer.script, env=proxy).out
    assert len(issues) == 1


@pytest.mark.parametrize("given", ["issues/a.md", "linked", "linked/keys.md"])
def test_a_link_out_of_the_work_tree_is_not_followed(user, home, given, monkeypatch):
    secret = user.write(home / "private/keys.md", "# Keys\nhunter2\n")
    user.write("issues/b.md", "# B").with_name("a.md").symlink_to(secret)
    (user.clone / "linked").symlink_to(secret.parent)
    assert "out of the work tree" in user.run("publish", given, status=1).err
    draft = ["draft", "--title", "A", "--area", "a", "--size", "S", "--body-file", "issues/a.md"]
    assert "out of the work tree" in user.run(*draft, status=1).err
    monkeypatch.chdir(home)
    assert "out of the work tree" in user.run("publish", user.clone / given, "-R", "octo/shop", status=1).err
    assert "hunter2" in user.run("publish", secret, "-R", "octo/shop").out
