import pytest

from tests.support.hub import stamp

DAY = 86400


class Gardener:
    """A user whose commits are dated by GitHub's clock."""

    def __init__(self, user, github):
        self._user, self._github = user, github

    def commit(self, message="Work", files=None):
        """A file whose content is None is deleted."""
        self._github.wait()
        for name, content in (files or {}).items():
            self._user.git("rm", "-r", name) if content is None else self._user.write(name, content)
        self._user.git("add", "--all")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), stamp(self._github.clock))
        self._user.git("commit", "--allow-empty", "--message", message, env=dates)
        self._github.wait()

    def report(self, *flags):
        return self._user.run("groom", "--refresh", "--json", *flags).json

    def found(self, *flags):
        return {row["issue"]: row["kind"] for row in self.report(*flags)["findings"]}

    def accepted(self):
        return [row["issue"] for row in self.report()["findings"] if row["accepted"]]

    def wait(self, days):
        self._github.wait(days * DAY)


@pytest.fixture
def gardener(user, github):
    return Gardener(user, github)


@pytest.fixture
def three_stale(github, gardener):
    for number, title in enumerate(("Port to Haiku", "Sell gift cards", "Translate the help"), 1):
        github.open(number, title=title)
    gardener.wait(400)
