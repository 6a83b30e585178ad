"""Real installs, from a copy of the working tree and a wheelhouse. Each is made once for all workers."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.user import PROJECT
from tests.support.wheelhouse import fill_wheelhouse

PROJECT_FILES = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml", ".gitignore", "gh-dsh-plan")
PROJECT_FOLDERS = ("dsh_plan", "schema")


@pytest.fixture(scope="session")
def once(request, tmp_path_factory):
    """`once(name, fill)` is a folder that `fill` has filled."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if hasattr(request.config, "workerinput") else base

    def made(name, fill):
        folder, done = shared / name, shared / f"{name}.done"
        with FileLock(shared / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return made


@pytest.fixture
def stranger(user, home, once, monkeypatch):
    """A user who has Python, git and perhaps gh, but no dsh-plan and no package index."""
    tools = home / "tools"
    tools.mkdir()
    for name, program in {"python3": sys.executable, "git": shutil.which("git"), "gh": shutil.which("gh")}.items():
        if program:
            (tools / name).symlink_to(Path(program).resolve())
    others = [folder for folder in os.get_exec_path() if not shutil.which("dsh-plan", path=folder)]
    variables = {
        "PATH": os.pathsep.join([str(tools), *others]),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": once("wheelhouse", fill_wheelhouse).as_uri(),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_COMPILE": "false",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
        "GIT_ALLOW_PROTOCOL": "file",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return user


@pytest.fixture
def source(stranger, once):
    """A git repo with the project as it is in the working tree."""

    def fill(folder):
        for name in PROJECT_FILES:
            shutil.copy(PROJECT / name, folder)
        for name in PROJECT_FOLDERS:
            shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        for command in (["init"], ["add", "."], ["commit", "-m", "Copy the project"]):
            stranger.git(*command, cwd=folder)

    return once("source", fill)


@pytest.fixture
def pip_install(stranger, once):
    """Installs into a new environment, and returns its dsh-plan."""
    own = once("pip", lambda folder: stranger.shell("python3", "-m", "venv", folder))

    def install(environment, requirement):
        stranger.shell("python3", "-m", "venv", "--without-pip", environment)
        stranger.shell(own / "bin/pip", "--python", environment / "bin/python", "install", requirement)
        return environment / "bin/dsh-plan"

    return install


@pytest.fixture
def installed(stranger, source, once, pip_install):
    """The dsh-plan of a wheel, built from the source distribution as a release is."""

    def fill(folder):
        stranger.shell(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=source)
        stranger.shell("tar", "-xzf", *folder.glob("*.tar.gz"), "--strip-components=1", cwd=folder)
        stranger.shell(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=folder)
        pip_install(folder / "my tools", *folder.glob("dist/*.whl"))

    return once("wheel", fill) / "my tools/bin/dsh-plan"
