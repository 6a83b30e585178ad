"""A hook runs on every commit, so it pays only for the imports that it uses.

A module that is renamed is imported nowhere, so each test also shows a case that does import what it names.
"""

import re
import sys

import pytest

from tests.support.drafts import BAD, GOOD, NO_BLOCK
from tests.support.programs import editor_typing

TRACING = {"PYTHONPROFILEIMPORTTIME": "1"}
HEAVY = {"requests", "urllib3", "git", "jsonschema"}
DIFF = f"# {'-' * 24} >8 {'-' * 24}\n# Leave this.\n# And this.\ndiff --git a/a b/a\n+Fixes #1\n{GOOD}"


def modules_in(trace):
    imported = set(re.findall(r"^import time:.*\| +([\w.]+)$", trace, re.MULTILINE))
    assert "click" in imported
    return imported


def imported_by(user, *command, status=0):
    return modules_in(user.run_apart(*command, env=TRACING, status=status).err)


def imported_for_message(user, text, status=0):
    return imported_by(user, "hook", "commit-msg", user.write(".git/MESSAGE", text), status=status)


def test_other_commands_need_each_of_the_heavy_imports(planned):
    assert imported_by(planned, "start", 4, "--refresh") | imported_for_message(planned, GOOD) >= HEAVY


@pytest.mark.parametrize("command", [["lint"], ["hook", "commit-msg"]], ids=" ".join)
@pytest.mark.parametrize("has_settings", [False, True])
@pytest.mark.parametrize(
    ("text", "needed"),
    [(NO_BLOCK, set()), (f"An example\n\n```\n{GOOD}```\n", set()), (GOOD, {"jsonschema"})],
    ids=["no block", "an example", "a block"],
)
def test_jsonschema_is_the_one_heavy_import_and_waits_for_a_block(user, github, command, has_settings, text, needed):
    if has_settings:
        user.write(".dsh-plan.yaml", "drafts: [issues]\ntrustedAuthors: [me]\n")
        user.write("../dsh-plan/config.yaml", "maxPackageSize: 6\nrules:\n  missing-block: off\n")
    assert imported_by(user, *command, user.write("issues/a.md", text)) & HEAVY == needed
    assert not github.seen


@pytest.mark.parametrize("below", ["", DIFF], ids=["alone", "with a diff"])
def test_an_ordinary_message_costs_no_git_no_store_and_no_linter(started, below):
    spared = {"sqlite3", "yaml", "dsh_plan.lint", "dsh_plan.block"}
    # On Python 3.10, importing click brings subprocess with it.
    spared |= {"subprocess"} if sys.version_info >= (3, 11) else set()
    started.write(".dsh-plan.yaml", "drafts: [issues]\n")
    assert imported_for_message(started, f"Fix the cart\n\nSee #12.\n{below}") & (spared | HEAVY) == set()
    assert imported_for_message(started, f"Fix the cart\n\nCloses #2.\n\n{GOOD}{below}") >= spared


def test_a_message_that_names_no_issue_needs_no_records(user):
    assert "dsh_plan.model" not in imported_for_message(user, "Fix the cart\n\n# On branch main\n")
    assert "dsh_plan.model" in imported_for_message(user, "Fix the cart\n\nCloses #2.\n")


def test_before_any_sync_lint_loads_nothing_of_the_store(user, github):
    for_duplicates = {"sqlite3", "dsh_plan.drafts.front_matter"}
    draft = user.write("issues/a.md", GOOD)
    assert imported_by(user, "lint", draft) & {*for_duplicates, "dsh_plan.workspace"} == set()
    github.open(1)
    assert "dsh_plan.workspace" in imported_by(user, "sync")
    assert imported_by(user, "lint", draft) >= for_duplicates


def test_a_good_block_needs_no_fixer(user):
    assert "dsh_plan.lint.fix" not in imported_by(user, "lint", user.write("issues/a.md", GOOD))
    assert "dsh_plan.lint.fix" in imported_by(user, "lint", "--fix", user.write("issues/a.md", BAD), status=1)


def test_a_canonical_block_needs_no_forgiving_reader(user):
    forgiving = {f"dsh_plan.block.{name}" for name in ("entries", "scan", "values")}
    canonical = "<!-- dsh-plan\nv: 1\nareas: [cart]\nsize: S\n-->\n"
    assert imported_by(user, "lint", user.write("a.md", canonical)) & forgiving == set()
    assert imported_by(user, "lint", user.write("a.md", canonical.replace(": S", ":  s"))) >= forgiving


def test_a_whole_commit_on_a_started_branch_loads_nothing_heavy_and_asks_github_nothing(started, github, home):
    started.run("install", "hooks")
    started.git("add", started.write("issues/a.md", NO_BLOCK))
    github.seen.clear()
    printed = started.shell("git", "commit", env=editor_typing(home, "Closes #2") | TRACING).err
    assert "[closes-unplanned]" in printed
    assert modules_in(printed) & HEAVY == set()
    assert not github.seen
