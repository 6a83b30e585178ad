from __future__ import annotations

import sys
from dataclasses import replace

import click

from dsh_plan.cli.console import ProgressBar, show_document, stderr, stdout
from dsh_plan.cli.options import opened, reading_options
from dsh_plan.cli.views.groom import review, show_grooming, show_next_step
from dsh_plan.cli.views.rows import show_warnings
from dsh_plan.groom.findings import KINDS
from dsh_plan.text.wording import count, listed

# Each flag that takes issues, with the ruling that it makes and the word for that.
_RULINGS = {"--accept": (True, "Accepted"), "--dismiss": (False, "Dismissed"), "--undo": (None, "Took back")}


class _IssueLists(click.Command):
    """Lets `--accept 1 2 --dismiss 3` stand for `--accept 1 --accept 2 --dismiss 3`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words, flag = list[str](), None
        for word in args:
            if word.startswith("-"):
                flag = name if (name := word.partition("=")[0]) in _RULINGS else None
                words.append(word)
            elif flag:
                for one in word.replace(",", " ").split() or [word]:
                    words += [one] if words[-1] == flag else [flag, one]
            else:
                words.append(word)
        return super().parse_args(ctx, words)


@click.command("groom", cls=_IssueLists)
@reading_options
@click.option(
    "--kind",
    "kinds",
    metavar="KIND",
    type=click.Choice(list(KINDS)),
    multiple=True,
    help=f"Only findings of this kind: {listed(list(KINDS), 'or')}. Repeatable.",
)
@click.option("-a", "--all", "everything", is_flag=True, help="Show all of a long list, not only the top of each kind.")
@click.option("--review", "reviewing", is_flag=True, help="Go through the findings, with one key for each.")
@click.option("--accept", metavar="ISSUE...", multiple=True, help="Have the script settle these findings.")
@click.option("--dismiss", metavar="ISSUE...", multiple=True, help="Hide these findings until their evidence changes.")
@click.option("--undo", metavar="ISSUE...", multiple=True, help="Take back --accept or --dismiss.")
@click.option("--script", is_flag=True, help="Print a shell script that settles the accepted findings with gh.")
def command(
    repo: str | None,
    as_json: bool,
    offline: bool,
    refresh: bool,
    kinds: tuple[str, ...],
    everything: bool,
    reviewing: bool,
    script: bool,
    **named: tuple[str, ...],
) -> None:
    """List the issues that could be closed or put right, with the evidence.

    It closes nothing itself. Accept the findings that are right, and run the script that --script prints.
    """
    from dsh_plan.groom.grooming import groom, rule, rule_on
    from dsh_plan.groom.script import write_groom_script

    if as_json + script + reviewing > 1:
        raise click.UsageError("--json, --script and --review each take the output. Give one of them.")
    if reviewing and not (sys.stdin and sys.stdin.isatty() and sys.stdout and sys.stdout.isatty()):
        raise click.UsageError("--review needs a terminal. From a script, use --accept and --dismiss.")
    with opened(repo, offline=offline, refresh=refresh) as workspace:
        grooming = groom(workspace, offline=offline, refresh=refresh)
        if isinstance(bar := workspace.context.progress, ProgressBar):
            bar.clear()
        asked = {flag: sorted({*map(workspace.issue_number, named[flag[2:]])}) for flag in _RULINGS if named[flag[2:]]}
        numbers = [number for own in asked.values() for number in own]
        if len(set(numbers)) < len(numbers):
            raise click.UsageError(f"#{max(numbers, key=numbers.count)} is named for two rulings. Choose one.")
        grooming.narrowed(kinds).pick(numbers)
        for flag, own in asked.items():
            grooming = rule_on(workspace, grooming, own, _RULINGS[flag][0])
            what = "the ruling on " if flag == "--undo" else ""
            console = stderr() if as_json or script else stdout()
            console.paragraph(f"{_RULINGS[flag][1]} {what}{listed([f'#{number}' for number in own], most=8)}.")
        grooming = grooming.narrowed(kinds)
        if reviewing:
            grooming = review(stdout(), grooming, lambda finding, accepted: rule(workspace, [finding], accepted))
        age = workspace.age()
    if as_json:
        stdout().json(grooming.to_json())
    elif script:
        show_document(write_groom_script(grooming))
        live = sum(finding.accepted for finding in grooming.findings)
        stderr().line(f"The script settles {live:,} of {count(len(grooming.findings), 'finding')}: those accepted.")
    elif reviewing or asked:
        show_next_step(stdout(), replace(grooming, notes=()))
    else:
        show_grooming(stdout(), grooming, age, everything=everything)
    show_warnings(grooming.warnings)
