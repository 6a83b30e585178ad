"""Absurd requirements are read, or refused in words. `python -m fuzz.growth requirements` times such texts."""

import pytest

from dsh_plan.authoring.comments import split_comments
from dsh_plan.authoring.front_matter import DraftError
from dsh_plan.batch.records import BatchError
from dsh_plan.batch.source import read_source
from dsh_plan.batch.statements import named_paths


def test_the_first_of_many_unclosed_comments_is_named():
    with pytest.raises(BatchError, match=r"needs\.md:3: the comment is not closed"):
        read_source("## Loans\n\n" + "<!-- dsh-plan\n" * 18_000, "needs.md")


@pytest.mark.parametrize(
    ("comment", "refusal"),
    [("<!-- a\n", "Over 100 comments are not closed"), ("a <!-- b -->", "Line 1 has over 100 comments")],
)
def test_a_hundred_are_read_and_one_more_is_refused(comment, refusal):
    assert len(split_comments(comment * 100)[1]) == 100
    with pytest.raises(DraftError, match=refusal):
        split_comments(comment * 101)


@pytest.mark.parametrize(("piece", "kept"), [("<!-- b -->\n", ""), ("a <!-- b\n\nc -->\n\n", "a\n\n")])
def test_closed_comments_have_no_limit(piece, kept):
    text, comments = split_comments(piece * 10_000)
    assert text == kept * 10_000
    assert comments[-1].line == 9_999 * piece.count("\n") + 1


def test_only_the_final_rules_go_however_many_lines_are_blank():
    body = "Lend.\n\n---" + "\n" * 50_000 + "Renew."
    source = read_source(f"## Goals\n\n{body}\n\n---\n\n* * *\n\n## Loans\n\n## Fines\n", "needs.md")
    assert source.constraints.endswith(body)


def test_a_path_is_found_after_a_long_run_of_backticks():
    assert named_paths("See " + "`" * 200_000 + " and then" * 50 + " `src/loans.py`.") == ("src/loans.py",)


def test_an_endless_run_of_accents_is_kept_and_ordinary_ones_are_still_composed():
    text = "## Cafe\u0301\n\nx" + "\u0301\u0316" * 50_000 + "\n\n## Fines\n"
    first, _ = read_source(text, "needs.md").modules
    assert (first.title, len(first.text)) == ("Caf\u00e9", 100_001)
