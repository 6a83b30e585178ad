"""Put drafts in the order that their `after` keys ask for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.drafts.records import Draft, DraftError
from dsh_plan.planner import graph
from dsh_plan.text.wording import listed, nearest, quoted


@dataclass(frozen=True, slots=True)
class Step:
    """A draft, the earlier drafts that it is after, and the issues that its other `after` names have become."""

    draft: Draft
    after: tuple[Draft, ...] = ()
    issues: tuple[int, ...] = ()


def in_order(drafts: Sequence[Draft], published: Callable[[Draft, str], int | None] | None = None) -> list[Step]:
    """Each draft after those that it names, and otherwise as given. Raises `DraftError` on a cycle or an unknown name.

    `published` gives the issue that a name in a draft's `after` has become, where no draft here has that name.
    """
    by_stem: defaultdict[str, list[int]] = defaultdict(list)
    for at, draft in enumerate(drafts):
        by_stem[draft.stem.casefold()].append(at)
    earlier: dict[int, list[int]] = {at: [] for at in range(len(drafts))}
    issues: list[list[int]] = [[] for _ in drafts]
    for at, draft in enumerate(drafts):
        for name in draft.after:
            if name.casefold() in by_stem:
                earlier[at].append(_meant(drafts, by_stem[name.casefold()], draft, name))
            elif number := published and published(draft, name):
                issues[at].append(number)
            else:
                raise _unknown(drafts, draft, name)
    if cycles := [[at] for at in earlier if at in earlier[at]] or graph.cyclic_groups(earlier):
        cycle = graph.shortest_cycle(earlier, cycles[0])
        chain = " after ".join(drafts[at].name for at in [*cycle, cycle[0]])
        raise DraftError(f"The drafts form a cycle: {chain}.", "Take one of these out of its after list.")
    return [
        Step(drafts[at], tuple(drafts[other] for other in dict.fromkeys(earlier[at])), tuple(issues[at]))
        for at in graph.in_order(earlier, earlier, int)
    ]


def _meant(drafts: Sequence[Draft], candidates: list[int], draft: Draft, name: str) -> int:
    candidates = [at for at in candidates if drafts[at].stem == name] or candidates
    beside = [at for at in candidates if Path(drafts[at].name).parent == Path(draft.name).parent] or candidates
    if len(beside) > 1:
        choices = listed([drafts[at].name for at in beside], "or")
        raise DraftError(f"{draft.name} is after {quoted(name)}, which could be {choices}.", "Rename one of them.")
    return beside[0]


def _unknown(drafts: Sequence[Draft], draft: Draft, name: str) -> DraftError:
    if name.lstrip("#").isdecimal():
        remedy = "If it is an issue, put it in the block's dependsOn instead."
    elif guess := nearest(name, (other.stem for other in drafts if other is not draft)):
        remedy = f"Did you mean {quoted(guess)}? If not, name that draft's file too."
    else:
        remedy = "Name that draft's file too, or take it out of after."
    return DraftError(f"{draft.name} is after {quoted(name)}, which is not among the drafts.", remedy)
