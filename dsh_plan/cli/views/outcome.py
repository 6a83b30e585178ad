"""What a change moved."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dsh_plan.cli.console import Console, Span
from dsh_plan.cli.views.reasons import STATUS_WORDS
from dsh_plan.cli.views.rows import number, show_more

if TYPE_CHECKING:
    from dsh_plan.planner.moves import Move
    from dsh_plan.workspace.changing import Outcome

_SHOWN = 8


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
    if old.position and new.position and old.position != new.position:
        words.append(
            f"{'up' if new.position < old.position else 'down'} from place {old.position:,} to {new.position:,}"
        )
    return ", ".join(words)
