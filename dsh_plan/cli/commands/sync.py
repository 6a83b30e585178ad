from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from dsh_plan.cli.console import Console, Span, complain, stdout
from dsh_plan.cli.options import json_option, opened, repo_option
from dsh_plan.text.wording import count

if TYPE_CHECKING:
    from dsh_plan.decision.wire import Judging, Rehearsal


@click.command("sync")
@repo_option
@json_option
@click.option("--full", is_flag=True, help="Also fetch again what GitHub does not report as changed.")
@click.option("--dry-run", is_flag=True, help="Fetch, and print what a decision model would be sent. Send none of it.")
def command(repo: str | None, as_json: bool, full: bool, dry_run: bool) -> None:
    """Bring the stored issues up to date, and replan.

    A sync that is cut short keeps what it has, and the next one goes on from there.
    """
    with opened(repo) as workspace:
        report = workspace.sync(full=full, dry_run=dry_run)
    console = stdout()
    if as_json:
        console.json(report.to_json())
    else:
        counts = {"new": report.new, "updated": report.updated, "closed": report.closed}
        changes = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number) or "no change"
        issues = count(report.issues, "open issue")
        console.line(f"{report.repo}: {issues} ({changes}), {count(report.requests, 'request')}")
        if report.judging:
            console.line(_usage(report.judging))
        if report.rehearsal:
            _show_rehearsal(console, report.rehearsal)
    if report.judging and report.judging.failure:
        complain("warning", f"{report.judging.failure} [judge-failed]")


def _usage(judging: Judging) -> str:
    asked = f"{count(judging.questions, 'question')} in {count(judging.requests, 'request')}"
    tokens = f"{count(judging.input_tokens, 'token')} in and {judging.output_tokens:,} out"
    return f"Decision model {judging.model}: {asked}, {tokens}{'; more are left to ask' if judging.more else ''}"


def _show_rehearsal(console: Console, rehearsal: Rehearsal) -> None:
    for place, request in enumerate(rehearsal.requests, 1):
        console.heading(f"Request {place:,}", Span(f" of {len(rehearsal.requests):,}", "dim"))
        console.text(json.dumps(request, ensure_ascii=False, indent=2) + "\n")
    asked = f"{count(rehearsal.questions, 'question')} in {count(len(rehearsal.requests), 'request')}"
    size = f"{asked} ({count(rehearsal.characters, 'character')})"
    sentences = [
        f"Nothing was sent. A sync would ask {rehearsal.host or 'a decision model'} {size}.",
        *(["Later syncs would ask more."] if rehearsal.more else []),
        *([] if rehearsal.allowed else ["It needs allowExternalJudgment and decision.provider to be set first."]),
    ]
    console.line()
    console.paragraph(" ".join(sentences))
