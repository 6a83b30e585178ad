"""Undo: put back exactly the pins, deferrals or claims that one change replaced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dsh_plan.backlog import Claim, Override, Overrides
from dsh_plan.errors import RefusalError
from dsh_plan.store.overrides import read_overrides
from dsh_plan.workspace.changing import Outcome, change, hashes, stored_places
from dsh_plan.workspace.context import operation
from dsh_plan.workspace.repo import Workspace


@dataclass(frozen=True, slots=True)
class Undoable:
    """All that the user had told us before a change to these issues, and after it."""

    issues: tuple[int, ...]
    before: frozenset[Override | Claim]
    after: frozenset[Override | Claim]


def recorded(
    workspace: Workspace, issues: Sequence[int], use_case: Callable[[Workspace], Outcome]
) -> tuple[Outcome, Undoable]:
    before = workspace.read(read_overrides)
    outcome = use_case(workspace)
    after = workspace.read(read_overrides)
    # Done may split a claim, and then its other issues are part of the change.
    claimed = (claim.issues for claim in before.claims if not set(issues).isdisjoint(claim.issues))
    whole = tuple(dict.fromkeys([*issues, *(number for own in claimed for number in own)]))
    return outcome, Undoable(whole, _about(before, whole), _about(after, whole))


@operation
def undo(workspace: Workspace, step: Undoable) -> Outcome:
    def edit(old: Overrides) -> Overrides:
        if _about(old, step.issues) != step.after:
            raise RefusalError(f"Something else has changed {hashes(step.issues)} since.", "Nothing was undone.")
        gone, back = step.after - step.before, sorted(step.before - step.after, key=repr)
        marks = (one for one in (*old.marks, *back) if isinstance(one, Override) and one not in gone)
        claims = (one for one in (*old.claims, *back) if isinstance(one, Claim) and one not in gone)
        return replace(old, marks=tuple(marks), claims=tuple(claims))

    context = workspace.context
    return change(context, stored_places(context), step.issues, edit, f"Undid the change to {hashes(step.issues)}.")


def _about(overrides: Overrides, issues: Sequence[int]) -> frozenset[Override | Claim]:
    marks = (mark for mark in overrides.marks if mark.issue in issues)
    return frozenset([*marks, *(claim for claim in overrides.claims if not set(issues).isdisjoint(claim.issues))])
