"""Work whose boxes are ticked in the source."""

import pytest

from dsh_plan.batch.source import read_source
from tests.batch.test_source import graph

TASKS = "# Plan\n- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n"


@pytest.mark.parametrize(
    ("text", "is_done"),
    [
        ("- [x] A\n- [ ] B", True),
        ("1. [X] A\n   - Details\n2. [ ] B", True),
        ("- [x] 1. A\n  - [x] 1.1 Do\n  - [ ]* 1.2 Test, if you like\n- [ ] 2. B", True),
        ("## Phase 1: A\nGroundwork.\n- [x] T001 Do\n### Notes\n- None\n## Phase 2: B\n- [ ] T002 Do", True),
        ("## A\nLet people in.\n- [x] Form\n  - With a title\n- [x] Session\n## B", True),
        ("- ~~A~~\n- B", True),
        ("- ~~A~~ (dropped)\n- B", True),
        ("## ~~A~~\nLet people in.\n## B", True),
        ("- [x] 1. A\n  - [ ] 1.1 Do\n- [ ] 2. B", False),
        ("- [x] 1. A\n- [-] 1.1 Do\n- [ ] 2. B", False),
        ("- [ ] 1. A\n  - [x] 1.1 Do\n- [ ] 2. B", False),
        ("- A\n  - [x] Ask Legal\n- B", False),
        ("## A\n- [x] Ask Legal\n- Build it\n## B", False),
        ("## A\n- [x] Ask Legal\n\n1. [ ] Build it\n## B", False),
        ("## A\n### In\n- [x] Form\n### Out\nEnd the session.\n## B", False),
        ("## A\nDraw this:\n```\n- [x] Milk\n```\n## B", False),
    ],
)
def test_a_module_is_left_out_only_if_all_of_it_is_ticked(text, is_done):
    assert list(graph(text)) == (["b"] if is_done else ["a", "b"])
    assert ["A" in one for one in read_source(text, "a.md").warnings] == [True] * is_done


def test_a_title_that_is_struck_out_in_part_is_work():
    assert list(graph("- ~~Red~~ blue theme\n- ~~A~~ or ~~B~~")) == ["red-blue-theme", "a-or-b"]


def test_the_order_holds_across_a_finished_task():
    assert graph(TASKS.replace("[ ] 2", "[x] 2")) == {"a": [], "c": ["a"]}


def test_a_plan_is_retired_by_a_tick_and_returns_without_it(author):
    author.plan(TASKS)
    retired = author.plan(TASKS.replace("[ ] 1", "[x] 1"))["a"]
    assert (retired["action"], retired["reasons"]) == ("obsolete-plan", ["ticked"])
    drafts = author.user.run("publish", "plans", "--offline", "--json").json["drafts"]
    assert [(one["title"], one["after"]) for one in drafts] == [("B", []), ("C", ["b"])]
    assert author.changes() == {}
    assert author.plan(TASKS)["a"]["file"] == "plans/a.rev-2.md"


def test_a_plan_with_review_notes_stays_until_they_are_withdrawn(author):
    author.plan(TASKS)
    author.append("plans/a.md", "<!-- Redo it with a queue -->\n")
    assert author.changes(TASKS.replace("[ ] 1", "[x] 1")) == {"a": "revise"}
    assert author.changes() == {}
    author.edit("plans/a.rev-1.md", "- Redo it with a queue", "")
    assert author.changes() == {"a": "obsolete", "b": "revise"}


def test_a_source_that_is_all_done_leaves_nothing_to_do(author):
    done = TASKS.replace("[ ]", "[x]")
    assert "nothing to plan" in author.refusal(done)
    author.plan(TASKS)
    assert author.changes(done) == dict.fromkeys("abc", "obsolete")
    assert author.changes() == {}
    assert "[ ]" not in author.read("checklist.md")


def test_the_checklist_has_the_ticks_of_a_half_finished_module(author):
    source = "## A\n- [x] Draw [ ] as a box\n- [ ] Save\n## B\n"
    for _ in range(2):
        author.plan(source)
        assert "- [x] Draw [ ] as a box\n- [ ] Save\n" in author.read("checklist.md")
