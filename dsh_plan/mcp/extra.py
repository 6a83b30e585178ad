"""How to add the SDK to this installation. The package is on no index, so its name alone must never reach pip."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from dsh_plan.errors import DshPlanError


def missing_extra() -> DshPlanError:
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    cause = "The MCP server needs the mcp extra, which brings version 2 of the SDK."
    return DshPlanError(cause, f"Install it with: {python} -m pip install {_requirement()}")


def _requirement() -> str:
    with suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(metadata.distribution("dsh-plan").read_text("direct_url.json") or "")
        if vcs := origin.get("vcs_info"):
            return f'"dsh-plan[mcp] @ {vcs["vcs"]}+{origin["url"]}@{vcs["commit_id"]}"'
        if (url := urlsplit(origin["url"])).scheme == "file":
            editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
            return f'{editable}"{url2pathname(url.path)}[mcp]"'
    return '"/path/to/dsh-plan[mcp]"'
