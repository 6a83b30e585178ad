"""One plan, indexed for the page, and its packages and held issues as cards."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from dsh_plan.errors import RefusalError
from dsh_plan.model import Json
from dsh_plan.plan.diagram import Diagram, Edge, diagram_of
from dsh_plan.plan.diff import NEEDS_HUMAN, Diff, Place, Places, is_claimed
from dsh_plan.plan.records import NeedsHuman, Package, Plan
from dsh_plan.plan.wording import effort, held_up, package_note, trouble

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
_NUMBER = re.compile(r"(?:#|\S+/issues/)([0-9]{1,15})(?:[/#?]\S*)?")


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
    """`baseline` is what the user last saw. Without `links`, the issues have no page on GitHub."""

    def __init__(self, plan: Plan, baseline: Places, *, links: bool) -> None:
        self.plan, self._baseline, self.has_links = plan, baseline, links
        self.entries: list[Entry] = [*plan.packages, *sorted(plan.needs_human, key=lambda row: -row.waiting)]
        self._entry_of = {number: entry for entry in self.entries for number in numbers_of(entry)}
        self._marks = {override.issue: override.action for override in plan.overrides}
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

    def search(self, query: str) -> list[Entry]:
        """Those that have every word. `#12`, or its URL, is that issue alone."""
        found = self.entries
        for word in _folded(query).split():
            if number := _NUMBER.fullmatch(word):
                found = [entry for entry in found if int(number[1]) in numbers_of(entry)]
            else:
                found = [entry for entry in found if word in self._words[numbers_of(entry)[0]]]
        return found

    def line(self, number: int) -> Json:
        """A closed issue has a title only if the baseline had it."""
        title = (self.plan.issues.get(number) or self._baseline.get(number, Place())).title
        return {"number": number, "title": title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"}

    def card(self, entry: Entry) -> Json:
        numbers = numbers_of(entry)
        marks = {self._marks.get(number) for number in numbers}
        card = {
            "status": status_of(entry),
            "numbers": numbers,
            "issues": [self.line(number) for number in numbers[:_TITLES_ON_A_CARD]],
            "mark": "pin" if "pin" in marks else "defer" if marks == {"defer"} else None,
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
        }

    @cached_property
    def _words(self) -> dict[int, str]:
        """By an entry's first issue."""
        return {numbers_of(entry)[0]: _folded(" ".join(self._terms(entry))) for entry in self.entries}

    def _terms(self, entry: Entry) -> list[str]:
        terms = [entry.id if isinstance(entry, Package) else entry.reason]
        for issue in (self.plan.issues[number] for number in numbers_of(entry)):
            terms += [str(issue.number), issue.title, issue.milestone or ""]
            terms += [*issue.labels, *issue.areas, *issue.files, *(f"@{login}" for login in issue.assignees)]
            terms += {"pin": ["pinned"], "defer": ["deferred"]}.get(self._marks.get(issue.number, ""), [])
        return terms


def _folded(text: str) -> str:
    """Without case, width or Latin accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
