"""Input with no end, or far past its limit, is refused in words before it fills the memory."""

import sys
from pathlib import Path

import pytest

from tests.support.drafts import GOOD

pytestmark = pytest.mark.skipif(not Path("/dev/zero").exists(), reason="It needs an endless file.")


@pytest.mark.parametrize(
    ("command", "status", "limit"),
    [
        ("lint /dev/zero", 1, "2 MiB"),
        ("lint -", 1, "2 MiB"),
        ("hook commit-msg /dev/zero", 1, "16 MiB"),
        ("draft --title T --area a --size S --body-file -", 1, "2 MiB"),
        ("publish /dev/zero", 1, "2 MiB"),
        ("batch plan -", 1, "2 MiB"),
        ("triage 1 --scores -", 1, "2 MiB"),
        ("triage 1 --criteria /dev/zero", 1, "2 MiB"),
        ("calibrate search /dev/zero", 1, "64 MiB"),
        ("notify ready --stdin", 0, "2 MiB"),
    ],
)
def test_endless_input_is_refused(user, command, status, limit):
    user.run("config", "set", "notify.channel", "none")
    fed = ["sh", "-c", 'exec "$@" < /dev/zero', "sh", sys.executable, "-m", "dsh_plan"]
    outcome = user.shell(*fed, *command.split(), status=status)
    assert limit in outcome.out + outcome.err


@pytest.mark.parametrize(("end", "status"), [("", 0), (GOOD, 1)], ids=["no block", "a block"])
def test_a_large_pipe_matters_to_lint_only_if_it_has_a_block(user, end, status):
    assert ("too-large" in user.run_apart("lint", "-", stdin="text\n" * 10**6 + end, status=status).out) == bool(status)
