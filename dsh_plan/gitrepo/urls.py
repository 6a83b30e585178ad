"""Repos as remotes and users write them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from dsh_plan.model import GITHUB_COM, Repo

_HOST = r"[a-z0-9_][a-z0-9_.-]*"
_URL = re.compile(rf"(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>{_HOST})(?::(?P<port>[0-9]*))?(?P<path>/.*)?", re.ASCII)
# One letter before the colon is a Windows drive.
_SCP = re.compile(rf"(?:[^/@]*@)?(?P<host>(?![a-z]:){_HOST}):(?!//)(?P<path>.*)", re.ASCII)
_SLUG = re.compile(r"/*(?P<owner>[a-z0-9_][a-z0-9_.-]{0,99})/(?!\.\.?(?:/|$))(?P<name>[a-z0-9_.-]{1,100}?)(?:\.git)?/*")
_NAMED = re.compile(rf"(?:(?P<host>{_HOST})(?::(?P<port>[0-9]+))?/)?(?P<path>[^/:]+/[^/]+/?)", re.ASCII)
_SAME_HOST = {f"{prefix}.{GITHUB_COM}": GITHUB_COM for prefix in ("www", "ssh", "api")}


@dataclass(frozen=True, slots=True)
class Address:
    """A remote's URL without its credentials. Over ssh, `host` may be an alias."""

    host: str
    path: str
    over_ssh: bool = False
    port: str = ""

    def repo(self, host: str) -> Repo | None:
        slug = _SLUG.fullmatch(self.path)
        return Repo(slug["owner"], slug["name"], host) if slug else None


def parse_url(url: str) -> Address | None:
    """None for a folder on this machine, or for what is no URL."""
    url = url.strip().lower()
    if match := _URL.fullmatch(url):
        over_ssh = "ssh" in match["scheme"]
        port = match["port"] if match["scheme"] == "https" and match["port"] != "443" else None
        address = Address(usual_host(match["host"]), match["path"] or "", over_ssh, port or "")
        return None if match["scheme"] == "file" else address
    if match := _SCP.fullmatch(url):
        return Address(usual_host(match["host"]), match["path"], over_ssh=True)
    return None


def parse_repo(text: str, default_host: str) -> Repo | None:
    """`OWNER/REPO`, `HOST/OWNER/REPO` or a URL."""
    if match := _NAMED.fullmatch(text.strip().lower()):
        address: Address | None = Address(usual_host(match["host"] or default_host), match["path"], port=match["port"])
    else:
        address = parse_url(text)
    return address.repo(f"{address.host}:{address.port}" if address.port else address.host) if address else None


def usual_host(host: str) -> str:
    host = host.lower().rstrip(".")
    return _SAME_HOST.get(host, host)
