"""The SQLite file: opening, migrating, transactions, and what to do when it fails."""

from __future__ import annotations

import errno
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from dsh_plan.errors import Action, StoreError, SyncError
from dsh_plan.model import Repo
from dsh_plan.store.layout import MIGRATIONS
from dsh_plan.store.revision import watch_content

BUSY_SECONDS = 30.0
_BRIEF_SECONDS = 0.3
_SIGNS_OF_DAMAGE = ("no such table", "no such column", "table ", "malformed", "unsupported file", "Could not decode")
_FETCHED_AGAIN = "A sync fetches the issues again."
MAKE_WRITABLE = "Make its folder writable, or name another in DSH_PLAN_HOME."
_MOVE_AWAY = ("Move it away, and run ", Action("sync"), ". What you told dsh-plan has a copy beside it.")
_DENIED = (errno.EACCES, errno.EPERM, errno.EROFS)

dumps = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode


class StoreDamaged(StoreError):
    """The file was damaged and has been moved aside. The next use of the store starts an empty one."""


class StoreReadOnly(StoreError, SyncError):
    """It is a `SyncError` too, so that a command which only reads goes on with the stored issues."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"The store {path} is read-only here, so nothing can be changed or fetched.", MAKE_WRITABLE)


class _Nonsense(Exception):
    """A stored value is not what was written."""


def loads(text: str) -> Any:
    """For what `dumps` wrote. `json.loads` takes longer to look for spaces around a short row than to read it."""
    value, end = _decode(text)
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return value


@contextmanager
def decoding() -> Iterator[None]:
    """For code that turns rows into records. SQLite has no checksums, so damage inside a value first shows there."""
    try:
        yield
    except UnicodeEncodeError:
        # What was asked for is at fault, not what is stored: SQLite takes no lone surrogate as a parameter.
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _Nonsense from error


def store_path(data_folder: Path, repo: Repo) -> Path:
    return data_folder / repo.host.replace(":", "_") / f"{repo.owner}__{repo.name}.db"


def aside_path(path: Path) -> Path:
    """A new name under which to keep a damaged file."""
    return Path(f"{path}.damaged-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}")


def create_private(path: Path) -> None:
    """Make the file, if there is none, so that only its owner can read it."""
    for folder in (path.parent.parent, path.parent):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except FileExistsError:
            raise NotADirectoryError(errno.ENOTDIR, f"{folder} is not a folder") from None
    # Never opened if it exists: closing any descriptor of a file drops all of this process's SQLite locks on it.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def is_read_only(store: Path) -> bool:
    """Found by trying, since `os.access` knows nothing of some sandboxes. A store that is not there yet is not."""
    if not os.path.lexists(store):
        return False
    probe = Path(f"{store}.{os.urandom(4).hex()}")
    try:
        probe.touch(0o600)
        probe.unlink()
    except OSError as error:
        return error.errno in _DENIED
    return not os.access(store, os.W_OK)


def _last_writes(store: Path) -> tuple[int, ...]:
    times = []
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            times.append(Path(f"{store}{suffix}").stat().st_mtime_ns)
    return tuple(times)


def _connect_to_read(path: Path, busy_seconds: float) -> sqlite3.Connection:
    """A connection that can neither make the file nor change it."""
    # With mode=ro, SQLite would leave its -wal and -shm files behind. Where it cannot make them, it opens only a file
    # that is declared immutable. That ignores a -wal file, so one that is there must be used.
    frozen = not Path(f"{path}-wal").exists() and is_read_only(path)
    address = f"{path.absolute().as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
    connection = sqlite3.connect(address, timeout=busy_seconds, isolation_level=None, uri=True)
    connection.execute("PRAGMA query_only = ON")
    return connection


class Database:
    """Connects on first use. Run statements inside `reading` or `writing`.

    With `read_only`, the store is never made, migrated or moved, and a lock is waited for only briefly. Without it, a
    store that cannot be written is copied into memory, and again whenever a process that may write has changed it.
    `warn` is given the kind and the message of each warning about what is stored.
    """

    def __init__(
        self,
        path: Path,
        busy_seconds: float = BUSY_SECONDS,
        *,
        read_only: bool = False,
        warn: Callable[[str, str], None] = lambda kind, message: None,
    ) -> None:
        self.path, self.warn = path, warn
        self._as_it_is = read_only
        self._busy_seconds = _BRIEF_SECONDS if read_only else busy_seconds
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._copied_at: tuple[int, ...] = ()

    @property
    def read_only(self) -> bool:
        self._connected()
        return self._as_it_is or bool(self._copied_at)

    @property
    def format(self) -> int:
        """How many migrations have been applied. One that is too new to be read is refused."""
        version: int = self.column("PRAGMA user_version")[0]
        if version > len(MIGRATIONS):
            cause = f"{self.path} was written by a later dsh-plan (format {version}), and is left untouched."
            raise StoreError(cause, "Upgrade dsh-plan.")
        return max(version, 0)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._copied_at = None, ()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One snapshot, which holds up no writer."""
        with self._explained():
            if self._copied_at and self._copied_at != _last_writes(self.path):
                self.close()
            with self._transaction("BEGIN"):
                yield

    @contextmanager
    def writing(self, *, derived: bool = False) -> Iterator[None]:
        """All or nothing. Do no slow work inside: other writers wait.

        A read-only store takes only what is `derived`, and so can be worked out again. It lasts until `close`.
        """
        with self._explained(), self._transaction("BEGIN IMMEDIATE"):
            if self.read_only and not derived:
                raise StoreReadOnly(self.path)
            yield

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self._connected().execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connected().executemany(sql, rows)

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def get(self, key: str, default: Any = None) -> Any:
        found = self.column("SELECT value FROM meta WHERE key = ?", key)
        return json.loads(found[0]) if found else default

    def set(self, key: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, dumps(value))

    @property
    def revision(self) -> int:
        """Differs after every change to the content, and stays the same while only time passes."""
        return int(self.get("revision", 0))

    def check(self) -> None:
        """Read the whole file, to find damage that no query has met yet."""
        if self.column("PRAGMA quick_check") != ["ok"]:
            raise _Nonsense

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        connection = self._connected()
        connection.execute(begin)
        try:
            yield
            connection.execute("COMMIT")
        finally:
            connection.rollback()

    def _connected(self) -> sqlite3.Connection:
        if self._connection:
            return self._connection
        if self._as_it_is:
            self._connection = _connect_to_read(self.path, self._busy_seconds)
            return self._connection
        create_private(self.path)
        self._inode, is_copy = self.path.stat().st_ino, is_read_only(self.path)
        place = ":memory:" if is_copy else self.path
        self._connection = sqlite3.connect(place, timeout=self._busy_seconds, isolation_level=None)
        try:
            # No lock keeps writers out meanwhile, so a copy counts only if none came.
            while is_copy and (writes := _last_writes(self.path)) != self._copied_at:
                self._copied_at = writes
                with closing(_connect_to_read(self.path, self._busy_seconds)) as source:
                    source.backup(self._connection)
            self._prepare()
        except BaseException:
            self.close()
            raise
        return self._connection

    def _prepare(self) -> None:
        if self.format < len(MIGRATIONS):
            self._switch_to_wal()
            with self._transaction("BEGIN IMMEDIATE"):
                for migration in MIGRATIONS[self.format :]:
                    for statement in migration:
                        self.run(statement)
                self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")
        watch_content(self._connected())
        self.run("PRAGMA foreign_keys = ON")
        # A power cut may then undo the last commits, never damage the file. Overrides have their own copy.
        self.run("PRAGMA synchronous = NORMAL")

    def _switch_to_wal(self) -> None:
        """SQLite does not wait for this lock, as it does for the others."""
        deadline = time.monotonic() + self._busy_seconds
        while True:
            try:
                self.run("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (_Nonsense, json.JSONDecodeError, UnicodeDecodeError):
            raise self._set_aside() from None
        except sqlite3.DatabaseError as error:
            words = str(error)
            if type(error) in (sqlite3.DatabaseError, sqlite3.IntegrityError) or words.startswith(_SIGNS_OF_DAMAGE):
                raise self._set_aside() from None
            if not isinstance(error, sqlite3.OperationalError):
                raise
            raise (self._set_aside() if self._is_gone() else self._failure(words)) from None
        except OSError as error:
            raise self._failure(error.strerror or str(error)) from None

    def _failure(self, words: str) -> StoreError:
        if "locked" in words:
            return StoreError(f"Another program keeps {self.path} locked.", "Close it, and try again.")
        if self._as_it_is:
            return StoreError(f"Cannot open {self.path}: {words}.", "Check its owner and permissions.")
        full = any(sign in words for sign in ("full", "space", "quota", "too large", "I/O"))
        remedy = "Check that the disk has room." if full else MAKE_WRITABLE
        return StoreError(f"Cannot use the store {self.path}: {words}.", remedy)

    def _set_aside(self) -> StoreError:
        self.close()
        if self._as_it_is:
            return StoreError(f"{self.path} is damaged.", _MOVE_AWAY)
        # Another process may have been first, and have started the new file already.
        if self._is_gone():
            cause = f"{self.path} was deleted while in use, or moved aside in its folder as damaged."
            return StoreDamaged(cause, _FETCHED_AGAIN)
        aside = aside_path(self.path)
        try:
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
        except OSError as error:
            return StoreError(f"{self.path} is damaged, and cannot be moved: {error.strerror}.", "Move it yourself.")
        return StoreDamaged(f"The store was damaged, and has been moved to {aside}.", _FETCHED_AGAIN)

    def _is_gone(self) -> bool:
        """Whether the path no longer leads to the file that was opened."""
        try:
            return bool(self._inode and self.path.stat().st_ino != self._inode)
        except OSError as error:
            return isinstance(error, FileNotFoundError)
