"""A notifier of the test's own, which the user's settings point to."""

import json
import shlex
import time

from dsh_plan.notify.log import log_path
from dsh_plan.settings.places import user_file
from tests.support.programs import write_script


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


def logged():
    return log_path().read_text("utf-8") if log_path().exists() else ""


def configure(others=None, **notify):
    """In one step, since a watcher may be reading."""
    path = user_file()
    path.parent.mkdir(exist_ok=True)
    path.with_suffix(".new").write_text(json.dumps({"notify": notify} | (others or {})))
    path.with_suffix(".new").replace(path)


class Inbox:
    """It is a custom notifier. Under another `name`, it stands in for a system's."""

    def __init__(self, home, name="record"):
        self._folder, self._taken = home / f"inbox of {name}", set()
        self._folder.mkdir()
        place = f"{shlex.quote(str(self._folder))}/$$"
        self.program = write_script(home / "bin" / name, f"printf '%s\\0' \"$@\" > {place}; mv {place} {place}.sent")
        self.settings = {
            "channel": "custom",
            "customCommand": f"{shlex.quote(str(self.program))} {{title}} {{body}}",
            "minIntervalMs": 0,
        }

    def configure(self, others=None, **changes):
        configure(others, **self.settings | changes)
        return self

    def take(self, number=1):
        """Wait for that many new messages, and return the arguments of all that are new."""
        eventually(lambda: len(self._new()) >= number)
        new = self._new()
        self._taken |= new
        return sorted(path.read_bytes().decode().split("\0")[:-1] for path in new)

    def _new(self):
        return set(self._folder.glob("*.sent")) - self._taken
