import pytest

from tests.batch.desk import Desk


@pytest.fixture
def desk(user):
    return Desk(user)
