"""Finding and running other programs, never one from the current folder, which may be a stranger's clone.

Windows looks there before PATH, as does `shutil.which` on it. On any system, an empty or relative entry in PATH leads
there too. So each program is started by its full path, and told not to look there for those that it starts.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

_WINDOWS_PROGRAMS = (".exe", ".com")
# cmd.exe reads the arguments of these as commands.
_WINDOWS_SCRIPTS = (".cmd", ".bat")


def find_program(name: str, *, or_script: bool = False) -> str | None:
    """The full path of a program, given by name or by full path. `or_script` also allows a Windows batch file."""
    names = [name]
    if sys.platform == "win32":
        endings = _WINDOWS_PROGRAMS + _WINDOWS_SCRIPTS if or_script else _WINDOWS_PROGRAMS
        names = [name] if name.lower().endswith(endings) else [name + ending for ending in endings]
    folders = _folders() if Path(name).name == name else [""]
    for place in (Path(folder, one) for folder in folders for one in names):
        if place.is_absolute() and os.access(place, os.X_OK) and place.is_file():
            return str(place)
    return None


def search_variables() -> dict[str, str]:
    """What to lay over the environment of a program, so that its own search leaves out the current folder."""
    # An empty PATH would mean the current folder again.
    return {"PATH": os.pathsep.join(_folders()) or os.devnull, "NoDefaultCurrentDirectoryInExePath": "1"}


def output_of(name: str, arguments: Sequence[str], seconds: float, withheld: Collection[str] = ()) -> str:
    """What a program prints; nothing if it is missing, fails or takes longer. `withheld` are variables to unset."""
    import subprocess

    if not (program := find_program(name)):
        return ""
    environment = {key: value for key, value in os.environ.items() if key not in withheld} | search_variables()
    try:
        printed = subprocess.check_output(
            [program, *arguments], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment, timeout=seconds
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(printed)


def _folders() -> list[str]:
    return [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]


def open_browser(address: str) -> bool:
    # webbrowser, and what it starts, find programs by name.
    os.environ.update(search_variables())
    import webbrowser

    return webbrowser.open(address)
