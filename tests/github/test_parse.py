import pytest

from dsh_plan.backlog import Author
from dsh_plan.github.parse import parse_comment, parse_item

API = "https://api.example.com/repos"


def issue(**fields):
    return parse_item({"number": 7, "repository_url": f"{API}/octo/shop", **fields}).issue


def test_a_number_is_all_that_an_item_needs():
    item = parse_item({"number": 7})
    assert (item.is_open, item.repo, item.all_blockers, item.issue.author) == (True, "", 0, Author(None, "NONE"))


@pytest.mark.parametrize("row", [None, [], {}, {"number": "7"}, {"number": True}, {"number": -1}, {"number": 2**70}])
def test_a_row_with_no_usable_number_is_skipped(row):
    assert parse_item(row) is None


def test_labels_are_objects_or_strings():
    assert issue(labels=["bug", {"name": "P1"}, {"name": None}, 4]).labels == ("bug", "P1")


@pytest.mark.parametrize(("state", "due"), [("open", "2027-03-01"), ("closed", None)])
def test_only_an_open_milestone_is_due(state, due):
    assert issue(milestone={"title": "v2", "state": state, "due_on": "2027-03-01T08:00:00Z"}).due == due


@pytest.mark.parametrize(("repo", "parent"), [("Octo/Shop", 3), ("other/lib", None)])
def test_a_parent_counts_only_in_the_same_repo(repo, parent):
    assert issue(parent_issue_url=f"{API}/{repo}/issues/3").parent == parent


def test_half_a_surrogate_pair_is_replaced():
    assert issue(title="a\ud83db").title == "a?b"


@pytest.mark.parametrize(
    ("user", "body"),
    [({"login": "ci", "type": "Bot"}, ""), ({"login": "ci[bot]"}, ""), ({"login": "bot"}, "Hi"), (None, "Hi")],
)
def test_only_a_persons_comment_keeps_its_text(user, body):
    row = parse_comment({"id": 1, "issue_url": f"{API}/octo/shop/issues/7", "user": user, "body": "Hi"})
    assert (row.number, row.comment.body) == (7, body)
