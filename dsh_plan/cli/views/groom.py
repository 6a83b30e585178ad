"""The text of `groom`, and its review of one finding at a time."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from dsh_plan.cli.console import Console, Span
from dsh_plan.cli.views.rows import show_more, show_notes, synced
from dsh_plan.groom.findings import KINDS, GroomFinding, Grooming
from dsh_plan.programs import open_browser
from dsh_plan.text.wording import count

_SHOWN_OF_A_KIND, _SHORT_LIST = 5, 15
_KEYS = "[a]ccept  [s]kip  [d]ismiss  [o]pen  [b]ack  [q]uit"
_ANSWERS = {"a": (True, "accepted"), "d": (False, "dismissed"), "s": (None, "skipped")}
_SAME_KEYS = {" ": "s", "\x1b": "q", "\x04": "q"}
# An arrow sends several characters, and the last of them is a letter.
_KEY = re.compile(r"\x1b(?:\[[0-?]*.|O?.)?|.", re.DOTALL)


def show_grooming(console: Console, grooming: Grooming, age: float | None, *, everything: bool = False) -> None:
    findings = grooming.findings
    found = count(len(findings), "finding") if findings else "nothing to groom"
    console.line(Span(grooming.repo.slug, "bold"), f": {found}", Span(f", {synced(age)}", "dim"))
    for kind, title in KINDS.items():
        if own := [finding for finding in findings if finding.kind == kind]:
            console.heading(title, Span(f" ({len(own):,}, --kind {kind})", "dim"))
            shown = own if everything or len(findings) <= _SHORT_LIST else own[:_SHOWN_OF_A_KIND]
            for finding in shown:
                _show_finding(console, finding)
            show_more(console, len(own) - len(shown), "more; `dsh-plan groom --all` shows them")
    show_next_step(console, grooming)


def show_next_step(console: Console, grooming: Grooming) -> None:
    accepted = sum(finding.accepted for finding in grooming.findings)
    left, dismissed = len(grooming.findings) - accepted, len(grooming.dismissed)
    show_notes(console, grooming.notes)
    if left or accepted or dismissed:
        console.line()
    if dismissed:
        console.paragraph(Span(f"{dismissed:,} dismissed: `dsh-plan groom --undo ISSUE` brings one back.", "dim"))
    if left:
        console.paragraph(f"{left:,} to decide: `dsh-plan groom --review`, or --accept and --dismiss.")
    if accepted:
        console.paragraph(f"{accepted:,} accepted: `dsh-plan groom --script > groom.sh`, read it, and `sh groom.sh`.")


def show_closable(console: Console, closable: int) -> None:
    if closable:
        console.line(f"{count(closable, 'issue')} may be closable: `dsh-plan groom`")


def review(console: Console, grooming: Grooming, keep: Callable[[GroomFinding, bool | None], None]) -> Grooming:
    """Each answer is kept at once, so that leaving halfway loses none."""
    waiting, at = [finding for finding in grooming.findings if not finding.accepted], 0
    answers: dict[int, bool | None] = {}
    if not waiting:
        console.line("There is nothing to decide.")
    with _keys() as keys:
        while at < len(waiting):
            finding = waiting[at]
            console.heading(KINDS[finding.kind], Span(f" ({at + 1:,} of {len(waiting):,})", "dim"))
            _show_finding(console, finding)
            if (key := _ask(console, finding, keys)) == "q":
                break
            if key == "b":
                at = max(0, at - 1)
                continue
            accepted, word = _ANSWERS[key]
            if accepted != answers.get(finding.issue):
                keep(finding, accepted)
            answers[finding.issue] = accepted
            console.line("  ", Span(word, "green" if accepted else "dim"))
            at += 1
    for ruling in (True, False):
        grooming = grooming.after([number for number, own in answers.items() if own is ruling], ruling)
    return grooming


@contextmanager
def _keys() -> Iterator[Iterator[str]]:
    """The keys as they are typed. On a Unix terminal, `click.getchar` would drop those typed between two calls."""
    if sys.platform == "win32":
        yield iter(click.getchar, "")
        return
    import termios
    import tty

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal, termios.TCSANOW)
    try:
        typed = iter(lambda: os.read(terminal, 1024).decode(errors="replace"), "")
        yield (key for some in typed for key in _KEY.findall(some))
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)


def _ask(console: Console, finding: GroomFinding, keys: Iterator[str]) -> str:
    console.line("  ", Span(_KEYS, "cyan"))
    for typed in keys:
        if (key := _SAME_KEYS.get(typed.lower(), typed.lower())) in (*_ANSWERS, "b", "q"):
            return key
        if key == "o":
            console.line("  ", finding.url)
            open_browser(finding.url)
    return "q"


def _show_finding(console: Console, finding: GroomFinding) -> None:
    mark = [Span("accepted ", "green")] if finding.accepted else []
    console.paragraph(finding.title, "  ", Span(f"#{finding.issue}", "cyan", finding.url), " ", *mark)
    console.paragraph(finding.evidence, "    ")
    console.line("    ", Span(finding.command, "dim"))
