"""Making a block from given values, and putting it at the end of a body."""

import random

import pytest

from dsh_plan.block import parse_block, render_block
from dsh_plan.block.given import block_from
from dsh_plan.block.placing import salvaged, with_block
from dsh_plan.errors import BlockError
from dsh_plan.model import Block

NEW = Block(("tax",), "M")
OLD = "<!-- dsh-plan\nv: 1\nareas: [old]\nsize: S\n-->\n"


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        (f"One\n\n{OLD}\nTwo\n{OLD}", "One\n\nTwo"),
        ("One\r\n\r\n" + OLD.replace("\n", "\r\n"), "One"),
        ("One\n\n<!-- dsh-plan\nv: 1\nareas:\n  - a\ndepends_on: 3\n\nTwo", "One\n\nTwo"),
        ("<!-- dsh-plan\nacceptance: a --> b\n-->\nTwo", "Two"),
        ("<!-- dsh-plan v: 1 --> Two", " Two"),
        (f"```\n{OLD}```", f"```\n{OLD}```"),
        ("a\r\nb\rc\r\n```\r\nd", "a\r\nb\rc\r\n```\r\nd\n```"),
        ("<!-- dsh-plan\nv: 1\n\nWe lost orders.\n\nFlow: login -->\nhome", "We lost orders.\n\nFlow: login -->\nhome"),
        ("<!-- dsh-plan\nv: 1\n\nFiles: see the log", "Files: see the log"),
        ("<!-- dsh-plan\nv: 1\n\n# Why\n\nWe lost it.\n-->", "<!-- From the old block:\n\n# Why\n\nWe lost it.\n-->"),
        ("<!-- dsh-plan\nfiles:\n\nWe lost it.\n-->", "<!-- From the old block:\nfiles:\n\nWe lost it.\n-->"),
        ("<!-- dsh-plan\nv: 1 # a\ndependsOn: b/c#4\n-->", "<!-- From the old block:\n     # a\ndependsOn: b/c#4\n-->"),
        pytest.param(f"<!-- dsh-plan\n{'x' * 17000}\n-->", f"<!-- From the old block:\n{'x' * 17000}\n-->", id="huge"),
        ("~~~~sh\nlog", "~~~~sh\nlog\n~~~~"),
        ("<pre>\nlog", "<pre>\nlog\n</pre>"),
        ("<!-- note", "<!-- note\n-->"),
    ],
)
def test_old_blocks_go_and_all_other_text_stays(body, kept):
    assert with_block(body, NEW) == f"{kept}\n\n{render_block(NEW)}"


def test_any_body_ends_up_with_the_one_block_and_a_second_go_changes_nothing():
    rng = random.Random(7)
    parts = [
        OLD,
        "<!-- dsh-plan",
        "-->",
        "```",
        "~~~",
        "<pre>",
        "<!--",
        "> q",
        "- item",
        "  ```",
        "    x",
        "`",
        "",
        "é",
    ]
    for _ in range(600):
        body = "\n".join(["First", *rng.choices(parts, k=rng.randrange(7)), "Last"])
        text = with_block(body, NEW)
        assert parse_block(text) == NEW, body
        assert text.startswith("First"), body
        assert "Last" in text, body
        assert with_block(text, NEW) == text, body


def test_values_are_spelled_as_the_reader_would_spell_them():
    given = {"areas": "Tax, PDF、tax", "size": "ｌ", "files": [".\\a\\{b,c}.py"], "dependsOn": ["#7 08", 9.0]}
    assert block_from(given) == Block(("tax", "pdf"), "L", files=("a/{b,c}.py",), depends_on=(7, 8, 9))


@pytest.mark.parametrize(
    "wrong",
    [
        {"areas": []},
        {"areas": [["a"]]},
        {"areas": ["\udcff"]},
        {"size": 3},
        {"files": ["../x"]},
        {"files": {"a": 1}},
        {"dependsOn": [True]},
        {"acceptance": "a\nb"},
        {"v": 2},
        {"colour": "red"},
    ],
    ids=ascii,
)
def test_a_wrong_value_is_refused_by_name(wrong):
    with pytest.raises(BlockError, match=next(iter(wrong))):
        block_from({"areas": ["tax"], "size": "S"} | wrong)


def test_what_is_right_in_a_bad_block_can_be_salvaged():
    body = "<!-- dsh-plan\nareas: tax, two words\nsize: huge\ndependsOn: 4\nowner: me\n-->"
    assert salvaged(body) == {"areas": ["tax"], "dependsOn": [4]}


@pytest.mark.parametrize("end", ["", "\nProse", "\nFlow: a -->", "-->\n<!-- dsh-plan\ndependsOn: 4\n-->"])
def test_the_values_of_an_unclosed_or_second_block_are_salvaged_too(end):
    body = f"<!-- dsh-plan\nfiles:\n- a.py\ndependsOn: 4\n{end}"
    assert salvaged(body) == {"files": ["a.py"], "dependsOn": [4]}
    assert salvaged(OLD + body) == {"v": 1, "areas": ["old"], "size": "S", "files": ["a.py"], "dependsOn": [4]}
