import pytest

from dsh_plan.errors import COMMAND_WORDS
from dsh_plan.mcp.rows import TOOL_WORDS
from dsh_plan.mcp.server import TOOLS, call
from dsh_plan.schemas import schema

GOOD = {
    "issue_draft": {"title": "Count the stock", "areas": ["stock"], "size": "S"},
    "issue_plan_read": {},
    "issue_plan_update": {"action": "pin", "issue": 1},
}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_value_of_the_wrong_kind_is_an_error_that_names_its_field(agent, tool):
    for field in TOOLS[tool].schema["properties"]:
        for value in ({"a": 1}, [[1]], 1.5, [True]):
            assert field in agent.error(tool, **GOOD[tool] | {field: value})


@pytest.mark.parametrize(
    ("tool", "change", "words"),
    [
        ("issue_draft", {"title": None}, "title is missing"),
        ("issue_draft", {"title": "Two\nlines"}, "title"),
        ("issue_draft", {"files": ["../secrets"]}, "files"),
        ("issue_draft", {"dependOn": [3]}, 'did you mean "dependsOn"'),
        ("issue_plan_read", {"limit": -1}, "limit must be a whole number from 0"),
        ("issue_plan_read", {"issues": [404]}, "issues: #404 is not an open issue"),
        ("issue_plan_read", {"cwd": "no\0where"}, "cwd"),
        ("issue_plan_read", {"repo": "shop"}, "repo does not name a repo"),
        ("issue_plan_read", {"repo": "git.example.com/octo/shop"}, "not known to be GitHub"),
        ("issue_plan_update", {"action": "close"}, 'action must be "start"'),
        ("issue_plan_update", {"issue": None}, "issue is missing"),
        ("issue_plan_update", {"issue": "soon"}, 'issue "soon"'),
        ("issue_plan_update", {"issue": 10**30}, "is not an issue"),
        ("issue_plan_update", {"action": "depend", "dependsOn": []}, "dependsOn is missing"),
        ("issue_plan_update", {"action": "depend", "dependsOn": [404]}, "dependsOn [404]"),
        ("issue_plan_update", {"action": "defer", "until": "spring"}, "until:"),
        ("issue_plan_update", {"until": "2031-01-01"}, 'until goes only with action "defer"'),
        ("issue_plan_update", {"action": "start", "worktree": True, "noBranch": True}, "not both"),
    ],
)
def test_a_bad_call_says_what_to_fix(agent, github, tool, change, words):
    github.open(1)
    assert words in agent.error(tool, **GOOD[tool] | change)


def test_an_unknown_tool_is_an_error_that_lists_the_others():
    assert "issue_plan_read" in call("issue_plan", {}).text


def test_blanks_for_unused_arguments_are_ignored(agent, github):
    github.open(1)
    blanks = {"dependsOn": [], "worktree": False, "until": "", "repo": "", "cwd": None}
    assert agent.update("pin", issue=1.0, **blanks)["message"] == "Pinned #1."


def test_a_draft_takes_each_key_of_the_block_schema():
    rules = TOOLS["issue_draft"].schema
    for key, own in schema("block")["properties"].items():
        assert [rules["properties"][key][word] for word in ("type", "description")] == [own["type"], own["description"]]
    assert rules["required"] == ["title", "areas", "size"]


def test_each_action_is_worded_for_agents_with_the_same_values():
    def values(words):
        return {name: text.count("{}") for name, text in words.items()}

    assert values(TOOL_WORDS) == values(COMMAND_WORDS)
