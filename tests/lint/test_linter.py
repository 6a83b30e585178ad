"""Files, encodings and the missing block."""

import codecs
from random import Random

import pytest

from dsh_plan.disk import MAX_DRAFT_BYTES
from dsh_plan.lint.linter import Report, lint_bytes, lint_text, may_hold_block

BLOCK = "<!-- dsh-plan\nv: 1\nareas: [請求]\nsize: S\n-->\n"
DRAFT = "# Totals\n\n" + BLOCK


def places(report):
    return [(finding.line, finding.column, finding.severity, finding.rule) for finding in report.findings]


@pytest.mark.parametrize("space", [" ", "\u3000"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_names_the_encoding(encoding, space):
    text = "\ufeff" + DRAFT.replace(" dsh-plan", f"{space}dsh-plan{space}").replace("\n", "\r\n")
    assert lint_bytes(text.encode(encoding)).block.areas == ("請求",)


@pytest.mark.parametrize(
    ("data", "line", "column"),
    [
        (DRAFT.encode("shift_jis"), 5, 9),
        (DRAFT.replace("請求", "tax").encode("utf-16-le"), 1, 2),
        (DRAFT.encode("utf-16")[:-1], 7, 4),
        (b"a\0" + DRAFT.encode(), 1, 2),
        (codecs.BOM_UTF8 + "\ufffd\r\né".encode() + b"\xff" + DRAFT.encode(), 2, 2),
    ],
    ids=["shift-jis", "utf-16 without a mark", "cut short", "zero byte", "one bad byte"],
)
def test_a_block_in_an_unreadable_file_is_an_error_at_the_first_bad_byte(data, line, column):
    report = lint_bytes(data)
    assert report.block is None
    assert places(report) == [(line, column, "error", "encoding")]
    assert "save it as UTF-8" in report.findings[0].message


@pytest.mark.parametrize(
    "data",
    [b"", b"\x89PNG\0\0\xff", "請求".encode("euc_jp"), b"x" * (MAX_DRAFT_BYTES + 1), b"\xe9 `<!-- dsh-plan -->`"],
    ids=["empty", "binary", "euc-jp", "huge", "example in latin-1"],
)
def test_a_file_that_has_no_block_and_needs_none_is_passed_over(data):
    assert lint_bytes(data, path="a.md") == Report("a.md")


def test_a_draft_must_be_readable_even_without_a_block():
    assert places(lint_bytes(b"caf\xe9", missing_block="warning")) == [(1, 4, "error", "encoding")]


def test_a_draft_holds_at_most_2_mib():
    largest = DRAFT.encode().ljust(2 * 1024 * 1024, b"x")
    assert lint_bytes(largest).block.size == "S"
    report = lint_bytes(largest + b"x")
    assert places(report) == [(1, 1, "error", "too-large")]
    assert "2 MiB" in report.findings[0].message


@pytest.mark.parametrize("severity", ["warning", "error"])
def test_a_missing_block_is_as_grave_as_the_caller_says(severity):
    report = lint_text("# Totals\n", missing_block=severity)
    assert places(report) == [(1, 1, severity, "missing-block")]
    assert report.has_errors == (severity == "error")
    assert "<!-- dsh-plan" in report.findings[0].message


def test_a_draft_with_only_an_example_is_told_where_that_is():
    report = lint_text(f"# Totals\n```\n{BLOCK}```\n", missing_block="warning")
    assert places(report) == [(3, 1, "warning", "missing-block")]
    assert "only an example" in report.findings[0].message


def test_a_fence_left_open_above_the_block_is_named():
    (finding,) = lint_text(f"# Totals\n\n```\nlog\n\n{BLOCK}", missing_block="warning").findings
    assert "fence on line 3 is never closed" in finding.message


def test_lines_count_from_the_top_of_the_file_and_a_bad_block_is_not_also_missing():
    text = "\ufeff---\ntitle: Totals\n---\n" + BLOCK.replace("S", "XS")
    report = lint_text(text.replace("\n", "\r\n"), missing_block="error")
    assert places(report) == [(7, 7, "error", "invalid-value")]
    assert report.text.split("\n")[6] == "size: XS"


def test_json_has_the_block_or_the_findings():
    assert lint_text(DRAFT, path="a.md").to_json() == {
        "path": "a.md",
        "block": {"v": 1, "areas": ["請求"], "size": "S"},
        "findings": [],
    }
    broken = lint_text(DRAFT.replace("-->", "")).to_json()
    assert broken["block"] is None
    assert list(broken["findings"][0]) == ["line", "column", "severity", "rule", "message"]


def test_the_marker_is_seen_across_chunks():
    data = DRAFT.encode("utf-16")
    assert all(may_hold_block([data[:cut], data[cut:]]) for cut in range(len(data)))


def test_any_bytes_give_a_report_and_never_both_a_block_and_an_error():
    random = Random(4)
    for _ in range(500):
        data = bytearray(DRAFT.encode(random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-32"])))
        at = random.randrange(len(data))
        data[at : at + random.randint(0, 4)] = random.randbytes(random.randint(0, 4))
        report = lint_bytes(bytes(data), missing_block="error")
        assert bool(report.block) != report.has_errors, data
