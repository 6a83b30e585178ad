"""Gather what each issue waits for, from every source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from dsh_plan.backlog import Backlog, Issue, Overrides
from dsh_plan.model import Ref
from dsh_plan.planner.family import Family
from dsh_plan.planner.graph import closing_edges
from dsh_plan.planner.records import Blocker, PlanWarning
from dsh_plan.planner.statements import text_blockers
from dsh_plan.planner.trust import Trust
from dsh_plan.planner.verdicts import Verdict, Verdicts, still_blocked

SOURCES = ("native", "block", "local", "sub-issue", "parent", "text")


@dataclass(slots=True)
class Dependencies:
    """The open blockers of each issue that has any. `unread` issues may have more that the sync has not fetched.

    `judged` are the verdicts on dependencies that only prose states.
    """

    issues: Mapping[int, Issue]
    blockers: dict[int, dict[Ref, Blocker]] = field(default_factory=dict)
    unread: set[int] = field(default_factory=set)
    warnings: list[PlanWarning] = field(default_factory=list)
    judged: list[Verdict] = field(default_factory=list)

    def of(self, number: int) -> Mapping[Ref, Blocker]:
        return self.blockers.get(number, {})

    def is_issue(self, ref: Ref) -> bool:
        return not ref.repo and ref.number in self.issues

    def graph(self, strangers: bool = True) -> dict[int, list[int]]:
        """The edges between this repo's open issues."""
        return {
            number: [
                ref.number
                for ref, blocker in own.items()
                if self.is_issue(ref) and (strangers or not blocker.by_stranger)
            ]
            for number, own in self.blockers.items()
        }

    def add(self, number: int, blocker: Blocker) -> None:
        """Keep the strongest source. The edge is a stranger's only if nobody trusted states it."""
        own = self.blockers.setdefault(number, {})
        known = own.setdefault(blocker.ref, blocker)
        if known is not blocker:
            strongest = min(known, blocker, key=lambda one: (SOURCES.index(one.source), one.by_stranger))
            own[blocker.ref] = replace(strongest, by_stranger=known.by_stranger and blocker.by_stranger)

    def add_unless_cyclic(self, edges: list[tuple[int, Blocker]]) -> None:
        new = {
            (number, blocker.ref.number)
            for number, blocker in edges
            if self.is_issue(blocker.ref) and blocker.ref not in self.of(number)
        }
        refused = closing_edges(self.graph(), new) if new else set()
        for number, blocker in edges:
            if blocker.ref.repo or (number, blocker.ref.number) not in refused:
                self.add(number, blocker)


def find_dependencies(
    backlog: Backlog,
    items: Mapping[int, Issue],
    issues: Mapping[int, Issue],
    overrides: Overrides,
    trust: Trust,
    verdicts: Verdicts,
) -> Dependencies:
    """`items` has the open issues and pull requests by number, in order; `issues` only the issues."""
    found, family, lifted = Dependencies(issues), Family(issues), set(overrides.lifted)
    found.unread = {number for number, issue in issues.items() if issue.blockers_unread}
    warnings: dict[tuple[int, Ref], PlanWarning] = {}
    judged: dict[tuple[int, Ref], Verdict] = {}
    from_strangers = []
    for number, blocker in _stated(items, issues, family, overrides, trust):
        ref = blocker.ref
        if number not in issues or (number, ref) in lifted or ref == Ref(number):
            continue
        if ref.repo and backlog.elsewhere.get(ref) == "unreadable":
            message = f"#{number} names {ref} as a blocker, which cannot be read, so it does not block."
            warnings[number, ref] = PlanWarning("unknown-dependency", message, number)
        elif not ref.repo and family.holds(ref.number, Ref(number)):
            message = f"#{number} is marked as waiting for {ref}, which it is part of. That dependency is ignored."
            warnings[number, ref] = PlanWarning("depends-on-parent", message, number)
        elif _is_open(blocker, backlog, items):
            if not ref.repo and ref.number in items and ref.number not in issues:
                blocker = replace(blocker, is_pull_request=True)
            if verdict := _verdict_on(number, blocker, verdicts):
                judged[number, ref] = verdict
                if verdict.answer == "no":
                    continue
            if blocker.by_stranger:
                from_strangers.append((number, blocker))
            else:
                found.add(number, blocker)
    found.add_unless_cyclic([edge for edge in _inherited(found, family) if (edge[0], edge[1].ref) not in lifted])
    found.add_unless_cyclic(from_strangers)
    for (number, ref), verdict in judged.items():
        standing = found.of(number).get(ref)
        if standing is None or (standing.source, verdict.answer) == ("text", "yes"):
            found.judged.append(verdict)
        if standing is None and verdict.answer == "no" and not verdict.corrected:
            message = (
                f"#{number} no longer waits for {ref}, going by its thread (p = {verdict.recorded.value:.2f} that it "
                f"does). If that is wrong, run `dsh-plan feedback {verdict.question} {number} --answer yes`."
            )
            warnings[number, ref] = PlanWarning("dependency-dropped", message, number)
    found.warnings = [warnings[key] for key in sorted(warnings)]
    return found


def _verdict_on(number: int, blocker: Blocker, verdicts: Verdicts) -> Verdict | None:
    """A stranger's words lift no trusted statement, also not by way of the model."""
    if blocker.source != "text" or blocker.ref.repo:
        return None
    verdict = verdicts.of(still_blocked(blocker.ref.number), number)
    return verdict if verdict and (blocker.by_stranger or not verdict.by_stranger) else None


def _stated(
    items: Mapping[int, Issue], issues: Mapping[int, Issue], family: Family, overrides: Overrides, trust: Trust
) -> Iterator[tuple[int, Blocker]]:
    for number, issue in issues.items():
        for ref in issue.blocked_by:
            yield number, Blocker(ref, "native")
        if issue.reading and issue.reading.block:
            for other in issue.reading.block.depends_on:
                yield number, Blocker(Ref(other), "block", by_stranger=not trust.trusts(issue.author))
    for ref, parent in family.absent.items():
        yield parent, Blocker(ref, "sub-issue")
    for child, parent in family.parent.items():
        yield parent, Blocker(Ref(child), "sub-issue")
    for number, ref in overrides.added:
        yield number, Blocker(ref, "local")
    yield from text_blockers(items, trust)


def _is_open(blocker: Blocker, backlog: Backlog, items: Mapping[int, Issue]) -> bool:
    """What the sync has not reached yet counts as open: it was cut short, or the user has just added the blocker."""
    ref = blocker.ref
    if ref.repo:
        unreached = backlog.partial or blocker.source == "local"
        return backlog.elsewhere.get(ref, "open" if unreached else "closed") == "open"
    return ref.number in items or (backlog.listed_up_to is not None and ref.number > backlog.listed_up_to)


def _inherited(found: Dependencies, family: Family) -> list[tuple[int, Blocker]]:
    """A sub-issue waits for whatever an ancestor waits for outside that ancestor's own tree."""
    handed_down: dict[int, dict[Ref, Blocker]] = {}
    edges: list[tuple[int, Blocker]] = []
    for number in family.top_down:
        parent = family.parent.get(number)
        inherited = handed_down[parent] if parent else {}
        edges += [(number, blocker) for blocker in inherited.values()]
        if parent in found.unread:
            found.unread.add(number)
        handed_down[number] = inherited | {
            ref: replace(blocker, source="parent", quote="", via=number)
            for ref, blocker in found.of(number).items()
            if not family.holds(number, ref)
        }
    return edges
