"""Running commands under a guard, and stopping them all at once."""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.batch.guard import guarded
from dsh_plan.batch.records import BatchError
from dsh_plan.errors import ArgumentError
from dsh_plan.gitrepo.git import environment_apart
from dsh_plan.programs import find_program
from dsh_plan.text.wording import quoted

_PLACEHOLDER = re.compile(r"\{(plan|slug)\}")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""")
_OPERATOR = re.compile(r"(?<!\S)(?:&&|\|\|?|[12]?>>?|2>&1|<)(?!\S)|;(?!\S)")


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
                guarded(arguments, lock),
                cwd=folder,
                env=environment_apart(folder),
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


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[str, ...]

    def arguments(self, folder: Path, values: Mapping[str, str]) -> list[str]:
        """A relative program is the worktree's copy; or, if it is not committed, the user's."""
        program, *rest = (_PLACEHOLDER.sub(lambda name: values[name[1]], word) for word in self.words)
        if Path(program).name != program:
            program = str(folder / program if (folder / program).exists() else Path(program).absolute())
        return [find_program(program, or_script=True) or program, *rest]


def read_command(text: str, flag: str) -> Command:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if os.name == "nt" else "\\"
    try:
        words = list(lexer)
    except ValueError as error:
        raise ArgumentError(f"{flag} cannot be split into words: {str(error).lower()}.", "Fix its quotes.") from None
    if not words or not words[0]:
        raise ArgumentError(f"{flag} is empty.", "Give a program and its arguments.")
    if operator := _OPERATOR.search(_QUOTED.sub("_", text)):
        remedy = "Put the commands in a script, or give them to `sh -c`."
        raise ArgumentError(f"{flag} has {quoted(operator[0])}, but no shell runs it.", remedy)
    program = words[0] = str(Path.home()) + words[0][1:] if words[0].startswith("~/") else words[0]
    # A relative path may be a script that a worker has yet to write.
    is_fixed = (Path(program).name == program or Path(program).is_absolute()) and not _PLACEHOLDER.search(program)
    if is_fixed and not find_program(program, or_script=True):
        raise BatchError(f"{flag} names {quoted(program, 200)}, which is no program here.", "Check its name and PATH.")
    return Command(tuple(words))
