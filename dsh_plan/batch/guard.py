"""A process that runs one command, and ends it and its children when standard input closes.

dsh-plan holds the other end of that pipe, so its workers stop even if it is killed outright.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import filelock

from dsh_plan.batch.records import BatchError
from dsh_plan.programs import find_program, output_of

_GRACE_SECONDS = 5
_CANNOT_RUN, _SIGNALLED = 127, 128
# With -I and -S, the guard imports nothing from the worktree, only from the two folders that it is given.
_START = "import sys; sys.path += sys.argv[1:3]; from dsh_plan.batch.guard import main; sys.exit(main(*sys.argv[3:]))"


def guarded(command: list[str], lock: Path) -> list[str]:
    """The command line of a guard for the command. It holds the lock for as long as it lives."""
    folders = Path(__file__).parents[2], Path(filelock.__file__).parents[1]
    return [sys.executable, "-I", "-S", "-c", _START, *map(str, folders), str(lock), *command]


def hold(path: Path, seconds: float, busy: BatchError) -> AbstractContextManager[object]:
    """A lock that lasts until its block ends, or its process dies."""
    try:
        return filelock.FileLock(path).acquire(seconds)
    except filelock.Timeout:
        raise busy from None
    except OSError as error:
        raise BatchError(f"Cannot lock {path}: {error.strerror}.", "Remove it, or make its folder writable.") from None


def wait_for_worker(lock: Path) -> AbstractContextManager[object]:
    """Take a worktree's lock. The guard of a run that was just killed needs a moment to end its worker."""
    return hold(lock, 2 * _GRACE_SECONDS, BatchError("A worker of an earlier run is still at work there.", "Stop it."))


def _end(process: subprocess.Popen[bytes], how: str) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            output_of("taskkill", ["/T", "/F", "/PID", str(process.pid)], 60)
        else:
            os.killpg(process.pid, getattr(signal, how))


def main(lock: str, name: str, *arguments: str) -> int:
    try:
        with wait_for_worker(Path(lock)):
            # A full path is tried whatever it names, and the system says what is wrong with it.
            if not (program := find_program(name) or (Path(name).is_absolute() and name)):
                raise BatchError(f"Cannot run {name}: it is not on PATH.")
            return _outlast(subprocess.Popen([program, *arguments], stdin=subprocess.DEVNULL, start_new_session=True))
    except BatchError as error:
        sys.stderr.write(f"{error}\n")
    except OSError as error:
        sys.stderr.write(f"Cannot run {name}: {error.strerror}.\n")
    return _CANNOT_RUN


def _outlast(process: subprocess.Popen[bytes]) -> int:
    stopped = threading.Event()

    def watch() -> None:
        os.read(0, 1)
        stopped.set()
        _end(process, "SIGTERM")
        threading.Event().wait(_GRACE_SECONDS)
        _end(process, "SIGKILL")

    threading.Thread(target=watch, daemon=True).start()
    status = process.wait()
    # What it left running would write into a worktree that is about to be committed and removed.
    _end(process, "SIGKILL")
    # A worker that is told to stop may exit with 0, and has not finished for all that.
    return _SIGNALLED + signal.SIGTERM if stopped.is_set() else _SIGNALLED - status if status < 0 else status
