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
    """Check the set-up, and say how to mend it.

    It looks at git, the settings, the remote, the token, the rate limit, the store, the hooks and the model, and
    changes nothing. It exits 1 if one of them has an error.
    """
    from dsh_plan.doctor import check_all

    console, verdicts = stdout(), check_all(repo, Path.cwd(), offline=offline)
    if as_json:
        console.json({"checks": [verdict.to_json() for verdict in verdicts]})
    for verdict in () if as_json else verdicts:
        lead = (Span(f"{verdict.status:<9}", _STYLES[verdict.status]), Span(f"{verdict.check:<12}", "bold"))
        console.paragraph(verdict.message, *lead)
        if verdict.remedy:
            console.paragraph(verdict.remedy, " " * sum(len(span.text) for span in lead))
    return int(any(verdict.status == "error" for verdict in verdicts))
