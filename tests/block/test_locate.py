"""Which markers open a block, and which are examples."""

from textwrap import indent

import pytest

from dsh_plan.block import BlockReading, parse_block, read_block

BLOCK = "<!-- dsh-plan\nv: 1\nareas: [tax]\nsize: S\n-->\n"

EXAMPLES = {
    "fence": f"```html\n{BLOCK}```\n",
    "tilde fence": f"~~~\n{BLOCK}~~~\n",
    "fence in a longer fence": f"````\n```\n{BLOCK}```\n````\n",
    "fence in a list": "1. Add:\n\n" + indent(f"```\n{BLOCK}```\n", "   "),
    "fence in a nested list": "- a\n  - b\n" + indent(f"```\n{BLOCK}```\n", "    "),
    "indented fence": indent(f"~~~\n{BLOCK}~~~\n", "    "),
    "fence in details": f"<details>\n\n```\n{BLOCK}```\n\n</details>\n",
    "quotation": indent(BLOCK, "> "),
    "fence left open in a quotation": indent(f"```\n{BLOCK}", "> "),
    "inline code": "End with `<!-- dsh-plan ... -->`.\n",
    "inline code with a backtick": "End with `` ` <!-- dsh-plan ``.\n",
    "inline code in a heading": "# The `<!-- dsh-plan` marker\n",
    "pre": f"<pre>\n{BLOCK}</pre>\n",
    "escaped": "End with \\<!-- dsh-plan and three keys.\n",
    "hint in a comment": "<!-- Please add a <!-- dsh-plan block. -->\n",
    "another tool's marker": "<!-- dsh-planner v: 2 -->\n<!-- dsh-plan-ignore -->\n",
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_no_block(name):
    assert read_block(EXAMPLES[name]) == BlockReading()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_does_not_disturb_the_real_block(name):
    example = EXAMPLES[name].replace("size: S", "size: L")
    assert parse_block(f"{example}\n{BLOCK}\n{example}").size == "S"


@pytest.mark.parametrize(
    "text",
    [
        "Right under text\n" + BLOCK,
        "On the same line " + BLOCK,
        BLOCK + "More text, and an arrow --> here.\n",
        "- item\n" + indent(BLOCK, "  "),
        "- " + BLOCK,
        "Text\n\n" + indent(BLOCK, "    "),
        "> quoted\n" + BLOCK,
        "A lone ` above\n" + BLOCK + "and a lone ` below",
        "```not a fence```\n" + BLOCK,
        "<!-- ``` -->\n" + BLOCK,
        f"<details>\n{BLOCK}</details>",
        "---\ntitle: Totals\nlabels: [bug]\n---\n" + BLOCK,
    ],
)
def test_a_block_is_found_wherever_it_is_not_an_example(text):
    assert parse_block(text).areas == ("tax",)


def test_a_fence_that_is_never_closed_runs_to_the_end():
    assert parse_block("```\nlog\n\n" + BLOCK) is None


def test_the_reading_gives_the_line_of_the_marker():
    assert read_block("a\r\n\r\n" + BLOCK).line == 3
