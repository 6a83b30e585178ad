"""Braces, and which entry covers which."""

import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_plan.text.globs import alternatives, covers, is_glob, spelled_out


@pytest.mark.parametrize(
    ("glob", "spelled"),
    [
        ("a,b.go", ["a,b.go"]),
        ("{a,b}.{c,h}", ["a.c", "a.h", "b.c", "b.h"]),
        ("x{a,b{1,2},}", ["xa", "xb1", "xb2", "x"]),
        ("{a,a}", ["a"]),
        ("{{name}}/{a,{b}}", ["{{name}}/a", "{{name}}/{b}"]),
        ("}{a,{b,c}", ["}{a,b", "}{a,c"]),
    ],
)
def test_braces_are_spelled_out_in_order(glob, spelled):
    assert alternatives(glob) == spelled


def test_choices_inside_a_choice_add_up_rather_than_multiply():
    assert len(alternatives("{" + ",".join(f"d{number}/{{a,b}}" for number in range(50)) + "}")) == 100


@pytest.mark.parametrize("glob", ["{a,b}" * 7, "{a," * 3000 + "}" * 3000], ids=["in a row", "nested"])
def test_over_100_alternatives_are_refused(glob):
    assert alternatives(glob) is None


def test_entries_are_spelled_out_to_one_form_each():
    assert spelled_out(["./lib/", "{lib,web}", "."]) == ["lib", "web", "**"]


def test_only_stars_and_question_marks_make_a_glob():
    assert [is_glob(entry) for entry in ("*.go", "a?.go", "[id].vue")] == [True, True, False]


@pytest.mark.parametrize(
    ("entry", "inside", "outside"),
    [
        ("lib/a.go", "lib/a.go", "lib/A.go"),
        ("lib", "lib/x/a.go", "library/a.go"),
        ("lib/x", "lib/x/*.go", "lib"),
        ("*.go", ".a.go", "lib/a.go"),
        ("lib/*", "lib/x/a.go", "web/a.go"),
        ("a?.go", "a1.go", "a.go"),
        ("a?.go", "a?.go", "a*.go"),
        ("**/a.go", "a.go", "ba.go"),
        ("lib/**/*.go", "lib/x/y/a.go", "lib/x/a.md"),
        ("lib/**/*.go", "lib/**/a*.go", "lib/**"),
        ("lib/*/a.go", "lib/x/a.go", "lib/**/a.go"),
        ("[id]/*.vue", "[id]/a.vue", "i/a.vue"),
        ("[id]*", "[id].vue", "d.vue"),
        ("*a" * 20 + "*b", "a" * 60 + "b", "a" * 60),
    ],
)
def test_an_entry_covers_what_it_names_and_what_is_under_that(entry, inside, outside):
    assert covers(entry, inside)
    assert not covers(entry, outside)


def joined(pieces, separator="", most=3):
    return st.lists(pieces, min_size=1, max_size=most).map(separator.join)


NAMES = joined(st.sampled_from(["a", "b", "[a]"]), most=2)
SEGMENTS = joined(st.sampled_from(["a", "b", "[a]", "*", "?"]), most=2)
ENTRIES = joined(st.just("**") | SEGMENTS, "/")
PATHS = ["/".join(parts) for depth in (1, 2, 3) for parts in product(["a", "b", "ab", "[a]"], repeat=depth)]


def as_expression(entry):
    """The same rule, said the slow way. It is matched at the start of a path with a final slash."""
    segments = ["(?:[^/]+/)*" if part == "**" else re.escape(part) + "/" for part in entry.split("/")]
    return "".join(segments).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")


@settings(max_examples=200)
@given(ENTRIES)
def test_an_entry_covers_just_the_paths_that_a_plain_expression_matches(entry):
    expected = [path for path in PATHS if re.match(as_expression(entry), f"{path}/")]
    assert [path for path in PATHS if covers(entry, path)] == expected


@settings(max_examples=400)
@given(ENTRIES, ENTRIES)
def test_a_glob_covers_itself_and_all_the_paths_of_a_glob_that_it_covers(wide, narrow):
    assert covers(wide, wide)
    if covers(wide, narrow):
        assert [path for path in PATHS if covers(narrow, path) and not covers(wide, path)] == []


@given(st.lists(st.lists(st.just("") | NAMES, min_size=1, max_size=4), max_size=4))
def test_choices_in_a_row_are_spelled_out_to_every_combination_or_refused(choices):
    glob = "".join("{" + ",".join(names) + "}" if len(names) > 1 else names[0] for names in choices)
    combinations = ["".join(names) for names in product(*choices)]
    assert alternatives(glob) == (list(dict.fromkeys(combinations)) if len(combinations) <= 100 else None)
