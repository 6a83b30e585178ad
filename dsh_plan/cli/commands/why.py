from __future__ import annotations

import click

from dsh_plan.backlog import Judgment
from dsh_plan.cli import completing
from dsh_plan.cli.cells import cut, safe
from dsh_plan.cli.console import Console, Span, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.rows import number, show_more, show_needs_human, show_warnings
from dsh_plan.model import LEVELS, Ref
from dsh_plan.plan.records import Blocker, Package
from dsh_plan.plan.why import Why
from dsh_plan.plan.wording import (
    STATUS_WORDS,
    STEPS_SHOWN,
    ignored_notes,
    origin,
    package_note,
    reasons,
    where_to_begin,
    whole_origin,
)
from dsh_plan.text.wording import listed

_WAITERS_SHOWN = 5
# By kind of question: each answer as a statement, in which 0 and 1 are the issues, and `other` is a blocker.
_STATEMENTS = {
    "size": {size: f"Its size is {size}" for size in "SML"},
    "actionable": {"yes": "It says enough to act on", "no": "It is too unclear to act on"},
    "importance": {level: f"Its importance is {level}" for level in LEVELS},
    "merge": {"yes": "#{0} and #{1} belong in one pull request", "no": "#{0} and #{1} are separate work"},
    "direction": {
        "a-first": "#{0} is better done before #{1}",
        "b-first": "#{1} is better done before #{0}",
        "none": "#{0} and #{1} have no clear order",
    },
    "still_blocked": {"yes": "It still waits for #{other}", "no": "It no longer waits for #{other}"},
}


@click.command("why")
@click.argument("issue", shell_complete=completing.issues)
@reading_options
@click.option("-a", "--all", "everything", is_flag=True, help="Show all of a long chain.")
def command(issue: str, repo: str | None, as_json: bool, offline: bool, refresh: bool, everything: bool) -> None:
    """Say why an issue stands where it does.

    It quotes the sentence or link behind each dependency.
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        why = workspace.why(issue, offline=offline, refresh=refresh)
    if as_json:
        stdout().json(why.to_json())
    else:
        show_why(stdout(), why, everything=everything)
    show_warnings([warning for warning in why.warnings if warning not in workspace.notices])


def show_why(console: Console, why: Why, *, everything: bool) -> None:
    issue = why.issue
    console.paragraph(Span(issue.title, "bold"), number(issue), " ")
    console.line(Span(issue.url, "dim"))
    if why.package:
        _show_place(console, why, why.package)
    if why.needs_human:
        row = why.needs_human
        show_needs_human(console, [row], [why.cycle] if why.cycle else [], why.issues, None if everything else 1)
        for sentence in ignored_notes(issue):
            console.paragraph(sentence, "  - ")
    if issue.named_by:
        console.heading("Pull requests that name it")
        console.table(
            [[f"#{one.number}", one.title, Span("merged" if one.merged else "open", "dim")] for one in issue.named_by],
            1,
        )
    if why.chain:
        _show_chain(console, why, None if everything else STEPS_SHOWN)
    if why.lifted:
        console.heading("Lifted on this machine")
        restore = f"dsh-plan depend {issue.number} --on {_argument(why.lifted[0])}"
        console.paragraph(f"It does not wait for {listed([str(ref) for ref in why.lifted])}. To undo: {restore}", "  ")
    if why.waiting:
        console.heading("Waiting for it")
        shown = why.waiting[: None if everything else _WAITERS_SHOWN]
        console.table([[number(why.issues[n]), why.issues[n].title, Span(origin(one), "dim")] for n, one in shown], 1)
        show_more(console, len(why.waiting) - len(shown), "more; --all shows them")
    if why.judgments:
        console.heading("Judgments")
        console.table([[one.question, _statement(one), Span(_evidence(one), "dim")] for one in why.judgments], 1)
        first = why.judgments[0]
        correct = f"dsh-plan feedback {first.question} {' '.join(map(str, first.issues))} --answer VALUE"
        console.line(Span("If one is wrong, correct it, as in: ", "dim"), correct)


def _statement(judgment: Judgment) -> str:
    return _STATEMENTS[judgment.kind][judgment.answer].format(
        *judgment.issues, other=judgment.question.rpartition("_")[2]
    )


def _evidence(judgment: Judgment) -> str:
    value, choice = judgment.recorded.value, judgment.recorded.choice
    said = f"score {value:.2f} of 2" if "score" in judgment.evidence() else f"p({choice or 'yes'}) = {value:.2f}"
    return f"your answer; the model gave {said}" if judgment.corrected else said


def _show_place(console: Console, why: Why, package: Package) -> None:
    status = "the next package" if why.standing else STATUS_WORDS[package.status]
    console.heading(f"{package.id} is {status}", ", at place {:,} of {:,}".format(*why.listed) if why.listed else "")
    sentences = []
    if package.status in ("in_progress", "done") or package.reason("deferred-until"):
        note = package_note(package, why.issues)
        sentences.append(f"{note[0].upper()}{note[1:]}.")
    elif package.reason("blockers-unread"):
        sentences.append("Some of its blockers are not known.")
    for sentence in (*sentences, *reasons(why)):
        console.paragraph(sentence, "  - ")


def _show_chain(console: Console, why: Why, most: int | None) -> None:
    console.heading("What it waits for")
    shown = why.chain[:most]
    for waiter, blocker in shown:
        lead = f"  #{waiter} waits for {blocker.ref}"
        console.line(
            Span(lead, "cyan"), "  ", cut(safe(_described(why, blocker)), max(20, console.width - len(lead) - 2))
        )
        link = f" at {why.issue.url.rpartition('/')[0]}/{blocker.via or waiter}" if blocker.source != "local" else ""
        console.paragraph(whole_origin(blocker) + link, "    ")
    show_more(console, len(why.chain) - len(shown), "more; --all shows them")
    console.line()
    for sentence in where_to_begin([why.issue.number], why.chain, why.issues, why.places):
        console.paragraph(sentence)
    # A sentence is the likeliest source to have been misread.
    waiter, blocker = next((step for step in shown if step[1].source == "text"), shown[0])
    lift = f"dsh-plan depend {waiter} --on {_argument(blocker.ref)} --remove"
    console.line(Span("If one is wrong, lift it, as in: ", "dim"), lift)


def _described(why: Why, blocker: Blocker) -> str:
    if blocker.ref.repo or blocker.ref.number not in why.issues:
        return (
            "(another repo)" if blocker.ref.repo else "(a pull request)" if blocker.is_pull_request else "(not fetched)"
        )
    return f"({STATUS_WORDS[why.places[blocker.ref.number].status]}) {why.issues[blocker.ref.number].title}"


def _argument(ref: Ref) -> str:
    """With no leading `#`, which a shell would take for a comment."""
    return str(ref).removeprefix("#")
