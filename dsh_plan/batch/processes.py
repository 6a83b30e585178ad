"""Running commands under a guard, and stopping them all at once."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dsh_plan.batch import guard
from dsh_plan.batch.git import environment


class Processes:
    """Every guard reads one pipe, so to close it stops them all. That takes no lock, and is safe in a handler."""

    def __init__(self) -> None:
        self._read, write = os.pipe()
        self._write = [write]

    @property
    def stopped(self) -> bool:
        return not self._write

    def stop(self, *_: object) -> None:
        closing, self._write = self._write, []
        for descriptor in closing:
            os.close(descriptor)

    def run(self, arguments: list[str], folder: Path, log: Path, lock: Path) -> int:
        """The exit status. The output is added to the log."""
        if self.stopped:
            return 1
        with log.open("ab", buffering=0) as file:
            file.write(os.fsencode(f"\n$ {shlex.join(arguments)}\n"))
            status = subprocess.call(
                [sys.executable, "-I", "-S", guard.__file__, str(lock), *arguments],
                cwd=folder,
                env=environment(folder),
                stdin=self._read,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
            file.write(f"[exit status {status}]\n".encode())
        return status

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        numbers = [signal.SIGINT, signal.SIGTERM]
        # Under nohup, a closed terminal is no reason to stop.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
        is_main = threading.current_thread() is threading.main_thread()
        earlier = {number: signal.signal(number, self.stop) for number in numbers if is_main}
        try:
            yield
        finally:
            self.stop()
            os.close(self._read)
            for number, handler in earlier.items():
                signal.signal(number, handler)
