import pytest

from dsh_plan.github.locate import named_repo
from tests.support.hub import SLUG

CODE = {
    "shop/invoice.py": "def round_total(lines):\n    return sum(lines)\n",
    "shop/mailer.py": "def send_receipt(address):\n    smtp_retry(address)\n",
    "shop/lookup.js": "function findProducts(query) {\n  return foldAccents(query);\n}\n",
}


@pytest.fixture
def repo(home):
    return named_repo(SLUG)


@pytest.fixture
def commit(user):
    def commit(files, message="Begin"):
        for name, content in files.items():
            user.write(name, content)
        user.git("add", "--force", "--", *files)
        user.git("commit", "--allow-empty-message", "-m", message)

    return commit


@pytest.fixture
def shop(user, commit, monkeypatch):
    """A clone with three files, one of which a second commit has changed."""
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-05T12:00Z")
    commit(CODE)
    commit({"shop/mailer.py": CODE["shop/mailer.py"] + "# greylisting\n"}, "Survive bounces\n\nFrom the postmaster.")
    return user
