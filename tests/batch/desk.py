from tests.batch.author import LIBRARY  # noqa: F401
