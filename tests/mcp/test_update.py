import pytest


@pytest.fixture(autouse=True)
def _issues(github):
    github.open(1)
    github.open(2)
    github.open(3, "Depends on #1")


def test_steering_by_tool_reaches_the_commands(agent, user):
    assert agent.update("pin", issue=2)["next"] == "wp-2"
    agent.update("defer", issue="#1", until="2099-01-02")
    agent.update("clear", issue=2)
    agent.update("depend", issue=2, dependsOn=[1, 3])
    agent.update("undepend", issue=3, dependsOn=[1])
    plan = user.run("plan", "--json").json
    assert [(row["issue"], row["until"]) for row in plan["overrides"]] == [(1, "2099-01-02")]
    assert [len(plan["issues"][number]["blockedBy"]) for number in "23"] == [2, 0]


def test_a_package_is_started_by_id_and_finished_from_its_worktree(agent, user):
    started = agent.update("start", issue="wp-2", worktree=True)
    assert "Closes #2" in started["brief"]
    assert user.git("branch", "--show-current") == "main"
    assert agent.read()["inProgress"] == ["wp-2"]
    assert agent.update("done", cwd=started["worktree"])["moves"][0]["after"]["status"] == "done"
    assert agent.update("stop", issue="wp-2")["moves"][0]["after"]["status"] == "ready"


def test_start_asks_github_again(agent, user, github):
    agent.read()
    github[2].blockers = [github[1]]
    assert "blocked by #1. Only the user can" in agent.refused("start", issue=2)
    assert user.git("branch", "--show-current") == "main"


def test_refusals_give_their_remedies_as_arguments(agent, home, github):
    assert 'action "undepend", issue 3 and dependsOn [1]' in agent.refused("depend", issue=1, dependsOn=[3])
    assert "refresh: true" in agent.refused("pin", issue=404)
    assert 'give repo "octo/lib"' in agent.refused("pin", issue="octo/lib#1")
    assert "noBranch: true" in agent.refused("start", cwd=str(home), repo=github.slug)
    agent.update("start", issue=1)
    assert 'action "stop", or start with worktree: true' in agent.refused("start", issue=2)
    assert 'action "stop" and issue "wp-1"' in agent.refused("start", issue=1, noBranch=True)


def test_part_of_a_package_is_finished_and_work_is_stacked_on_it(agent, user):
    user.git("commit", "--allow-empty", "--message", "Begin")
    user.run("group", 1, 2)
    assert "gh issue edit 1 2 --add-assignee @me" in agent.update("start", issue=1)["assignCommand"]
    assert "left #2 to do" in agent.update("done", only=[1])["message"]
    assert "stack: true" in agent.refused("start", issue=3, worktree=True)
    assert agent.update("start", issue=3, worktree=True, stack=True)["stackedOn"] == "issues/wp-1-2"
