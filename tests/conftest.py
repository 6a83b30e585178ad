import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.github import GitHub
from tests.support.hub import SLUG
from tests.support.user import TOKEN, User

# Nothing listens here, so a request that is not for loopback fails without leaving the machine.
NO_WAY_OUT = "http://127.0.0.1:9"

# A run is repeatable, keeps no examples, and does not depend on how busy the machine is.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, with none of the developer's settings, tokens or proxies. It is the current folder."""
    kept = ("PATH", "SYSTEMROOT", "TMPDIR", "LD_LIBRARY_PATH", "PYTEST_CURRENT_TEST")
    for name in set(os.environ) - set(kept):
        monkeypatch.delenv(name)
    variables = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": tmp_path,
        "LANG": "C.UTF-8",
        "DSH_PLAN_HOME": tmp_path / "dsh-plan",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CEILING_DIRECTORIES": tmp_path.parent,
        "GH_TELEMETRY": "false",
        "GH_NO_UPDATE_NOTIFIER": "1",
        "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1",
        "http_proxy": NO_WAY_OUT,
        "https_proxy": NO_WAY_OUT,
        "no_proxy": "127.0.0.1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    (tmp_path / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def github(home, monkeypatch):
    server = GitHub()
    monkeypatch.setenv("DSH_PLAN_API_URL", server.url)
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    yield server
    server.stop()
    assert {seen.method for seen in server.seen} <= {"GET"}


@pytest.fixture
def user(home, github, monkeypatch):
    """A user in a clone that has a remote and no commit yet."""
    user = User(home / "my shop")
    user.git("init", user.clone)
    monkeypatch.chdir(user.clone)
    user.git("remote", "add", "origin", f"https://github.com/{SLUG}.git")
    return user
