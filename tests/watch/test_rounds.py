import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_plan.errors import RepoError
from dsh_plan.settings.places import user_file
from dsh_plan.store.lock import sync_lock
from dsh_plan.watch.rounds import announce_proposal, look, play_round
from dsh_plan.workspace.repo import open_repo
from tests.notify.inbox import logged
from tests.support.hub import SLUG, Answer

READY = ["octo/shop: 1 package ready", "Ready: #2 Ship the importer"]


def a_round(play=play_round):
    with open_repo(SLUG) as workspace:
        return play(workspace)


@pytest.fixture
def backlog(user, github):
    """#2 waits for #1, and #3 is free. They are synced, and no round has run."""
    github.open(2, title="Ship the importer", blockers=[github.open(1)])
    github.open(3)
    user.run("sync")
    github.wait()


def test_the_first_round_of_all_announces_nothing(user, github, told):
    github.open(1)
    github.open(2, labels=["on hold"])
    assert list(a_round().plan.issues) == [1, 2]
    assert told() == []


def test_the_first_round_compares_with_the_stored_plan_and_the_next_is_silent(backlog, github, told):
    github.close(1)
    a_round()
    assert told() == [READY]
    a_round()
    assert told() == []


@pytest.mark.parametrize("play", [play_round, look])
def test_a_sync_by_another_command_hides_no_event(backlog, user, github, told, play):
    a_round(play)
    github.close(1)
    user.run("plan")
    github.asked()
    a_round(play)
    assert told() == [READY]
    assert bool(github.asked()) == (play is play_round)


def test_rounds_at_once_send_an_event_once(backlog, github, told):
    github.close(1)
    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(lambda _: a_round().plan, range(4)))
    assert [list(plan.issues) for plan in plans] == [[2, 3]] * 4
    assert told() == [READY]


def test_a_round_leaves_what_changed_for_plan(backlog, user, github, told):
    user.run("plan")
    github.close(1)
    github.open(4)
    a_round()
    changes = user.run("plan", "--json").json["changesSinceLast"]
    assert (changes["new"], changes["closed"]) == ([4], [1])


def test_the_events_of_a_round_are_one_message_less_those_switched_off(backlog, user, github, inbox, told):
    inbox.configure(triggers={"goal": False})
    user.run("start", 1, "--no-branch")
    github.close(1)
    github.update(3, labels=["on hold"])
    a_round()
    title = "octo/shop: 1 package ready, 1 issue needs a human"
    assert told() == [[title, 'Ready: #2 Ship the importer\nNeeds a human: #3 Job 3 (held by "on hold")']]


def test_a_long_list_is_cut_and_a_title_cannot_add_lines(backlog, github, told):
    for number in range(10, 17):
        github.open(number, title="One\nReady: two\x1b[2J" + "!" * 200, labels=["on hold"])
    a_round()
    [(title, body)] = told()
    assert title == "octo/shop: 7 issues need a human"
    assert body.split("\n")[0].startswith("Needs a human: #10 One Ready: two?[2J!")
    assert body.split("\n")[3].endswith('... (held by "on hold")')
    assert body.split("\n")[4:] == ["and 3 more"]


@pytest.mark.parametrize("marked_done", [False, True])
def test_a_package_started_and_closed_between_two_rounds_is_announced(backlog, user, github, told, marked_done):
    a_round()
    user.run("start", 3, "--no-branch")
    if marked_done:
        user.run("done", 3)
    github.close(3)
    a_round()
    a_round()
    assert told() == [["octo/shop: 1 started package closed", "Closed: #3 Job 3"]]


@pytest.mark.parametrize("seen_started", [False, True])
def test_a_started_package_that_another_command_finds_closed_is_announced(backlog, user, github, told, seen_started):
    a_round()
    user.run("start", 3, "--no-branch")
    if seen_started:
        a_round()
    github.close(3)
    user.run("sync")
    a_round()
    a_round()
    assert told() == [["octo/shop: 1 started package closed", "Closed: #3 Job 3"]]


def test_a_package_that_was_given_back_closes_in_silence(backlog, user, github, told):
    user.run("start", 3, "--no-branch")
    a_round()
    user.run("stop", 3)
    github.close(3)
    a_round()
    assert told() == []


def test_a_started_package_that_becomes_blocked_is_announced_once(backlog, user, github, told):
    user.run("start", 3, "--no-branch")
    user.run("start", 2, "--no-branch", "--force")
    github.update(3, blockers=[github[1]])
    a_round()
    a_round()
    assert told() == [["octo/shop: 1 started package blocked", "Blocked: #3 Job 3"]]


