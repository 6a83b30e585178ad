"""Make `gh dsh-plan` run this installation."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from pathlib import Path

from dsh_plan.disk import write_atomically
from dsh_plan.errors import DshPlanError, LoginError
from dsh_plan.install.launcher import SAFE_PATH
from dsh_plan.programs import find_program

NAME = "gh-dsh-plan"
_GH_WANTS_LOGIN = 4
# `python -m` would put the current folder first on the path, and so run code from whatever repo the user is in.
_START = "import sys; sys.path[:] = filter(None, sys.path); from dsh_plan.cli import main; main()"
_LAUNCHER = """\
#!/bin/sh
# Written by `dsh-plan install gh`.
python={python}
if [ -x "$python" ]; then exec "$python" -c {start} "$@"; fi
{safe_path}
if program=$(PATH=$safe; command -v dsh-plan); then exec "$program" "$@"; fi
echo "error: dsh-plan is no longer installed. Install it again, or run: gh extension remove dsh-plan" >&2
exit 1
"""


def install_extension(data_folder: Path) -> Path:
    """Returns the extension's folder. Running it again points the extension at the current installation."""
    gh = find_program("gh")
    if not gh:
        raise DshPlanError("gh is not installed.", "Install the GitHub CLI, or go on using `dsh-plan` without it.")
    folder = data_folder / NAME
    data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    launcher = _LAUNCHER.format(
        python=shlex.quote(Path(sys.executable).as_posix()), start=shlex.quote(_START), safe_path=SAFE_PATH
    )
    write_atomically(folder / NAME, launcher, 0o755)
    link = _extensions_folder() / NAME
    if os.path.lexists(link):
        # On Windows gh writes the path into a file in place of a link.
        if (Path(link.read_text("utf-8").strip()) if link.is_file() else link).resolve() == folder.resolve():
            return folder
        remedy = "Run `gh extension remove dsh-plan`, and then this command again."
        raise DshPlanError(f"gh already has another {NAME}, at {link}.", remedy)
    # Any other spelling of the folder is taken for OWNER/REPO, and cloned.
    done = subprocess.run([gh, "extension", "install", "."], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode == _GH_WANTS_LOGIN:
        remedy = "Run `gh auth login` or upgrade gh, and then this command again."
        raise LoginError("This version of gh wants a login before it installs an extension.", remedy)
    if done.returncode:
        raise DshPlanError(f"gh could not install the extension: {os.fsdecode(done.stderr).strip()}")
    return folder


def _extensions_folder() -> Path:
    if folder := os.environ.get("XDG_DATA_HOME"):
        return Path(folder, "gh", "extensions")
    if os.name == "nt" and (folder := os.environ.get("LOCALAPPDATA")):
        return Path(folder, "GitHub CLI", "extensions")
    return Path.home() / ".local" / "share" / "gh" / "extensions"
