"""Folders that a process really cannot write to."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

_RIGHTS = "-dac_override,-dac_read_search"


@contextmanager
def read_only(*paths):
    """Gives the words to put before a command so that it cannot write to the paths, even as root."""
    if os.name != "posix" or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("Nothing here binds a process by a file's mode.")
    bound = ["setpriv", f"--bounding-set={_RIGHTS}", f"--inh-caps={_RIGHTS}"] if os.geteuid() == 0 else []
    modes = {path: path.stat().st_mode for path in paths}
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        probe = paths[0] / "probe" if paths[0].is_dir() else paths[0]
        tried = subprocess.run([*bound, "sh", "-c", 'true >>"$1" || exit 77', "sh", probe], capture_output=True)
        if tried.returncode != 77:
            pytest.skip("Root cannot give up its right to write anywhere.")
        yield bound
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
