"""Every error has a place, a rule, its cause and a remedy."""

import pytest

from dsh_plan.block import parse_block, read_block
from dsh_plan.errors import BlockError

REQUIRED = ("v: 1", "areas: [tax]", "size: S")
CLEAN = "<!-- dsh-plan\nv: 1\nareas: [tax]\nsize: S\n-->\n"


def with_last(typed):
    """A block with `typed` from line 5 on, in place of any required key that it starts with."""
    others = ["" if line.split(":")[0] == typed.split(":")[0] else line for line in REQUIRED]
    return "\n".join(["<!-- dsh-plan", *others, typed, "-->\n"])


def only_error(text):
    reading = read_block(text)
    assert reading.block is None
    (error,) = reading.errors
    assert error.severity == "error"
    return error


@pytest.mark.parametrize(
    ("typed", "place", "rule", "cause", "remedy"),
    [
        ("fiels: a", (5, 1), "unknown-key", '"fiels"', 'did you mean "files"?'),
        ("  owner: me", (5, 3), "unknown-key", '"owner"', "use one of v, areas"),
        ("steps:\n  - one\n  two: 2", (5, 1), "unknown-key", '"steps"', "remove it"),
        ("SIZE: L", (5, 1), "duplicate-key", '"size"', "line 4"),
        ("dependsOn: 1\ndepends_on: 2", (6, 1), "duplicate-key", '"dependsOn"', "line 5"),
        ("size:", (5, 1), "missing-key", '"size" has no value', '"size: M"'),
        ("v: 3\nestimate: 5", (5, 4), "unsupported-version", "v: 3", "upgrade"),
        ("v: one", (5, 4), "invalid-value", 'v "one"', "write 1"),
        ("v: 0", (5, 4), "invalid-value", 'v "0"', "write 1"),
        ("size:  huge # sorry", (5, 8), "invalid-value", 'size "huge"', "S (about an hour)"),
        ("size: 'M", (5, 7), "invalid-value", 'size "\'M"', "use S"),
        ("areas: [ ]", (5, 8), "invalid-value", '"areas" is empty', "one or more"),
        ("areas: 請求、tax rate", (5, 11), "invalid-value", 'areas "tax rate"', "a hyphen"),
        ("areas: " + "x" * 33, (5, 8), "invalid-value", "33 characters", "shorten it to 32"),
        ("areas: [[tax]]", (5, 9), "invalid-value", 'areas "[tax]"', "leave out brackets"),
        ("dependsOn: [4, #00]", (5, 16), "invalid-value", 'dependsOn "#00"', "such as 12"),
        ("dependsOn: -4", (5, 12), "invalid-value", 'dependsOn "-4"', "such as 12"),
        ("dependsOn: 99999999999", (5, 12), "invalid-value", '"99999999999"', "such as 12"),
        ("dependsOn:\n  - 4\n  - a/b#5", (7, 5), "invalid-value", '"a/b#5"', "in this repo"),
        ("dependsOn: [\n#4,\n#5 (api)\n]", (7, 1), "invalid-value", '"#5 (api)"', "such as 12"),
        ("dependsOn:\n  #5 (api)", (6, 3), "invalid-value", '"#5 (api)"', "such as 12"),
        ("files: a, /srv/b", (5, 11), "invalid-value", '"/srv/b" is absolute', "root of the repo"),
        (r"files: D:\b", (5, 8), "invalid-value", r'"D:\b" is absolute', "root of the repo"),
        ("files: ~/b", (5, 8), "invalid-value", '"~/b" is absolute', "root of the repo"),
        ("files: {a,/b}", (5, 8), "invalid-value", '"{a,/b}" is absolute', "root of the repo"),
        ("files: https://example.com/a", (5, 8), "invalid-value", "is a URL", "root of the repo"),
        (r"files: a\..\..\b", (5, 8), "invalid-value", "leaves the repo", 'without ".."'),
        ("files: {a,..}/b", (5, 8), "invalid-value", "leaves the repo", 'without ".."'),
        ("files: a\x1b[0m]", (5, 8), "invalid-value", r'"a\x1b[0m]" holds a control', "remove it"),
        ("files: [a, b", (5, 8), "syntax", '"files" is not closed', 'end it with "]"'),
        ("files: a, b]", (5, 11), "syntax", '"b]" has a bracket', "put it in quotes"),
        ("files: lib/{a.go", (5, 8), "syntax", "has a bracket", "put it in quotes"),
        ("files: ['a, b]", (5, 9), "syntax", "stray quotation mark", "fix it"),
        ("files = a", (5, 1), "syntax", '"files = a"', '"key: value"'),
        ("acceptance: " + "é" * 301, (5, 13), "invalid-value", "301 characters", "shorten it to 300"),
        ("acceptance: >\n  folded", (6, 3), "invalid-value", '"acceptance" must be one line', "join"),
        ("acceptance: draft --> paid", (5, 19), "invalid-value", '"acceptance"', "reword it"),
        ("acceptance: ends in -->", (5, 21), "invalid-value", '"acceptance"', "reword it"),
        ("size: !!str S", (5, 7), "invalid-value", '"!!str S"', "use S"),
        ("areas: *shared", (5, 8), "invalid-value", '"*shared"', "leave out"),
        ("files: &shared [a]", (5, 8), "syntax", "tag or anchor", "fix it"),
    ],
)
def test_one_typo_gives_one_error(typed, place, rule, cause, remedy):
    error = only_error(with_last(typed))
    assert ((error.line, error.column), error.rule) == (place, rule)
    assert cause in error.message
    assert remedy in error.message


