"""What is read from a body, however it was typed or pasted."""

import pytest

from dsh_plan.evidence.reading import read_body
from dsh_plan.text.references import RepoNames
from tests.support.backlogs import block

SPACES = ["\xa0", "\u202f", "\u2009", "\u3000", "\xa0\xa0 \xa0", " \u200b", "\u2060 "]


def read(body, is_pull_request=False):
    return read_body(body, RepoNames(("octo/shop",)), 9, is_pull_request)


def waits(body):
    return [one.ref.number for one in read(body).statements if one.kind == "waits"]


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize(
    "body", ["Depends on: #1, #2", "## Blocked by\n \n- [ ] #1\n- issue 2", " Depends on :\n1. #1\n2. #2"]
)
def test_an_odd_space_drops_no_dependency(body, space):
    assert waits(body.replace(" ", space)) == [1, 2]


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("body", ["Files : a.py and b.py", "- [x] **Files:** a.py, b.py", "Files: \n- a.py\n- b.py"])
def test_an_odd_space_drops_no_file(body, space):
    assert read(body.replace(" ", space)).files == ("a.py", "b.py")


@pytest.mark.parametrize("space", SPACES)
def test_an_odd_space_does_not_unlink_a_pull_request(space):
    assert read(f"Fixes{space}#1", is_pull_request=True).closes == (1,)


def test_what_github_hides_is_neither_read_nor_quoted():
    (statement,) = read('[//]: # (a\nBlocked by #1.\n)\n\nBlocked by #2. <b\ntitle="SECRET">Sorry.</b>').statements
    assert (statement.ref.number, statement.quote) == (2, "Blocked by #2. Sorry.")


@pytest.mark.parametrize("body", [block("Huge", depends_on=[1, 2]), block(depends_on=[1, "soon", 2])])
def test_an_error_in_a_block_releases_nothing(body):
    assert read(body).block_error
    assert waits(body) == [1, 2]


def test_mentions_are_the_other_issues_here_that_the_visible_prose_names():
    body = "See #3, Octo/Shop#1 and https://github.com/octo/shop/pull/2, then #3 and #9. Not other/lib#4 or `#5`."
    assert read(f"{body}\n\n> #6\n\n<!-- #7 -->\n\n[//]: # (#8)").mentions == (3, 1, 2)
