"""A stored plan is used for as long as a new one would be the same, and no longer."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from dsh_plan import open_repo
from dsh_plan.errors import RefusalError
from dsh_plan.plan.diff import places
from dsh_plan.planner import build
from dsh_plan.store import plans
from dsh_plan.store.database import Database
from dsh_plan.store.state import read_state
from dsh_plan.sync import lookups
from tests.support.hub import SLUG

LIB = "other/lib"
DAY = 86400


@pytest.fixture
def far(github):
    return github.open(1, repo=LIB)


@pytest.fixture
def workspace(github, home, far):
    for number in range(1, 9):
        github.open(number)
    github.open(9, f"Blocked by {LIB}#1", blockers=[github[1]])
    github.say(2, "Blocked by #1")
    github.end(8)
    with open_repo(SLUG) as opened:
        for _ in range(3):
            github.wait(70)
            opened.sync()
        yield opened


def test_a_sync_that_finds_nothing_new_loads_and_plans_nothing(workspace, github, monkeypatch):
    before = workspace.next(offline=True).synced_until
    monkeypatch.delattr(build, "plan_backlog")
    monkeypatch.delattr(lookups, "read_backlog")
    github.wait(70)
    report = workspace.sync()
    assert before < report.synced_until
    assert workspace.next(offline=True).synced_until == workspace.plan(offline=True).synced_until == report.synced_until


def test_a_pin_gives_the_next_sync_nothing_to_look_up(workspace, monkeypatch):
    workspace.pin(3)
    monkeypatch.delattr(lookups, "read_backlog")
    assert workspace.sync().updated == 0


def test_a_replan_writes_only_the_rows_that_differ(workspace):
    plan = workspace.plan(offline=True)
    renamed = replace(plan, issues={**plan.issues, 3: replace(plan.issues[3], title="Another")})
    with workspace.database.writing():
        before = workspace.database.column("SELECT total_changes()")[0]
        plans.write_plan(workspace.database, renamed, plans.plan_rows(renamed), "")
        # The row is one, and the plan's head has two.
        assert workspace.database.column("SELECT total_changes()")[0] - before == 3
        assert plans.read_plan(workspace.database).issues == renamed.issues


def test_a_pin_writes_nothing_but_the_places_of_the_packages_that_make_room(workspace):
    statements = []
    last = workspace.plan(offline=True).ready[-1].issues[0]
    workspace.database.run("SELECT 1").connection.set_trace_callback(statements.append)
    workspace.pin(last)
    written = [one.split()[2] for one in statements if one.startswith("REPLACE INTO plan_")]
    assert (set(written), written.count("plan_packages")) == ({"plan_places", "plan_packages"}, 1)


def test_a_column_that_is_added_later_counts_as_content(workspace):
    with workspace.database.writing():
        workspace.database.run("ALTER TABLE items ADD COLUMN later TEXT")
    database, revisions = Database(workspace.store), []
    for change in ("later = NULL", "seen_at = 1", "later = 'new'"):
        with database.writing():
            database.run(f"UPDATE items SET {change}")
            revisions.append(database.revision)
    database.close()
    assert revisions[0] == revisions[1] != revisions[2]


def steer(rng, workspace, one, other):
    with suppress(RefusalError):
        rng.choice((workspace.depend, workspace.group, workspace.defer))(one, other)


def happen(rng, github, workspace, far):
    """One event. Some show in no list of changes."""
    one, other = rng.sample([n for n in range(1, 10) if github[n].is_open], 2)
    gone = rng.choice([n for n in range(1, 10) if not github[n].is_open] or [one])
    new = 100 + rng.randrange(10**6)
    events = [
        lambda: github.wait(rng.choice((3600, DAY // 3, DAY, 3 * DAY, 14 * DAY, 90 * DAY))),
        lambda: github.wait(rng.randrange(DAY)),
        lambda: github.update(one, title=f"Title {new}", labels=rng.choice((["P0"], ["bug"], []))),
        lambda: github.update(one, body=rng.choice((f"Blocked by #{other}", f"Blocked by #{gone}", ""))),
        lambda: github.update(one, assignees=rng.choice((["ann"], []))),
        lambda: github.say(one, rng.choice((f"Blocked by #{other}", "No longer blocked.", f"See #{other} too."))),
        lambda: github[one].notes and github[one].notes.pop(),
        lambda: (github.update(gone, is_open=True), github.end(one)),
        lambda: github.open(new, f"Fixes #{one}", is_pull=True),
        lambda: (github.open(new, f"Fixes #{one}", is_pull=True), github.end(new, merged=True)),
        lambda: setattr(github[one], "blockers", rng.choice(([github[other]], []))),
        lambda: setattr(github[one], "parent", rng.choice((github[other], None))),
        lambda: setattr(far, "is_open", not far.is_open),
        lambda: one in workspace.plan(offline=True).issues and workspace.pin(one),
        lambda: {one, other} <= workspace.plan(offline=True).issues.keys() and steer(rng, workspace, one, other),
        lambda: workspace.next(offline=True).package and workspace.start(branch=False, offline=True),
    ]
    rng.choice(events)()


@pytest.mark.parametrize("seed", range(6))
def test_after_any_history_the_stored_plan_is_the_one_that_would_be_made(workspace, github, far, seed):
    rng, stamps = Random(seed), []
    for _ in range(50):
        if rng.random() < 0.7:
            happen(rng, github, workspace, far)
        github.wait(rng.choice((1, 70, 2000)))
        workspace.sync(full=rng.random() < 0.1)
        stored, made = workspace.read(plans.read_plan), workspace.try_out(lambda same: same)
        assert replace(stored, generated_at=None) == replace(made, generated_at=None)
        assert workspace.read(plans.read_places) == places(made)
        assert stored.synced_until == workspace.read(read_state).synced_until_iso
        stamps.append(workspace.read(plans.plan_stamp))
    assert len(set(stamps)) < len(stamps)
