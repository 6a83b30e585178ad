"""The last plan, in rows, so that `next` reads only what it shows, and no command plans the same input again."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from dsh_plan.backlog import Override
from dsh_plan.plan.diff import Place
from dsh_plan.plan.next import Cut, Narrowing, Next, Standing, Tag, select_next, standing, tags_of
from dsh_plan.plan.records import Cycle, NeedsHuman, Package, Plan, PlannedIssue, PlanWarning, Reason, Summary
from dsh_plan.store.codec import load_judgments
from dsh_plan.store.database import Database, decoding, dumps, loads
from dsh_plan.store.items import AMONG
from dsh_plan.store.state import read_state

_PLACED = "plan_issues LEFT JOIN plan_places USING (package)"
_PACKAGES = "plan_places JOIN plan_packages USING (package)"
# Many packages tie.
_dump_rank = lru_cache(maxsize=4096)(dumps)


@decoding()
def plan_stamp(database: Database, *, of_issues: bool = False) -> str | None:
    """What the stored plan, or its issues, were made from."""
    stamp: str | None = database.get("plan", {}).get("issuesStamp" if of_issues else "stamp")
    return stamp


def plan_rows(plan: Plan, *, same_issues: bool = False) -> dict[str, list[tuple[Any, ...]]]:
    """The rows of each table. They are made apart from `write_plan` to keep its transaction short.

    With `same_issues`, those that are stored of the issues still hold, apart from their packages.
    """
    places = [(one.issues[0], position, one.id, one.status) for position, one in enumerate(plan.packages)]
    by_id = {name: first for first, _, name, _ in places}
    rows: dict[str, list[tuple[Any, ...]]] = {
        "plan_places": places,
        "plan_packages": list(map(_package_row, plan.packages)),
        "plan_edges": [(by_id[blocker], one.issues[0]) for one in plan.packages for blocker in one.depends_on],
        "plan_humans": [(at, row.waiting, dumps(row.to_json())) for at, row in enumerate(plan.needs_human)],
        "plan_cycles": [(cycle.issues[0], dumps(cycle.to_json())) for cycle in plan.cycles],
        "plan_warnings": [_warning_row(position, warning) for position, warning in enumerate(plan.warnings)],
    }
    if not same_issues:
        package_of = {number: package.issues[0] for package in plan.packages for number in package.issues}
        rows["plan_issues"] = [(n, package_of.get(n), dumps(issue.to_json())) for n, issue in plan.issues.items()]
        rows["plan_tags"] = sorted({(*tag, number) for number, issue in plan.issues.items() for tag in tags_of(issue)})
    return rows


def write_plan(
    database: Database, plan: Plan, rows: dict[str, list[tuple[Any, ...]]], stamp: str, issues_stamp: str = ""
) -> None:
    written = {table: _replace_rows(database, table, own) for table, own in rows.items()}
    if "plan_issues" not in rows:
        firsts = {first for (first,) in written["plan_packages"]}
        changed = (one for one in plan.packages if one.issues[0] in firsts)
        moved: list[tuple[int | None, int]] = [(one.issues[0], number) for one in changed for number in one.issues]
        moved += [(None, row.issue) for row in plan.needs_human]
        database.run_many("UPDATE plan_issues SET package = ?1 WHERE number = ?2 AND package IS NOT ?1", moved)
    head = {
        "stamp": stamp,
        "issuesStamp": issues_stamp,
        "repo": plan.repo,
        "summary": plan.summary.to_json(),
        "notes": plan.notes,
        "rankKeys": plan.rank_keys,
        "standing": standing(plan.rank_keys, [package.rank for package in plan.ready]).to_json(),
    }
    database.set("plan", head)
    # Apart from the head, which `next` reads, since there may be several judgments for each issue.
    marks = [mark.to_json() for mark in plan.overrides]
    database.set("plan_rest", {"generatedAt": plan.generated_at, "overrides": marks, "verdicts": plan.verdicts})


@decoding()
def read_plan(database: Database) -> Plan:
    """The plan as it was written, which is quicker than making it again, with the time of the last sync."""
    head, rest = database.get("plan"), database.get("plan_rest")
    issues = database.run("SELECT number, data FROM plan_issues ORDER BY number")
    return Plan(
        repo=head["repo"],
        generated_at=rest["generatedAt"],
        synced_until=read_state(database).synced_until_iso,
        packages=tuple(_packages(database, "1")),
        issues={number: PlannedIssue.from_json(number, loads(data)) for number, data in issues},
        needs_human=tuple(map(NeedsHuman.from_json, _json_rows(database, "plan_humans ORDER BY position"))),
        cycles=tuple(map(Cycle.from_json, _json_rows(database, "plan_cycles ORDER BY id"))),
        warnings=tuple(map(PlanWarning.from_json, _json_rows(database, "plan_warnings ORDER BY position"))),
        notes=tuple(head["notes"]),
        overrides=tuple(Override(**mark) for mark in rest["overrides"]),
        summary=Summary.from_json(head["summary"]),
        rank_keys=tuple(head["rankKeys"]),
        verdicts=load_judgments(rest["verdicts"]),
    )


@decoding()
def read_next(database: Database, narrowing: Narrowing) -> Next:
    return select_next(StoredRows(database), narrowing)


@decoding()
def read_places(database: Database, numbers: Iterable[int] | None = None) -> dict[int, Place]:
    """Of some issues, or of all."""
    sql = f"SELECT number, status, id, position + 1 FROM {_PLACED}"
    rows = database.run(sql) if numbers is None else database.run(f"{sql} WHERE number {AMONG}", dumps(list(numbers)))
    return {number: Place(status, package, at) if status else Place() for number, status, package, at in rows}


def read_titles(database: Database) -> list[tuple[int, str | None, str, str]]:
    """The number, package, status and title of each issue, in the plan's order. The store may have any format."""
    placed = _PLACED if database.format > 2 else "plan_issues LEFT JOIN plan_packages USING (position)"
    columns = "number, id, coalesce(status, ''), json_extract(plan_issues.data, '$.title')"
    return list(database.run(f"SELECT {columns} FROM {placed} ORDER BY position IS NULL, position, number"))


