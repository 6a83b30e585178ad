from __future__ import annotations

import click

from dsh_plan.cli.console import stdout
from dsh_plan.cli.opening import json_option, opened, repo_option
from dsh_plan.text.wording import count


@click.command("sync")
@repo_option
@json_option
@click.option("--full", is_flag=True, help="Also fetch again what GitHub does not report as changed.")
def command(repo: str | None, as_json: bool, full: bool) -> None:
    """Bring the stored issues up to date, and replan.

    A sync that is cut short keeps what it has, and the next one goes on from there.
    """
    with opened(repo) as workspace:
        report = workspace.sync(full=full)
    if as_json:
        stdout().json(report.to_json())
        return
    counts = {"new": report.new, "updated": report.updated, "closed": report.closed}
    changes = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number) or "no change"
    stdout().line(
        f"{report.repo}: {count(report.issues, 'open issue')} ({changes}), {count(report.requests, 'request')}"
    )
