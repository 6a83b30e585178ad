"""Which repo to plan."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from dsh_plan.errors import RepoError
from dsh_plan.github.hosts import default_host, is_github
from dsh_plan.gitrepo.remotes import NAME_THE_REPO, Remote, host_behind, read_remotes
from dsh_plan.gitrepo.urls import parse_repo
from dsh_plan.model import Repo
from dsh_plan.text.wording import listed


def named_repo(name: str | None) -> Repo | None:
    """The repo that the caller names, or else `GH_REPO`."""
    source, text = ("-R", name) if name is not None else ("GH_REPO", os.environ.get("GH_REPO", "").strip() or None)
    if text is None:
        return None
    if repo := parse_repo(text, default_host()):
        return repo
    # The value is not repeated: a URL may hold a password.
    raise RepoError(f"{source} does not name a repo.", "Write OWNER/REPO, HOST/OWNER/REPO or the repo's URL.")


def repo_of_clone(folder: Path) -> Repo:
    remotes = read_remotes(folder)
    if repo := next(_github_repos(remotes), None):
        return repo
    if not remotes:
        raise RepoError("This repo has no remote.", f"Add one with `git remote add origin URL`, or {NAME_THE_REPO}.")
    hosts = sorted({remote.address.host for remote in remotes if remote.address})
    if others := [host for host in hosts if not is_github(host)]:
        remedy = f"If it is GitHub Enterprise Server, set GH_HOST={others[0]}. Otherwise {NAME_THE_REPO}."
        raise RepoError(f"This repo's remote is on {listed(others)}, which is not known to be GitHub.", remedy)
    raise RepoError("No remote of this repo names a repo on GitHub.", f"See `git remote -v`, or {NAME_THE_REPO}.")


def may_be_clone_of(folder: Path, repo: Repo) -> bool:
    """False only if the folder is a clone of some other repo on GitHub."""
    try:
        repos = list(_github_repos(read_remotes(folder)))
    except RepoError:
        return True
    return not repos or repo in repos


def _github_repos(remotes: list[Remote]) -> Iterator[Repo]:
    for remote in remotes:
        if address := remote.address:
            hosts = [f"{address.host}:{address.port}"] if address.port else []
            host = next(filter(is_github, [*hosts, address.host]), None)
            host = host or (host_behind(address.host) if address.over_ssh else None)
            if host and is_github(host):
                chosen = parse_repo(remote.resolved or "", host)
                repo = chosen if chosen and chosen.host == host else address.repo(host)
                yield from [repo] if repo else []
