import pytest

from tests.support.backlogs import block
from tests.support.hub import SLUG


@pytest.fixture
def data(user, github, home):
    """The data folder, with a pin in it, and with changes of every kind waiting on GitHub."""
    for number in range(1, 13):
        github.open(number, block(files=[f"part{number % 4}.py"]))
    github.say(2, "Blocked by #1")
    github.wait()
    user.run("pin", 12)
    github.wait()
    github.update(3, blockers=[github[4], github.open(1, repo="octo/lib")])
    github.say(5, "Blocked by #6 and octo/lib#2")
    github.update(7, parent=github[8])
    github.update(8)
    github.close(1)
    github.delete(9)
    github.wait()
    return home / "dsh-plan"


@pytest.fixture
def assert_recovers(user, home, data, monkeypatch):
    """The pin is still there, even offline, and a sync gives the plan of a fresh store."""
    fresh = {}

    def plan(folder, *flags):
        monkeypatch.setenv("DSH_PLAN_HOME", str(folder))
        return user.run("plan", "--json", "-R", SLUG, *flags).json

    def check(folder):
        fresh.update(fresh or plan(home / "fresh")["issues"])
        # Where the fault met a first sync, there may be no issues to show yet.
        if any(data.glob("*/*.db")):
            assert 12 in [row["issue"] for row in plan(folder, "--offline")["overrides"]]
        recovered = plan(folder)
        assert 12 in [row["issue"] for row in recovered["overrides"]]
        assert recovered["issues"] == fresh
        assert not list(folder.rglob("*.damaged*"))
        return [row["issue"] for row in recovered["overrides"]]

    return check
