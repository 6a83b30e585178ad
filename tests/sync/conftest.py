from itertools import count

import pytest

from dsh_plan.workspace.repo import Workspace, open_repo
from tests.support.hub import SLUG


class Mirror:
    """A workspace on the stand-in GitHub, and short ways to look at its stored plan."""

    def __init__(self, workspace, folder):
        self.workspace, self.sync = workspace, workspace.sync
        self._fresh_stores = (folder / "fresh" / f"{n}.db" for n in count())

    def plan(self):
        return self.workspace.plan(offline=True)

    def numbers(self):
        return set(self.plan().issues)

    def waits(self):
        issues = self.plan().issues
        return {n: {str(one.ref) for one in issue.blocked_by} for n, issue in issues.items() if issue.blocked_by}

    def status(self, number):
        return next(package.status for package in self.plan().packages if number in package.issues)

    def warnings(self):
        return [warning.kind for warning in self.plan().warnings]

    def content(self):
        return _timeless(self.plan())

    def fresh_content(self):
        with Workspace(self.workspace.repo, self.workspace.settings, next(self._fresh_stores)) as fresh:
            return _timeless(fresh.plan())


def _timeless(plan):
    return plan.to_json() | {"generatedAt": None, "syncedUntil": None, "changesSinceLast": None}


@pytest.fixture
def mirror(github, home, monkeypatch):
    monkeypatch.setattr("dsh_plan.github.client._PAUSES", (0, 0))
    with open_repo(SLUG) as workspace:
        yield Mirror(workspace, home)


@pytest.fixture
def fill(github):
    """Open issues 1 to `last`, a while ago."""

    def fill(last):
        for number in range(1, last + 1):
            github.open(number)
        github.wait()

    return fill
