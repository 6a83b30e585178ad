import pytest

from dsh_plan.notify import detached
from tests.notify.inbox import Inbox


@pytest.fixture
def inbox(home):
    return Inbox(home).configure()


@pytest.fixture
def told(inbox, monkeypatch):
    """Gives the title and body of each message that this process has sent since the last call."""
    sent = []
    monkeypatch.setattr(detached, "dispatch", lambda call, *rest: sent.append(call.arguments[1:]))

    def take():
        messages, sent[:] = sent[:], []
        return messages

    return take
