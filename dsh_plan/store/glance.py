"""A look at the stored plan and the claims that never makes, migrates or moves the store, and waits only briefly."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from dsh_plan.backlog import Claim, Overrides
from dsh_plan.errors import StoreError
from dsh_plan.model import Ref
from dsh_plan.store.database import Database, connect_to_read
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.state import SyncState, read_state

_BUSY_SECONDS = 0.3
_AFTER_DAMAGE = "Move it away, and run `dsh-plan sync`. What you told dsh-plan has a copy beside it."


@dataclass(frozen=True, slots=True)
class Glance:
    """`names` are those that the repo has had. `blockers` has the open blockers of the issues that were asked for."""

    names: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    blockers: Mapping[int, tuple[Ref, ...]] = field(default_factory=dict)


class _Untouched(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._connection = connect_to_read(path, _BUSY_SECONDS)

    def is_readable(self) -> bool:
        return self._version() > 0

    def _set_aside(self) -> StoreError:
        return StoreError(f"{self.path} is damaged.", _AFTER_DAMAGE)


def glance(store: Path, numbers: Collection[int] = ()) -> Glance:
    """Empty if the store is missing, locked, damaged or from a later version: the next command will explain that."""
    try:
        with closing(_Untouched(store)) as database, database.reading():
            if not database.is_readable():
                return Glance()
            # The claims are not taken from the plan, which may be behind them.
            claims = read_overrides(database).claims
            return Glance(tuple(read_state(database).names), claims, _blockers(database, numbers))
    except (StoreError, sqlite3.Error, TypeError):
        return Glance()


def examine(store: Path) -> SyncState | None:
    """Check the whole file, and say where its sync stands; None if it is empty. Raises `StoreError`."""
    try:
        with closing(_Untouched(store)) as database, database.reading():
            if not database.is_readable():
                return None
            if database.column("PRAGMA quick_check") != ["ok"]:
                raise StoreError(f"{store} is damaged.", _AFTER_DAMAGE)
            read_overrides(database)
            if database.notices:
                raise StoreError(database.notices[0].message, "Run `dsh-plan plan`, which writes it again.")
            return read_state(database)
    except sqlite3.Error as error:
        raise StoreError(f"Cannot open {store}: {error}.", "Check its owner and permissions.") from None


def told_under_other_names(store: Path, repo_id: int) -> Iterator[tuple[str, Overrides]]:
    """The name and overrides of each store beside this one that has the same repo id, the last synced first."""
    found: list[tuple[SyncState, Overrides]] = []
    for other in sorted(set(store.parent.glob("*.db")) - {store}):
        with suppress(StoreError, sqlite3.Error), closing(_Untouched(other)) as database, database.reading():
            if database.is_readable() and (state := read_state(database)).repo_id == repo_id:
                found.append((state, read_overrides(database)))
    found.sort(key=lambda pair: pair[0].finished_at or 0, reverse=True)
    return ((state.names[-1], overrides) for state, overrides in found if overrides != Overrides())


def _blockers(database: Database, numbers: Collection[int]) -> dict[int, tuple[Ref, ...]]:
    if not numbers:
        return {}
    from dsh_plan.store.plans import read_issues

    issues = read_issues(database, numbers).values()
    return {issue.number: tuple(blocker.ref for blocker in issue.blocked_by) for issue in issues}
