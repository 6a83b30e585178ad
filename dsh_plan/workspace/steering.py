"""Pins, deferrals, dependencies, groups and corrections: what the user tells the planner."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dsh_plan.backlog import Judgment, Override, Overrides
from dsh_plan.errors import Action, ArgumentError, RefusalError
from dsh_plan.model import Ref
from dsh_plan.plan.diff import NEEDS_HUMAN, Place, bare_places
from dsh_plan.plan.records import Plan
from dsh_plan.store.items import Items
from dsh_plan.text.names import package_numbers
from dsh_plan.text.wording import listed
from dsh_plan.times import to_iso
from dsh_plan.workspace.changing import Outcome, change, hashes, require_open, stored_places
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.stored_plan import current_plan, load_backlog, plan_with

_NOT_TO_GROUP = {"in_progress": "is in progress", "done": "is done", "needs_human": "needs a human"}
_STEPS_SHOWN = 12


def mark(context: Context, numbers: Sequence[int], action: str, until: str | None = None) -> Outcome:
    before, now = stored_places(context), to_iso(time.time())
    require_open(context, numbers, before)

    def edit(old: Overrides) -> Overrides:
        others = (own for own in old.marks if own.issue not in numbers)
        return replace(old, marks=(*others, *(Override(number, action, now, until) for number in numbers)))

    done = f"{'Pinned' if action == 'pin' else 'Deferred'} {hashes(numbers)}{f' until {until}' if until else ''}."
    passed = " That date has come, so the deferral is over already." if until and until <= now[:10] else ""
    outcome = change(context, before, numbers, edit, done + passed)
    after = before | {move.issue: move.after for move in outcome.moves}
    caveat = _why_not_first(outcome, numbers, after) if action == "pin" else _why_not_last(context, outcome, numbers)
    return replace(outcome, message=f"{outcome.message} {caveat}") if caveat else outcome


def _why_not_first(outcome: Outcome, pinned: Sequence[int], place_of: Mapping[int, Place]) -> str | None:
    for number in pinned:
        if place_of[number].status == NEEDS_HUMAN:
            return f"#{number} lies on a dependency cycle, which no pin overrides: `dsh-plan why {number}` shows it."
        if place_of[number].status == "blocked" and outcome.next == outcome.was_next:
            return f"#{number} is still blocked: `dsh-plan why {number}` says by what."
    return None


def _why_not_last(context: Context, outcome: Outcome, deferred: Sequence[int]) -> str | None:
    if set(deferred).isdisjoint(package_numbers(outcome.next or "") or ()):
        return None
    first = current_plan(context).ready[:1]
    if first and (pinned := first[0].reason("blocks-pinned")):
        return f"{first[0].id} stays first, since the pinned #{pinned.facts['issue']} waits for it."
    return "All that is ready is deferred." if first and first[0].reason("deferred") else None


def clear(context: Context, numbers: Sequence[int], grouping: bool) -> Outcome:
    before = stored_places(context)
    marked = {own.issue for own in context.state.overrides.marks}
    # A mark outlives its issue's closing, and can be cleared then too.
    require_open(context, [number for number in numbers if number not in marked], before)

    def edit(old: Overrides) -> Overrides:
        new = replace(old, marks=tuple(own for own in old.marks if own.issue not in numbers))
        return _regrouped(new, numbers) if grouping else new

    done = f"{hashes(numbers)} {'is' if len(numbers) == 1 else 'are'} now neither pinned nor deferred"
    return change(context, before, numbers, edit, done + (", and packed by the usual rules." if grouping else "."))


def depend(context: Context, number: int, blockers: Sequence[Ref]) -> Outcome:
    before = stored_places(context)
    here = [ref.number for ref in blockers if not ref.repo]
    require_open(context, [number], before)
    with context.database.reading():
        # An open pull request can block too.
        stored = Items(context.database).last_seen(here)
    require_open(context, here, stored)
    if number in here:
        raise RefusalError(f"#{number} cannot wait for itself: that is a cycle.", "Name another issue.")
    pairs = [(number, ref) for ref in blockers]

    def edit(old: Overrides) -> Overrides:
        lifted = tuple(pair for pair in old.lifted if pair not in pairs)
        new = replace(old, added=tuple(dict.fromkeys([*old.added, *pairs])), lifted=lifted)
        plan = plan_with(context, new)
        for other in here:
            _refuse_cycle(plan, number, other)
        return new

    return change(context, before, [number], edit, f"#{number} now waits for {_named(blockers)}, on this machine.")


def undepend(context: Context, number: int, blockers: Sequence[Ref]) -> Outcome:
    before = stored_places(context)
    require_open(context, [number], before)

    def edit(old: Overrides) -> Overrides:
        new = replace(old, added=tuple(pair for pair in old.added if pair[0] != number or pair[1] not in blockers))
        plan = current_plan(context) if new == old else plan_with(context, new)
        stated = [blocker.ref for blocker in plan.issues[number].blocked_by]
        told = {ref for own, ref in (*old.added, *old.lifted) if own == number}
        if absent := [ref for ref in blockers if ref not in stated and ref not in told]:
            remedy = (Action("why", number), " shows what it waits for.")
            raise RefusalError(f"#{number} does not wait for {_named(absent)} directly.", remedy)
        return replace(new, lifted=(*new.lifted, *((number, ref) for ref in blockers if ref in stated)))

    return change(
        context, before, [number], edit, f"#{number} no longer waits for {_named(blockers)}, on this machine."
    )


def group(context: Context, numbers: Sequence[int]) -> Outcome:
    if len(numbers) < 2:
        raise ArgumentError("A group needs two issues or more.", "Name the others too.")
    before = stored_places(context)
    require_open(context, numbers, before)

    def edit(old: Overrides) -> Overrides:
        joined = set(numbers).union(*(own for own in old.groups if not set(own).isdisjoint(numbers)))
        freed = _regrouped(old, sorted(joined))
        new = replace(freed, groups=(*freed.groups, tuple(sorted(joined))))
        plan = plan_with(context, new)
        _refuse_split(plan, sorted(joined & plan.issues.keys()))
        return new

    return change(context, before, numbers, edit, f"Grouped {hashes(numbers)}.")


def ungroup(context: Context, numbers: Sequence[int]) -> Outcome:
    before = stored_places(context)
    require_open(context, numbers, before)

    def edit(old: Overrides) -> Overrides:
        for claim in old.claims:
            if len(claim.issues) > 1 and (taken := [number for number in numbers if number in claim.issues]):
                remedy = ("Give it back first, with ", Action("stop", taken[0]), ".")
                raise RefusalError(f"#{taken[0]} is in a package that has been started.", remedy)
        freed = _regrouped(old, numbers)
        return replace(freed, apart=(*freed.apart, *numbers))

    own = "stays in a package of its own" if len(numbers) == 1 else "each stay in a package of their own"
    return change(context, before, numbers, edit, f"{hashes(numbers)} {own}.")


def correct(context: Context, typed: str, numbers: Sequence[int], value: str | None) -> Outcome:
    """Overrule a decision model's answer. With no `value`, the correction is taken back."""
    from dsh_plan.decision.feedback import acknowledgement, read_answer, read_topic

    question, issues = read_topic(typed, numbers)
    answer = None if value is None else read_answer(question, numbers, value)
    about, before = f"{question} for {hashes(issues)}", stored_places(context)
    if answer:
        require_open(context, issues, before)

    def edit(old: Overrides) -> Overrides:
        others = tuple(one for one in old.corrections if (one.question, one.issues) != (question, issues))
        if answer is None:
            if others == old.corrections:
                raise RefusalError(f"You have given no answer to {about}.", (Action("why", issues[0]), " shows all."))
            return replace(old, corrections=others)
        # What the model says now, or else what it had said when the user last corrected it.
        judged = (*load_backlog(context).judgments, *old.corrections)
        recorded = [one.recorded for one in judged if (one.question, one.issues) == (question, issues)]
        if not recorded:
            remedy = (Action("why", issues[0]), " shows the judgments that there are.")
            raise RefusalError(f"No decision model has answered {about}.", remedy)
        correction = Judgment(question, issues, answer, recorded[0], corrected=True, at=to_iso(time.time()))
        return replace(old, corrections=(*others, correction))

    return change(context, before, issues, edit, acknowledgement(about, issues, answer))


