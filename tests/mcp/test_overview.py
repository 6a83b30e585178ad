import json
from dataclasses import replace

import pytest
from mcp.types import CallToolResult, TextContent

from dsh_plan.errors import Action, worded
from dsh_plan.mcp.read import overview
from dsh_plan.mcp.server import success
from dsh_plan.plan.records import PlanWarning, Reason
from tests.support.backlogs import issue, overrides, plan_of

TITLE = "在庫の数が棚と合わない。" * 21 + "至急対応"
FILES = tuple(f"倉庫/{'棚' * 40}/{number}.py" for number in range(100))


@pytest.fixture(scope="module")
def crowded():
    """10,000 issues: 3,000 on one cycle, 3,000 started, and the rest waiting for one, a few for thousands."""
    cycle = [issue(n, title=TITLE, blocked_by=[n % 3000 + 1]) for n in range(1, 3001)]
    free = [issue(n, title=TITLE) for n in range(3001, 6002)]
    greedy = [issue(n, title=TITLE, blocked_by=range(3001, 6002), labels=["P0"]) for n in range(6002, 6012)]
    waiting = [issue(n, title=TITLE, blocked_by=[6001]) for n in range(6012, 10_001)]
    plan = plan_of(*cycle, *free, *greedy, *waiting, told=overrides(started=[[n] for n in range(3001, 6001)]))
    # Reading and packing a million paths would take the test too long.
    shared = Reason("files-overlap", {"files": list(FILES)})
    return replace(
        plan,
        issues={number: replace(own, files=FILES, acceptance=TITLE) for number, own in plan.issues.items()},
        packages=tuple(replace(own, rationale=(shared, *own.rationale)) for own in plan.packages),
        warnings=(
            *(PlanWarning("invalid-block", TITLE, n) for n in range(1, 5000)),
            PlanWarning("stale", "Old. " * 99),
        ),
    )


def size_on_the_wire(data):
    reply = success(data)
    result = CallToolResult(content=[TextContent(type="text", text=reply.text)], structured_content=reply.data)
    return len(json.dumps({"jsonrpc": "2.0", "id": 1, "result": result.model_dump(by_alias=True, exclude_none=True)}))


def test_an_idle_claim_is_given_back_by_a_tool_call():
    parts = "To give it back, run ", Action("stop", "wp-1"), "."
    plan = replace(plan_of(issue(1)), warnings=(PlanWarning("idle-claim", worded(parts), 1, parts),))
    [warning] = overview(plan, None)["warnings"]
    assert warning["message"] == 'To give it back, run issue_plan_update with action "stop" and issue "wp-1".'


def test_a_default_read_of_a_huge_plan_is_under_8_kb_and_counts_what_it_leaves_out(crowded):
    read = overview(crowded, None)
    assert size_on_the_wire(read) < 8000
    assert (read["next"]["id"], read["warnings"][0]["kind"]) == ("wp-6001", "stale")
    totals = {"inProgress": 3000, "needsHuman": 3000, "warnings": 5000, "workPackages": 4000}
    assert {key: len(read[key]) + read[f"{key}Omitted"] for key in totals} == totals
    assert len(read["workPackages"]) >= 3


def test_it_stays_small_when_the_next_package_holds_thousands_of_issues(crowded):
    giant = replace(crowded.ready[0], issues=tuple(range(6001, 9001)))
    read = overview(replace(crowded, packages=(giant, *crowded.packages)), None)
    assert size_on_the_wire(read) < 8000
    assert len(read["next"]["issues"]) + read["next"]["issuesOmitted"] == 3000


def test_a_limit_is_met_whatever_it_costs(crowded):
    assert len(overview(crowded, 60)["workPackages"]) == 60


def test_an_ordinary_plan_shows_ten_packages_with_whole_titles():
    title = "Show the opening hours of each branch on the receipt"
    read = overview(plan_of(*(issue(n, title=title) for n in range(1, 31))), None)
    assert [row["untrustedTitle"] for row in read["workPackages"]] == [title] * 10
    assert read["next"]["tiedWith"] == 29
