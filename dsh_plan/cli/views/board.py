"""The terminal's words for a plan, as the board takes them."""

from __future__ import annotations

from dsh_plan.board.wording import Wording
from dsh_plan.cli.console import STAGE_WORDS
from dsh_plan.cli.views.rows import REMEDIES, held_up, trouble
from dsh_plan.cli.views.why import why_below
from dsh_plan.plan.why import Why
from dsh_plan.plan.wording import effort, origin, package_note, why_first

_STEPS_SHOWN = 12


def _reasons(why: Why) -> list[str]:
    if why.package:
        below = [why_below(why.below)] if why.below and not why.standing else []
        return [*below, *why_first(why.package, why.standing, why.issues, narrowed=False)]
    if why.cycle:
        steps = [f"#{issue} waits for {one.ref}: {origin(one)}" for issue, one in why.cycle.path[:_STEPS_SHOWN]]
        return ["It lies on a cycle. To break that, remove one of these dependencies:", *steps]
    reason = why.needs_human.reason if why.needs_human else ""
    return [REMEDIES.get(reason, f'The planner leaves it to you, for the reason "{reason}".')]


WORDING = Wording(
    note=package_note,
    trouble=lambda row, cycles: trouble(row, cycles) + held_up(row),
    effort=effort,
    reasons=_reasons,
    origin=lambda blocker: origin(blocker, whole=True),
    stage=lambda stage: STAGE_WORDS.get(stage, f"Fetching {stage}"),
)
