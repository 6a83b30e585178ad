"""The canonical form, and what a fix keeps."""

import re
from collections import Counter

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_plan.block import parse_block, render_block
from dsh_plan.lint.fix import fix_bytes
from dsh_plan.lint.linter import lint_bytes
from tests.support.block_texts import AWKWARD, damaged, retyped_blocks
from tests.support.drafts import BAD, GOOD, GOOD_BLOCK, NO_BLOCK

ENCODINGS = [("", "utf-8"), *(("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-be"))]
HEADS = ["", "# 題 😀\n\nTrailing  \r\n\r", "---\r\ntitle: a\r\n---\r\n", f"```\n{BAD}```\n\n", "a\u2028b\x0c\n\n"]
TAILS = ["", "\n", "  \r\n\r\n", "\n\nMore\ttext --> \r"]


def fixed(text):
    result = fix_bytes(text.encode())
    return result[0].decode() if result else text


def with_lines(lines):
    return GOOD.replace("-->", f"{lines}\n-->")


def numbered_comments(random, text):
    text = re.sub(r"[#＃].it's.\[odd.*?fine|# a note", lambda _: f"# note{random.randrange(10**9)}.", text)
    return re.sub(r"\n", lambda _: f"\n# note{random.randrange(10**9)}.\n" if random.random() < 0.1 else "\n", text)


@settings(max_examples=250)
@given(retyped_blocks(), st.randoms(use_true_random=True))
def test_a_fix_keeps_values_comments_and_all_other_bytes_and_a_second_changes_nothing(retyped, random):
    block, typed = retyped
    typed = numbered_comments(random, typed[typed.index("<!--") :].replace("\r", ""))
    ends = random.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])
    typed = re.sub("\n", lambda _: random.choice(ends), typed)
    mark, encoding = random.choice(ENCODINGS)
    head, tail = (mark + random.choice(HEADS)).encode(encoding), random.choice(TAILS).encode(encoding)

    data, _ = fix_bytes(head + typed.encode(encoding) + tail)

    assert data.startswith(head), typed
    assert data.endswith(tail), typed
    new = data[len(head) : len(data) - len(tail)].decode(encoding)
    assert lint_bytes(data).block == block, typed
    assert yaml.safe_load(new.removeprefix("<!-- dsh-plan").removesuffix("-->")) == block.to_json(), typed
    assert sorted(re.findall(r"# note\d+\.", new)) == sorted(re.findall(r"# note\d+\.", typed)), typed
    assert set(re.findall("\r\n|\r|\n", new)) <= set(ends), typed
    assert fix_bytes(data) is None, typed


def test_a_damaged_block_is_left_alone_or_keeps_its_meaning():
    seen, texts = Counter(), retyped_blocks().map(lambda retyped: retyped[1])

    @settings(max_examples=200)
    @given(damaged(texts, [*AWKWARD, "\n", " #7 x"], times=(1,), longest_cut=0).map(str.encode))
    def check(data):
        block, result = lint_bytes(data).block, fix_bytes(data)
        assert bool(result) == bool(block), data
        if result:
            seen["fixed"] += 1
            assert (lint_bytes(result[0]).block, fix_bytes(result[0])) == (block, None), data

    check()
    assert seen["fixed"] > 20


def test_without_comments_the_canonical_form_is_the_writers():
    text = "<!--DSH-PLAN size：s\n\n\tFiles: *.go, .\\lib\nv: '1'\nareas:\n- Cart\ndependsOn: []\nacceptance: -->\n"
    assert fixed(text) == render_block(parse_block(text))


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("files: a.go #why", "files: [a.go]  #why"),
        ("files: a.go\u3000＃ 理由", "files: [a.go]  # 理由"),
        ("# soon\ndependsOn: 3\n# where\nfiles: a\n# end", "# where\nfiles: [a]\n# soon\ndependsOn: [3]\n# end"),
        ("files: # why\n- a\n- b", "files: [a, b]  # why"),
        ("files: [\n a, # one\n # two\n b,\n]", "files:\n  - a  # one\n  # two\n  - b"),
        ("files: [\n a, b, # both\n c]", "files:\n  # both\n  - a\n  - b\n  - c"),
        ("files:\n- 'a #1' # odd", "files:\n  - 'a #1'  # odd"),
        ("dependsOn: [3,\n 4] #4 is big", "dependsOn:\n  - 3\n  - 4  # #4 is big"),
        ("files: # unknown", "# files:  # unknown"),
        ("acceptance: fixes #3 # really", "acceptance: 'fixes #3 # really'"),
    ],
)
def test_a_comment_stays_with_what_it_is_about(typed, canonical):
    assert fixed(with_lines(typed)) == with_lines(canonical)
    assert fix_bytes(with_lines(canonical).encode()) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_fix_keeps_the_encoding_the_byte_order_and_the_mark(encoding):
    text = "\ufeff" + GOOD.replace("cart", "かご")
    data, _ = fix_bytes(text.replace("size: S", "size: s").encode(encoding))
    assert data == text.encode(encoding)


def test_each_line_of_the_block_keeps_its_own_end():
    text = "a\r\n<!-- dsh-plan\nv: 1\r\nareas: [cart]\rsize: s\n-->\r\n"
    assert fixed(text) == text.replace("size: s", "size: S")


def test_an_indent_goes_unless_a_list_item_holds_the_block():
    indented = GOOD_BLOCK.replace("\n", "\n  ").rstrip(" ")
    assert fixed(f"{NO_BLOCK}  {indented}") == GOOD
    assert fixed(f"- {indented.replace('S', 's')}") == f"- {indented}"


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        NO_BLOCK,
        BAD.replace("v: 1", "V:1"),
        with_lines("files: " + ",".join(f"{n}{'a' * 158}" for n in range(100))),
    ],
    ids=["canonical", "no block", "an error", "too large once quoted"],
)
def test_what_cannot_be_improved_is_left_alone(text):
    assert fix_bytes(text.encode()) is None
