"""Which issues repeat an older one, and where that is said."""

import shutil

import pytest

from dsh_plan.model import Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.similar.duplicates import likely_duplicates
from dsh_plan.similar.index import TermIndex
from dsh_plan.similar.search import IssueSearch
from dsh_plan.similar.siblings import titles_differ
from dsh_plan.store.database import store_path
from tests.support.backlogs import block
from tests.support.user import PROJECT

FIRST = "Checkout rejects valid coupon codes after login"
SECOND = "Valid coupon codes rejected at checkout once a customer has done the login"
LOOSE = "Gift vouchers: checkout rejects their codes as it did a coupon"
TEXT = "A customer signs in, enters a valid coupon, and the checkout page says that the code has expired."
AGAIN = "The checkout page claims my valid coupon code has expired when I enter it as a customer who signs in."


@pytest.fixture
def found(user, github):
    for number in range(50, 60):
        github.open(number, f"Something{number} else.", title=f"Chore{number}")

    def found():
        user.run("sync")
        return likely_duplicates(store_path(data_folder(), Repo("octo", "shop")))

    return found


def pairs(duplicates):
    return sorted((one.issue, one.original) for one in duplicates)


def test_the_newer_issues_of_a_cluster_have_one_original(github, found):
    github.open(1, TEXT, title=FIRST)
    github.open(10, AGAIN, title=SECOND)
    github.open(20, AGAIN + " Please help.", title=SECOND)
    duplicates = found()
    assert pairs(duplicates) == [(10, 1), (20, 1)]
    assert {(one.title, one.ending, one.sure) for one in duplicates} == {(FIRST, None, True)}


def test_many_copies_of_one_report_are_all_found(github, found):
    for number in range(1, 7):
        github.open(number * 7, TEXT, title=FIRST)
    assert pairs(found()) == [(number * 7, 7) for number in range(2, 7)]


@pytest.mark.parametrize(
    ("reason", "expected"),
    [("not_planned", [("not_planned", True)]), ("completed", [("completed", False)]), ("duplicate", [])],
)
def test_a_closed_original_is_given_with_its_ending(github, found, reason, expected):
    github.open(1, TEXT, title=FIRST)
    github.open(10, AGAIN, title=SECOND)
    assert pairs(found()) == [(10, 1)]
    github.wait()
    github.close(1)
    github[1].extra["state_reason"] = reason
    assert [(one.ending, one.sure) for one in found()] == expected


@pytest.mark.parametrize(("author", "is_duplicate"), [("ann", False), ("bob", True)])
def test_a_loose_match_of_its_authors_own_completed_issue_is_new_work(github, found, author, is_duplicate):
    github.open(1, TEXT, title=FIRST, login="ann")
    github.open(10, "Gift vouchers need the same care at checkout.", title=LOOSE, login=author)
    assert pairs(found()) == [(10, 1)]
    github.wait()
    github.close(1)
    github[1].extra["state_reason"] = "completed"
    assert bool(found()) == is_duplicate


@pytest.mark.parametrize(
    ("older", "newer", "is_duplicate"),
    [
        ("", "This looks the same as #1.", True),
        ("", "Follow-up to #1.", False),
        ("", "## Split from\n\n- #1", False),
        ("", "This is not a duplicate of #1.", False),
        ("", "Blocked by #1.", False),
        ("", block(depends_on=[1]), False),
        ("- [ ] #10", "", False),
        ("Part of #50", "Part of #50", False),
        (block(files=["cart.py"]), block(files=["pay.py"]), False),
    ],
)
def test_issues_that_are_tied_to_each_other_are_two(github, found, older, newer, is_duplicate):
    github.open(1, f"{TEXT}\n\n{older}", title=FIRST)
    github.open(10, f"{AGAIN}\n\n{newer}", title=SECOND)
    assert bool(found()) == is_duplicate


@pytest.mark.parametrize(("waiter", "blocker"), [(10, 1), (1, 10)])
def test_a_dependency_that_only_the_plan_knows_makes_them_two(user, github, found, waiter, blocker):
    github.open(1, TEXT, title=FIRST)
    github.open(10, AGAIN, title=SECOND)
    assert pairs(found()) == [(10, 1)]
    user.run("depend", str(waiter), "--on", str(blocker))
    assert found() == []


def test_the_tasks_of_one_epic_are_two(github, found):
    github.open(1, TEXT, title=FIRST)
    github.open(10, AGAIN, title=SECOND)
    github.open(30, "- [ ] #1\n- [ ] #10", title="Spring")
    assert found() == []


def test_they_stay_two_though_a_third_is_like_both(github, found):
    github.open(1, TEXT, title=FIRST)
    github.open(10, AGAIN, title=SECOND)
    github.open(20, AGAIN + " Please help.", title=SECOND)
    github.open(30, "- [ ] #1\n- [ ] #20", title="Spring")
    assert pairs(found()) == [(10, 1)]


