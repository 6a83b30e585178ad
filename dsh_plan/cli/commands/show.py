from __future__ import annotations

from collections.abc import Iterator

import click

from dsh_plan.cli import completing
from dsh_plan.cli.cells import safe, wrapped
from dsh_plan.cli.console import Cell, Console, Span, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.rows import number, show_more, show_packages, show_warnings, stated_size
from dsh_plan.plan.records import Blocker
from dsh_plan.plan.wording import REMEDIES, STATUS_WORDS, held_up, origin, package_note, trouble
from dsh_plan.text.wording import count, listed
from dsh_plan.workspace.details import IssueDetails, Post, by_worth, pull_state
from dsh_plan.workspace.showing import Shown

# What one screen has room for. A package's issues share the first two.
_BODY_LINES, _COMMENTS, _COMMENT_LINES, _ROWS = 14, 3, 4, 5
_MORE = "--all shows them"
# Before each line of an issue's text, so that none can pass for ours.
_MARGIN = "  | "


@click.command("show")
@click.argument("name", metavar="[ISSUE|PACKAGE]", required=False, shell_complete=completing.issues)
@reading_options
@click.option("-a", "--all", "everything", is_flag=True, help="Show the whole text and every comment.")
@click.option("--brief", is_flag=True, help="Print the package's brief, as `start` does.")
def command(
    name: str | None, repo: str | None, as_json: bool, offline: bool, refresh: bool, everything: bool, brief: bool
) -> None:
    """Show an issue or a package, with its thread and likely files.

    By default, the package of the current branch.
    """
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        shown = workspace.show(name, offline=offline, refresh=refresh)
    if as_json:
        stdout().json(shown.to_json())
    elif brief:
        stdout().text(shown.brief)
    else:
        _show(stdout(), shown, everything)
    show_warnings([warning for warning in shown.warnings if warning not in workspace.notices])


def _show(console: Console, shown: Shown, everything: bool) -> None:
    _show_status(console, shown)
    for details in shown.details:
        _show_issue(console, details, None if everything else len(shown.details))
        _show_links(console, shown, details, None if everything else _ROWS)
    if shown.package and shown.waiting:
        console.heading("Waiting for it")
        show_packages(console, shown.waiting, shown.issues, after=shown.package.issues)
        show_more(console, shown.package.unblocks - len(shown.waiting), "more, directly or in turn")
    if shown.related:
        console.heading("Related", Span(" (similar wording)", "dim"))
        console.table([[Span(f"#{one.issue}", "cyan"), one.title] for one in shown.related], stretch=1)
    if shown.likely_files:
        console.heading("Likely files", Span(" (guesses from the code and its history)", "dim"))
        for file in shown.likely_files:
            # Not a table, which would cut the path.
            console.line("  ", file.path, "  ", Span(file.reason, "dim"))
    if shown.package and shown.status == "ready":
        console.heading("Start")
        console.line(f"  dsh-plan start {shown.package.id}")
    elif shown.package and shown.package.reason("started"):
        console.heading("Its brief")
        console.line(f"  dsh-plan show {shown.package.id} --brief")


def _show_status(console: Console, shown: Shown) -> None:
    if package := shown.package:
        claim = package.reason("started") or package.reason("marked-done")
        branch = f", on {claim.facts['branch']}" if claim and "branch" in claim.facts else ""
        note = package_note(package, shown.issues) + branch
        console.line(Span(f"{package.id} is {STATUS_WORDS[package.status]}", "bold"), f": {note}" if note else "")
        if shown.issue and (others := [f"#{own}" for own in package.issues if own != shown.issue]):
            console.line(f"#{shown.issue} goes with {listed(others, most=_ROWS)}.")
    elif row := shown.needs_human:
        cycles = {shown.cycle.issues[0]: shown.cycle} if shown.cycle else {}
        console.line(Span(f"#{row.issue} needs a human", "bold"), f": {trouble(row, cycles)}{held_up(row)}")
        console.paragraph(Span(REMEDIES.get(row.reason, f"`dsh-plan why {row.issue}` says more."), "dim"))


def _show_issue(console: Console, details: IssueDetails, shared_by: int | None) -> None:
    issue, thread = details.issue, details.thread
    console.line()
    console.paragraph(Span(issue.title, "bold"), number(issue), " ")
    console.line("  ", Span(issue.url, "dim"))
    facts = {
        "Author": details.body.author,
        "Labels": ", ".join(issue.labels),
        "Size": stated_size(issue),
        "Milestone": issue.milestone,
        "Assigned to": listed(issue.assignees),
        **details.block_facts(),
    }
    for name, text in facts.items():
        if text:
            console.paragraph(text, "  ", Span(f"{name}: ", "dim"))
    _show_text(console, details.body, shared_by and max(_COMMENT_LINES, _BODY_LINES // shared_by))
    worth = by_worth(thread)[: shared_by and max(1, _COMMENTS // shared_by)]
    if posts := [thread[at] for at in sorted(worth) if thread[at].text]:
        console.heading(f"Comments on #{issue.number}")
    for post in posts:
        console.line("  ", post.author, Span(f", {post.created_at[:10]}", "dim", post.url))
        _show_text(console, post, shared_by and _COMMENT_LINES)
    if rest := len(thread) - len(worth):
        console.line(Span(f"  and {count(rest, 'more comment')}; {_MORE}", "dim"))


def _show_text(console: Console, post: Post, most: int | None) -> None:
    lines = kept = list(_lines(console, post.text.splitlines()))
    # A note in place of one line would save no room.
    if most and len(lines) > most + 1:
        lines = [line for line in lines if line.strip()]
        # A reply's own words matter more than those that it quotes.
        own = [line for line in post.text.splitlines() if line.strip() and not line.startswith(">")]
        kept = (list(_lines(console, own)) or lines)[:most]
    for line in kept:
        console.line(Span(_MARGIN, "dim"), line)
    if rest := len(lines) - len(kept):
        console.line(Span(f"  and {count(rest, 'more line')}; {_MORE}", "dim"))


def _lines(console: Console, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield from wrapped(safe(line.expandtabs(4)), console.width - len(_MARGIN))


def _show_links(console: Console, shown: Shown, details: IssueDetails, most: int | None) -> None:
    issue = details.issue
    if issue.blocked_by:
        console.heading(f"#{issue.number} waits for")
        console.table([_blocker_row(shown, blocker) for blocker in issue.blocked_by[:most]], stretch=2)
        show_more(console, len(issue.blocked_by[most:]) if most else 0, f"more; {_MORE}")
    if pulls := details.pull_requests:
        console.heading(f"Pull requests for #{issue.number}")
        console.table(
            [[Span(f"#{one.number}", "cyan"), one.title, Span(pull_state(one), "dim")] for one in pulls[:most]], 1
        )
        show_more(console, len(pulls[most:]) if most else 0, f"more; {_MORE}")


def _blocker_row(shown: Shown, blocker: Blocker) -> list[Cell]:
    known = None if blocker.ref.repo else shown.issues.get(blocker.ref.number)
    status = STATUS_WORDS[shown.places[known.number].status] if known else "pull request" * blocker.is_pull_request
    return [Span(str(blocker.ref), "cyan"), status, known.title if known else "", Span(origin(blocker), "dim")]
