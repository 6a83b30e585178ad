from types import SimpleNamespace
from unittest.mock import patch

import pytest

from dsh_plan.watch.watcher import NETWORK_GRACE_SECONDS, pause_after, wait


def waited(seconds, jump):
    """The time spent awake and the sleeps noticed, when the wall clock jumps during the first step."""
    steps, sleeps = [], []
    clock = SimpleNamespace(time=lambda: sum(steps) + (jump if steps else 0), sleep=steps.append)
    with patch("dsh_plan.watch.watcher.time", clock):
        wait(seconds, sleeps.append)
    return sum(steps), sleeps


@pytest.mark.parametrize("jump", [0, 3, -86400])
def test_a_clock_that_drifts_or_is_put_back_leaves_the_interval_alone(jump):
    assert waited(3600, jump) == (3600, [])


def test_a_nap_counts_towards_the_interval():
    assert waited(3600, 600) == (3000, [600])


def test_after_a_long_sleep_a_round_comes_as_soon_as_the_network_can_be_back():
    awake, sleeps = waited(3600, 30_000)
    assert NETWORK_GRACE_SECONDS <= awake <= NETWORK_GRACE_SECONDS + 5
    assert sleeps == [30_000]


def test_retries_begin_soon_and_slow_down_to_the_interval():
    assert [pause_after(failures, 3600) for failures in (0, 1, 2, 3, 7, 10_000)] == [3600, 60, 120, 240, 3600, 3600]
    assert pause_after(1, 5) == 5
