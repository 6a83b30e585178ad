"""The least interval between notifications, kept across processes."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

_BUSY_SECONDS = 1.0


def take_turn(folder: Path, interval_ms: int) -> bool:
    """Whether a message may go now. Of many callers at once, one gets the turn."""
    path = folder / "notify.last"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute("CREATE TABLE IF NOT EXISTS sent (at REAL NOT NULL)")
            now = time.time()
            # A time in the future is that of a clock which has since been put back.
            if any(0 <= (now - at) * 1000 < interval_ms for (at,) in connection.execute("SELECT at FROM sent")):
                return False
            connection.execute("DELETE FROM sent")
            connection.execute("INSERT INTO sent VALUES (?)", (now,))
            connection.execute("COMMIT")
    except (OSError, sqlite3.OperationalError) as error:
        # Whoever holds the lock is sending. For any other fault, a message too many is better than none.
        return not interval_ms or "locked" not in str(error)
    except sqlite3.DatabaseError:
        with suppress(OSError):
            path.unlink()
    return True
