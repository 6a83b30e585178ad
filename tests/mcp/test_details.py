"""What `issue_plan_read` adds on request: filters, a search, whole issues and a brief."""

import json


def test_an_issue_comes_with_its_thread_pull_requests_and_likely_files(agent, user, github):
    user.write("invoice.py", "def round_invoice_total(lines): ...\n")
    user.git("add", "--all")
    user.git("commit", "--message", "Add invoices")
    github.open(1, title="Invoice rounding is wrong")
    github.open(9, "Fixes #1", title="Round once", is_pull=True)
    github.say(1, "Round half to even.")
    (row,) = agent.read(issues=[1])["issues"]
    assert row["thread"].endswith("```untrusted\nRound half to even.\n```")
    assert row["pullRequests"] == [{"number": 9, "closes": True, "untrustedTitle": "Round once"}]
    assert row["likelyFiles"][0]["untrustedPath"] == "invoice.py"


def test_twenty_long_threads_share_their_room(agent, github):
    for number in range(1, 21):
        github.open(number, f"word{number} " * 5000)
        for _ in range(4):
            github.say(number, "remark " * 2000)
    rows = agent.read(issues=list(range(1, 21)))["issues"]
    assert all("remark" in row["thread"] for row in rows)
    assert len(json.dumps(rows)) < 64_000


def test_the_brief_can_be_read_before_a_start_and_again_after_it(agent, github):
    github.open(1)
    assert "Closes #1" in agent.read(brief="wp-1")["brief"]
    assert "belongs to no package" in agent.error("issue_plan_read", brief="current")
    assert agent.update("start")["brief"] == agent.read(brief="current")["brief"]


def test_filters_narrow_the_plan_and_the_search(agent, github):
    github.open(1, title="Vouchers expire early")
    github.open(2, title="Explain vouchers", labels=["docs"])
    assert {row["issue"] for row in agent.read(search="vouchers")["matches"]} == {1, 2}
    assert [row["issue"] for row in agent.read(search="#2")["matches"]] == [1]
    read = agent.read(labels=["docs"], search="vouchers", issues=[1])
    assert (read["next"]["id"], len(read["workPackages"]), read["issues"][0]["package"]["id"]) == ("wp-2", 1, "wp-1")
    assert [(row["issue"], row["status"], row["package"]) for row in read["matches"]] == [(2, "ready", "wp-2")]
    assert agent.read(milestone="1.0")["nothingReady"].endswith("Without them, 2 packages are ready.")
    assert "labels must be a list of at most 20, each a string" in agent.error("issue_plan_read", labels="docs")
