import pytest

from dsh_plan.errors import SyncError
from tests.support.hub import Answer


def chatter(github, number, count):
    for _ in range(count):
        github.say(number, "Same here")


def comment_requests(github):
    return [path for path in github.asked() if "comments" in path]


def test_one_thread_is_fetched_by_itself(github, mirror, fill):
    fill(3)
    github.say(2, "Blocked by #1")
    github.say(2, "Blocked by #3", login="helper[bot]")
    mirror.sync()
    assert (comment_requests(github), mirror.waits()) == (["issues/2/comments"], {2: {"#1"}})


def test_many_short_threads_come_from_the_list_after_the_issues(github, mirror, fill):
    fill(40)
    for number in range(2, 41):
        github.say(number, "Blocked by #1")
    mirror.sync()
    assert (github.asked()[2:], len(mirror.waits())) == (["issues", "issues/comments", "issues"], 39)


def test_a_list_that_is_flooded_by_a_closed_issue_is_given_up(github, mirror, fill):
    fill(4)
    github.say(2, "Blocked by #1")
    github.say(3, "Blocked by #1")
    chatter(github, 4, 600)
    github.close(4)
    mirror.sync()
    assert comment_requests(github) == ["issues/comments"] * 2 + ["issues/2/comments", "issues/3/comments"]
    assert set(mirror.waits()) == {2, 3}


def discussed(github, numbers, comments, is_open):
    for number in numbers:
        github.open(number, is_open=is_open)
        chatter(github, number, comments)
        github.wait()


@pytest.mark.parametrize("gives_last", [True, False])
@pytest.mark.parametrize(("closed", "pages", "threads"), [(2000, 2, 20), (300, 7, 0)])
def test_the_list_is_left_early_only_behind_a_busy_past(github, mirror, gives_last, closed, pages, threads):
    github.gives_last = gives_last
    discussed(github, range(1, 21), 2, True)
    discussed(github, range(21, 21 + closed), 2, False)
    mirror.sync()
    asked = comment_requests(github)
    assert (asked.count("issues/comments"), len(asked), mirror.warnings()) == (pages, pages + threads, [])


def test_recent_threads_come_from_the_list_and_old_ones_singly(github, mirror):
    discussed(github, range(1, 6), 2, True)
    discussed(github, range(6, 1000), 2, False)
    discussed(github, range(1000, 1100), 2, True)
    mirror.sync()
    assert comment_requests(github) == ["issues/comments"] * 4 + [f"issues/{n}/comments" for n in range(1, 6)]


def test_counts_that_the_list_cannot_fill_do_not_keep_it_going(github, mirror):
    discussed(github, [1], 1, True)
    discussed(github, range(2, 1000), 2, False)
    for number in range(1000, 1010):
        github.open(number, extra={"comments": 1})
    mirror.sync()
    assert comment_requests(github).count("issues/comments") == 1


def test_changed_comments_are_left_at_once_if_the_last_page_is_too_far(github, mirror):
    github.gives_last = True
    discussed(github, range(1, 5), 1, True)
    mirror.sync()
    discussed(github, [5], 900, False)
    github.asked()
    mirror.sync()
    assert comment_requests(github) == ["issues/comments", *(f"issues/{n}/comments" for n in range(1, 5))]


def test_where_the_list_stops_the_threads_take_over(github, mirror, fill):
    fill(3)
    github.say(2, "Blocked by #1")
    github.say(3, "Blocked by #1")
    github.fail(lambda seen: seen.path.endswith("issues/comments"), Answer(422, {}))
    mirror.sync()
    assert set(mirror.waits()) == {2, 3}


@pytest.mark.parametrize("flood", [0, 300])
def test_an_edit_is_seen_though_its_issue_shows_no_change(github, mirror, fill, flood):
    fill(4)
    note = github.say(3, "Blocked by #1")
    github.wait()
    mirror.sync()
    github.wait()
    note.body, note.updated = "Blocked by #2", github.clock
    chatter(github, 4, flood)
    github.close(4)
    github.asked()
    mirror.sync()
    assert mirror.waits() == {3: {"#2"}}
    assert len(comment_requests(github)) <= 2


@pytest.mark.parametrize("replaced", [False, True])
def test_a_deleted_comment_stops_counting(github, mirror, fill, replaced):
    fill(2)
    github.say(2, "Blocked by #1")
    chatter(github, 2, 1)
    github.wait()
    mirror.sync()
    del github[2].notes[0]
    chatter(github, 2, replaced)
    mirror.sync()
    assert mirror.waits() == {}


