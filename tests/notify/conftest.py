import pytest

from dsh_plan.notify import channels
from tests.notify.inbox import Inbox


@pytest.fixture
def inbox(home):
    return Inbox(home).configure()


@pytest.fixture
def no_terminal(monkeypatch):
    """Whoever runs the tests may have one."""
    monkeypatch.setattr(channels, "has_terminal", lambda: False)