def _named(refs: Sequence[Ref]) -> str:
    return listed([str(ref) for ref in refs], most=8)


def _regrouped(old: Overrides, numbers: Sequence[int]) -> Overrides:
    """With nothing said about the packages of these issues."""
    groups = (tuple(number for number in own if number not in numbers) for own in old.groups)
    apart = tuple(number for number in old.apart if number not in numbers)
    return replace(old, groups=tuple(own for own in groups if len(own) > 1), apart=apart)


def _refuse_cycle(plan: Plan, number: int, other: int) -> None:
    from dsh_plan.plan.why import path_to

    path = path_to(plan, other, number) if other in plan.issues else []
    if not path:
        return
    steps = [f"{blocker.ref} ({blocker.source})" for _, blocker in path]
    if len(steps) > _STEPS_SHOWN:
        steps[_STEPS_SHOWN - 2 : -1] = [f"{len(steps) - _STEPS_SHOWN + 1:,} more in turn"]
    cause = f"That would make a cycle: #{number} would wait for {', which waits for '.join([f'#{other}', *steps])}."
    waiter = path[-1][0]
    raise RefusalError(cause, ("If one of those is wrong, lift it, as in ", Action("undepend", waiter, number), "."))


def _refuse_split(plan: Plan, numbers: Sequence[int]) -> None:
    place_of = bare_places(plan)
    deferred = {own.issue: own.until or "" for own in plan.overrides if own.action == "defer"}
    if len({place_of[number].package or number for number in numbers}) == 1:
        return
    cannot = f"{hashes(numbers)} cannot be one package"
    for number in numbers:
        if state := _NOT_TO_GROUP.get(place_of[number].status):
            raise RefusalError(f"{cannot}: #{number} {state}.", (Action("why", number), " says more."))
    if len(set(map(deferred.get, numbers))) > 1:
        remedy = ("Run ", Action("clear", min(deferred.keys() & numbers)), " first.")
        raise RefusalError(f"{cannot}: only some of them are deferred, or not until the same day.", remedy)
    waits = {n: {one.ref for one in plan.issues[n].blocked_by} - set(map(Ref, numbers)) for n in numbers}
    shared = set.intersection(*(waits[n] for n in numbers if len(waits[n]) == len(plan.issues[n].blocked_by)))
    number = max(numbers, key=lambda own: len(waits[own] - shared))
    extra = _named(sorted(waits[number] - shared)) or "blockers that are not fetched yet"
    cause = f"{cannot}: #{number} waits for {extra}, which would hold up the rest."
    raise RefusalError(cause, "Add the blocker to the group, or group them once it is closed.")
