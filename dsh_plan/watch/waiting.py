"""The time between two rounds, on a machine that may sleep or have its clock set."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass

_STEP_SECONDS = 5.0
_SHORTEST_SLEEP = 60.0
_FIRST_RETRY = 60.0
NETWORK_GRACE_SECONDS = 20.0


@dataclass(frozen=True, slots=True)
class Clock:
    now: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep


def pause_after(setbacks: int, interval: float) -> float:
    """After a setback a round is tried again in a minute, then two, and so on up to the interval."""
    return min(interval, _FIRST_RETRY * (1 << min(setbacks - 1, 20))) if setbacks else interval


def wait(seconds: float, clock: Clock, on_waking: Callable[[float], None]) -> None:
    """In short steps, since a timer stands still while the machine sleeps and only the wall clock shows the gap."""
    left = seconds
    while left > 0:
        step, before = min(left, _STEP_SECONDS), clock.now()
        clock.sleep(step)
        gap = clock.now() - before - step
        left -= step
        if gap >= _SHORTEST_SLEEP:
            on_waking(gap)
            # The network comes back some seconds after the machine, and a sync before that would be a false alarm.
            left = max(left - gap, min(seconds, NETWORK_GRACE_SECONDS))
