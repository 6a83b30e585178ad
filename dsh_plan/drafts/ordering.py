"""Put drafts in the order that their `after` keys ask for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.drafts.records import Draft, DraftError, DraftFault
from dsh_plan.planner import graph
from dsh_plan.text.wording import listed, nearest, quoted

_LONGEST_CHAIN = 8

# Gives the issue that a name in a draft has become, where no draft at hand has that name.
Published = Callable[[Draft, str], int | None]


@dataclass(frozen=True, slots=True)
class Step:
    """A draft, the earlier drafts that it is after, and the issues that its other `after` names have become.

    `parent` is an earlier draft, or an issue's number or URL.
    """

    draft: Draft
    after: tuple[Draft, ...] = ()
    issues: tuple[int, ...] = ()
    parent: Draft | str | None = None


def in_order(drafts: Sequence[Draft], published: Published | None = None) -> list[Step]:
    """Each draft after those that it names, and otherwise as given. Raises `DraftError` on a cycle or a wrong name."""
    steps, faults = linked(drafts, published)
    if faults:
        raise DraftError("\n".join(map(str, faults)))
    earlier = _earlier(steps)
    return [steps[at] for at in graph.in_order(earlier, earlier, int)]


def linked(drafts: Sequence[Draft], published: Published | None) -> tuple[list[Step], list[DraftFault]]:
    """A step for each draft, as given, and all that keeps them from being put in order."""
    by_stem: defaultdict[str, list[Draft]] = defaultdict(list)
    for draft in drafts:
        by_stem[draft.stem.casefold()].append(draft)
    steps, faults = [], []
    for draft in drafts:
        found: dict[str, Draft | int | None] = {}
        for name in draft.named:
            try:
                alike = by_stem.get(name.casefold())
                found[name] = _meant(alike, draft, name) if alike else published(draft, name) if published else None
                # Other tools' drafts have a `parent` too, so one that names nothing is only ignored.
                if not found[name] and name in draft.after:
                    faults.append(_unknown(drafts, draft, name))
            except DraftFault as fault:
                faults.append(fault)
        after = [found.get(name) for name in draft.after]
        parent = found.get(draft.parent_draft) if draft.parent_draft else draft.parent
        steps.append(
            Step(
                draft,
                tuple(dict.fromkeys(one for one in after if isinstance(one, Draft))),
                tuple(one for one in after if isinstance(one, int)),
                str(parent) if isinstance(parent, int) else parent,
            )
        )
    return steps, [*faults, *_cycles(drafts, _earlier(steps))]


def _earlier(steps: Sequence[Step]) -> dict[int, list[int]]:
    places = {step.draft.name: at for at, step in enumerate(steps)}
    return {
        at: [places[one.name] for one in (*step.after, step.parent) if isinstance(one, Draft)]
        for at, step in enumerate(steps)
    }


def _cycles(drafts: Sequence[Draft], earlier: dict[int, list[int]]) -> Iterator[DraftFault]:
    """One fault for each draft of a cycle, since a commit may hold any one of them."""
    loops = [[at] for at in earlier if at in earlier[at]]
    others = {at: [other for other in own if other != at] for at, own in earlier.items()}
    for group in [*loops, *graph.cyclic_groups(others)]:
        cycle = graph.shortest_cycle(others, group) if len(group) > 1 else group
        names = [drafts[at].name for at in [*cycle, cycle[0]]]
        chain = " after ".join(names if len(names) <= _LONGEST_CHAIN else [*names[:3], "...", names[-1]])
        for at in sorted(group):
            stems = {drafts[other].stem.casefold() for other in earlier[at] if other in group}
            name = next(name for name in drafts[at].named if name.casefold() in stems)
            key = _key_with(drafts[at], name)
            yield drafts[at].fault(key, "draft-cycle", f"the drafts form a cycle: {chain}; take one link out", name)


def _key_with(draft: Draft, name: str) -> str:
    return "after" if name in draft.after else "parent"


def _meant(candidates: list[Draft], draft: Draft, name: str) -> Draft:
    candidates = [one for one in candidates if one.stem == name] or candidates
    if len(candidates) > 1:
        candidates = [one for one in candidates if Path(one.name).parent == Path(draft.name).parent] or candidates
    if len(candidates) > 1:
        message = f"{quoted(name)} could be {listed([one.name for one in candidates], 'or')}; rename one of them"
        raise draft.fault(_key_with(draft, name), "unknown-draft", message, name)
    return candidates[0]


def _unknown(drafts: Sequence[Draft], draft: Draft, name: str) -> DraftFault:
    if name.lstrip("#").isdecimal():
        remedy = "if it is an issue, put it in the block's dependsOn instead"
    elif guess := nearest(name, (other.stem for other in drafts if other is not draft)):
        remedy = f"did you mean {quoted(guess)}? If not, add that draft too"
    else:
        remedy = "add that draft too, or take it out of after"
    return draft.fault("after", "unknown-draft", f"{quoted(name)} is not among the drafts; {remedy}", name)
