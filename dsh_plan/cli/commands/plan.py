from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import click

from dsh_plan.cli.console import stdout
from dsh_plan.cli.options import narrowing_options, opened, reading_options
from dsh_plan.cli.views.groom import show_closable
from dsh_plan.cli.views.plan import show_plan
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.plan.next import Narrowing, narrowed


@click.command("plan")
@reading_options
@narrowing_options
@click.option("-a", "--all", "everything", is_flag=True, help="Show all of a long plan, not only its top.")
@click.option("--with-drafts", is_flag=True, help="Show where the repo's drafts would land. Nothing of them is stored.")
def command(
    repo: str | None,
    as_json: bool,
    offline: bool,
    refresh: bool,
    narrowing: Narrowing,
    everything: bool,
    with_drafts: bool,
) -> None:
    """Sync, and print the packages in order.

    It also says what has changed since the plan was last shown.
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        part = None if with_drafts else narrowing
        plan = workspace.plan(part, offline=offline, refresh=True, mark_shown=not narrowing.terms())
        narrowing, age, preview = workspace.resolved(narrowing), workspace.age(), None
        closable = 0
        if not (as_json or narrowing.terms()):
            from dsh_plan.groom.closable import count_closable

            closable = count_closable(workspace, plan)
        if with_drafts:
            from dsh_plan.drafts.preview import preview_drafts

            preview = preview_drafts(workspace, plan, Path.cwd())
            plan = narrowed(preview.plan, narrowing)
            preview = replace(
                preview, plan=plan, drafts={n: path for n, path in preview.drafts.items() if n in plan.issues}
            )
    if as_json:
        stdout().json((preview or plan).to_json())
    else:
        drafts = preview.drafts if preview else None
        show_plan(stdout(), plan, age, everything=everything, narrowing=narrowing, drafts=drafts)
        show_closable(stdout(), closable)
    warnings = [one for one in plan.warnings if one not in workspace.notices and not (as_json and one.issue)]
    show_warnings(warnings, everything=everything)
