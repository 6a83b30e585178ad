"""Put drafts in the order that their `after` keys ask for."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.drafts.records import Draft, DraftError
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
    earlier: list[list[int]] = [[] for _ in drafts]
    issues: list[list[int]] = [[] for _ in drafts]
    for at, draft in enumerate(drafts):
        for name in draft.after:
            if name.casefold() in by_stem:
                earlier[at].append(_meant(drafts, by_stem[name.casefold()], draft, name))
            elif number := published and published(draft, name):
                issues[at].append(number)
            else:
                raise _unknown(drafts, draft, name)
    return [
        Step(drafts[at], tuple(drafts[other] for other in dict.fromkeys(earlier[at])), tuple(issues[at]))
        for at in _sorted(drafts, earlier)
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


def _sorted(drafts: Sequence[Draft], earlier: list[list[int]]) -> list[int]:
    waiting, later = [set(own) for own in earlier], defaultdict(list)
    for at, own in enumerate(waiting):
        for other in own:
            later[other].append(at)
    order, ready = [], [at for at, own in enumerate(waiting) if not own]
    while ready:
        order.append(done := heapq.heappop(ready))
        for at in later[done]:
            waiting[at].remove(done)
            if not waiting[at]:
                heapq.heappush(ready, at)
    if len(order) == len(drafts):
        return order
    # Each draft that is left waits for another that is left, so this walk comes round.
    walk, at = dict[int, int](), next(at for at, own in enumerate(waiting) if own)
    while at not in walk:
        walk[at], at = len(walk), min(waiting[at])
    cycle = " after ".join(drafts[one].name for one in [*list(walk)[walk[at] :], at])
    raise DraftError(f"The drafts form a cycle: {cycle}.", "Take one of these out of its after list.")
