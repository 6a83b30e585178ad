"""What keeps the readers quick on hostile text changes nothing for other text. `python -m fuzz.growth` times them."""

import unicodedata
from random import Random

import pytest

from dsh_plan.evidence.prose import read_statements
from dsh_plan.text.forms import compatible
from dsh_plan.text.references import URL, RepoNames


def test_long_text_in_any_script_gets_its_compatibility_form():
    rng = Random(1)
    words = ["か\u3099", "ｶﾞ", "e\u0301\u0316", "１", "ﬁ", "。", "한", "\u1112\u1161", "─" * 200, " "]
    for _ in range(50):
        text = "".join(rng.choices(words, k=300))
        assert compatible(text) == unicodedata.normalize("NFKC", text)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0301\uff9e"])
def test_an_endless_run_of_marks_is_sorted_in_parts_and_loses_none(marks):
    result, whole = compatible(marks * 1000), unicodedata.normalize("NFKC", marks * 1000)
    assert result != whole
    assert sorted(result) == sorted(whole)


@pytest.mark.parametrize("filler", ["- a\n", "a\n", "# a\n"])
def test_statements_are_still_found_below_thousands_of_lines(filler):
    text = filler * 6000 + "\nDepends on:\n- #1\n\nOthers\n- #2\n\n## Blocks\n\n- #3\n\n## Notes\n\n- #4\n"
    found = [(one.kind, one.ref.number) for one in read_statements(text, RepoNames())]
    assert found == [("waits", 1), ("blocks", 3)]


@pytest.mark.parametrize("end", ["", ".", " and", ")", "です"])
def test_a_url_runs_on_through_every_ascii_letter(end):
    url = "https://Example.com/KISS/kiss?a=1#b"
    assert URL.match(url + end)[0] == url


@pytest.mark.parametrize(
    ("filler", "subject", "rest"), [("has to ", "this ", "wait for #1"), ("需要", "本任务", "依赖#1")]
)
def test_filler_words_are_passed_over_without_trying_each_way_to_divide_them(filler, subject, rest):
    run = filler * (180 // len(filler))
    assert [one.kind for one in read_statements(subject + run + rest, RepoNames())] == ["waits"]
    assert read_statements(f"#2 {run}x {rest}", RepoNames()) == []
