"""Control over which programs a test's user has."""

import os
import shlex
import shutil

import pytest


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def path_with(folder):
    return os.pathsep.join([str(folder), os.environ["PATH"]])


def editor_typing(home, text, then=":"):
    """The environment of an editor that copies what it is shown to `shown`, types at the top, and runs `then`."""
    typing = f'{{ printf %s {shlex.quote(text)}; cat "$HOME/shown"; }} >"$1"'
    script = write_script(home / "editor", f'cp "$1" "$HOME/shown"; {typing}; {then}')
    return {"GIT_EDITOR": shlex.quote(str(script))}