@pytest.mark.parametrize("words", [("3.11", "3.12"), ("Windows", "Linux"), ("cart/tax.py", "cart/total.py")])
def test_a_copy_with_another_number_platform_or_file_is_no_duplicate(github, found, words):
    for number, word in zip((1, 10), words, strict=True):
        github.open(number, f"{TEXT} It happens with {word}.", title=FIRST)
    assert found() == []


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("Support Python 3.12", "Python 3.13 is not supported", True),
        ("[Windows] Crash at start", "It crashes at start on macOS", True),
        ("Add types to cart.py", "Type hints for pay.py", True),
        ("Add tests for the parser", "Add tests for the lexer", True),
        ("翻译用户手册为日语", "翻译用户手册为法语", True),
        ("Convert CSV to JSON", "Convert JSON to CSV", True),
        ("Show images inline", "An option to disable inline images", True),
        ("Faster search", "Faster search, part 2", True),
        ("Epic: faster search", "Faster search", True),
        ("Crash at start", "Crash at start on Windows", False),
        ("Crash on OSX", "It crashes on macOS", False),
        ("Scroll jumps to the top", "Scroll jumped to the top", False),
        ("Export to CSV", "export to csv", False),
    ],
)
def test_titles_show_siblings(one, other, differ):
    assert titles_differ(one, other) == titles_differ(other, one) == differ


def test_the_top_of_the_plan_says_so(user, github):
    github.open(1, TEXT, title=FIRST)
    github.open(10, AGAIN, title=SECOND)
    message = "#10 looks like a duplicate of #1."
    for command in ("plan", "ready", "next"):
        assert message in user.run(command).out
        warnings = user.run(command, "--json").json["warnings"]
        assert warnings == [{"kind": "likely-duplicate", "issue": 10, "message": message}]


@pytest.mark.parametrize("is_closed", [False, True])
def test_dismissing_the_copies_in_a_cluster_ends_its_warnings(found, user, github, is_closed):
    github.open(1, TEXT, title=FIRST, labels=["P0"])
    for number in (10, 20):
        github.open(number, AGAIN, title=SECOND, labels=["P0"])
    if is_closed:
        github.close(1)
    assert {(one.issue, one.original) for one in found()} == {(10, 1), (20, 1)}
    assert "#20 looks like a duplicate" in user.run("plan").out
    user.run("groom", "--dismiss", 10, 20)
    assert "looks like a duplicate" not in user.run("plan").out


def test_so_does_the_top_of_a_part_of_it(user, github):
    for number in range(20, 35):
        github.open(number, title=f"Chore{number}", labels=["P0"])
    github.open(1, TEXT, title=FIRST, labels=["cart"])
    github.open(10, AGAIN, title=SECOND, labels=["cart"])
    for command in ("plan", "ready", "next"):
        assert "duplicate of #1" not in user.run(command).out
        assert "duplicate of #1" in user.run(command, "--label", "cart").out


def test_a_writer_hears_of_a_closed_twin_and_how_it_ended(user, github):
    github.open(1, TEXT, title=FIRST)
    github.open(2, title="Release 1.2 of the shop")
    github.close(1)
    github[1].extra["state_reason"] = "not_planned"
    github.close(2)
    draft = ("draft", "--area", "cart", "--size", "S", "--title")
    for command in (("similar",), draft):
        assert "which was closed as not planned" in user.run(*command, FIRST).err
        assert [(one["issue"], one["ending"]) for one in user.run(*command, FIRST, "--json").json["closed"]] == [
            (1, "not_planned")
        ]
        assert user.run(*command, "Release 1.3 of the shop", "--json").json["closed"] == []
    assert user.run("similar", FIRST, "--json").json["results"] == []
    assert "was closed as not planned" in user.run("lint", user.write("a.md", f"# {SECOND}\n\n{AGAIN}\n{block()}")).out
    assert (
        user.run("lint", user.write("a.md", f"# {SECOND}\n\n{AGAIN} See #1.\n{block()}")).out.count("similar-issue")
        == 0
    )


def test_a_sync_that_changes_nothing_leaves_the_index_alone(user, github, monkeypatch):
    github.open(1, TEXT, title=FIRST)
    user.run("sync")
    updates = []
    monkeypatch.setattr(TermIndex, "_update", lambda *_: updates.append(1))
    github.wait()
    user.run("sync")
    assert updates == []
    github.open(2)
    user.run("sync")
    assert updates == [1]


def test_a_store_of_the_first_format_is_searched_as_it_is(tmp_path):
    store = shutil.copytree(PROJECT / "tests/compatibility/stores/format-1", tmp_path / "data/copy") / "octo__shop.db"
    before, search = store.read_bytes(), IssueSearch(store)
    title = search.issues([3])[3].title
    assert 3 in [match.issue for match in search.similar(title, limit=20)]
    assert (search.closed_twins(title), search.fault, likely_duplicates(store)) == ([], None, [])
    assert store.read_bytes() == before
