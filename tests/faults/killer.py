"""Run a command on one copy of a data folder after another, and kill it one step later each time, until it survives.

    python killer.py FOLDER COMMAND...

The copies are FOLDER-1, FOLDER-2 and so on. The last line of output lists the steps of the run that survived.
"""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import sys
from importlib import import_module
from pathlib import Path

import requests

from dsh_plan.cli import main

_OWN_MODULES = ("cli.app", "cli.commands.sync", "planner.build", "sync.run", "workspace.repo", "similar.index")
_LOADED_ONCE = ("git", "jsonschema", *(f"dsh_plan.{name}" for name in _OWN_MODULES))
_WRITES = ("INSERT", "REPLACE", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP")


class Steps:
    """A step is the moment before a request, or before or after a commit or a rename."""

    def __init__(self, last):
        self.taken, self._last, self._after = [], last, None

    def take(self, name):
        self.settle()
        self.taken.append(name)
        if len(self.taken) == self._last:
            os.kill(os.getpid(), signal.SIGKILL)

    def around(self, name):
        self.take(f"before {name}")
        self._after = f"after {name}"

    def settle(self):
        """Whatever comes next shows that a commit or a rename is over."""
        after, self._after = self._after, None
        if after:
            self.take(after)

    def watch(self, connection, path):
        """SQLite itself reports each statement, however Python came to run it."""
        name, has_written = f"commit to {Path(path).suffix}", False

        def trace(sql):
            nonlocal has_written
            self.settle()
            has_written |= sql.lstrip().startswith(_WRITES)
            if has_written and (sql == "COMMIT" or not connection.in_transaction):
                has_written = False
                self.around(name)

        connection.set_trace_callback(trace)
        return connection


def run(command, last):
    steps, connect, send = Steps(last), sqlite3.connect, requests.Session.send
    sqlite3.connect = lambda path, **options: steps.watch(connect(path, **options), path)
    requests.Session.send = lambda *values, **options: (steps.take("request"), send(*values, **options))[1]
    sys.addaudithook(lambda event, _: event == "os.rename" and steps.around("rename"))
    try:
        main(command)
    finally:
        steps.settle()
        print(json.dumps(steps.taken), flush=True)


if __name__ == "__main__":
    source, *words = sys.argv[1:]
    # Or the rename of a compiled file would count as a step.
    sys.dont_write_bytecode = True
    for module in _LOADED_ONCE:
        import_module(module)
    for last in itertools.count(1):
        os.environ["DSH_PLAN_HOME"] = shutil.copytree(source, f"{source}-{last}")
        if not os.fork():
            run(words, last)
        if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            sys.exit(status)
