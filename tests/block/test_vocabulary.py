"""Every command has the same vocabulary of areas."""

import pytest

from dsh_plan.mcp.server import call
from tests.support.drafts import GOOD, GOOD_BLOCK

USED = ["cart", "search", "請求", "stock", "shipping"]


@pytest.mark.parametrize("synced", [False, True], ids=["before a sync", "after one"])
@pytest.mark.parametrize(
    "setting",
    ["[cart, search, 請求]", '["cart search", 請求]', "[Cart、SEARCH，請求]", '[" cart,\\tsearch\u3000請求 ", " "]'],
)
def test_lint_draft_areas_and_mcp_agree_on_which_areas_are_new(user, github, setting, synced):
    user.write(".dsh-plan.yaml", f"areas: {setting}\n")
    github.open(1, GOOD_BLOCK.replace("cart", "stock"))
    if synced:
        user.run("sync")
    new = ["shipping"] if synced else ["stock", "shipping"]
    words = set(USED) - set(new)

    (linted,) = user.run("lint", "--json", user.write("a.md", GOOD.replace("cart", ", ".join(USED)))).json["files"]
    unknown = [one["message"].split('"')[1] for one in linted["findings"] if one["rule"] == "unknown-area"]
    assert unknown == new
    assert {one["area"] for one in user.run("areas", "--json").json["areas"]} == words
    by_command = user.run("draft", "--json", "--title", "Count", "--size", "S", "--area", ",".join(USED)).json
    by_tool = call("issue_draft", {"title": "Count", "size": "S", "areas": USED}).data
    for draft in (by_command, by_tool):
        assert (draft["newAreas"], set(draft["knownAreas"])) == (new, words)
