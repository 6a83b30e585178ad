"""The canonical form."""

import pytest

from dsh_plan.block import render_block
from dsh_plan.errors import BlockError
from dsh_plan.model import Block


def test_keys_come_in_order_and_are_quoted_only_where_yaml_needs_it():
    block = Block(("Tax", "no", "tax"), "L", files=(r".\a\b.go", "*.md"), depends_on=(9, 4), acceptance="See #4: ok")
    assert render_block(block) == (
        "<!-- dsh-plan\nv: 1\nareas: [tax, 'no']\nsize: L\nfiles: [a/b.go, '*.md']\n"
        "dependsOn: [9, 4]\nacceptance: 'See #4: ok'\n-->\n"
    )


def test_empty_optional_keys_are_left_out():
    assert render_block(Block(("tax",), "S", acceptance="")) == "<!-- dsh-plan\nv: 1\nareas: [tax]\nsize: S\n-->\n"


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (Block((), "S"), "is empty"),
        (Block(("tax",), "XS"), "XS"),
        (Block(("tax",), "S", files=("../a",)), "leaves the repo"),
        (Block(("tax",), "S", acceptance="a --> b"), "-->"),
        (Block(("tax",), "S", acceptance="a\nsize: L"), "line break"),
        (Block(("tax",), "S", files=("a" * 17000,)), "16 KiB"),
    ],
)
def test_a_block_that_would_not_read_back_is_refused(block, cause):
    with pytest.raises(BlockError, match=cause):
        render_block(block)
