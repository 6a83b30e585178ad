import pytest

from dsh_plan.mcp.server import call


class Agent:
    """Calls the tools in this process, which is quick. `test_server.py` goes through the protocol."""

    def _answer(self, name, arguments):
        reply = call(name, arguments)
        assert reply.data is not None, reply.text
        return reply.data

    def read(self, **arguments):
        return self._answer("issue_plan_read", arguments)

    def draft(self, **arguments):
        return self._answer("issue_draft", {"title": "Count the stock", "areas": ["stock"], "size": "S"} | arguments)

    def update(self, action, **arguments):
        return self._answer("issue_plan_update", {"action": action} | arguments)

    def error(self, name, **arguments):
        reply = call(name, arguments)
        assert reply.data is None
        assert "a bug" not in reply.text
        return reply.text

    def refused(self, action, **arguments):
        return self.error("issue_plan_update", action=action, **arguments)


@pytest.fixture
def agent(user):
    user.git("commit", "--allow-empty", "-m", "Open the shop")
    return Agent()
