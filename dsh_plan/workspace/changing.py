"""Change the overrides, replan at once, and tell what moved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from dsh_plan.backlog import Closed, Overrides
from dsh_plan.errors import Action, RefusalError, StoreError
from dsh_plan.model import Json
from dsh_plan.plan.diff import Move, Place, bare_places, moves_between
from dsh_plan.plan.records import PlannedIssue, PlanWarning
from dsh_plan.plan.wording import ended
from dsh_plan.store import plans
from dsh_plan.store.database import StoreDamaged
from dsh_plan.store.items import Items
from dsh_plan.store.overrides import overrides_serial, write_overrides
from dsh_plan.store.past import Past
from dsh_plan.text.wording import listed
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.stored_plan import current_plan, plan_rows


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What a change did. `issues` has each that moved; `next` and `was_next` are the ids of the first ready package."""

    message: str
    moves: tuple[Move, ...]
    issues: Mapping[int, PlannedIssue]
    next: str | None
    was_next: str | None
    warnings: tuple[PlanWarning, ...]

    def to_json(self) -> Json:
        return {
            "message": self.message,
            "moves": [move.to_json() for move in self.moves],
            "next": self.next,
            "warnings": [warning.to_json() for warning in self.warnings],
        }


def hashes(numbers: Iterable[int]) -> str:
    return listed([f"#{number}" for number in numbers], most=8)


def stored_places(context: Context) -> dict[int, Place]:
    with plan_rows(context) as database:
        return plans.read_places(database)


def require_open(context: Context, numbers: Iterable[int], known: Mapping[int, object]) -> None:
    """Refuse a number that is not in `known`, and say what it is instead."""
    if unknown := [number for number in numbers if number not in known]:
        with context.database.reading():
            stored = Items(context.database).last_seen(unknown)
            closed = Past(context.database).find(unknown)
        # Only what is open is stored, and every open issue is planned.
        if pull := min(stored, default=None):
            raise RefusalError(f"#{pull} is a pull request, and only issues are planned.", "Name its issue instead.")
        if closed and len(unknown) == 1:
            raise _closed_refusal(context, closed[0])
        words = ("is not an open issue", "it is") if len(unknown) == 1 else ("are not open issues", "they are")
        remedy = (f"If {words[1]} new or reopened, run ", Action("sync"), " first.")
        raise RefusalError(f"{hashes(unknown)} {words[0]} of {context.repo}.", remedy)


def _closed_refusal(context: Context, one: Closed) -> RefusalError:
    day = one.closed_at[:10]
    if not one.is_pull_request:
        cause = f"#{one.number} is not an open issue of {context.repo}: it was {ended(one.ending)} on {day}."
        return RefusalError(cause, ("If it has been reopened, run ", Action("sync"), " first."))
    cause = f"#{one.number} is a pull request, which was {'merged' if one.merged else 'closed'} on {day}."
    issues = one.reading.closes
    return RefusalError(cause, f"Name its issue instead{f': {hashes(issues)}' if issues else ''}.")


def edit_overrides(context: Context, edit: Callable[[Overrides], Overrides]) -> None:
    """`edit` may plan, and may refuse, so it runs with no lock held; and again if another process got in first."""
    while True:
        old = context.state
        new = edit(old.overrides)
        try:
            with context.database.writing():
                if new == old.overrides and overrides_serial(context.database) == old.serial:
                    return
                is_written = write_overrides(context.database, new, old.serial)
        except StoreError as error:
            context.forget()
            # The copy is written first and outranks the store, so with it the change is made.
            if isinstance(error, StoreDamaged) or context.state.serial == old.serial or context.state.overrides != new:
                raise
            return
        if is_written:
            context.state = context.state._replace(overrides=new, serial=old.serial + 1, copy_agrees=True)
            return
        context.forget()


def change(
    context: Context,
    before: Mapping[int, Place],
    named: Sequence[int],
    edit: Callable[[Overrides], Overrides],
    done: str,
) -> Outcome:
    edit_overrides(context, edit)
    plan = current_plan(context)
    after = bare_places(plan)
    moves = moves_between(before, after, set(named))
    return Outcome(
        message=done,
        moves=tuple(moves),
        issues={move.issue: plan.issues[move.issue] for move in moves},
        next=_first_ready(after),
        was_next=_first_ready(before),
        warnings=tuple(one for one in plan.warnings if one.issue in named),
    )


def _first_ready(place_of: Mapping[int, Place]) -> str | None:
    ready = [place for place in place_of.values() if place.status == "ready"]
    return min(ready, key=attrgetter("position")).package if ready else None
