"""The example drafts and the manual agree with the linter."""

import re
from pathlib import Path

import pytest

from dsh_plan.block import parse_block, render_block
from dsh_plan.lint.linter import Report, lint_bytes, lint_text
from dsh_plan.schemas import schema

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/block.md").read_text("utf-8")


def fenced(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", ["invoice-rounding.md", "retry-webhooks.md", "search-kana.md"])
def test_an_example_draft_is_valid_and_ends_with_a_canonical_block(name):
    path = ROOT / "examples/drafts" / name
    report = lint_bytes(path.read_bytes(), missing_block="error")
    assert report.findings == ()
    assert path.read_text("utf-8").endswith(render_block(report.block))


def test_the_manual_shows_a_canonical_block_with_every_key():
    shown = fenced("markdown")[0]
    assert render_block(parse_block(shown)) == shown
    assert list(parse_block(shown).to_json()) == list(schema("block")["properties"])


def test_the_manual_shows_a_real_finding():
    (finding,) = lint_text(fenced("markdown")[0].replace("size: S", "size: XS")).findings
    assert f":{finding.column}: error: {finding.message} [{finding.rule}]" in fenced("text")[0]


def test_the_manual_holds_no_block_of_its_own():
    assert lint_text(MANUAL) == Report("-")
