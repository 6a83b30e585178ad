"""Which hosts are GitHub, where their API is, and which token belongs to each."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from dsh_plan.errors import LoginError, RepoError
from dsh_plan.model import GITHUB_COM
from dsh_plan.programs import output_of

_CLOUD_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_SERVER_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_PLAIN_URL = r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[^\s?#]*)?"


@dataclass(frozen=True, slots=True)
class Token:
    """`source` names where it came from, for messages."""

    secret: str = field(repr=False)
    source: str


def forced_host() -> str:
    return os.environ.get("GH_HOST", "").strip().lower().removeprefix("https://").rstrip("/")


def chosen_host() -> str:
    """`GH_HOST`, or else the only host that gh is logged in to. It may be empty."""
    return forced_host() or (logins.pop() if len(logins := _logged_in_hosts()) == 1 else "")


def default_host() -> str:
    return chosen_host() or GITHUB_COM


def is_github(host: str) -> bool:
    return _is_cloud(host) or host == forced_host() or host in _logged_in_hosts()


def api_url(host: str) -> str:
    given = os.environ.get("DSH_PLAN_API_URL", "").strip()
    if given and not re.fullmatch(_PLAIN_URL, given):
        raise RepoError("DSH_PLAN_API_URL is not a plain http or https URL.", "Correct it, or unset it.")
    return given.rstrip("/") or (f"https://api.{host}" if _is_cloud(host) else f"https://{host}/api/v3")


def find_token(host: str) -> Token | None:
    found = (Token(os.environ.get(name, "").strip(), name) for name in _variables(host))
    token = next((token for token in found if token.secret), None) or _token_from_gh(host)
    if token and not re.fullmatch(r"[!-~]+", token.secret):
        raise LoginError(f"The token from {token.source} holds spaces or other odd characters.", how_to_log_in(host))
    return token


def how_to_log_in(host: str) -> str:
    login = "gh auth login" if host == GITHUB_COM else f"gh auth login --hostname {host}"
    return f"Run `{login}`, or put a token in {_variables(host)[0]}."


def _is_cloud(host: str) -> bool:
    return host == GITHUB_COM or host.endswith(".ghe.com")


def _variables(host: str) -> tuple[str, ...]:
    return _CLOUD_VARIABLES if _is_cloud(host) else _SERVER_VARIABLES


def _token_from_gh(host: str) -> Token | None:
    # An old gh would hand a token from these to a host that it is not meant for.
    withheld = (*_CLOUD_VARIABLES, *_SERVER_VARIABLES)
    secret = output_of("gh", ["auth", "token", "--hostname", host], 20, withheld).strip()
    return Token(secret, "gh") if secret else None


def _logged_in_hosts() -> set[str]:
    """The top-level keys of gh's `hosts.yml`."""
    if folder := os.environ.get("GH_CONFIG_DIR"):
        path = Path(folder)
    elif folder := os.environ.get("XDG_CONFIG_HOME"):
        path = Path(folder, "gh")
    elif os.name == "nt" and (folder := os.environ.get("APPDATA")):
        path = Path(folder, "GitHub CLI")
    else:
        path = Path.home() / ".config" / "gh"
    try:
        text = (path / "hosts.yml").read_text("utf-8-sig", "replace")
    except OSError:
        return set()
    return set(re.findall(r"""^["']?([a-z0-9][a-z0-9_.:-]*?)["']?:(?:\s|$)""", text.lower(), re.MULTILINE))
