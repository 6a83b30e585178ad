import pytest

from tests.batch.author import Author


@pytest.fixture
def author(user):
    return Author(user)
