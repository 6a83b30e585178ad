import pytest


@pytest.fixture
def chain(github):
    github.open(1, title="設計を決める")
    github.open(2, "Blocked by #1")
    github.open(3)


def test_the_graph_is_mermaid_unless_dot_is_asked_for(user, chain):
    mermaid, dot = user.run("graph"), user.run("graph", "--format", "dot")
    assert mermaid.out.startswith("flowchart LR\n")
    assert "wp-1 ==>|longest chain| wp-2" in mermaid.out
    assert dot.out.startswith("digraph")
    assert mermaid.err == dot.err == ""


def test_an_unknown_format_is_told_the_known_ones(user):
    assert "mermaid" in user.run("graph", "--format", "png", status=2).err


def test_the_json_has_nodes_edges_and_the_longest_chain(user, chain):
    graph = user.run("graph", "--json").json
    issues = [{"issue": 1, "title": "設計を決める"}]
    assert graph["nodes"][0] == {"id": "wp-1", "kind": "package", "status": "ready", "issues": issues}
    assert graph["edges"] == [{"from": "wp-1", "to": "wp-2", "onLongestChain": True}]
    assert graph["longestChain"] == ["wp-1", "wp-2"]


def test_connected_leaves_out_what_has_no_arrow(user, chain):
    assert "wp-3" in user.run("graph").out
    assert "wp-3" not in user.run("graph", "--connected").out
    assert [node["id"] for node in user.run("graph", "--connected", "--json").json["nodes"]] == ["wp-1", "wp-2"]


def test_the_graph_leaves_the_changes_for_plan_to_show(user, github, chain):
    user.run("plan")
    github.wait()
    github.open(4)
    assert "wp-4" not in user.run("graph", "--offline").out
    assert "wp-4" in user.run("graph", "--refresh").out
    assert user.run("plan", "--json").json["changesSinceLast"]["new"] == [4]


def test_an_empty_graph_says_why(user, github):
    assert "no open issues" in user.run("graph").err
    github.open(1)
    assert "no issue waits" in user.run("graph", "--connected", "--refresh").err


def test_many_unconnected_packages_bring_a_hint(user, github):
    for number in range(1, 41):
        github.open(number)
    assert "--connected" in user.run("graph").err


def test_passing_mermaids_limits_brings_a_warning_and_the_whole_graph(user, github):
    for number in range(1, 503):
        github.open(number, f"Blocked by #{number + 1}", title=f"Job {number} " + "word " * 15)
    outcome = user.run("graph")
    assert all(words in outcome.err for words in ("501 edges", "50,000", "--format dot"))
    assert outcome.out.count("==>") == 501
    assert user.run("graph", "--format", "dot").err == ""
