"""How to add an extra to this installation. The package is on no index, so its name alone must never reach pip."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from dsh_plan.errors import DshPlanError


@contextmanager
def needing_extra(extra: str, cause: str) -> Iterator[None]:
    """Put it round the imports of what the extra brings."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").startswith("dsh_plan"):
            raise
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise DshPlanError(cause, f"Install it with: {python} -m pip install {_requirement(extra)}") from None


def _requirement(extra: str) -> str:
    with suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(metadata.distribution("dsh-plan").read_text("direct_url.json") or "")
        if vcs := origin.get("vcs_info"):
            return f'"dsh-plan[{extra}] @ {vcs["vcs"]}+{origin["url"]}@{vcs["commit_id"]}"'
        if (url := urlsplit(origin["url"])).scheme == "file":
            editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
            return f'{editable}"{url2pathname(url.path)}[{extra}]"'
    return f'"/path/to/dsh-plan[{extra}]"'
