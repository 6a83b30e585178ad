"""One plan, indexed for the page, and its packages and held issues as cards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from dsh_plan.board.search import read_query, searchable
from dsh_plan.errors import RefusalError
from dsh_plan.model import Json
from dsh_plan.plan.diagram import Diagram, Edge, diagram_of
from dsh_plan.plan.diff import NEEDS_HUMAN, Diff, Place, Places, is_claimed, places
from dsh_plan.plan.records import NeedsHuman, Package, Plan
from dsh_plan.plan.why import blockers_behind
from dsh_plan.plan.wording import effort, held_up, package_note, trouble, where_to_begin
from dsh_plan.text.references import RepoNames

# How many nodes to take at one step from the focus, and at two.
_MOST = (6, 4)

Entry = Package | NeedsHuman

# By column: the statuses that it holds.
COLUMNS = {
    "in_progress": ("in_progress", "done"),
    "ready": ("ready",),
    "blocked": ("blocked",),
    NEEDS_HUMAN: (NEEDS_HUMAN,),
}
_TITLES_ON_A_CARD = 4
_LONGEST_TITLE = 160


class Links:
    """A diagram, indexed. Each node's blockers and waiters are in the plan's order."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.nodes = {node.id: node for node in diagram.nodes}
        self.holder = {ref.number: node.id for node in diagram.nodes for ref, _ in node.issues if not ref.repo}
        self._edges = {(edge.blocker, edge.waiter): edge for edge in diagram.edges}
        place = {name: at for at, name in enumerate(self.nodes)}
        blockers: defaultdict[str, list[str]] = defaultdict(list)
        waiters: defaultdict[str, list[str]] = defaultdict(list)
        for blocker, waiter in sorted(self._edges, key=lambda pair: (place[pair[0]], place[pair[1]])):
            blockers[waiter].append(blocker)
            waiters[blocker].append(waiter)
        self.blockers, self.waiters = dict(blockers), dict(waiters)

    def around(self, focus: str) -> tuple[list[str], list[Edge]]:
        """The focus first, then what it waits for and what waits for it, nearest first; and the edges among them."""
        names = list(dict.fromkeys([focus, *_reach(focus, self.blockers), *_reach(focus, self.waiters)]))
        return names, [self._edges[pair] for one in names for other in names if (pair := (one, other)) in self._edges]


def _reach(start: str, neighbours: Mapping[str, Sequence[str]]) -> list[str]:
    found, last = [start], [start]
    for most in _MOST:
        further = dict.fromkeys(other for one in last for other in neighbours.get(one, ()) if other not in found)
        last = list(further)[:most]
        found += last
    return found


def numbers_of(entry: Entry) -> tuple[int, ...]:
    return entry.issues if isinstance(entry, Package) else (entry.issue,)


def status_of(entry: Entry) -> str:
    return entry.status if isinstance(entry, Package) else NEEDS_HUMAN


class Snapshot:
    """`baseline` is what the user last saw. With no `home`, the issues have no page on GitHub.

    `closed` has titles for the closed issues that the baseline lacks.
    """

    def __init__(
        self, plan: Plan, baseline: Places, home: RepoNames | None, closed: Mapping[int, str] | None = None
    ) -> None:
        self.plan, self._baseline, self._closed = plan, baseline, closed or {}
        self.has_links, self._home = home is not None, home or RepoNames((plan.repo,))
        self.entries: list[Entry] = [*plan.packages, *sorted(plan.needs_human, key=lambda row: -row.waiting)]
        self._entry_of = {number: entry for entry in self.entries for number in numbers_of(entry)}
        self._marks = {override.issue: override.action for override in plan.overrides}
        self._until = {override.issue: override.until for override in plan.overrides if override.until}
        self._cycles = {cycle.issues[0]: cycle for cycle in plan.cycles}
        self.next = next(iter(plan.ready), None)

    @cached_property
    def links(self) -> Links:
        return Links(diagram_of(self.plan))

    @cached_property
    def changes(self) -> dict[str, list[int]]:
        """By kind: issues, or the first issues of packages. It includes all since `plan` last ran in a terminal."""
        diff = Diff(self._baseline, self.plan)
        own, since_shown = diff.changes(), self.plan.changes
        moved = set(own.reordered or since_shown.reordered)
        return {
            "ready": [package.issues[0] for package in diff.unblocked()],
            "new": sorted({*own.new, *since_shown.new}),
            "closed": sorted({*own.closed, *since_shown.closed}),
            "moved": [package.issues[0] for package in self.plan.packages if package.id in moved],
        }

    def entry(self, number: int) -> Entry:
        if number not in self._entry_of:
            raise RefusalError(f"#{number} is not an open issue of {self.plan.repo}.", "It may have been closed.")
        return self._entry_of[number]

    def search(self, typed: str) -> list[Entry]:
        query = read_query(typed, self._home)
        found = [entry for entry in self.entries if query.names_one_of(numbers_of(entry))]
        for text in query.texts:
            found = [entry for entry in found if text in self._words[numbers_of(entry)[0]]]
        return found

    def line(self, number: int) -> Json:
        title = (self.plan.issues.get(number) or self._baseline.get(number, Place())).title
        title = title or self._closed.get(number, "")
        return {"number": number, "title": title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"}

    def card(self, entry: Entry) -> Json:
        numbers = numbers_of(entry)
        marks = {self._marks.get(number) for number in numbers}
        card = {
            "status": status_of(entry),
            "numbers": numbers,
            "issues": [self.line(number) for number in numbers[:_TITLES_ON_A_CARD]],
            "mark": "pin" if "pin" in marks else "defer" if marks == {"defer"} else None,
            "until": max((self._until[number] for number in numbers if number in self._until), default=None),
        }
        if isinstance(entry, NeedsHuman):
            importance = self.plan.issues[entry.issue].importance
            return card | {"id": None, "importance": importance, "note": trouble(entry, self._cycles) + held_up(entry)}
        return card | {
            "id": entry.id,
            "importance": entry.importance,
            "note": package_note(entry, self.plan.issues),
            "effort": effort(entry, self.plan.issues),
            "isNext": entry is self.next,
            "isClaimed": is_claimed(entry),
            "begin": self._where_to_begin(entry) if entry.status == "blocked" else [],
        }

    def _where_to_begin(self, package: Package) -> list[str]:
        chain = (step for number in package.issues for step in blockers_behind(self.plan, number))
        return where_to_begin(package.issues, chain, self.plan.issues, self._places)

    @cached_property
    def _places(self) -> Places:
        return places(self.plan)

    @cached_property
    def _words(self) -> dict[int, str]:
        """By an entry's first issue."""
        issues = self.plan.issues
        return {
            numbers_of(entry)[0]: searchable(entry, [issues[number] for number in numbers_of(entry)], self._marks)
            for entry in self.entries
        }
