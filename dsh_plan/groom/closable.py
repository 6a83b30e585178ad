"""How many issues may be closable, at little cost: what the plan shows, and what `groom` last found beyond that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dsh_plan.errors import StoreError
from dsh_plan.groom.findings import Lead, closing, dismissals
from dsh_plan.groom.neglect import IDLE_DAYS, neglected
from dsh_plan.plan.records import Plan
from dsh_plan.plan.wording import done_evidence
from dsh_plan.planner.facts import days_before
from dsh_plan.store.database import StoreDamaged
from dsh_plan.store.quiet import read_quiet
from dsh_plan.text.wording import listed
from dsh_plan.workspace.context import Context, operation
from dsh_plan.workspace.repo import Workspace

_KEY = "closable"


def leads_of_plan(context: Context, plan: Plan) -> Iterator[Lead]:
    """Those that take no search and no git."""
    for row in sorted(plan.needs_human, key=lambda row: (not row.pull_requests, row.issue)):
        if row.reason == "probably-done":
            pulls = listed([f"#{number}" for number in row.pull_requests])
            action = closing(f"Done in {pulls}." if pulls else "All its parts are closed.", "completed")
            yield Lead("probably-done", row.issue, done_evidence(row), pulls or f"{row.parts} parts", action)
    with context.database.reading():
        quiet = read_quiet(context.database, days_before(plan.synced_until, IDLE_DAYS))
    yield from neglected(plan, context.state.overrides, quiet)


def note_closable(context: Context, leads: Iterable[Lead], spared: Iterable[int]) -> None:
    """Keep the `leads` that took a search, and the issues that it `spared`. Only the count suffers if that fails."""
    noted = {"leads": [(one.issue, one.kind, one.basis) for one in leads if one.closes], "spared": sorted(spared)}
    try:
        with context.database.writing(derived=True):
            context.database.set(_KEY, noted)
    except StoreDamaged:
        raise
    except StoreError:
        return


@operation
def count_closable(workspace: Workspace, plan: Plan) -> int:
    """`plan` is the whole plan."""
    context = workspace.context
    with context.database.reading():
        noted = context.database.get(_KEY, {})
    spared = set(noted.get("spared", ()))
    leads = (one for one in leads_of_plan(context, plan) if one.closes)
    found = {(one.issue, one.kind, one.basis) for one in leads if one.kind != "stale" or one.issue not in spared}
    found.update(map(tuple, noted.get("leads", ())))
    return len({number for number, _, _ in found - dismissals(context.state.overrides.rulings)} & plan.issues.keys())
