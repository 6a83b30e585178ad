"""Running a notifier from a detached process, which outlives its sender and logs how it went."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from dsh_plan.notify.log import without_secrets, write_log
from dsh_plan.notify.message import one_line

PATIENCE_SECONDS = 60.0
_MOST_COMPLAINT = 300
# With -I, no module of the current folder, which may be a stranger's clone, is imported.
_PYTHON_FLAGS = ("-I", "-S", "-X", "utf8")
_START = "import sys; sys.path.append(sys.argv[1]); from dsh_plan.notify.detached import main; main(sys.argv[2])"


@dataclass(frozen=True, slots=True)
class Call:
    """A notifier's arguments, what it needs in its environment, and the words to keep out of its complaints."""

    arguments: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=list)


def dispatch(call: Call, log: Path, label: str, verbose: bool) -> None:
    """Returns at once. The child holds none of the sender's streams, so nobody who reads those waits for it."""
    job = json.dumps({"call": asdict(call), "log": str(log), "label": label, "verbose": verbose})
    command = [sys.executable, *_PYTHON_FLAGS, "-c", _START, str(Path(__file__).parents[2]), job]
    child = _detached(command, subprocess.DEVNULL, {})
    # A watcher runs for weeks, and would collect zombies.
    threading.Thread(target=child.wait, daemon=True).start()


def main(text: str) -> None:
    job = json.loads(text)
    if failure := run(Call(**job["call"])):
        write_log(Path(job["log"]), f"failed: {failure} {job['label']}")
    elif job["verbose"]:
        write_log(Path(job["log"]), f"sent: {job['label']}")


def run(call: Call, seconds: float = PATIENCE_SECONDS) -> str | None:
    """Wait for the notifier, and say what went wrong, if anything. Its arguments may hold a key, and stay unsaid."""
    name = Path(call.arguments[0]).name
    try:
        with tempfile.TemporaryFile() as complaints:
            notifier = _detached(call.arguments, complaints.fileno(), call.variables)
            try:
                status = notifier.wait(seconds)
            except subprocess.TimeoutExpired:
                return f"{name} did not end within {seconds:g} seconds, and was stopped."
            finally:
                _stop(notifier)
            complaints.seek(0)
            said = one_line(
                without_secrets(complaints.read(4096).decode(errors="replace"), call.secrets), _MOST_COMPLAINT
            )
    except (OSError, ValueError) as error:
        return f"Cannot run {name}: {getattr(error, 'strerror', error)}."
    return f"{name} ended with status {status}{f' ({said})' if said else ''}." if status else None


def _detached(command: list[str], stderr: int, variables: dict[str, str]) -> subprocess.Popen[bytes]:
    flags, home = 0, Path.home()
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=stderr,
        cwd=home if home.is_dir() else home.anchor,
        env=os.environ | variables,
        start_new_session=True,
        creationflags=flags,
    )


def _stop(notifier: subprocess.Popen[bytes]) -> None:
    if notifier.poll() is None:
        with suppress(OSError):
            if sys.platform == "win32":
                notifier.kill()
            else:
                os.killpg(notifier.pid, signal.SIGKILL)
        notifier.wait()