@pytest.mark.parametrize("line", REQUIRED)
def test_a_missing_key_is_reported_at_the_marker(line):
    error = only_error("Intro\n\n  " + CLEAN.replace(line, ""))
    assert (error.line, error.column, error.rule) == (3, 3, "missing-key")
    assert f'add a line such as "{line.split()[0]}' in error.message


@pytest.mark.parametrize(
    "below", ["", "->", "<!-- a note -->", "Thanks <!-- a note -->", "```mermaid\nflowchart LR\nA --> B\n```"]
)
def test_a_block_is_not_closed_by_an_arrow_that_belongs_to_something_else(below):
    error = only_error("Intro\n" + CLEAN.replace("-->", below))
    assert (error.line, error.column, error.rule) == (2, 1, "unclosed-block")
    assert 'add a line with "-->"' in error.message


def test_a_second_block_is_an_error_even_if_it_is_the_same():
    error = only_error(CLEAN + CLEAN)
    assert (error.line, error.column, error.rule) == (6, 1, "duplicate-block")
    assert "line 1; merge" in error.message


def test_all_errors_come_together_in_order_and_underline_their_cause():
    text = "<!-- dsh-plan\nfiles: [/a, ok, ../b, c}]\nsiz: S\nareas: [a b]\nv: 1\n-->"
    lines = text.split("\n")
    underlined = [lines[error.line - 1][error.column - 1 :][: error.length] for error in read_block(text).errors]
    assert underlined == ["<!-- dsh-plan", "/a", "../b", "c}", "siz", "a b"]


def test_parse_block_raises_with_every_error():
    with pytest.raises(BlockError, match=r'line 5: size "XS".*\nline 6: unknown key "team"'):
        parse_block(with_last("size: XS\nteam: web"))


def test_the_longest_area_and_acceptance_are_counted_in_characters():
    block = parse_block(with_last(f"areas: {'税' * 32}\nacceptance: {'税' * 300}"))
    assert (len(block.areas[0]), len(block.acceptance)) == (32, 300)


def test_a_block_names_at_most_100_distinct_files():
    names = ", ".join(f"f{number}" for number in range(100))
    assert len(parse_block(with_last(f"files: {names}, ./f0")).files) == 100
    assert "has 101 entries; 100 is the most" in only_error(with_last(f"files: {names}, g")).message


def test_a_glob_has_at_most_100_alternatives():
    glob = "{0,1,2,3,4,5,6,7,8,9}" * 2
    assert parse_block(with_last(f"files: {glob}")).files == (glob,)
    for larger in (f"{{{glob},x}}", glob * 200):
        assert "over 100 brace alternatives" in only_error(with_last(f"files: {larger}")).message


def test_a_block_holds_at_most_16_kib_counted_in_bytes():
    room = 16 * 1024 - len(with_last("#")) + len("<!-- dsh-plan-->\n")
    assert parse_block(with_last("#" + "x" * room)).size == "S"
    error = only_error(with_last("#é" + "x" * (room - 1)))
    assert (error.line, error.column, error.rule) == (1, 1, "too-large")
    assert "16 KiB; name folders" in error.message
