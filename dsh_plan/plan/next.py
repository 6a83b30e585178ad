"""The answer to "what next?", and how clear a choice it was."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple, Protocol

from dsh_plan.backlog import Match
from dsh_plan.model import Json
from dsh_plan.plan.records import Changes, Cycle, NeedsHuman, Package, Plan, PlannedIssue, PlanWarning, Summary
from dsh_plan.text.forms import encodable
from dsh_plan.text.wording import listed, quoted

_SHOWN = 3
_MOST_WARNINGS = 20

# A kind, such as `label`, and a value with its case folded.
Tag = tuple[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Narrowing:
    """A package qualifies if one of its issues has all of these, in any letter case."""

    labels: tuple[str, ...] = ()
    areas: tuple[str, ...] = ()
    milestone: str | None = None
    assignee: str | None = None

    def terms(self) -> list[tuple[str, str]]:
        single = [
            (kind, value) for kind, value in (("milestone", self.milestone), ("assignee", self.assignee)) if value
        ]
        terms = [*(("label", label) for label in self.labels), *(("area", area) for area in self.areas), *single]
        # An argument in another encoding arrives with lone surrogates.
        return [(kind, encodable(value)) for kind, value in terms]

    def words(self) -> str:
        return listed([f"the {kind} {quoted(value)}" for kind, value in self.terms()])

    def tags(self) -> list[Tag]:
        return [(kind, value.casefold()) for kind, value in self.terms()]


def tags_of(issue: PlannedIssue) -> Iterator[Tag]:
    """All by which a `Narrowing` can find the issue."""
    for kind, values in (("label", issue.labels), ("area", issue.areas), ("assignee", issue.assignees)):
        yield from ((kind, value.casefold()) for value in values)
    if issue.milestone:
        yield "milestone", issue.milestone.casefold()


def narrowed(plan: Plan, narrowing: Narrowing) -> Plan:
    """The packages that qualify, whole and in their order, and the like among those that need a human.

    The summary stays that of the whole plan. Of its changes, the closed issues go: nothing says what they had.
    """
    if not (tags := set(narrowing.tags())):
        return plan
    tagged = {number for number, issue in plan.issues.items() if tags.issubset(tags_of(issue))}
    packages = {package.id: package for package in plan.packages if not tagged.isdisjoint(package.issues)}
    kept = tagged.union(*(package.issues for package in packages.values()))
    return replace(
        plan,
        packages=tuple(packages.values()),
        issues={number: issue for number, issue in plan.issues.items() if number in kept},
        needs_human=tuple(row for row in plan.needs_human if row.issue in kept),
        cycles=tuple(cycle for cycle in plan.cycles if not kept.isdisjoint(cycle.issues)),
        warnings=tuple(warning for warning in plan.warnings if warning.issue is None or warning.issue in kept),
        changes=Changes(
            new=tuple(number for number in plan.changes.new if number in kept),
            reordered=tuple(name for name in plan.changes.reordered if name in packages),
        ),
    )


@dataclass(frozen=True, slots=True)
class Cut:
    """A key of the order that left `after` of `before` packages level with the first."""

    key: str
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class Standing:
    """How the first of `among` ready packages came first. `tied` others lost only by their issue numbers."""

    among: int
    cuts: tuple[Cut, ...]
    tied: int

    def to_json(self) -> Json:
        return {"among": self.among, "cuts": [asdict(cut) for cut in self.cuts], "tied": self.tied}


def standing(keys: Sequence[str], ranks: Sequence[Sequence[int | str]]) -> Standing:
    """`ranks` are those of the ready packages, best first."""
    level, cuts = ranks, []
    for index, key in enumerate(keys):
        still_level = [rank for rank in level if rank[index] == ranks[0][index]]
        if len(still_level) < len(level):
            cuts.append(Cut(key, len(level), len(still_level)))
        level = still_level
    return Standing(len(ranks), tuple(cuts), max(0, len(level) - 1))


class Companion(NamedTuple):
    """A ready issue that is likely to change `path`, as is the next package. Their packages hold `together`."""

    issue: int
    path: str
    together: tuple[int, ...]

    @property
    def command(self) -> str:
        return f"dsh-plan group {' '.join(map(str, self.together))}"

    def to_json(self) -> Json:
        return {"issue": self.issue, "path": self.path, "command": self.command}


@dataclass(frozen=True, slots=True, kw_only=True)
class Next:
    """The first ready package, or None, and the few rows of the plan that explain it.

    `then` are the ready packages after it, `opens` the first that wait directly for it, and `blocked` the first
    blocked ones where nothing is ready. `issues` has every issue that any of these rows names. `related` are
    other issues that read like the package's.
    """

    repo: str
    synced_until: str | None
    narrowing: Narrowing
    package: Package | None
    standing: Standing
    then: tuple[Package, ...]
    opens: tuple[Package, ...]
    blocked: tuple[Package, ...]
    in_progress: tuple[Package, ...]
    needs_human: tuple[NeedsHuman, ...]
    cycles: tuple[Cycle, ...]
    issues: Mapping[int, PlannedIssue]
    warnings: tuple[PlanWarning, ...]
    notes: tuple[str, ...]
    summary: Summary
    related: tuple[Match, ...] = ()
    goes_with: Companion | None = None

    def to_json(self) -> Json:
        own = self.package.issues if self.package else ()
        return {
            "repo": self.repo,
            "syncedUntil": self.synced_until,
            "package": self.package and self.package.to_json(),
            "issues": {str(number): self.issues[number].to_json() for number in own},
            "standing": self.standing.to_json(),
            "then": [package.to_json() for package in self.then],
            "related": [match.to_json() for match in self.related],
            "goesWith": self.goes_with and self.goes_with.to_json(),
            "inProgress": [package.to_json() for package in self.in_progress],
            "needsHuman": [row.to_json() for row in self.needs_human],
            "warnings": [warning.to_json() for warning in self.warnings],
            "notes": list(self.notes),
            "summary": self.summary.to_json(),
        }


class PlanRows(Protocol):
    """A plan as `next` reads it, in memory or in a store: a few rows at a time, in the plan's order.

    A package has some `tags` if one of its issues has them all. `warnings` gives the first few, which include those
    about the whole plan, and all about some issues.
    """

    repo: str
    synced_until: str | None
    notes: tuple[str, ...]
    summary: Summary

    def packages(self, status: str, tags: Sequence[Tag] = (), most: int | None = None) -> list[Package]: ...
    def standing(self, tags: Sequence[Tag]) -> Standing: ...
    def waiting_for(self, package: Package, most: int) -> list[Package]: ...
    def needs_human(self, least_waiting: int) -> list[NeedsHuman]: ...
    def cycles(self, ids: Sequence[int]) -> list[Cycle]: ...
    def issues(self, numbers: Sequence[int]) -> dict[int, PlannedIssue]: ...
    def warnings(self, first: int, about: Sequence[int]) -> list[PlanWarning]: ...


def select_next(rows: PlanRows, narrowing: Narrowing) -> Next:
    tags = narrowing.tags()
    ready = rows.packages("ready", tags, 1 + _SHOWN)
    first = ready[0] if ready else None
    opens = rows.waiting_for(first, _SHOWN) if first else []
    blocked = [] if first else rows.packages("blocked", tags, _SHOWN)
    in_progress = rows.packages("in_progress")
    # While there is work to do, only what holds up other work is worth an interruption.
    humans = rows.needs_human(least_waiting=1 if first else 0)
    named = [number for package in (*ready, *opens, *blocked, *in_progress) for number in package.issues]
    return Next(
        repo=rows.repo,
        synced_until=rows.synced_until,
        narrowing=narrowing,
        package=first,
        standing=rows.standing(tags),
        then=tuple(ready[1:]),
        opens=tuple(opens),
        blocked=tuple(blocked),
        in_progress=tuple(in_progress),
        needs_human=tuple(humans),
        cycles=tuple(rows.cycles([row.cycle for row in humans if row.cycle])),
        issues=rows.issues([*named, *(row.issue for row in humans)]),
        warnings=tuple(rows.warnings(_MOST_WARNINGS, first.issues if first else ())),
        notes=rows.notes,
        summary=rows.summary,
    )
