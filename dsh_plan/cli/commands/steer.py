"""The commands that change the plan on this machine, and what they print."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dsh_plan.cli import completing
from dsh_plan.cli.console import Console, Span, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.rows import number, show_more, show_warnings
from dsh_plan.plan.wording import STATUS_WORDS

if TYPE_CHECKING:
    from dsh_plan.plan.diff import Move
    from dsh_plan.workspace.changing import Outcome
    from dsh_plan.workspace.repo import Workspace


_SHOWN = 8

issues_argument = click.argument(
    "issues", metavar="ISSUE...", nargs=-1, required=True, shell_complete=completing.issues
)
package_argument = click.argument(
    "package", metavar="[PACKAGE|ISSUE]", required=False, shell_complete=completing.packages
)


def run_change(
    change: Callable[[Workspace], Outcome], repo: str | None, as_json: bool, offline: bool, refresh: bool
) -> None:
    """It syncs only if asked to, or if there is no plan to change yet."""
    from dsh_plan.workspace.stored_plan import collector_paused

    with opened(repo, offline=offline, refresh=refresh) as workspace:
        if refresh or not (offline or workspace.has_issues()):
            workspace.sync()
        # The plan is freed before the collector runs again, and so is never gone through.
        with collector_paused():
            outcome = change(workspace)
    if as_json:
        stdout().json(outcome.to_json())
    else:
        show_outcome(stdout(), outcome)
        show_warnings(outcome.warnings)


def show_outcome(console: Console, outcome: Outcome) -> None:
    console.paragraph(outcome.message)
    shown = [(outcome.issues[move.issue], move) for move in outcome.moves[:_SHOWN]]
    console.table([[number(issue), issue.title, Span(_how(move), "dim")] for issue, move in shown], stretch=1)
    show_more(console, len(outcome.moves) - len(shown))
    if not outcome.moves:
        console.line(Span("  Nothing moved.", "dim"))
    if outcome.next == outcome.was_next:
        console.line(f"Next is still {outcome.next}." if outcome.next else "Nothing is ready.")
    else:
        console.line(Span(f"Next is now {outcome.next}." if outcome.next else "Nothing is ready now.", "bold"))


def _how(move: Move) -> str:
    old, new = move.before, move.after
    words = [f"now {STATUS_WORDS[new.status]}"] if old.status != new.status else []
    if new.package and old.package != new.package:
        words.append(f"in {new.package}")
    before, after = move.listed
    if old.status == new.status and before != after:
        words.append(f"{'up' if after < before else 'down'} from place {before:,} to {after:,}")
    return ", ".join(words) or f"still {STATUS_WORDS[new.status]}, at place {after:,}"


@click.command("pin")
@issues_argument
@reading_options
def pin(issues: tuple[str, ...], **shared: Any) -> None:
    """Put issues first, with all that they wait for.

    An ISSUE is 12, '#12' or its URL. It holds on this machine, until `dsh-plan clear`.
    """
    run_change(lambda workspace: workspace.pin(*issues), **shared)


@click.command("defer")
@issues_argument
@click.option("--until", metavar="YYYY-MM-DD", help="Offer them to nobody before this day.")
@reading_options
def defer(issues: tuple[str, ...], until: str | None, **shared: Any) -> None:
    """Put issues last.

    It holds on this machine, until `dsh-plan clear`.
    """
    run_change(lambda workspace: workspace.defer(*issues, until=until), **shared)


@click.command("clear")
@issues_argument
@click.option("--grouping", is_flag=True, help="Undo `group` and `ungroup` for them too.")
@reading_options
def clear(issues: tuple[str, ...], grouping: bool, **shared: Any) -> None:
    """Take back a pin or a deferral."""
    run_change(lambda workspace: workspace.clear(*issues, grouping=grouping), **shared)


@click.command("depend")
@click.argument("issue", shell_complete=completing.issues)
@click.option(
    "--on",
    metavar="ISSUE",
    multiple=True,
    required=True,
    shell_complete=completing.issues,
    help="The blocker. Repeatable.",
)
@click.option("--remove", is_flag=True, help="Lift the dependency, wherever it came from.")
@reading_options
def depend(issue: str, on: tuple[str, ...], remove: bool, **shared: Any) -> None:
    """Make an issue wait for another, or lift a dependency.

    It holds on this machine only.
    """
    run_change(lambda workspace: workspace.depend(issue, *on, remove=remove), **shared)


@click.command("group")
@issues_argument
@reading_options
def group(issues: tuple[str, ...], **shared: Any) -> None:
    """Put issues in one package, whatever their files and size.

    It refuses if that would make one of them wait longer. `dsh-plan clear --grouping` undoes it.
    """
    run_change(lambda workspace: workspace.group(*issues), **shared)


@click.command("ungroup")
@issues_argument
@reading_options
def ungroup(issues: tuple[str, ...], **shared: Any) -> None:
    """Keep an issue in a package of its own.

    `dsh-plan clear --grouping` undoes it.
    """
    run_change(lambda workspace: workspace.ungroup(*issues), **shared)


@click.command("feedback")
@click.argument("question")
@issues_argument
@click.option("--answer", metavar="VALUE", help="The right answer.")
@click.option("--remove", is_flag=True, help="Take your answer back.")
@reading_options
def feedback(question: str, issues: tuple[str, ...], answer: str | None, remove: bool, **shared: Any) -> None:
    """Correct a judgment of the decision model.

    The plan goes by your answer from then on. `dsh-plan why` shows an issue's judgments.

    \b
    size N               S, M or L
    importance N         low, medium or high
    actionable N         yes or no
    merge N M            yes or no
    direction N M        the issue that goes first, or none
    still_blocked N M    yes or no: whether N still waits for M
    """
    if remove == (answer is not None):
        raise click.UsageError("Give either --answer VALUE or --remove.")
    run_change(lambda workspace: workspace.feedback(question, *issues, answer=answer), **shared)


@click.command("done")
@package_argument
@click.option(
    "--only",
    metavar="ISSUE",
    multiple=True,
    shell_complete=completing.issues,
    help="Mark just this issue, and leave the rest of its package to do. Repeatable.",
)
@reading_options
def done(package: str | None, only: tuple[str, ...], **shared: Any) -> None:
    """Mark a package finished.

    By default, the package of the current branch. What waits for it goes on waiting until its issues are closed.
    """
    run_change(lambda workspace: workspace.done(package, only=only), **shared)


@click.command("stop")
@package_argument
@reading_options
def stop(package: str | None, **shared: Any) -> None:
    """Give back a package that was started or marked done.

    By default, the package of the current branch. Its branch and worktree are kept.
    """
    run_change(lambda workspace: workspace.stop(package), **shared)
