"""A hook runs on every commit, so it pays only for the imports that it uses."""

import re
import sys

import pytest

from tests.support.drafts import GOOD, NO_BLOCK
from tests.support.programs import editor_typing

HEAVY = {"requests", "urllib3", "git", "jsonschema"}
DIFF = f"# {'-' * 24} >8 {'-' * 24}\n# Leave this.\n# And this.\ndiff --git a/a b/a\n+Fixes #1\n{GOOD}"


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
    printed = user.run_apart(*command, user.write("issues/a.md", text), env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    imported = set(re.findall(r"\| +(\w+)", printed))
    assert "click" in imported
    assert imported & HEAVY == needed
    assert not github.seen


@pytest.mark.parametrize("below", ["", DIFF], ids=["alone", "with a diff"])
def test_an_ordinary_message_costs_no_git_no_store_and_no_linter(user, below):
    message = user.write(".git/MESSAGE", f"Fix the cart\n\nSee #12.\n{below}")
    printed = user.run_apart("hook", "commit-msg", message, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    imported = set(re.findall(r"\| +([\w.]+)", printed))
    assert "click" in imported
    # On Python 3.10, importing click brings subprocess with it.
    for_git = ["subprocess"] if sys.version_info >= (3, 11) else []
    assert imported & {*HEAVY, *for_git, "sqlite3", "yaml", "dsh_plan.lint", "dsh_plan.block"} == set()


def imported_by(user, *command):
    return set(re.findall(r"\| +([\w.]+)", user.run_apart(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).err))


def test_a_message_that_names_no_issue_needs_no_records(user):
    imported = imported_by(user, "hook", "commit-msg", user.write(".git/MESSAGE", "Fix the cart\n\n# On branch main\n"))
    assert "dsh_plan.hooks.message" in imported
    assert "dsh_plan.model" not in imported


def test_before_any_sync_lint_loads_nothing_of_the_store_and_not_the_fixer(user):
    imported = imported_by(user, "lint", user.write("issues/a.md", GOOD))
    assert "dsh_plan.lint.gathering" in imported
    spared = {"sqlite3", "dsh_plan.workspace", "dsh_plan.drafts.front_matter", "dsh_plan.lint.fix"}
    assert imported & spared == set()


def test_a_canonical_block_needs_no_forgiving_reader(user):
    forgiving = {f"dsh_plan.block.{name}" for name in ("entries", "faults", "scan", "values")}
    canonical = "<!-- dsh-plan\nv: 1\nareas: [cart]\nsize: S\n-->\n"
    assert imported_by(user, "lint", user.write("a.md", canonical)) & forgiving == set()
    assert imported_by(user, "lint", user.write("a.md", canonical.replace(": S", ":  s"))) >= forgiving


def test_a_whole_commit_on_a_started_branch_loads_nothing_heavy_and_asks_github_nothing(started, github, home):
    started.run("install", "hooks")
    started.git("add", started.write("issues/a.md", NO_BLOCK))
    github.seen.clear()
    environment = editor_typing(home, "Closes #2") | {"PYTHONPROFILEIMPORTTIME": "1"}
    printed = started.shell("git", "commit", env=environment).err
    assert "[closes-unplanned]" in printed
    assert set(re.findall(r"\| +(\w+)", printed)) & HEAVY == set()
    assert not github.seen
