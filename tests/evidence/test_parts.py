"""Parents and parts, and dependencies in titles."""

import pytest

from dsh_plan.evidence.reading import read_body
from dsh_plan.model import Ref
from dsh_plan.text.references import RepoNames


def read(body="", title=""):
    return read_body(body, RepoNames(("octo/shop",)), 9, False, title)


@pytest.mark.parametrize(
    "body",
    [
        "Parent: #4",
        "**Parent epic:** https://github.com/octo/shop/issues/4",
        "## Parent PRD\n\n#4\n\n## Notes\n\n#5",
        "### Parent issue\n\n- [Carts](https://github.com/octo/shop/issues/4)",
        "Round the total. Part of #4.",
        "This task is a sub-task of the checkout epic (#4).",
        "> [!NOTE]\n> Child of #4",
        "| Key | Value |\n|---|---|\n| Parent | #4 |",
        "## Dependencies\n\n- Epic: #4\n- Blocked by: none",
        "## Dependencies\n\n- #4 (epic)",
        "## Dependencies\n\n- Tracking issue: #4",
        "Part of #4\n\nBlocked by #4",
        "Parent: #4\n\n## Dependencies\n\n- Epic: #5",
        "Part of the #4 epic",
        "Tracked by #4",
        "Like #5, and part of #4",
        "親Issue: #4",
        "#4 の一部です。",
    ],
)
def test_a_child_names_its_parent_and_does_not_wait_for_it(body):
    assert (read(body).parent, read(body).statements) == (4, ())


@pytest.mark.parametrize(
    "body",
    [
        "This was part of #4.",
        "This is not part of #4.",
        "As part of #4, I removed it.",
        "Part of #4 is wrong.",
        "Part of the fix in #4 broke it.",
        "Related epic: #4",
        "## Parent\n\nNone, but see #4",
        "- Epic: #4\n- Epic: #5",
        "- [ ] Epic: #4",
        "Parent: octo/lib#4",
        "Parent: #9",
        "Write `Parent: #4` in the body.",
        "<!-- Parent: #4 -->",
        "> Part of #4",
    ],
)
def test_anything_else_names_no_parent(body):
    assert read(body).parent is None


@pytest.mark.parametrize(
    "body",
    [
        "- [ ] #4\n- [ ] #5\n- [x] #6",
        "## Tasks\n\n- [ ] #4 Index\n- [ ] Announce it\n- [ ] https://github.com/octo/shop/issues/5",
        "## Background\n\nSub-tasks:\n- #4\n- #5",
        "- [ ] #4, #5",
        "- [ ] #4 Should cache\n- [ ] #5 - optional arguments",
        "```[tasklist]\n### Tasks\n- [ ] #4\n- [ ] #5\n```",
        "- [ ] Build the index (#4)\n- [ ] Query it: #5",
        "## Sub-issues\n\n- #4 Index\n- #5 Query\n\n## Related\n\n- [ ] #6",
        "### Phase 1\n1. [ ] **#4** Index\n### Phase 2\n1. [ ] Step 2: #5",
        "- [ ] #4\n  - [ ] #5\n- [ ] #6 (optional)\n- [ ] ~~#7~~\n- [ ] #9",
    ],
)
def test_a_task_list_gives_parts(body):
    assert read(body).parts == (Ref(4), Ref(5))


@pytest.mark.parametrize(
    "body",
    [
        "- [x] #4",
        "- #4\n- #5",
        "- [ ] #1 It starts.\n- [ ] #2 It stops.",
        "## Acceptance criteria\n\n- [x] #1 It starts.\n- [ ] #3 It stops.",
        "### Dependencies\n\n- [ ] #4",
        "Blocks:\n- [ ] #4",
        "**Follow-ups**\n- [ ] #4",
        "## Tasks\n**Related**\n- [ ] #4",
        "- [ ] Fix test #4\n- [ ] Fix test #5",
        "- [ ] Do it as in #4\n- [ ] Add tests (see #5)",
        "- [ ] I have read the guide #4",
        "- [ ] Write it\n- [ ] Test it\n- [ ] #4",
        "```\n- [ ] #4\n```",
    ],
)
def test_other_lists_give_none(body):
    assert read(body).parts == ()


def test_low_numbers_are_parts_where_the_heading_or_the_title_says_so():
    items = "- [ ] #1 Index\n- [ ] #2 Query"
    assert read(f"## Sub-tasks\n{items}").parts == read(items, "Epic: Search").parts == (Ref(1), Ref(2))


def test_ticked_parts_and_other_open_items_are_kept_apart():
    reading = read("- [x] #4\n- [ ] #5\n- [ ] Announce it")
    assert (reading.ticked, reading.parts, reading.more_to_do) == ((Ref(4),), (Ref(5),), True)


@pytest.mark.parametrize(
    ("title", "kinds"),
    [
        ("Add tests (depends on #4)", ["waits"]),
        ("[Blocked by #4] Add tests", ["waits"]),
        ("feat: add tests - blocked by #4", ["waits"]),
        ("[P1] Add tests [needs #4]", ["waits"]),
        ("Add tests (blocks #4)", ["blocks"]),
        ("Add tests (#4)", []),
        ("Tests fail after #4", []),
        ("Regression: after #4", []),
        ('Show "blocked by #4" in red', []),
    ],
)
def test_a_title_may_state_a_dependency(title, kinds):
    assert [(one.kind, one.ref) for one in read(title=title).statements] == [(kind, Ref(4)) for kind in kinds]