@decoding()
def read_issues(database: Database, numbers: Iterable[int]) -> dict[int, PlannedIssue]:
    rows = database.run(f"SELECT number, data FROM plan_issues WHERE number {AMONG}", dumps(list(numbers)))
    return {number: PlannedIssue.from_json(number, loads(data)) for number, data in rows}


def _replace_rows(database: Database, table: str, rows: list[tuple[Any, ...]]) -> set[tuple[Any, ...]]:
    """Only those that differ are written, and their keys returned. The columns of a table's key come first."""
    keys = database.column("SELECT name FROM pragma_table_info(?) WHERE pk", table)
    new, old = set(rows), []
    for row in database.run(f"SELECT * FROM {table}"):
        if row in new:
            new.remove(row)
        else:
            old.append(row[: len(keys)])
    written = {row[: len(keys)] for row in new}
    gone = (key for key in old if key not in written)
    database.run_many(f"DELETE FROM {table} WHERE {' AND '.join(f'{name} = ?' for name in keys)}", gone)
    if new:
        database.run_many(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", sorted(new))
    return written


def _package_row(package: Package) -> tuple[int, str, str]:
    data = package.issues, package.depends_on, package.size, package.importance, package.unblocks, package.rationale
    return package.issues[0], _dump_rank(package.rank), dumps(data)


def _package(status: str, rank: str, data: str) -> Package:
    issues, depends_on, size, importance, unblocks, rationale = loads(data)
    return Package(
        issues=tuple(issues),
        depends_on=tuple(depends_on),
        size=size,
        status=status,
        importance=importance,
        unblocks=unblocks,
        rationale=tuple(map(Reason._make, rationale)),
        rank=tuple(loads(rank)),
    )


def _warning_row(position: int, warning: PlanWarning) -> tuple[int, int | None, str]:
    parts = [part if isinstance(part, str) else (part.name, *part.values) for part in warning.parts]
    return position, warning.issue, dumps(warning.to_json() | {"parts": parts})


class StoredRows:
    def __init__(self, database: Database) -> None:
        self._database, self._head = database, database.get("plan")
        self.repo, self.synced_until = self._head["repo"], read_state(database).synced_until_iso
        self.notes, self.summary = tuple(self._head["notes"]), Summary.from_json(self._head["summary"])

    def packages(self, status: str, tags: Sequence[Tag] = (), most: int | None = None) -> list[Package]:
        return _packages(self._database, *_matching(status, tags), most=most)

    def package_of(self, number: int) -> Package | None:
        own = "package = (SELECT package FROM plan_issues WHERE number = ?)"
        return next(iter(_packages(self._database, own, number)), None)

    def human(self, number: int) -> NeedsHuman | None:
        rows = _json_rows(self._database, "plan_humans WHERE json_extract(data, '$.issue') = ?", number)
        return NeedsHuman.from_json(rows[0]) if rows else None

    def standing(self, tags: Sequence[Tag]) -> Standing:
        if not tags:
            stored = self._head["standing"]
            return Standing(stored["among"], tuple(Cut(**cut) for cut in stored["cuts"]), stored["tied"])
        condition, *values = _matching("ready", tags)
        ranks = self._database.column(f"SELECT rank FROM {_PACKAGES} WHERE {condition} ORDER BY position", *values)
        return standing(self._head["rankKeys"], [loads(rank) for rank in ranks])

    def waiting_for(self, package: Package, most: int) -> list[Package]:
        waiters = "package IN (SELECT waiter FROM plan_edges WHERE blocker = ?)"
        return _packages(self._database, waiters, package.issues[0], most=most)

    def needs_human(self, least_waiting: int) -> list[NeedsHuman]:
        rows = _json_rows(self._database, "plan_humans WHERE waiting >= ? ORDER BY position", least_waiting)
        return [NeedsHuman.from_json(row) for row in rows]

    def cycles(self, ids: Sequence[int]) -> list[Cycle]:
        rows = _json_rows(self._database, f"plan_cycles WHERE id {AMONG} ORDER BY id", dumps(ids))
        return [Cycle.from_json(row) for row in rows]

    def issues(self, numbers: Sequence[int]) -> dict[int, PlannedIssue]:
        return read_issues(self._database, numbers)

    def warnings(self, first: int, about: Sequence[int]) -> list[PlanWarning]:
        source = f"plan_warnings WHERE position < ? OR number {AMONG} ORDER BY position"
        return [PlanWarning.from_json(row) for row in _json_rows(self._database, source, first, dumps(about))]


def _matching(status: str, tags: Sequence[Tag]) -> list[str]:
    """A condition on `plan_places`, and then its values."""
    tagged = " INTERSECT ".join(["SELECT number FROM plan_tags WHERE kind = ? AND value = ?"] * len(tags))
    further = f"AND package IN (SELECT package FROM plan_issues WHERE number IN ({tagged}))" if tags else ""
    return [f"status = ? {further}", status, *(part for tag in tags for part in tag)]


def _json_rows(database: Database, source: str, *values: Any) -> list[Any]:
    return [loads(data) for data in database.column(f"SELECT data FROM {source}", *values)]


def _packages(database: Database, condition: str, *values: Any, most: int | None = None) -> list[Package]:
    sql = f"SELECT status, rank, data FROM {_PACKAGES} WHERE {condition} ORDER BY position LIMIT ?"
    return [_package(*row) for row in database.run(sql, *values, most or -1)]
