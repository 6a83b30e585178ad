"""Replays as tables: a column for each threshold, and a line for each kind of error."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from dsh_plan.calibrate.search import GRID, Row, SearchReplay
from dsh_plan.calibrate.thresholds import JudgmentReplay, Sweep, TierReplay
from dsh_plan.cli.console import Console, Span
from dsh_plan.text.wording import count

NO_JUDGMENTS = (
    "No judgment has a known answer yet. Switch on a decision model and run `dsh-plan sync`; then record right answers,"
    " as in `dsh-plan feedback size 12 --answer L`. Record those that the model got right too."
)
NO_TIERS = (
    "No triage has a known tier yet. Run `dsh-plan triage 12`, and once you know how hard the issue was,"
    " `dsh-plan triage 12 --set L`. Set the tiers that were right too."
)
NO_CASES = 'The file has no cases yet. Add one with `dsh-plan similar TEXT --capture FILE`, and fill in its "relevant".'

_SWEEP_KEY = (
    "missed: the outcome was right, and the threshold does not give it. false alarm: it was wrong, and the threshold"
    " gives it. If you record only mistakes, `now` looks worse than it is. No setting was changed."
)
_SEARCH_KEY = (
    "lost: withheld, though a result was relevant. noise: shown, though nothing was relevant. undecidable: a needed"
    " score is missing, so the results are kept. Choose on dev, and look at holdout only to check the choice."
)
_POLICIES = {
    "baseline": "never withholds",
    "no-signal": "withholds if there is no keyword hit and the similarity is below the threshold",
    "top-score": "withholds if the best score is below the threshold",
    "flag": "never withholds, but flags if the best score is below the threshold",
    "gap": "withholds if the best score leads by less than the threshold",
}
_FEW = 30


def show_judgments(console: Console, replay: JudgmentReplay) -> None:
    if not replay.sweeps:
        console.paragraph(NO_JUDGMENTS)
        return
    console.line(Span(count(replay.cases, "judgment"), "bold"), " with a known answer")
    for _, sweeps in groupby(replay.sweeps, lambda one: one.grid):
        console.line()
        _show_sweeps(console, list(sweeps))
    _show_key(console, _SWEEP_KEY, min(one.positives + one.negatives for one in replay.sweeps))


def show_tiers(console: Console, replay: TierReplay) -> None:
    for at, group in enumerate(replay.groups):
        tally = (
            f"{count(group.cases, 'issue')}; {group.right} right, {group.too_low} too low, {group.too_high} too high"
        )
        if at:
            console.line()
        console.line(Span(f"{group.stage}, scored by the {group.source}", "bold"), f": {tally}")
        _show_sweeps(console, group.sweeps)
    if replay.groups:
        _show_key(console, _SWEEP_KEY, min(group.cases for group in replay.groups))
    if replay.skipped:
        left_out = f"Left out: {count(replay.skipped, 'record')} without the scores that {replay.criteria_file} needs."
        console.paragraph(f"{left_out} Give the same --criteria as to triage.")
    elif not replay.groups:
        console.paragraph(NO_TIERS)


def show_search(console: Console, replay: SearchReplay) -> None:
    if not replay.rows:
        console.paragraph(NO_CASES)
        return
    for at, (_, rows) in enumerate(groupby(replay.rows, lambda row: row.split)):
        if at:
            console.line()
        _show_split(console, list(rows))
    if any(row.unjudged for row in replay.rows):
        console.line()
        console.paragraph('To judge a case, set its "relevant" to the issues that answer it, as in [12], or to [].')
    if judged := [row.answerable + row.unanswerable for row in replay.rows if row.answerable or row.unanswerable]:
        _show_key(console, _SEARCH_KEY, min(judged))


def _show_split(console: Console, rows: list[Row]) -> None:
    first = rows[0]
    kinds = {
        "answerable": first.answerable,
        "unanswerable": first.unanswerable,
        "whose results lack the relevant issue": first.unretrieved,
        "unjudged": first.unjudged,
    }
    tally = ", ".join(f"{number} {kind}" for kind, number in kinds.items() if number)
    console.line(Span(first.split, "bold"), f": {count(first.cases, 'case')}; {tally}")
    if not first.answerable and not first.unanswerable:
        return
    lines: list[Span | list[str]] = [["threshold", "of", *_numbers(GRID)]]
    for policy, group in groupby(rows, lambda row: row.policy):
        own = list(group)
        doubt = f" ({own[0].undecidable} undecidable)" if own[0].undecidable else ""
        lines.append(Span(f"{policy}: {_POLICIES[policy]}{doubt}"))
        lines.append(_errors("lost", first.answerable, [row.lost for row in own]))
        lines.append(_errors("noise", first.unanswerable, [row.noise for row in own]))
        if policy == "flag":
            lines.append(_errors("flagged", first.cases, [row.flagged for row in own]))
    _show_grid(console, lines)


def _show_sweeps(console: Console, sweeps: Sequence[Sweep]) -> None:
    lines: list[Span | list[str]] = [["threshold", "of", "now", *_numbers(sweeps[0].grid)]]
    for one in sweeps:
        columns = (one.current, *one.grid)
        lines.append(Span(f"{one.outcome}: {one.question} {one.comparison} {one.current:g}"))
        lines.append(_errors("missed", one.positives, [one.missed[threshold] for threshold in columns]))
        lines.append(_errors("false alarm", one.negatives, [one.false_alarms[threshold] for threshold in columns]))
    _show_grid(console, lines)


def _show_grid(console: Console, lines: list[Span | list[str]]) -> None:
    """The first line heads the columns, and a span is a caption. Numbers are never cut to fit."""
    rows = [line for line in lines if isinstance(line, list)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for at, line in enumerate(lines):
        if isinstance(line, Span):
            console.line("  ", Span(line.text, "cyan"))
        else:
            cells = [line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]
            console.line("  ", Span("  ".join(cells), "" if at else "dim"))


def _show_key(console: Console, key: str, fewest: int) -> None:
    console.line()
    console.paragraph(Span(key, "dim"))
    if fewest < _FEW:
        console.paragraph(Span(f"Where there are fewer than {_FEW} cases, a difference may well be chance.", "dim"))


def _errors(name: str, chances: int, counts: list[int]) -> list[str]:
    """With no chance of an error, a row of zeros would look like a good result."""
    return [f"  {name}", str(chances), *(str(number) if chances else "-" for number in counts)]


def _numbers(values: Iterable[float]) -> list[str]:
    return [f"{value:g}" for value in values]
