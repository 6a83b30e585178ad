"""Time whole processes, in turns, so that a busy spell of the machine falls on all of them alike."""

from __future__ import annotations

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# macOS counts peak memory in bytes, and Linux in KiB.
_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    rounds: tuple[float, ...] = ()

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]) -> Cost:
    """A command that fails stops the benchmark: a quick failure is no result."""
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command[:3]} exited {process.returncode}:\n{output.read(2000).decode(errors='replace')}")
    return Cost(seconds, usage.ru_maxrss * _BYTES / 1e6)


def run_driven(
    command: Sequence[str | Path],
    folder: Path,
    variables: Mapping[str, str],
    drive: Callable[[subprocess.Popen[bytes]], Iterable[tuple[str, bytes]]],
) -> tuple[list[tuple[str, float, int]], float]:
    """For a command that keeps running: each step's name, seconds and bytes of reply, and the peak of memory."""
    steps, began = [], time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        for name, reply in drive(process):
            steps.append((name, time.perf_counter() - began, len(reply)))
            began = time.perf_counter()
    finally:
        os.kill(process.pid, signal.SIGKILL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    return steps, usage.ru_maxrss * _BYTES / 1e6


def in_turns(runs: Sequence[Callable[[], Cost]], rounds: int, warm_up: bool = True) -> list[Cost]:
    """For each, the median time and the highest peak of memory."""
    table = [[one() for one in runs] for _ in range(rounds + warm_up)][warm_up:]
    return [_summed_up(costs) for costs in zip(*table, strict=True)]


def ratio(one: Cost, other: Cost) -> str:
    return f"{_ratio(one, other):.2f}×"


def against(one: Cost, other: Cost, most: float) -> tuple[str, str]:
    """The ratio and its ceiling, which says so if it is missed."""
    return ratio(one, other), f"{most:g}×" + (", missed" if round(_ratio(one, other), 2) > most else "")


def _ratio(one: Cost, other: Cost) -> float:
    """The median over the rounds. Two medians could fall in a slow and a quick spell of the machine."""
    pairs = zip(one.rounds or [one.seconds], other.rounds or [other.seconds], strict=True)
    return statistics.median(a / b for a, b in pairs)


def _summed_up(costs: Sequence[Cost]) -> Cost:
    times = tuple(cost.seconds for cost in costs)
    return Cost(statistics.median(times), max(cost.megabytes for cost in costs), times)
