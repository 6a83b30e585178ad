from contextlib import closing

import pytest

from dsh_plan import open_repo
from dsh_plan.store.backlog import fingerprint
from dsh_plan.store.database import Database
from tests.support.hub import SLUG

LIB = "other/lib"


@pytest.fixture
def far(github):
    return github.open(1, repo=LIB)


@pytest.fixture
def synced(github, home, far):
    """Syncs, and gives the fingerprint."""
    for number in (1, 2, 3):
        github.open(number)
    github.open(4, f"Blocked by {LIB}#1", blockers=[github[1]])
    github.say(2, "Blocked by #1")
    github.wait()
    with open_repo(SLUG) as workspace:

        def synced(**how):
            github.wait(5)
            workspace.sync(**how)
            with closing(Database(workspace.store)) as database, database.reading():
                return fingerprint(database)

        yield synced


@pytest.mark.parametrize("how", [{}, {"full": True}])
def test_a_sync_that_changes_nothing_keeps_the_fingerprint(synced, how):
    assert synced() == synced(**how)


CHANGES = {
    "title": lambda github, far: github.update(3, title="Another"),
    "closed": lambda github, far: github.close(3),
    "comment": lambda github, far: setattr(github[2].notes[0], "body", "Blocked by #3"),
    "blocker": lambda github, far: setattr(github[4], "blockers", [github[3]]),
    "parent": lambda github, far: setattr(github[3], "parent", github[1]),
    "elsewhere": lambda github, far: setattr(far, "is_open", False),
    "day": lambda github, far: github.wait(86400),
}


@pytest.mark.parametrize("change", CHANGES)
def test_what_the_planner_reads_changes_the_fingerprint(github, synced, far, change):
    before = synced()
    CHANGES[change](github, far)
    assert synced(full=True) != before
