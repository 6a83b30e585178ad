"""Gather what each issue waits for, from every source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from dsh_plan.backlog import Backlog, Issue, Judgment, Judgments, Outside, Overrides, still_blocked
from dsh_plan.model import Ref
from dsh_plan.plan.records import Blocker, PlanWarning
from dsh_plan.planner.graph import closing_edges, cyclic_groups, reverse
from dsh_plan.planner.parts import written_parts
from dsh_plan.planner.statements import text_blockers
from dsh_plan.planner.trust import Trust

SOURCES = ("native", "block", "local", "sub-issue", "parent", "text", "part")


@dataclass(slots=True)
class Dependencies:
    """The open blockers of each issue that has any. `unread` issues may have more that the sync has not fetched.

    `judged` are the judgments on dependencies that only prose states. `duplicates` wait for a duplicate whose original
    is unknown. `named` is all that a sync has to look up, each with whether someone trusted names it.
    """

    issues: Mapping[int, Issue]
    blockers: dict[int, dict[Ref, Blocker]] = field(default_factory=dict)
    unread: set[int] = field(default_factory=set)
    warnings: list[PlanWarning] = field(default_factory=list)
    judged: list[Judgment] = field(default_factory=list)
    duplicates: set[int] = field(default_factory=set)
    named: dict[Ref, bool] = field(default_factory=dict)
    parents_elsewhere: set[Ref] = field(default_factory=set)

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
        earlier = own.setdefault(blocker.ref, blocker)
        if earlier is not blocker:
            strongest = min(earlier, blocker, key=lambda one: (SOURCES.index(one.source), one.by_stranger))
            own[blocker.ref] = replace(strongest, by_stranger=earlier.by_stranger and blocker.by_stranger)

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
    judgments: Judgments,
) -> Dependencies:
    """`items` has the open issues and pull requests by number, in order; `issues` only the issues."""
    found, lifted = Dependencies(issues), set(overrides.lifted)
    parts = [(number, part) for number, part in written_parts(issues, trust) if (number, part.ref) not in lifted]
    # A stranger's parent hands nothing down, and takes no dependency away from its parts.
    links = [(part.ref.number, number) for number, part in parts if not (part.by_stranger or part.ref.repo)]
    family = Family(issues, links)
    parts = [
        (number, part) for number, part in parts if part.ref.repo or not family.holds(part.ref.number, Ref(number))
    ]
    linked = {(part.ref, Ref(number)) for number, part in parts if not part.by_stranger}
    found.unread = {number for number, issue in issues.items() if issue.blockers_unread}
    outside = _Unlisted(backlog, items, found)
    warnings: dict[tuple[int, Ref], PlanWarning] = {}
    judged: dict[tuple[int, Ref], Judgment] = {}
    from_strangers: list[tuple[int, Blocker]] = []
    from_elsewhere: list[tuple[int, Blocker]] = []
    from_parts: list[tuple[int, Blocker]] = []
    for number, stated in (*_stated(items, family, overrides, trust), *parts, *outside.handed_down()):
        is_lifted = (number, stated.ref) in lifted
        # The sync checks GitHub's counts against the state of each relation, so a lifted one is followed too.
        if number not in issues or (is_lifted and stated.source not in ("native", "sub-issue")):
            continue
        ref, state = outside.follow(stated)
        blocker = stated if ref == stated.ref else replace(stated, ref=ref)
        if is_lifted or (number, ref) in lifted or ref == Ref(number) or state == "closed":
            continue
        if state == "unreadable":
            message = f"#{number} names {ref} as a blocker, which cannot be read, so it does not block."
            warnings[number, ref] = PlanWarning("unknown-dependency", message, number)
        elif (
            ref in outside.ancestors(Ref(number))
            or (not ref.repo and family.holds(ref.number, Ref(number)))
            or (blocker.source == "text" and (Ref(number), ref) in linked)
        ):
            message = f"#{number} is marked as waiting for {ref}, which it is part of. That dependency is ignored."
            warnings[number, ref] = PlanWarning("depends-on-parent", message, number)
        else:
            if not ref.repo and ref.number in items and ref.number not in issues:
                blocker = replace(blocker, is_pull_request=True)
            if judgment := _judgment_on(number, blocker, judgments):
                judged[number, ref] = judgment
                if judgment.answer == "no":
                    continue
            if state == "duplicate":
                found.duplicates.add(number)
                message = f"#{number} waits for {ref}, which was closed as a duplicate of an unknown issue."
                warnings[number, ref] = PlanWarning("duplicate-blocker", message, number)
            elif ref != stated.ref:
                message = f"#{number} waits for {ref}, which has taken the place of {stated.ref}."
                warnings[number, stated.ref] = PlanWarning("duplicate-blocker", message, number)
            if blocker.by_stranger:
                from_strangers.append((number, blocker))
            elif blocker.source == "parent":
                from_elsewhere.append((number, blocker))
            elif blocker.source == "part":
                from_parts.append((number, blocker))
            else:
                found.add(number, blocker)
    found.add_unless_cyclic(from_parts)
    inherited = [*_inherited(found, family), *from_elsewhere, *outside.passed_through()]
    found.add_unless_cyclic([edge for edge in inherited if (edge[0], edge[1].ref) not in lifted])
    found.add_unless_cyclic(from_strangers)
    found.unread.update(number for number, issue in issues.items() if issue.sub_issues_unread)
    for (number, ref), judgment in judged.items():
        standing = found.of(number).get(ref)
        if standing is None or (standing.source, judgment.answer) == ("text", "yes"):
            found.judged.append(judgment)
        if standing is None and judgment.answer == "no" and not judgment.corrected:
            message = (
                f"#{number} no longer waits for {ref}, going by its thread (p = {judgment.recorded.value:.2f} that it "
                f"does). If that is wrong, run `dsh-plan feedback {judgment.question} {number} --answer yes`."
            )
            warnings[number, ref] = PlanWarning("dependency-dropped", message, number)
    found.warnings = [*([] if backlog.partial else outside.warnings()), *(warnings[key] for key in sorted(warnings))]
    return found


class _Unlisted:
    """What is no open item of this repo: closed issues, their originals, and blockers and parents in other repos."""

    def __init__(self, backlog: Backlog, items: Mapping[int, Issue], found: Dependencies) -> None:
        self._backlog, self._items, self._found = backlog, items, found
        self._is_complete = True
        self._has_parents = any(issue.parent_elsewhere for issue in items.values())

    def follow(self, blocker: Blocker) -> tuple[Ref, str]:
        """What is really waited for, and its state. A duplicate stays one only if its original cannot be found."""
        ref, seen = blocker.ref, []
        while (state := self._state(ref, blocker)) == "duplicate":
            if blocker.source in ("sub-issue", "part"):
                return ref, "closed"
            seen.append(ref)
            original = self._backlog.outside.get(ref, Outside()).original
            if original is None or original in seen:
                return ref, state
            ref = original
        if state == "unreadable" and seen:
            return seen[-1], "duplicate"
        return ref, "closed" if state == "unreadable" and not ref.repo else state

    def _state(self, ref: Ref, blocker: Blocker) -> str:
        """What the sync has not reached yet counts as open, except that it has listed all that is open here."""
        backlog = self._backlog
        if not ref.repo and (ref.number in self._items or ref.number > (backlog.listed_up_to or ref.number)):
            return "open"
        self._found.named[ref] = self._found.named.get(ref, False) or not blocker.by_stranger
        if state := backlog.elsewhere.get(ref):
            return state
        self._is_complete &= not backlog.looks_up or blocker.source == "local"
        return "open" if ref.repo and (backlog.looks_up or backlog.partial or blocker.source == "local") else "closed"

    def ancestors(self, ref: Ref) -> list[Ref]:
        """The open ones, nearest first. It is empty unless some issue has a parent in another repo."""
        line = [ref]
        while self._has_parents and (parent := self._parent(line[-1])) and parent not in line:
            if self._state(parent, Blocker(parent, "parent")) != "open":
                break
            line.append(parent)
        return line[1:]

    def _parent(self, ref: Ref) -> Ref | None:
        if issue := None if ref.repo else self._items.get(ref.number):
            return Ref(issue.parent) if issue.parent else issue.parent_elsewhere
        return self._backlog.outside.get(ref, Outside()).parent

    def _beyond(self) -> Iterator[tuple[int, Ref]]:
        """Each issue with each ancestor that is in another repo, or above one that is."""
        for number in self._found.issues if self._has_parents else ():
            yield from ((number, one) for one in dropwhile(lambda one: not one.repo, self.ancestors(Ref(number))))

    def handed_down(self) -> Iterator[tuple[int, Blocker]]:
        """What ancestors in other repos wait for outside their own trees."""
        for number, ancestor in self._beyond():
            if ancestor.repo:
                self._found.parents_elsewhere.add(ancestor)
                fetched = self._backlog.outside.get(ancestor, Outside(blockers_unread=self._backlog.looks_up))
                if fetched.blockers_unread:
                    self._found.unread.add(number)
                for ref in fetched.blocked_by:
                    # Its state is asked for in any case, since only a lookup shows whose sub-issue it is.
                    blocker = Blocker(ref, "parent", str(ancestor))
                    if self._state(ref, blocker) != "closed" and ancestor not in (ref, *self.ancestors(ref)):
                        yield number, blocker

    def passed_through(self) -> Iterator[tuple[int, Blocker]]:
        """What an issue here hands down by way of a sub-issue in another repo."""
        for number, ancestor in self._beyond():
            if not ancestor.repo:
                if ancestor.number in self._found.unread:
                    self._found.unread.add(number)
                for ref, blocker in self._found.of(ancestor.number).items():
                    if blocker.source not in ("sub-issue", "part") and ancestor not in self.ancestors(ref):
                        yield number, replace(blocker, source="parent", quote="", via=ancestor.number)

    def warnings(self) -> Iterator[PlanWarning]:
        if not self._is_complete:
            message = "Some blockers have not been looked up yet. The next sync goes on from there."
            yield PlanWarning("partial-sync", message)
            return
        for number in sorted(self._found.unread):
            issue = self._found.issues[number]
            if self._backlog.looks_up and (issue.blockers_unread or issue.sub_issues_unread or issue.parent_elsewhere):
                message = f"#{number} waits for an issue that GitHub counts, but does not show to this login."
                yield PlanWarning("hidden-blocker", message, number)


def _judgment_on(number: int, blocker: Blocker, judgments: Judgments) -> Judgment | None:
    """A stranger's words lift no trusted statement, also not by way of the model."""
    if blocker.source != "text" or blocker.ref.repo:
        return None
    judgment = judgments.get(((number,), still_blocked(blocker.ref.number)))
    return judgment if judgment and (blocker.by_stranger or not judgment.by_stranger) else None


