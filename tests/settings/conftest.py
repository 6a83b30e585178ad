import pytest


@pytest.fixture
def own_file(home):
    path = home / "dsh-plan/config.yaml"
    path.parent.mkdir()
    return path


@pytest.fixture
def in_force(user):
    return lambda: user.run("config", "list", "--json").json
