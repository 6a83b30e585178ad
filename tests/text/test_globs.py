"""Braces, and which entry covers which."""

import pytest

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
