"""A look at the stored plan and the claims that never makes, migrates or moves the store, and waits only briefly."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from dsh_plan.backlog import Claim, Issue, Overrides
from dsh_plan.errors import RepoError, StoreError
from dsh_plan.github.locate import find_repo
from dsh_plan.gitrepo.git import run_git
from dsh_plan.model import Ref, Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.store.codec import load_fields, load_reading
from dsh_plan.store.database import Database, connect_to_read, dumps, store_path
from dsh_plan.store.layout import MIGRATIONS
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.state import SyncState, read_state

# The ways in which a damaged row fails to load.
_FAULTS = (sqlite3.Error, OSError, ValueError, LookupError, TypeError, AttributeError)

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


def find_store(folder: Path) -> tuple[Repo, Path] | None:
    """The folder's repo and its store, if it has both. It is for the hooks, so it spares them GitPython's import."""
    # `Path.home` raises RuntimeError for a user who has no home.
    with suppress(RepoError, OSError, RuntimeError):
        repo = find_repo(None, folder, run_git)
        if (store := store_path(data_folder(), repo)).is_file():
            return repo, store
    return None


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


class Texts:
    """One snapshot of the open issues. Pull requests are left out."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def stamp(self) -> str:
        """Changes whenever an issue may have. A new store counts revisions anew, so the sync's state is part of it."""
        return repr(self._run("SELECT value FROM meta WHERE key IN ('revision', 'sync') ORDER BY key").fetchall())

    def digests(self) -> dict[int, str]:
        """By number. An empty digest vouches for nothing."""
        return dict(self._run("SELECT number, digest FROM items WHERE NOT is_pull_request"))

    def issues(self, numbers: Iterable[int]) -> Iterator[Issue]:
        sql = """SELECT number, fields, reading, body FROM items
                 WHERE number IN (SELECT value FROM json_each(?)) AND NOT is_pull_request ORDER BY number"""
        for number, fields, reading, body in self._run(sql, [dumps(list(numbers))]):
            yield Issue(number, **load_fields(fields), body=body, reading=load_reading(reading))

    def listed(self) -> tuple[set[int], int] | None:
        """The numbers of the open issues and pull requests, and the highest ever listed.

        None until a sync has listed every open item: one that it has not reached would pass for closed.
        """
        sql = """SELECT json_extract(value, '$.listed_at'), json_extract(value, '$.listed_up_to')
                 FROM meta WHERE key = 'sync'"""
        listed_at, up_to = self._run(sql).fetchone() or (None, 0)
        if listed_at is None:
            return None
        numbers = {number for (number,) in self._run("SELECT number FROM items")}
        return numbers, max([up_to, *numbers])

    def areas(self) -> dict[str, int]:
        """How many blocks name each area, commonest first."""
        sql = """SELECT area.value, count(*) FROM items, json_each(items.reading, '$.block.areas') AS area
                 WHERE NOT is_pull_request GROUP BY 1 ORDER BY 2 DESC, 1"""
        return dict(self._run(sql))


@contextmanager
def reading_texts(store: Path) -> Iterator[Texts | None]:
    """None if nothing is stored yet. Raises `StoreError` if the store cannot be read."""
    try:
        if not store.exists():
            yield None
            return
        with closing(connect_to_read(store, _BUSY_SECONDS)) as connection:
            connection.execute("BEGIN")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise StoreError(f"{store} was written by a later dsh-plan.", "Upgrade dsh-plan.")
            yield Texts(connection) if version > 0 else None
    except _FAULTS as fault:
        raise StoreError(f"Cannot read the stored issues in {store}: {fault}.", "Run `dsh-plan sync`.") from None
