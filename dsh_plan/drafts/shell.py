"""What every printed script has: a skeleton in POSIX shell, and quoting that keeps issue text from being run."""

from __future__ import annotations

import re

from dsh_plan.model import Repo

# What a terminal would obey or hide. A script spells these out, so it can be shown, and still sends the exact text.
_UNSAFE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udcff\U000e0000-\U000e007f]+"
)

_HEAD = """\
#!/bin/sh
# {}
# Dollars, backslashes and quotation marks in single quotes are issue text:
# shellcheck disable=SC1003,SC1011,SC1078,SC1079,SC1111,SC1112,SC2016,SC2026,SC2088,SC2317,SC2329
set -eu
repo={}
"""

_FUNCTIONS = r"""
fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

warn() {
  printf 'warning: %s\n' "$1" >&2
}

# Goes before each write, since GitHub asks for a second between them.
has_written=
pause() {
  [ -z "$has_written" ] || sleep 1
  has_written=yes
}

command -v gh >/dev/null || fail 'gh is not installed. See https://cli.github.com.'
"""


def skeleton(about: str, repo: Repo) -> str:
    """A script's start. It sets `$repo`, and defines `fail`, `warn` and `pause`."""
    return _HEAD.format(about, word(f"{repo.host}/{repo.slug}")) + _FUNCTIONS


def word(text: str) -> str:
    def spelled(run: re.Match[str]) -> str:
        escapes = "".join(f"\\{byte:03o}" for byte in run[0].encode(errors="surrogateescape"))
        return f"""'"$(printf '{escapes}')"'"""

    return "'" + _UNSAFE.sub(spelled, text.replace("'", "'\\''")) + "'"


def one_item(text: str) -> str:
    """For an option that gh reads as comma-separated values, such as a label."""
    return '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text
