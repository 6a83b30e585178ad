"""The text of `next`: what to do, why, and what comes after."""

from __future__ import annotations

from collections.abc import Iterable

from dsh_plan.cli.console import Console, Span
from dsh_plan.cli.views.rows import (
    number,
    show_duplicates,
    show_header,
    show_more,
    show_needs_human,
    show_notes,
    show_packages,
)
from dsh_plan.plan.keys import KEYS
from dsh_plan.plan.next import Next
from dsh_plan.plan.records import Package, PlannedIssue
from dsh_plan.plan.wording import effort, nothing_ready, pull_request_note, under_way, why_first
from dsh_plan.text.wording import count, listed

_SHOWN = 3


def show_next(console: Console, answer: Next, age: float | None) -> None:
    show_header(console, answer.repo, answer.summary, age)
    if answer.package:
        _show_package(console, answer, answer.package)
        if answer.in_progress:
            console.line()
            console.paragraph(Span(under_way(answer.in_progress, answer.issues), "dim"))
        _show_afterwards(console, answer, answer.package)
    else:
        _show_nothing_ready(console, answer)
    show_duplicates(console, answer.warnings)
    if answer.package or not answer.narrowing.terms() or answer.blocked:
        show_needs_human(console, answer.needs_human, answer.cycles, answer.issues, _SHOWN)
    keys = [KEYS[cut.key] for cut in answer.standing.cuts]
    if answer.standing.tied or (keys and not any(key.deliberate for key in keys)):
        show_notes(console, answer.notes)


def _show_package(console: Console, answer: Next, package: Package) -> None:
    issues = [answer.issues[own] for own in package.issues]
    size = effort(package, answer.issues)
    console.line()
    console.line(Span(f"Next: {package.id}", "bold green"), Span(f" ({size})" if size else "", "dim"))
    indent = max(len(number(issue).text) for issue in issues)
    for issue in issues:
        _show_issue(console, issue, indent)

    console.heading("Why")
    for sentence in why_first(package, answer.standing, narrowed=bool(answer.narrowing.terms())):
        console.paragraph(sentence, "  - ")

    console.heading("Start")
    console.line(f"  dsh-plan start {package.id}")
    if other := answer.goes_with:
        guess = f"#{other.issue} may go well with it: both are likely to change {other.path}. To take them together:"
        console.paragraph(Span(guess, "dim"), "  ")
        console.line(f"  {other.command}")


def _show_issue(console: Console, issue: PlannedIssue, indent: int) -> None:
    own, margin = number(issue), " " * (indent + 4)
    console.paragraph(Span(issue.title, "bold"), "  ", own, " " * (indent + 2 - len(own.text)))
    details = {
        "After": listed([str(blocker.ref) for blocker in issue.blocked_by]),
        "Files": listed(issue.files, most=4),
        "Done when": issue.acceptance,
        "See also": pull_request_note(issue),
    }
    for name, text in details.items():
        if text:
            console.paragraph(text, margin, Span(f"{name}: ", "dim"))
    console.line(margin, Span(issue.url, "dim"))


def _show_afterwards(console: Console, answer: Next, package: Package) -> None:
    if answer.opens:
        console.heading("Waiting for it")
        show_packages(console, answer.opens, answer.issues, after=package.issues)
        show_more(console, package.unblocks - len(answer.opens), "more, directly or in turn")
    if answer.related:
        console.heading("Related", Span(" (similar wording: worth a look first)", "dim"))
        console.table([[Span(f"#{one.issue}", "cyan"), one.title] for one in answer.related], stretch=1)
    if answer.then:
        console.heading("Also ready")
        show_packages(console, answer.then, answer.issues)
        show_more(console, answer.standing.among - 1 - len(answer.then))


def _show_nothing_ready(console: Console, answer: Next) -> None:
    summary, terms = answer.summary, answer.narrowing.terms()
    counts = summary.packages
    console.heading("Nothing is ready")
    if terms and summary.issues:
        wanted = answer.narrowing.words()
        others = f" Without that, {count(counts['ready'], 'package is', 'packages are')} ready."
        console.paragraph(f"No ready package has an issue with {wanted}.{others if counts['ready'] else ''}", "  ")
        if _is_held_by(answer.narrowing.assignee, answer.in_progress):
            console.paragraph("Work that is assigned only to others counts as in progress.", "  ")
    else:
        console.paragraph(nothing_ready(summary), "  ")
    if answer.in_progress:
        console.heading("In progress")
        show_packages(console, answer.in_progress[:_SHOWN], answer.issues)
        show_more(console, len(answer.in_progress) - _SHOWN)
    if answer.blocked:
        console.heading("Blocked")
        show_packages(console, answer.blocked, answer.issues)
        show_more(console, 0 if terms else counts["blocked"] - len(answer.blocked))


def _is_held_by(login: str | None, packages: Iterable[Package]) -> bool:
    reasons = filter(None, (package.reason("assigned") for package in packages))
    return (login or "").lower() in {name.lower() for reason in reasons for name in reason.facts["assignees"]}