def _stated(
    items: Mapping[int, Issue], family: Family, overrides: Overrides, trust: Trust
) -> Iterator[tuple[int, Blocker]]:
    for ref, parent in family.absent.items():
        yield parent, Blocker(ref, "sub-issue")
    for child, parent in family.native.items():
        yield parent, Blocker(Ref(child), "sub-issue")
    for number, ref in overrides.added:
        yield number, Blocker(ref, "local")
    yield from stated_blockers(items, trust)


def stated_blockers(items: Mapping[int, Issue], trust: Trust) -> Iterator[tuple[int, Blocker]]:
    """What the items themselves say, as relations, in blocks and in prose."""
    for number, issue in items.items():
        for ref in issue.blocked_by:
            yield number, Blocker(ref, "native")
        if issue.reading and issue.reading.block:
            for other in issue.reading.block.depends_on:
                yield number, Blocker(Ref(other), "block", by_stranger=not trust.trusts(issue.author))
    yield from text_blockers(items, trust)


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
            if blocker.source != "part" and not family.holds(number, ref)
        }
    return edges


class Family:
    """The trees of open issues. `top_down` lists their members, each after its parent.

    An issue with no `native` parent has the first that the `written` pairs of child and parent give it.
    """

    def __init__(self, issues: Mapping[int, Issue], written: Sequence[tuple[int, int]]) -> None:
        parent = {ref.number: n for n, issue in issues.items() for ref in issue.sub_issues if not ref.repo}
        parent |= {n: issue.parent for n, issue in issues.items() if issue.parent}
        self.native = {
            child: own for child, own in parent.items() if child in issues and own in issues and own != child
        }
        # Halfway through a sync, two issues may each seem to be the other's parent.
        for loop in cyclic_groups({child: [own] for child, own in self.native.items()}):
            del self.native[loop[0]]
        first = {child: own for child, own in reversed(written) if child not in self.native}
        refused = closing_edges({child: [own] for child, own in self.native.items()}, first.items())
        self.parent = self.native | dict(first.items() - refused)
        # The parent of each sub-issue that is in another repo, is closed, or has not been listed yet.
        self.absent = {
            ref: n for n, issue in issues.items() for ref in issue.sub_issues if ref.repo or ref.number not in issues
        }

        children = reverse({child: [own] for child, own in sorted(self.parent.items())})
        self.top_down: list[int] = []
        stack = [number for number in children if number not in self.parent]
        while stack:
            self.top_down.append(number := stack.pop())
            stack += children.get(number, ())
        # In this order a tree is one run, so "is it in the tree?" is a comparison.
        self._position = {number: position for position, number in enumerate(self.top_down)}
        self._size = dict.fromkeys(self.top_down, 1)
        for number in reversed(self.top_down):
            if number in self.parent:
                self._size[self.parent[number]] += self._size[number]

    def holds(self, ancestor: int, ref: Ref) -> bool:
        """Whether an issue is the ancestor or lies below it."""
        member = self.absent.get(ref, None if ref.repo else ref.number)
        if member not in self._position or ancestor not in self._position:
            return False
        return 0 <= self._position[member] - self._position[ancestor] < self._size[ancestor]
