"""The text of `plan`: the packages by status, each group in the plan's order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from dsh_plan.cli.console import Console, Span
from dsh_plan.cli.views.rows import (
    show_duplicates,
    show_header,
    show_more,
    show_narrowing,
    show_needs_human,
    show_notes,
    show_packages,
)
from dsh_plan.plan.diff import bare_places, list_places
from dsh_plan.plan.next import Narrowing, standing
from dsh_plan.plan.records import Changes, Plan
from dsh_plan.plan.wording import STATUS_WORDS
from dsh_plan.text.wording import count, listed

# By status: the heading, and how many packages a long plan shows.
_GROUPS = {
    "in_progress": ("In progress", 5),
    "done": ("Done, still open", 5),
    "ready": ("Ready", 10),
    "blocked": ("Blocked", 5),
}
_HUMANS_SHOWN = 5
_SHORT_PLAN = 25


def show_plan(
    console: Console,
    plan: Plan,
    age: float | None,
    *,
    everything: bool = False,
    narrowing: Narrowing | None = None,
    drafts: Mapping[int, str] | None = None,
) -> None:
    """`drafts` has the files that stand in the plan as issues."""
    show_header(console, plan.repo, replace(plan.summary, issues=plan.summary.issues - len(drafts or ())), age)
    narrowing = narrowing or Narrowing()
    show_narrowing(console, narrowing)
    if changes := _changes(plan.changes):
        console.paragraph(f"Since the last plan: {changes}.")
    for status, (title, most) in _GROUPS.items():
        packages = [package for package in plan.packages if package.status == status]
        shown = packages if everything or len(plan.packages) <= _SHORT_PLAN else packages[:most]
        if packages:
            console.heading(title, Span(f" ({count(len(packages), 'package')})", "dim"))
            show_packages(console, shown, plan.issues)
        show_more(console, len(packages) - len(shown), "more; `dsh-plan plan --all` shows them")
    show_duplicates(console, plan.warnings)
    show_needs_human(console, plan.needs_human, plan.cycles, plan.issues, None if everything else _HUMANS_SHOWN)
    if drafts or (drafts is not None and not narrowing.terms()):
        _show_drafts(console, plan, drafts)
    elif ready := plan.ready:
        show_notes(console, plan.notes)
        tied = standing(plan.rank_keys, [package.rank for package in ready]).tied
        tie = f", tied with {count(tied, 'other')}" if tied else ""
        alike = ", with the same filters," if narrowing.terms() else ""
        console.heading(f"Next: {ready[0].id}", tie, Span(f". `dsh-plan next`{alike} says why.", "dim"))
    elif plan.issues:
        console.heading("Nothing is ready.")
    elif narrowing.terms():
        console.heading("No open issue matches.")


def _show_drafts(console: Console, plan: Plan, drafts: Mapping[int, str]) -> None:
    if not drafts:
        console.heading("No drafts to place", ": the drafts setting covers none that is not filed yet.")
        return
    console.heading("Drafts", Span(" (the numbers are provisional, and nothing is stored)", "dim"))
    place_of, rows = bare_places(plan), []
    in_list = list_places(place_of)
    for issue, path in drafts.items():
        place = place_of[issue]
        where = ", in {} at place {:,} of {:,}".format(place.package, *in_list[issue]) if place.position else ""
        rows.append([Span(f"#{issue}", "cyan"), Span(path), Span(STATUS_WORDS[place.status] + where, "dim")])
    console.table(rows, stretch=1)


def _changes(changes: Changes) -> str:
    groups = {
        "new": [f"#{number}" for number in changes.new],
        "closed": [f"#{number}" for number in changes.closed],
        "moved": list(changes.reordered),
    }
    return "; ".join(f"{listed(names, most=5)} {what}" for what, names in groups.items() if names)
