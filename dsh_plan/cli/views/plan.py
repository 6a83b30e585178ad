"""The text of `plan`: the packages by status, each group in the plan's order."""

from __future__ import annotations

from dsh_plan.cli.console import Console, Span
from dsh_plan.cli.views.humans import show_needs_human
from dsh_plan.cli.views.rows import show_header, show_more, show_notes, show_packages
from dsh_plan.planner.choice import standing
from dsh_plan.planner.records import Changes, Plan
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


def show_plan(console: Console, plan: Plan, age: float | None, *, everything: bool = False) -> None:
    show_header(console, plan.repo, plan.summary, age)
    if changes := _changes(plan.changes):
        console.paragraph(f"Since the last plan: {changes}.")
    for status, (title, most) in _GROUPS.items():
        packages = [package for package in plan.packages if package.status == status]
        shown = packages if everything or len(plan.packages) <= _SHORT_PLAN else packages[:most]
        if packages:
            console.heading(title, Span(f" ({count(len(packages), 'package')})", "dim"))
            show_packages(console, shown, plan.issues)
        show_more(console, len(packages) - len(shown), "more; `dsh-plan plan --all` shows them")
    show_needs_human(console, plan.needs_human, plan.cycles, plan.issues, None if everything else _HUMANS_SHOWN)
    if ready := plan.ready:
        show_notes(console, plan.notes)
        tied = standing(plan.rank_keys, [package.rank for package in ready]).tied
        tie = f", tied with {count(tied, 'other')}" if tied else ""
        console.heading(f"Next: {ready[0].id}", tie, Span(". `dsh-plan next` says why.", "dim"))
    elif plan.issues:
        console.heading("Nothing is ready.")


def _changes(changes: Changes) -> str:
    groups = {
        "new": [f"#{number}" for number in changes.new],
        "closed": [f"#{number}" for number in changes.closed],
        "moved": list(changes.reordered),
    }
    return "; ".join(f"{listed(names, most=5)} {what}" for what, names in groups.items() if names)
