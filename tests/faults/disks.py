"""Folders that a process really cannot write to, and what a folder holds."""

import os
import shutil
import subprocess
import sys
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


# FOLDER DISK ROOM COMMAND...: the folder's files move to a tmpfs for as long as the command runs, and then back.
_ON_A_FULL_DISK = """
folder=$1 disk=$2 room=$3
shift 3
mount -t tmpfs -o size=4m none "$disk" && mkdir "$disk/files" || exit 77
set -e
cp -a "$folder/." "$disk/files"
mount --bind "$disk/files" "$folder"
head -c "$room" /dev/zero >"$disk/room"
cat /dev/zero >"$disk/filler" 2>/dev/null || rm "$disk/room"
status=0
(cd "$PWD" && exec "$@") || status=$?
umount -l "$folder"
find "$folder" -mindepth 1 -delete
cp -a "$disk/files/." "$folder"
exit $status
"""


def on_a_full_disk(user, folder, *arguments, room=0):
    """Run dsh-plan while the folder is on a disk with `room` bytes free, which only that process can see."""
    apart = ["unshare", "--map-root-user", "--mount", "--propagation", "private"]
    if not shutil.which("unshare") or user.shell(*apart, "true", status=None).status:
        pytest.skip("A process may not have mounts of its own here.")
    (disk := user.clone.parent / "disk").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "dsh_plan", *arguments]
    outcome = user.shell(*apart, "sh", "-c", _ON_A_FULL_DISK, "sh", folder, disk, room, *command, status=None)
    if outcome.status == 77:
        pytest.skip("A process may not mount a tmpfs here.")
    return outcome


def snapshot(folder):
    return {
        path: (path.lstat().st_mode, path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }
