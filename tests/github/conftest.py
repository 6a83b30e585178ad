from contextlib import closing

import pytest

from dsh_plan.github.client import Client
from dsh_plan.github.hosts import Token
from tests.support.user import TOKEN


@pytest.fixture
def slept():
    return []


@pytest.fixture
def client(github, slept):
    with closing(Client(github.url, "github.com", Token(TOKEN, "GH_TOKEN"), slept.append)) as client:
        yield client
