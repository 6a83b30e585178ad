import pytest

from dsh_plan import open_repo
from dsh_plan.backlog import Answer


@pytest.fixture
def judged(user, github, model):
    github.open(1, "See #2.", title="Coupon totals are wrong")
    github.open(2, "See #1.", title="Coupon totals are late")
    github.open(3, "Blocked by #1.", title="Invoices")
    model.answer = lambda question, state: {"still_blocked_1": 0.04}.get(question)
    user.run("sync")
    model.calls.clear()
    return lambda: user.run("plan", "--json").json


def ids(plan):
    return " ".join(package["id"] for package in plan["workPackages"])


@pytest.mark.parametrize(
    ("words", "answer", "order"),
    [
        ("size 3", "s", "wp-3 wp-1 wp-2"),
        ("importance #2", "High", "wp-2 wp-1 wp-3"),
        ("actionable 1", "false", "wp-2 wp-3"),
        ("merge 2 1", "yes", "wp-1-2 wp-3"),
        ("direction 1 2", "b-first", "wp-2 wp-1 wp-3"),
        ("direction 2 1", "a-first", "wp-2 wp-1 wp-3"),
        ("direction 1 2", "#2", "wp-2 wp-1 wp-3"),
        ("direction 2 1", "２", "wp-2 wp-1 wp-3"),
    ],
)
def test_the_plan_obeys_an_answer_until_it_is_taken_back(user, judged, words, answer, order):
    user.run("feedback", *words.split(), "--answer", answer)
    assert ids(judged()) == order
    user.run("feedback", *words.split(), "--remove")
    assert ids(judged()) == "wp-1 wp-2 wp-3"


@pytest.mark.parametrize("words", ["still_blocked_1 3", "still-blocked 3 1", "still_blocked_1 3 1"])
def test_a_dropped_dependency_can_be_put_back(user, judged, words):
    assert "`dsh-plan feedback still_blocked_1 3 --answer yes`" in judged()["warnings"][0]["message"]
    assert "now blocked" in user.run("feedback", *words.split(), "--answer", "yes").out
    assert judged()["warnings"] == []


def test_an_answer_outlives_an_edit_the_store_and_the_model(user, github, model, judged, configure):
    user.run("feedback", "size", 3, "--answer", "S")
    user.run("feedback", "size", 3, "--answer", "L")
    github.update(3, body="Rewritten.")
    assert judged()["issues"]["3"]["size"] == "L"
    assert sorted(model.asked()) == ["actionable", "importance"]
    with open_repo() as workspace:
        workspace.store.unlink()
    configure({"provider": "none"})
    assert judged()["issues"]["3"]["sizeFrom"] == "feedback"
    with open_repo() as workspace:
        (one,) = workspace.corrected()
    assert (one.question, one.issues, one.answer, one.recorded) == ("size", (3,), "L", Answer(1))


def test_an_order_is_confirmed_by_the_issues_numbers(user, judged):
    assert "#2 goes before #1" in user.run("feedback", "direction", 2, 1, "--answer", "a-first").out


def test_why_shows_each_judgment_with_its_number(user, judged):
    user.run("feedback", "merge", 1, 2, "--answer", "yes")
    lines = [" ".join(line.split()) for line in user.run("why", 1).out.split("Judgments\n")[1].splitlines()]
    assert lines[:5] == [
        "size Its size is M score 1.00 of 2",
        "actionable It says enough to act on p(yes) = 0.90",
        "importance Its importance is medium score 1.00 of 2",
        "direction #1 and #2 have no clear order p(none) = 1.00",
        "merge #1 and #2 belong in one pull request your answer; the model gave p(yes) = 0.20",
    ]
    dropped = {"question": "still_blocked_1", "issues": [3], "answer": "no", "p": 0.04}
    assert dropped in user.run("why", 3, "--json").json["judgments"]


def test_a_slip_is_explained_and_records_nothing(user, judged):
    slips = {
        "sise 1 --answer S": (2, 'Did you mean "size"?'),
        "size 1 --answer XL": (2, "Write S, M or L."),
        "size 1 2 --answer S": (2, "about one issue"),
        "merge 1 1 --answer no": (2, "about two issues"),
        "direction 1 2 --answer 3": (2, "Write 1, 2 or none."),
        "size 1": (2, "--answer"),
        "size 9 --answer S": (1, "not an open issue"),
        "merge 1 3 --answer yes": (1, "No decision model has answered"),
        "size 1 --remove": (1, "You have given no answer"),
    }
    for words, (status, message) in slips.items():
        assert message in user.run("feedback", *words.split(), status=status).err
    with open_repo() as workspace:
        assert workspace.corrected() == ()
