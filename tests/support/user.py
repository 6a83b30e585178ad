"""A user at a shell, in a real clone of the stand-in GitHub's repo."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.cli import main

PROJECT = Path(__file__).parents[2]
TOKEN = "secret-token-of-the-tests"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class User:
    """Each way of running a command checks its exit status, which is 0 unless `status` says otherwise or is None."""

    def __init__(self, clone):
        self.clone = clone

    def run(self, *arguments, status=0):
        """dsh-plan in this process, which is quick. Set the folder and the environment with `monkeypatch`."""
        out, err = io.StringIO(), io.StringIO()
        try:
            with redirect_stdout(out), redirect_stderr(err):
                main([str(argument) for argument in arguments])
        except SystemExit as end:
            code = end.code
        return _checked(Outcome(code, out.getvalue(), err.getvalue()), status)

    def run_apart(self, *arguments, **options):
        """dsh-plan as a process of its own."""
        return self.shell(sys.executable, "-m", "dsh_plan", *arguments, **options)

    def shell(self, *command, status=0, cwd=None, stdin=b"", env=None):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=cwd,
            env=os.environ | (env or {}),
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            timeout=600,
        )
        out, err = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        return _checked(Outcome(done.returncode, out, err), status)

    def git(self, *arguments, **options):
        return self.shell("git", *arguments, **options).out.strip()

    def write(self, name, content):
        path = self.clone / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


def _checked(outcome, status):
    assert "Traceback" not in outcome.err, outcome.err
    assert TOKEN not in outcome.out + outcome.err
    assert status in (None, outcome.status), f"exit {outcome.status}\n{outcome.out}\n{outcome.err}"
    return outcome
