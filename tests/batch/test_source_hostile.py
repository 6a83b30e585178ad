"""Absurd requirements are read, or refused in words. `python -m fuzz.growth requirements` times such texts."""

import json

import pytest

from dsh_plan.batch.records import BatchError
from dsh_plan.batch.source import read_source
from dsh_plan.batch.split import read_split
from dsh_plan.batch.statements import named_paths, stated_acceptance
from dsh_plan.drafts.comments import split_comments
from dsh_plan.drafts.records import DraftError
from dsh_plan.text.markdown import leaves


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
    body = "Lend.\n\n---" + "\n" * 45_000 + "Renew."
    source = read_source(f"## Goals\n\n{body}\n\n---\n\n* * *\n\n## Loans\n\n## Fines\n", "needs.md")
    assert source.constraints.endswith(body)


def test_a_path_is_found_after_a_long_run_of_backticks():
    assert named_paths("See " + "`" * 200_000 + " and then" * 50 + " `src/loans.py`.") == ("src/loans.py",)


def test_an_endless_run_of_accents_is_kept_and_ordinary_ones_are_still_composed():
    text = "## Cafe\u0301\n\nx" + "\u0301\u0316" * 50_000 + "\n\n## Fines\n"
    first, _ = read_source(text, "needs.md").modules
    assert (first.title, len(first.text)) == ("Caf\u00e9", 100_001)


@pytest.mark.parametrize(
    ("start", "piece", "most", "refusal"),
    [
        ("## Loans\n", "\n", 49_999, "50,000 lines"),
        ("## Loans\n## Goals\n", "### a\n", 4998, "5,000 headings"),
        ("- Loans\n", "- Goals\n", 4999, "5,000 top-level list items"),
    ],
)
def test_a_source_is_read_up_to_each_limit_and_refused_past_it(start, piece, most, refusal):
    assert read_source(start + piece * most, "needs.md").modules
    with pytest.raises(BatchError, match=rf"needs\.md has over {refusal}\. Divide"):
        read_source(start + piece * (most + 1), "needs.md")


def test_a_long_module_is_scanned_four_times_at_most(monkeypatch):
    scanned = []

    def counted(text):
        scanned.append(len(text))
        return leaves(text)

    monkeypatch.setattr("dsh_plan.batch.items.leaves", counted)
    monkeypatch.setattr("dsh_plan.batch.sections.leaves", counted)
    monkeypatch.setattr("dsh_plan.text.visible.leaves", counted)
    text = "## Fines\n\n## Loans\n\n" + "Lend it.\n\n" * 500
    read_source(text, "needs.md")
    assert len(text) < sum(scanned) <= 4 * len(text)


def test_criteria_are_kept_up_to_the_room_in_a_block():
    assert stated_acceptance(f"Done when: {'a' * 300}.") == "a" * 300
    assert stated_acceptance(f"Done when: {'a' * 301}.") is None
    assert stated_acceptance("Done when: a\n" * 20_000) is None


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        (json.dumps([{"title": "a", "sections": ["b"] * 20_000}]), "has over 20,000 keys and values"),
        ("- a\n" * 20_000 + "@ is never reached\n" * 2, "has over 20,000 keys and values"),
        ("[" * 50 + "]" * 50, "is nested deeper than any split"),
        ("modules: " + "[" * 100_000, "is nested deeper than any split"),
    ],
    ids=["json", "yaml", "deep json", "deep yaml"],
)
def test_an_absurd_split_is_refused(text, refusal):
    with pytest.raises(BatchError, match=rf"split\.yaml {refusal}"):
        read_split(text, "split.yaml")


def test_twenty_faults_of_a_split_are_named():
    with pytest.raises(BatchError) as refusal:
        read_split("- a\n" * 500, "split.yaml")
    assert len(refusal.value.cause.splitlines()) == 20
