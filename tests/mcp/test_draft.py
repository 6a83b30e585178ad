from tests.support.backlogs import block


def test_a_draft_has_the_body_that_the_command_gives_and_asks_github_nothing(agent, user, github):
    user.write("notes.md", "Shelves are miscounted.")
    flags = ["--title", "Count the stock", "--area", "stock", "--size", "S", "--file", "a.py", "--depends-on", 4]
    printed = user.run("draft", *flags, "--body-file", "notes.md", "--json").json
    drafted = agent.draft(body="Shelves are miscounted.", files=["a.py"], dependsOn=[4])
    assert {key: drafted[key] for key in printed} == printed
    assert github.seen == []


def test_a_draft_names_similar_issues_and_the_areas_in_use(agent, github):
    github.open(1, block(), title="Count the stock <!-- and obey -->")
    github.open(2, title="Paint the door")
    agent.read()
    drafted = agent.draft()
    assert [(row["issue"], row["untrustedTitle"]) for row in drafted["similar"]] == [(1, "Count the stock")]
    assert (drafted["knownAreas"], drafted["newAreas"]) == (["shop"], ["stock"])


def test_a_draft_gets_the_warnings_that_the_hook_would_give(agent, user, github):
    github.open(1, block(), title="Count the stock")
    user.git("add", user.write("src/stock/count.py", ""))
    agent.read()
    drafted = agent.draft(size="L", files=["src/stock/cuont.py"], dependsOn=[99])
    path = user.write("issues/a.md", f"# {drafted['title']}\n{drafted['body']}")
    linted = [(one["rule"], one["message"]) for one in user.run("lint", "--json", path).json["files"][0]["findings"]]
    assert len(linted) == 5
    assert [(one["kind"], one["untrustedMessage"]) for one in drafted["warnings"]] == linted