def test_a_package_with_another_blocker_left_is_not_ready_yet(backlog, github, told):
    github.update(2, blockers=[github[1], github[3]])
    github.close(1)
    a_round()
    assert told() == []
    github.close(3)
    a_round()
    assert told() == [READY]


@pytest.mark.parametrize("status", [401, 404, 422])
def test_failing_syncs_are_announced_once_for_each_spell(backlog, github, told, status):
    for _ in range(2):
        github.fail(lambda seen: True, Answer(status, {"message": "No"}))
        assert all(a_round().failure for _ in range(2))
        assert [title for title, body in told()] == ["octo/shop: syncs are failing"]
        github.recover()
        assert a_round().failure is None


def test_with_no_plan_to_show_a_failure_is_announced_once(user, github, told):
    github.fail(lambda seen: True, Answer(404, {}))
    for _ in range(2):
        done = a_round()
        assert (done.plan, type(done.failure)) == (None, RepoError)
    assert len(told()) == 1


def test_half_a_sync_is_not_compared(backlog, github, told):
    github.close(1)
    github.open(4, blockers=[github[3]])
    github.fail(lambda seen: seen.path.endswith("/blocked_by"), Answer(401, {}))
    a_round()
    assert [title for title, body in told()] == ["octo/shop: syncs are failing"]
    github.recover()
    a_round()
    assert told() == [READY]


def test_a_look_during_a_sync_gives_the_plan_and_leaves_the_event(backlog, user, github, told):
    a_round()
    github.close(1)
    user.run("sync")
    with open_repo() as workspace, sync_lock(workspace.store, 1, lambda: None):
        assert list(a_round(look).issues) == [2, 3]
    assert told() == []
    a_round(look)
    assert told() == [READY]


def test_events_that_come_too_soon_are_logged_and_go_with_a_later_round(backlog, user, github, inbox, told):
    inbox.configure(minIntervalMs=3_600_000)
    user.run("notify", "error")
    github.close(1)
    a_round()
    assert told() == [["Something failed", ""]]
    assert "minIntervalMs" in logged()
    assert "Ship the importer" in logged()
    inbox.configure()
    a_round()
    assert told() == [READY]


def test_events_wait_for_broken_settings_to_be_mended(backlog, github, inbox, told):
    github.close(1)
    with open_repo() as workspace:
        user_file().write_text("notify: [")
        play_round(workspace)
    inbox.configure()
    a_round()
    assert told() == [READY]


def test_events_that_were_switched_off_do_not_pile_up(backlog, github, inbox, told):
    inbox.configure(enabled=False)
    github.close(1)
    a_round()
    inbox.configure()
    a_round()
    assert told() == []


def test_a_damaged_store_is_rebuilt_without_false_events(backlog, told):
    a_round()
    with open_repo() as workspace:
        workspace.store.write_bytes(b"rubbish" * 1000)
    plan = a_round().plan
    assert (list(plan.issues), [warning.kind for warning in plan.warnings]) == ([1, 2, 3], ["damaged-store"])
    assert told() == []


def test_a_proposal_is_announced_the_first_time_in_any_process(backlog, user, told):
    with open_repo() as workspace:
        announce_proposal(workspace, "wp-1", {1: "Job 1"})
        announce_proposal(workspace, "wp-1", {1: "Job 1"})
    code = "import dsh_plan, dsh_plan.watch.rounds as a; a.announce_proposal(dsh_plan.open_repo(), 'wp-2', {})"
    user_file().write_text("notify: {enabled: false, verbose: true}")
    user.shell(sys.executable, "-c", code)
    with open_repo() as workspace:
        announce_proposal(workspace, "wp-2", {})
        announce_proposal(workspace, "wp-3", {3: "Job 3"})
    assert told() == [["octo/shop: an agent proposes wp-1", "#1 Job 1"]]
    assert logged().count("wp-2") == 1
    assert "proposes wp-3 | #3 Job 3" in logged()


def test_a_proposal_that_came_too_soon_is_announced_the_next_time(backlog, inbox, told):
    inbox.configure(minIntervalMs=3_600_000)
    with open_repo() as workspace:
        announce_proposal(workspace, "wp-1", {})
        announce_proposal(workspace, "wp-2", {})
        assert len(told()) == 1
        inbox.configure()
        announce_proposal(workspace, "wp-2", {})
    assert told() == [["octo/shop: an agent proposes wp-2", ""]]
