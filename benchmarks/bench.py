"""A sealed folder with clones, stores and peers to measure in."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.backlog import tasks
from benchmarks.server import SLUG
from benchmarks.timing import Cost, run

PROJECT = Path(__file__).parents[1]
OURS = Path(sys.executable).with_name("dsh-plan")


def peer(name: str) -> Path:
    """A program from PyPI, in an environment of its own, since the peers' pins clash. It is kept for the next run."""
    folder = PROJECT / "benchmarks" / ".peers" / name
    if not (folder / "bin" / name).exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", name], check=True)
    return folder / "bin" / name


class Clone:
    """A git repo whose remote is the made-up one, with a home and a store of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.store = folder / "clone", folder / "data"
        self.folder.mkdir(parents=True)
        kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        own = {"HOME": str(folder), "LANG": "C.UTF-8", "XDG_DATA_HOME": str(self.store), "GH_TOKEN": "none"}
        self.variables = kept | own | {"DSH_PLAN_API_URL": "http://127.0.0.1:9"}
        self._pins = count(10)
        for words in (
            "init",
            f"remote add origin https://github.com/{SLUG}",
            "config user.name B",
            "config user.email b@b",
        ):
            self.run("git", *words.split())

    def run(self, *command: str | Path) -> Cost:
        return run(command, self.folder, self.variables)

    def command(self, *command: str | Path) -> partial[Cost]:
        return partial(self.run, *command)

    def pin(self) -> Cost:
        """Another issue each time, so that each call replans."""
        return self.run(OURS, "pin", str(next(self._pins)))

    def first_sync(self) -> Cost:
        shutil.rmtree(self.store, ignore_errors=True)
        return self.run(OURS, "sync")

    @contextmanager
    def served(self, shape: str, size: int) -> Iterator[Clone]:
        # In a process of its own, or its memory would count towards each child's peak.
        command = [sys.executable, "-m", "benchmarks.server", shape, str(size)]
        with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE, text=True) as server:
            try:
                self.variables["DSH_PLAN_API_URL"] = next(iter(server.stdout or ())).strip()
                yield self
            finally:
                server.kill()

    def judged_copy(self, folder: Path) -> Clone:
        """Another clone with the same issues, and a model's answers about all of them."""
        copy = Clone(folder)
        shutil.copytree(self.store, copy.store)
        settings = {
            "decision.url": "http://127.0.0.1:9",
            "decision.provider": "custom",
            "allowExternalJudgment": "true",
        }
        for key, value in settings.items():
            copy.run(OURS, "config", "set", key, value)
        copy.run(sys.executable, PROJECT / "benchmarks" / "judged.py")
        return copy

    def load_history(self, files: int, commits: int) -> None:
        command = [sys.executable, "-m", "benchmarks.history", str(files), str(commits)]
        with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE) as source:
            load = ["git", "fast-import", "--quiet"]
            subprocess.run(load, stdin=source.stdout, cwd=self.folder, env=self.variables, check=True)
        self.run("git", "switch", "--force", "main")

    def load_taskwarrior(self, size: int) -> None:
        home = Path(self.variables["HOME"])
        (home / ".taskrc").write_text(f"data.location={home / 'tasks'}\nconfirmation=off\nnews.version=99.0.0\n")
        with (home / "tasks.json").open("w") as file:
            for task in tasks("mixed", size):
                row = {"uuid": str(uuid.UUID(int=task.number)), "description": task.title, "status": "pending"}
                priority = {"priority": "H" if task.priority == "P1" else "L"} if task.priority else {}
                depends = {"depends": [str(uuid.UUID(int=number)) for number in task.blockers]} if task.blockers else {}
                print(json.dumps({**row, **priority, **depends}), file=file)
        self.run("task", "import", home / "tasks.json")
