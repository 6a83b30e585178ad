"""What holds for any block."""

from collections import Counter

import yaml
from hypothesis import given, reject, settings

from dsh_plan.block import parse_block, read_block, render_block
from dsh_plan.block.canonical import canonical_rewrite
from dsh_plan.block.locate import locate
from dsh_plan.block.reader import read_located
from dsh_plan.errors import BlockError
from tests.support.block_texts import AWKWARD, awkward_blocks, damaged, ordinary_blocks, retyped_blocks

ROUNDS = 300


def test_a_rendered_block_reads_back_equal_here_and_as_yaml():
    seen = Counter()

    @settings(max_examples=2 * ROUNDS)
    @given(awkward_blocks)
    def check(block):
        try:
            text = render_block(block)
        except BlockError:
            seen["refused"] += 1
            reject()
        seen["rendered"] += 1
        assert parse_block(text) == read_located(locate(text)).block == block, text
        assert yaml.safe_load(text.removeprefix("<!-- dsh-plan").removesuffix("-->\n")) == block.to_json(), text

    check()
    assert seen["rendered"] > 2 * seen["refused"]


@settings(max_examples=ROUNDS)
@given(retyped_blocks())
def test_a_block_reads_the_same_however_it_is_retyped(typed):
    block, text = typed
    assert parse_block(text) == block


@settings(max_examples=ROUNDS)
@given(
    damaged(
        retyped_blocks().map(lambda typed: typed[1].replace("\r", "").removeprefix("\ufeff")),
        [*AWKWARD, "\n", "\0", "-->", "\ud800"],
        times=(1, 2, 3, 4),
        start=1,
    )
)
def test_a_damaged_block_gives_values_or_errors_that_point_into_the_text(text):
    reading, lines = read_block(text), text.split("\n")
    assert reading.line is None or bool(reading.block) != bool(reading.errors)
    assert all(1 <= error.column <= len(lines[error.line - 1]) for error in reading.errors)
    assert not reading.block or parse_block(render_block(reading.block)) == reading.block


def test_the_short_cut_for_canonical_blocks_changes_no_reading():
    taken = Counter()
    canonical, pieces = ordinary_blocks.map(render_block), [*AWKWARD, "\n", "", "0", ", ", "''"]

    @settings(max_examples=3 * ROUNDS)
    @given(damaged(canonical, pieces, times=(0, 1, 2), start=len("<!-- dsh-plan\n"), longest_cut=2))
    def check(text):
        quick, whole = read_block(text), read_located(locate(text))
        taken[quick.typed.is_as_written] += 1
        assert (quick, quick.typed.data) == (whole, whole.typed.data)
        assert not quick.typed.is_as_written or canonical_rewrite(text, whole.block, whole.typed) is None

    check()
    assert min(taken[True], taken[False]) > ROUNDS / 3
