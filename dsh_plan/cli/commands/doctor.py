from __future__ import annotations

from pathlib import Path

import click

from dsh_plan.cli.console import Span, stdout
from dsh_plan.cli.options import json_option, repo_option

_STYLES = {"ok": "green", "note": "dim", "warning": "bold yellow", "error": "bold red"}


@click.command("doctor")
@repo_option
@json_option
@click.option("--offline", is_flag=True, help="Leave out the checks that ask GitHub.")
def command(repo: str | None, as_json: bool, offline: bool) -> int:
    """Check the set-up, and say how to fix it.

    It changes nothing, and exits 1 if it finds an error.
    """
    from dsh_plan.doctor import check_all

    console, results = stdout(), check_all(repo, Path.cwd(), offline=offline)
    if as_json:
        console.json({"checks": [{"check": check, **result._asdict()} for check, result in results.items()]})
    for check, result in () if as_json else results.items():
        lead = (Span(f"{result.status:<9}", _STYLES[result.status]), Span(f"{check:<12}", "bold"))
        console.paragraph(result.message, *lead)
        if result.remedy:
            console.paragraph(result.remedy, " " * sum(len(span.text) for span in lead))
    return int(any(result.status == "error" for result in results.values()))
