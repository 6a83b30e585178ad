"""What hooks, the linter and doctor ask of a store, which they never make, migrate or move.

A hook may run before any command has migrated the store, so these queries use only what every format has.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dsh_plan.backlog import Closed, Issue, Match
from dsh_plan.errors import Action, RepoError, StoreError
from dsh_plan.github.locate import find_repo
from dsh_plan.gitrepo.git import run_git
from dsh_plan.model import Ref, Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.store.codec import load_fields, load_reading
from dsh_plan.store.database import Database, decoding, dumps, store_path
from dsh_plan.store.items import AMONG
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.past import Past
from dsh_plan.store.state import SyncState, read_state

_CLOSED_ISSUES = "closed WHERE NOT is_pull_request AND number NOT IN (SELECT number FROM items)"


def find_store(folder: Path) -> tuple[Repo, Path] | None:
    """The folder's repo and its store, if it has both. It is for the hooks, so it spares them GitPython's import."""
    # `Path.home` raises RuntimeError for a user who has no home.
    with suppress(RepoError, OSError, RuntimeError):
        repo = find_repo(None, folder, run_git)
        if (store := store_path(data_folder(), repo)).is_file():
            return repo, store
    return None


@contextmanager
def reading_only(store: Path) -> Iterator[Database | None]:
    """One snapshot, or None if nothing is stored yet. Raises `StoreError` if the store cannot be read."""
    try:
        store.stat()
    except (FileNotFoundError, NotADirectoryError):
        yield None
        return
    except OSError as error:
        raise StoreError(f"Cannot open {store}: {error.strerror}.", "Check its owner and permissions.") from None
    with closing(Database(store, read_only=True)) as database, database.reading(), decoding():
        yield database if database.format else None


def check_integrity(store: Path) -> SyncState | None:
    """Check the whole file and the overrides, and say where the sync stands; None if nothing is stored."""

    def refuse(kind: str, message: str) -> None:
        raise StoreError(message, ("Run ", Action("plan"), ", which writes it again."))

    with reading_only(store) as database:
        if database is None:
            return None
        database.check()
        database.warn = refuse
        read_overrides(database)
        return read_state(database)


def open_blockers(database: Database, numbers: Collection[int]) -> dict[int, tuple[Ref, ...]]:
    """As the stored plan has them."""
    if not numbers:
        return {}
    from dsh_plan.store.plans import read_issues

    issues = read_issues(database, numbers).values()
    return {issue.number: tuple(blocker.ref for blocker in issue.blocked_by) for issue in issues}


def issues_stamp(database: Database) -> str:
    """Changes whenever an issue may have. In the first format, a new store repeated the revisions of the last."""
    return str(database.revision) if database.format > 1 else repr((database.revision, database.get("sync")))


def issue_digests(database: Database) -> dict[int, str]:
    """By number, without pull requests. An empty digest vouches for nothing."""
    return dict(database.run("SELECT number, digest FROM items WHERE NOT is_pull_request"))


def closed_digests(database: Database) -> dict[int, str]:
    """As `issue_digests`, for the recently closed issues."""
    sql = f"SELECT number, updated_at || ' ' || length(CAST(body AS BLOB)) || ' ' || title FROM {_CLOSED_ISSUES}"
    return dict(database.run(sql)) if database.format > 1 else {}


def stored_texts(database: Database, numbers: Iterable[int]) -> Iterator[tuple[int, str, str]]:
    """The number, title and body of open and recently closed issues."""
    wanted = dumps(list(numbers))
    sql = f"SELECT number, json_extract(fields, '$.title'), body FROM items WHERE number {AMONG}"
    yield from ((number, title or "", body) for number, title, body in database.run(sql, wanted))
    if database.format > 1:
        yield from database.run(f"SELECT number, title, body FROM {_CLOSED_ISSUES} AND number {AMONG}", wanted)


def closed_matches(database: Database, scores: Mapping[int, float]) -> list[Match]:
    """Those of the scored issues that are closed."""
    if not scores or database.format < 2:
        return []
    rows = database.run(f"SELECT number, title, ending FROM {_CLOSED_ISSUES} AND number {AMONG}", dumps(list(scores)))
    return [Match(number, title, scores[number], ending) for number, title, ending in rows]


def stored_issues(database: Database, numbers: Iterable[int]) -> Iterator[Issue]:
    """With their bodies and readings, but without their comments and relations. Pull requests are left out."""
    sql = """SELECT number, fields, reading, body FROM items
             WHERE number IN (SELECT value FROM json_each(?)) AND NOT is_pull_request ORDER BY number"""
    for number, fields, reading, body in database.run(sql, dumps(list(numbers))):
        yield Issue(number, **load_fields(fields), body=body, reading=load_reading(reading))


def stored_past(database: Database, *, bodies: bool = False) -> tuple[Closed, ...]:
    """The recently closed issues and pull requests. A store of the first format has none."""
    return Past(database).read(bodies=bodies) if database.format > 1 else ()


def listed_numbers(database: Database) -> tuple[set[int], int] | None:
    """The numbers of the open issues and pull requests, and the highest ever listed.

    None until a sync has listed every open item: one that it has not reached would pass for closed.
    """
    state = read_state(database)
    if state.listed_at is None:
        return None
    numbers = set(database.column("SELECT number FROM items"))
    return numbers, max([state.listed_up_to, *numbers])


def count_areas(database: Database) -> dict[str, int]:
    """How many blocks name each area, commonest first."""
    sql = """SELECT area.value, count(*) FROM items, json_each(items.reading, '$.block.areas') AS area
             WHERE NOT is_pull_request GROUP BY 1 ORDER BY 2 DESC, 1"""
    return dict(database.run(sql))
