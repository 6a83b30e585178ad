import pytest


@pytest.fixture
def hook(user):
    return lambda text, status=0: user.run("hook", "commit-msg", user.write(".git/MESSAGE", text), status=status)


@pytest.fixture
def planned(user, github):
    """A clone with a commit, and a plan in which #2 waits for #1, and #4 and #5 are one package."""
    first = github.open(1)
    github.open(2, blockers=[first])
    github.open(3, blockers=[first, github.open(9, repo="acme/parts")])
    github.open(4)
    github.open(5)
    user.git("commit", "--allow-empty", "-m", "Begin")
    user.run("sync")
    user.run("group", 4, 5)
    return user


@pytest.fixture
def started(planned):
    planned.run("start", 4, "--offline")
    return planned


@pytest.fixture
def store(planned, home):
    return next((home / "dsh-plan").glob("*/*.db"))
