"""Repos as remotes and users write them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from dsh_plan.model import GITHUB_COM, Repo

_HOST = r"[a-z0-9_][a-z0-9_.-]*"
_ANY_CASE = re.ASCII | re.IGNORECASE
# An @ in the path means a slash in the credentials, part of which would be taken for the host and printed.
_URL = re.compile(
    rf"(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>{_HOST})(?::(?P<port>[0-9]*))?(?P<path>/[^@]*)?", _ANY_CASE
)
_SCP = re.compile(rf"(?:[^/]*@)?(?P<host>{_HOST}):(?!//)(?P<path>[^@]*)", _ANY_CASE)
# The short form takes a port only inside brackets: `[git@host:22]:path` or `git@[host:22]:path`.
_SCP_WITH_PORT = re.compile(rf"(?:[^/]*@)?\[(?:[^/@]*@)?(?P<host>{_HOST})(?::[0-9]+)?\]:(?P<path>[^@]*)", _ANY_CASE)
_WINDOWS_DRIVE = re.compile(r"[a-z]:[/\\]", _ANY_CASE)
# No login has a dot, so HOST/OWNER is not taken for OWNER/REPO.
_SLUG = re.compile(r"/*(?P<owner>[a-z0-9_][a-z0-9_-]{0,99})/(?!\.\.?(?:/|$))(?P<name>[a-z0-9_.-]{1,100}?)(?:\.git)?/*")
_HOST_AND_PORT = re.compile(rf"{_HOST}(?::[0-9]+)?")
_NAMED = re.compile(rf"(?:(?P<host>{_HOST_AND_PORT.pattern})/)?(?P<path>[^/:]+/[^/]+/?)")
_SAME_HOST = {f"{prefix}.{GITHUB_COM}": GITHUB_COM for prefix in ("www", "ssh", "api")}


@dataclass(frozen=True, slots=True)
class Address:
    """A remote's URL without its credentials. `ssh_name` is the host as typed: ssh matches its aliases by case."""

    host: str
    path: str
    ssh_name: str = ""
    port: str = ""

    def repo(self, host: str) -> Repo | None:
        return _repo(self.path, host)

    @property
    def host_and_port(self) -> str:
        return usual_host(f"{self.host}:{self.port}") if self.port else self.host


def parse_url(url: str) -> Address | None:
    """None for a folder on this machine, or for what is no URL."""
    url = url.strip()
    if match := _URL.fullmatch(url):
        scheme = match["scheme"].lower()
        ssh_name = match["host"] if "ssh" in scheme else ""
        port = match["port"] if scheme == "https" else None
        address = Address(usual_host(match["host"]), match["path"] or "", ssh_name, port or "")
        return None if scheme == "file" else address
    if not _WINDOWS_DRIVE.match(url) and (match := _SCP_WITH_PORT.fullmatch(url) or _SCP.fullmatch(url)):
        return Address(usual_host(match["host"]), match["path"], match["host"])
    return None


def parse_repo(text: str, default_host: str) -> Repo | None:
    """`OWNER/REPO`, `HOST/OWNER/REPO` or a URL."""
    if match := _NAMED.fullmatch(text.strip().lower()):
        return _repo(match["path"], usual_host(match["host"] or default_host))
    address = parse_url(text)
    return address.repo(address.host_and_port) if address else None


def is_host(text: str) -> bool:
    return bool(_HOST_AND_PORT.fullmatch(text))


def usual_host(host: str) -> str:
    host = host.lower().removesuffix(":443").rstrip(".")
    return _SAME_HOST.get(host, host)


def _repo(path: str, host: str) -> Repo | None:
    slug = _SLUG.fullmatch(path.lower())
    return Repo(slug["owner"], slug["name"], host) if slug else None
