import pytest

from dsh_plan.errors import LoginError, SyncError
from dsh_plan.workspace.repo import open_repo
from tests.support.hub import SLUG, Answer
from tests.support.user import TOKEN

NEW_NAME = "octo/store"


def test_the_user_is_asked_again_only_for_a_new_token_or_full(github, mirror, monkeypatch):
    def identifies(**options):
        mirror.sync(**options)
        return github.asked()[:2] == ["repo", "/user"]

    assert [identifies(), identifies(), identifies(full=True)] == [True, False, True]
    monkeypatch.setenv("GH_TOKEN", "another")
    assert [identifies(), identifies()] == [True, False]


@pytest.mark.parametrize(("fact", "value"), [("private", True), ("viewer", "visitor")])
def test_privacy_and_the_tokens_owner_decide_whose_comment_counts(github, mirror, fill, fact, value):
    fill(2)
    github.say(2, "Blocked by #1", login="visitor", association="NONE")
    mirror.sync()
    assert mirror.waits() == {}
    setattr(github, fact, value)
    mirror.sync(full=fact == "viewer")
    assert mirror.waits() == {2: {"#1"}}


def test_a_repo_that_turns_public_stops_trusting_everyone(github, mirror, fill):
    github.private = True
    fill(501)
    github.say(2, "Blocked by #1", login="visitor", association="NONE")
    mirror.sync()
    assert mirror.waits() == {2: {"#1"}}
    github.private = False
    mirror.sync()
    assert mirror.waits() == {}


def test_an_archived_repo_is_named_as_such_until_it_is_unarchived(github, mirror, user):
    github.open(1)
    github.facts = {"archived": True}
    assert "Unarchive" in user.run("sync").err
    assert mirror.warnings() == ["archived-repo"]
    github.facts = {}
    mirror.sync()
    assert mirror.warnings() == []


@pytest.mark.parametrize(("own", "upstream", "told"), [(0, 5, True), (1, 5, False), (0, 0, False)])
def test_a_fork_without_issues_points_to_its_parent(github, user, fill, own, upstream, told):
    fill(own)
    github.facts = {"fork": True, "parent": {"full_name": "up/shop", "open_issues_count": upstream}}
    assert ("-R up/shop" in user.run("plan").err) == told


def test_a_private_repo_needs_a_token_which_is_not_stored(github, mirror, home, monkeypatch):
    github.private = True
    github.open(1)
    assert mirror.sync().issues == 1
    assert not [path for path in home.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]
    monkeypatch.setattr("dsh_plan.github.hosts.find_token", lambda host: None)
    with pytest.raises(LoginError, match="private"):
        mirror.sync()


def test_both_names_of_a_renamed_repo_mean_this_repo(github, mirror):
    github.open(1)
    github.open(2, f"Blocked by {SLUG}#1")
    github.open(3, f"Blocked by {NEW_NAME}#1")
    github.open(4, blockers=[github[1]])
    mirror.sync()
    github.rename(NEW_NAME)
    mirror.sync()
    assert (mirror.waits(), mirror.warnings()) == ({2: {"#1"}, 3: {"#1"}, 4: {"#1"}}, [])


def test_the_first_redirect_teaches_the_new_name_to_all_later_requests(github, mirror, fill):
    fill(501)
    github.say(1, "Hello")
    github.wait()
    mirror.sync()
    github.rename(NEW_NAME)
    github.seen.clear()
    mirror.sync()
    mirror.sync()
    assert [seen.path for seen in github.seen if seen.status == 301] == [f"/repos/{SLUG}"] * 2


def test_blockers_read_just_after_a_rename_come_home(github, mirror, fill):
    fill(2)
    github[2].blockers = [github[1]]
    github.intercept = lambda seen: (
        github.rename(NEW_NAME) if "blocked_by" in seen.path and github.slug != NEW_NAME else None
    )
    mirror.sync()
    mirror.sync()
    assert mirror.waits() == {2: {"#1"}}


def test_a_listed_row_of_another_repo_neither_renames_this_one_nor_joins_it(github, mirror):
    github.open(1, extra={"repository_url": f"{github.url}/repos/other/lib"})
    github.open(2, "Blocked by other/lib#3")
    github.open(3, repo="other/lib")
    mirror.sync()
    mirror.sync()
    assert (mirror.numbers(), mirror.waits()) == ({2}, {2: {"other/lib#3"}})


def test_another_repo_under_the_same_name_starts_afresh(github, mirror, fill):
    fill(3)
    mirror.sync()
    github.repo_id, github.tickets = 99, {}
    github.open(1, title="Other")
    mirror.sync()
    assert [issue.title for issue in mirror.plan().issues.values()] == ["Other"]


def test_overrides_do_not_pass_to_another_repo_under_the_same_name(github, mirror, fill):
    fill(3)
    mirror.sync()
    mirror.workspace.pin(2)
    github.repo_id = 99
    mirror.sync()
    (kept,) = mirror.workspace.store.parent.glob("*.former-*")
    assert (mirror.plan().overrides, mirror.warnings(), '"pin"' in kept.read_text()) == ((), ["replaced-repo"], True)


def test_the_former_repos_triage_does_not_pass_to_the_one_that_takes_its_name(github, mirror, fill):
    fill(1)
    mirror.sync()
    mirror.workspace.record_tier(1, "XL", "heuristic", "initial")
    github.repo_id = 99
    mirror.sync()
    assert mirror.warnings() == []


def test_a_failure_to_name_the_user_is_made_up_for_later(github, mirror):
    github.fail(lambda seen: seen.path == "/user", Answer(500, {}))
    mirror.sync()
    github.recover()
    github.asked()
    mirror.sync()
    assert "/user" in github.asked()


def pinned(name):
    with open_repo(name) as workspace:
        return [mark.issue for mark in workspace.plan(refresh=True).overrides]


@pytest.fixture
def renamed(github, mirror, fill):
    fill(3)
    mirror.sync()
    mirror.workspace.pin(2)
    github.rename(NEW_NAME)


@pytest.mark.parametrize("has_seen_the_rename", [False, True])
def test_overrides_follow_a_repo_to_its_new_name(mirror, renamed, has_seen_the_rename):
    if has_seen_the_rename:
        mirror.sync()
    assert pinned(NEW_NAME) == pinned(SLUG) == [2]


def test_overrides_follow_though_the_first_try_is_cut_short(github, renamed):
    github.fail(lambda seen: SLUG in seen.path)
    with pytest.raises(SyncError):
        pinned(NEW_NAME)
    github.recover()
    assert pinned(NEW_NAME) == [2]


def test_what_was_cleared_under_the_new_name_stays_cleared(renamed):
    with open_repo(NEW_NAME) as workspace:
        workspace.sync()
        workspace.clear(2)
    workspace.store.unlink()
    assert pinned(NEW_NAME) == []


@pytest.mark.parametrize("answer", [Answer(404, {}), Answer(200, {"id": 4242, "full_name": SLUG})])
def test_the_same_id_on_another_repo_brings_no_overrides(github, renamed, answer):
    github.fail(lambda seen: SLUG in seen.path, answer)
    assert pinned(NEW_NAME) == []
