import json

import pytest

from tests.support.model import Model


@pytest.fixture
def server(home):
    with Model() as model:
        yield model


@pytest.fixture
def configure(home, server):
    """Write the user's settings: those that switch the mock server on, with some changed."""

    def write(decision=(), **settings):
        path = home / "dsh-plan" / "config.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps(server.settings | settings | {"decision": server.settings["decision"] | dict(decision)})
        )

    return write


@pytest.fixture
def model(server, configure, user, home, monkeypatch):
    """The mock server, switched on. Its key must end up in no file."""
    configure()
    monkeypatch.setenv("DECISION_API_KEY", "secret-key-of-the-tests")
    yield server
    assert [path for path in home.rglob("*") if path.is_file() and b"secret-key" in path.read_bytes()] == []
