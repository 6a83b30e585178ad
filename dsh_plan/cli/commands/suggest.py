from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from dsh_plan.block.given import checked_value
from dsh_plan.cli.console import complain, show_document, stderr, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.cli.views.writing import show_evidence
from dsh_plan.drafts.records import MAX_BODY
from dsh_plan.errors import DshPlanError
from dsh_plan.text.names import issue_number
from dsh_plan.text.references import RepoNames
from dsh_plan.text.wording import quoted

_PLACEHOLDERS = {
    "areas": "No area was found, so {} is only a placeholder. Give --area.",
    "size": "No size was found, so {} is only a placeholder. Give --size.",
}


@click.command("suggest")
@click.argument("name", metavar="ISSUE")
@click.option("--area", "areas", metavar="WORD", multiple=True, help="An area, in place of those found. Repeatable.")
@click.option("--size", metavar="SIZE", help="The size, in place of the one found.")
@click.option("--file", "files", metavar="PATH", multiple=True, help="A file to add, such as a likely one. Repeatable.")
@reading_options
def command(name: str, repo: str | None, as_json: bool, offline: bool, refresh: bool, **values: Any) -> None:
    """Propose a block for an open issue, and print its new body.

    ISSUE is 12, '#12' or its URL. The evidence for each value goes to stderr. It always syncs first, unless
    --offline, so that the new body undoes no recent edit.

    \b
    dsh-plan suggest 12 > body.md && gh issue edit 12 --body-file body.md
    """
    from dsh_plan.drafts.suggest import suggest_block
    from dsh_plan.drafts.surroundings import look_around

    if values["files"]:
        values["files"] = list(map(look_around(repo, Path.cwd()).from_root, values["files"]))
    given = {key: checked_value(key, value) for key, value in values.items()}
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        number = issue_number(name, RepoNames((workspace.repo.slug,), workspace.repo.host))
        plan = workspace.plan(offline=offline, refresh=not offline)
        suggestion = suggest_block(workspace, plan, number, Path.cwd(), given, offline=offline)
    stale = [warning for warning in plan.warnings if warning.kind == "stale"]
    show_warnings(stale)
    if as_json:
        stdout().json(suggestion.to_json())
    else:
        show_document(suggestion.body)
        show_evidence(stderr(), suggestion)
    for one in suggestion.placeholders:
        complain("warning", _PLACEHOLDERS[one.key].format(quoted(str(one.value))))
    for warning in suggestion.warnings:
        complain("warning", warning)
    # The body is printed all the same, since an empty one at the end of a pipe would wipe the issue.
    if len(suggestion.body) > MAX_BODY:
        cause = f"With the block, the body has {len(suggestion.body):,} characters, and GitHub takes {MAX_BODY:,}."
        raise DshPlanError(cause, "Shorten it before you send it.")
    if stale and not offline:
        raise DshPlanError("This body may undo a recent edit.", "Try again, or add --offline to accept that.")
