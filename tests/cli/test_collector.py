"""Brief commands spare themselves the garbage collector. Those that run for days, and callers of `main`, keep it."""

import gc
import subprocess
import sys

import pytest

PROBE = """
import atexit, gc
usual = gc.get_threshold()
atexit.register(lambda: print(gc.isenabled(), gc.get_threshold() == usual, gc.get_freeze_count() > 1000))
from dsh_plan.cli import main
main()
"""


@pytest.mark.parametrize(
    ("command", "state"), [("next", "True False True"), ("watch", "True True False"), ("mcp", "True True False")]
)
def test_only_a_brief_command_collects_less(command, state):
    done = subprocess.run([sys.executable, "-c", PROBE, command, "--help"], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == state


def test_a_caller_that_gives_the_arguments_keeps_its_collector(user):
    before = gc.get_threshold(), gc.get_freeze_count()
    user.run("--version")
    assert (gc.get_threshold(), gc.get_freeze_count()) == before