def test_a_reopened_issue_gets_its_old_comments_back(github, mirror, fill):
    fill(2)
    github.say(2, "Blocked by #1")
    for is_open in (True, False, True):
        github.wait()
        github.update(2, is_open=is_open)
        mirror.sync()
    assert mirror.waits() == {2: {"#1"}}


def test_a_count_that_includes_hidden_comments_is_chased_once(github, mirror):
    github.open(1, extra={"comments": 3})
    github.wait()
    mirror.sync()
    github.asked()
    mirror.sync()
    assert (comment_requests(github), mirror.warnings()) == ([], [])


def test_a_thread_that_was_missing_once_is_asked_for_again(github, mirror, fill):
    fill(2)
    github.say(2, "Blocked by #1")
    github.wait()
    github.fail(lambda seen: "comments" in seen.path, Answer(404, {}))
    mirror.sync()
    github.recover()
    mirror.sync()
    assert mirror.waits() == {2: {"#1"}}


def test_a_half_read_thread_keeps_its_start_when_all_comments_are_doubted(github, mirror, fill):
    fill(3)
    github.say(2, "Blocked by #1")
    chatter(github, 2, 120)
    github.wait()
    github.fail(lambda seen: "after" in seen.query)
    with pytest.raises(SyncError):
        mirror.sync()
    github.recover()
    chatter(github, 3, 300)
    github.close(3)
    mirror.sync()
    assert mirror.waits() == {2: {"#1"}}


def test_full_drops_a_deleted_comment_when_the_others_arrive_as_changes(github, mirror, fill):
    fill(2)
    github.say(2, "Blocked by #1")
    mirror.sync()
    del github[2].notes[0]
    chatter(github, 2, 1)
    mirror.sync(full=True)
    assert mirror.waits() == {}


@pytest.fixture
def talkative(github, fill):
    fill(6)
    for number in range(2, 7):
        github.say(number, "Blocked by #1")
    github.wait()


def test_where_the_server_fails_on_the_list_the_threads_take_over(github, mirror, talkative):
    github.fail(lambda seen: seen.path.endswith("/issues/comments"))
    mirror.sync()
    assert (set(mirror.waits()), mirror.warnings()) == ({2, 3, 4, 5, 6}, [])


def test_an_outage_is_no_reason_to_give_up_the_list(github, mirror, talkative):
    github.fail(lambda seen: seen.path.endswith("/comments"))
    with pytest.raises(SyncError):
        mirror.sync()
    github.recover()
    github.asked()
    mirror.sync()
    assert {path for path in github.asked() if "comments" in path} == {"issues/comments"}
    assert set(mirror.waits()) == {2, 3, 4, 5, 6}


def test_a_lasting_fault_on_the_changed_comments_loses_no_edit(github, mirror, talkative):
    mirror.sync()
    github.wait()
    note = github[2].notes[0]
    note.body, note.updated = "Blocked by #3", github.clock
    github.say(1, "Hello")
    github.fail(lambda seen: seen.path.endswith("/issues/comments"))
    mirror.sync()
    assert (mirror.waits()[2], mirror.warnings()) == ({"#3"}, [])


def test_a_comment_counts_only_while_it_is_not_hidden(github, mirror, fill):
    fill(2)
    note = github.say(2, "Blocked by #1")
    mirror.sync()
    for minimized, waits in (({"reason": "outdated"}, {}), (None, {2: {"#1"}})):
        note.minimized = minimized
        github.wait(600)
        mirror.sync()
        github.wait(3600)
        mirror.sync()
        assert mirror.waits() == waits


@pytest.mark.parametrize("gives_last", [True, False])
def test_late_comments_on_old_pull_requests_do_not_keep_the_list_going(github, mirror, gives_last):
    github.gives_last = gives_last
    pulls = [github.open(number, is_open=False, is_pull=True) for number in range(1, 301)]
    discussed(github, range(301, 311), 2, True)
    for pull in pulls:
        chatter(github, pull, 8)
    mirror.sync()
    assert len(comment_requests(github)) == 2 + 10


def test_the_list_is_left_once_it_reaches_a_time_of_longer_threads(github, mirror):
    discussed(github, range(1, 21), 2, True)
    discussed(github, range(21, 221), 25, False)
    discussed(github, range(221, 1000), 1, False)
    mirror.sync()
    assert len(comment_requests(github)) < 40
