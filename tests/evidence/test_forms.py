"""Priorities and sizes in fields, forms and titles."""

import pytest

from dsh_plan.evidence.forms import in_fields, in_form, in_title
from dsh_plan.evidence.layout import lines_of
from tests.evidence.test_labels import rows

FORMS = {
    "critical": ["### Priority\n\n🔴 Critical - blocks my work", "**Priority:** `P0`", "### 優先度\n\n緊急"],
    "high": [
        "### Priority\n\nHigh\n\n### Notes\n\n_No response_",
        "## 3. Priority level\n<!-- Low, Medium or High -->\nP1 (this sprint)",
        "## Priority: High",
        "**Priority**\nHigh. Customers ask daily.",
        "- **Priority**: high priority",
        "| Field | Value |\n|---|---|\n| **Priority** | High |",
        "### Priority\n\n- [ ] Low\n- [x] High",
        "### Severity\n\nLow\n\n### Priority\n\nP2 - High",
        "### How important is this to you?\n\nImportant",
    ],
    "low": ["Priority: Nice to have", "### Severity\n\nMinor", "Priority:\n- Low"],
    "S": ["### Estimated effort\n\nSmall (under a day)", "Story points: 2", "**Estimate:** ~1-2 hours", "Size: XS"],
    "M": ["### Complexity\n\nMedium", "Estimate: 0.5 days", "Effort: 3"],
    "L": ["### T-shirt size\n\nXL", "Effort: 2-3 days", "## Story Points\n13"],
    None: [
        "### Priority\n\n_No response_\n\n### Risk\n\nHigh",
        "### Priority\n\n- [ ] Low\n- [ ] High",
        "### Priority\n\n- High\n- Medium\n- Low",
        "Priority: High / Medium / Low",
        "Priority: High, Medium, Low",
        "Priority: [P0: High Priority, to P5: Low Priority]",
        "### Priority\n\nHigh scores are sorted first.",
        "Priority: 1",
        "The priority: high option is ignored.",
        "### Steps to reproduce\n\n- Priority: High",
        "### Environment\n\n- Size: large",
        "Disk size: large\nSize: 4096",
        "```\npriority: high\n```",
        "> Priority: High",
        "<!-- Priority: High -->",
    ],
}


def values(found):
    return [one.value for one in found]


@pytest.mark.parametrize(("body", "wanted"), rows(FORMS))
def test_a_form_s_answer_is_read(body, wanted):
    assert values(in_form(lines_of(body))) == ([wanted] if wanted else [])


def test_one_line_may_hold_several_answers():
    assert values(in_form(lines_of("**Priority:** P3 | **Size:** L"))) == ["low", "L"]


TITLES = {
    "critical": ["[P0] Carts vanish", "URGENT: carts vanish", "【緊急】カート", "🔥 P0 - carts vanish"],
    "high": ["[Bug][P1] Carts", "P1: carts", "Carts (P1)", "[High] Carts", "Carts [priority: high]", "fix(P1): carts"],
    "low": ["[Low priority] Carts", "(p3) Carts", "[bug] P3: carts"],
    "S": ["[S] Carts", "Carts [size: XS]", "Carts (2 pts)"],
    None: [
        *("Critical path is slow", "High: scores", "[P2P] Sync", "[p5] Canvas", "Fix the P1 filter", "Add file(s)"),
        *("Contrast (high)", "[priority queue] Pop", "feat: add priority", "[High contrast] Icons", "[L10n] Dates"),
        *("Timeout (30 minutes)", "Critical section: lock it"),
    ],
}


@pytest.mark.parametrize(("title", "wanted"), rows(TITLES))
def test_a_title_s_tag_is_read(title, wanted):
    assert values(in_title(title)) == ([wanted] if wanted else [])


def test_fields_are_known_by_their_names():
    assert values(in_fields([("Effort", "High"), ("Priority", "Urgent"), ("Risk", "Low")])) == ["critical", "L"]
    assert values(in_fields([("Story points", "5.0"), ("Target date", "2026-01-01")])) == ["M"]
