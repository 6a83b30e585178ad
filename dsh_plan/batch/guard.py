"""Run one command, and end it and its children when standard input closes: `guard.py LOCK COMMAND...`.

dsh-plan holds the other end of that pipe, so its workers stop even if it is killed outright. This file runs as a
script in the user's worktree, and imports only the standard library.
"""

from __future__ import annotations

import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import suppress

GRACE_SECONDS = 5
_CANNOT_RUN, _SIGNALLED = 127, 128


def hold(path: str, seconds: float) -> sqlite3.Connection | None:
    """A lock that lasts until the connection closes or its process dies; None if another keeps it."""
    connection = None
    try:
        connection = sqlite3.connect(path, timeout=seconds, isolation_level=None)
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.Error as error:
        if connection:
            connection.close()
        if "locked" in str(error):
            return None
        raise OSError(f"Cannot lock {path}: {error}. Remove it, or make its folder writable") from None
    return connection


def _end(process: subprocess.Popen[bytes], how: str) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, getattr(signal, how))


def _main(lock_path: str, *command: str) -> int:
    lock, stopped = hold(lock_path, 2 * GRACE_SECONDS), threading.Event()
    if lock is None:
        sys.stderr.write("A worker of an earlier run is still at work here.\n")
        return _CANNOT_RUN
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        sys.stderr.write(f"Cannot run {command[0]}: {error.strerror}.\n")
        return _CANNOT_RUN

    def watch() -> None:
        os.read(0, 1)
        stopped.set()
        _end(process, "SIGTERM")
        threading.Event().wait(GRACE_SECONDS)
        _end(process, "SIGKILL")

    threading.Thread(target=watch, daemon=True).start()
    status = process.wait()
    # What it left running would write into a worktree that is about to be committed and removed.
    _end(process, "SIGKILL")
    # A worker that is told to stop may exit with 0, and has not finished for all that.
    return _SIGNALLED + signal.SIGTERM if stopped.is_set() else _SIGNALLED - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
