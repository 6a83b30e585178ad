"""Choosing work that can go on side by side. Named files decide; likely files only reorder equally urgent work."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from dsh_plan.model import Json
from dsh_plan.plan.records import Package, Plan, PlanWarning
from dsh_plan.planner.overlap import clashes, disjoint
from dsh_plan.store.backlog import read_bodies
from dsh_plan.text.untrusted import one_line
from dsh_plan.workspace.context import Context

if TYPE_CHECKING:
    from dsh_plan.code.search import FileSearch, LikelyFile

# Each guess takes some milliseconds, so only this many packages in progress, and as many ready ones, get one.
MOST_GUESSED = 100
# `start` goes no further down the plan for the sake of a guess.
_MOST_PASSED_OVER = 10


@dataclass(frozen=True, slots=True)
class Collision:
    """A guess that `package` and `other`, which is in progress or comes before it, will both change `path`."""

    package: str
    other: str
    path: str

    def __str__(self) -> str:
        return f"{self.package} may collide with {self.other} in {one_line(self.path)}"

    def to_json(self) -> Json:
        return {"package": self.package, "with": self.other, "path": self.path}


@dataclass(frozen=True, slots=True)
class Ready:
    """Some ready packages of a plan, best first.

    For `disjoint` alone, `collisions` are guesses, and `unknown` are the packages with no named or likely file.
    """

    packages: tuple[Package, ...]
    plan: Plan
    collisions: tuple[Collision, ...] = ()
    unknown: tuple[str, ...] = ()

    def to_json(self) -> Json:
        numbers = (number for package in self.packages for number in package.issues)
        return {
            "packages": [package.to_json() for package in self.packages],
            "issues": {str(number): self.plan.issues[number].to_json() for number in numbers},
            "collisions": [collision.to_json() for collision in self.collisions],
            "unknown": list(self.unknown),
            "warnings": [warning.to_json() for warning in self.plan.warnings],
        }


class Guesses:
    """The files that an issue is likely enough to change for that to count: the confident ones, or else the best."""

    def __init__(self, context: Context, *, may_build: bool = True) -> None:
        self._context, self._may_build = context, may_build
        self._files: dict[int, list[LikelyFile]] = {}

    @cached_property
    def search(self) -> FileSearch:
        from dsh_plan.code.search import FileSearch

        context = self._context
        # Half, so that a sync has time left under a deadline.
        patience = context.patience(math.inf) / 2 if self._may_build else 0
        return FileSearch(context.repo, context.folder, context.progress, patience)

    def of(self, number: int) -> list[LikelyFile]:
        if number not in self._files:
            with self._context.database.reading():
                issue = read_bodies(self._context.database, [number]).get(number)
            likely = self.search.likely(issue.title, issue.body) if issue else ()
            self._files[number] = [one for one in likely if one.confident] or list(likely[:1])
        return self._files[number]


def side_by_side(context: Context, plan: Plan, guesses: Guesses) -> Ready:
    """The packages that name no file in common. Among equally urgent ones, those likely to collide come last."""
    apart = list(disjoint(plan, context.options.ignore_files))
    files = _files(plan, [*_busy(plan), *apart], {one.id for one in apart[:MOST_GUESSED]}, guesses)
    collisions = {one.package: one for one in _collisions(context, plan, apart, files, each_other=True)}
    runs = (sorted(run, key=lambda one: one.id in collisions) for _, run in groupby(apart, _urgency))
    unknown = tuple(one.id for one in apart if not files[one.id])
    return Ready(tuple(one for run in runs for one in run), plan, tuple(collisions.values()), unknown)


def best_to_start(context: Context, plan: Plan, guesses: Guesses) -> tuple[Package | None, list[PlanWarning]]:
    """The package for a `start` that names none, and why it is not the first ready one, or what it may run into."""
    ready, apart = plan.ready, list(disjoint(plan, context.options.ignore_files))
    if not apart or not (busy := _busy(plan)):
        return next(iter(ready), None), []
    level = list(next(groupby(apart[:_MOST_PASSED_OVER], _urgency))[1])
    files = _files(plan, [*busy, *level], {one.id for one in level}, guesses)
    collisions = {one.package: one for one in _collisions(context, plan, level, files, each_other=False)}
    best = next((one for one in level if one.id not in collisions), level[0])
    told = []
    if _urgency(ready[0]) != _urgency(best):
        told.append(f"{ready[0].id} ranks higher, but was passed over: it shares a file with work in progress.")
    if first := collisions.get(level[0].id):
        outcome = "" if best is level[0] else f", so {best.id} was started in its place"
        told.append(f"Going by likely files, {first}{outcome}.")
    return best, [PlanWarning("may-collide", message) for message in told]


def _busy(plan: Plan) -> list[Package]:
    """What is in progress, with that of this machine first."""
    busy = (one for one in plan.packages if one.status == "in_progress")
    return sorted(busy, key=lambda one: not one.reason("started"))


def _files(plan: Plan, packages: Iterable[Package], guessed: set[str], guesses: Guesses) -> dict[str, list[str]]:
    """By package, the files that each issue names, or else is likely to change."""
    guessed = guessed | {one.id for one in _busy(plan)[:MOST_GUESSED]}

    def paths(number: int, may_guess: bool) -> Sequence[str]:
        return plan.issues[number].files or [one.path for one in (guesses.of(number) if may_guess else ())]

    return {one.id: [path for n in one.issues for path in paths(n, one.id in guessed)] for one in packages}


def _collisions(
    context: Context, plan: Plan, ready: Sequence[Package], files: dict[str, list[str]], each_other: bool
) -> Iterator[Collision]:
    """For each ready package, a file that it shares with work in progress, or with an earlier one that has none."""
    names, offered = list(files), {one.id for one in ready}
    named: dict[str, str] = {}
    named_or_above: dict[str, str] = {}
    for at, (own, own_or_above) in clashes(dict(enumerate(files.values())), context.options.ignore_files).items():
        name = names[at]
        shared = [(path, named_or_above[path]) for path in own if path in named_or_above]
        shared += [(path, named[path]) for path in own_or_above if path in named]
        if name in offered and shared:
            path, other = min(shared)
            yield Collision(name, other, path)
        elif each_other or name not in offered:
            named.update(dict.fromkeys(own - named.keys(), name))
            named_or_above.update(dict.fromkeys(own_or_above - named_or_above.keys(), name))


def _urgency(package: Package) -> tuple[object, ...]:
    """A guess moves no package past one that differs in this."""
    due = package.reason("due")
    is_pinned = bool(package.reason("pinned") or package.reason("blocks-pinned"))
    return is_pinned, bool(package.reason("deferred")), package.importance, due and due.facts["date"]
