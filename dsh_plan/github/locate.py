"""Which repo to plan."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from dsh_plan.errors import Action, RepoError
from dsh_plan.github.hosts import chosen_host, default_host, forced_host, is_github
from dsh_plan.gitrepo.git import find_root
from dsh_plan.gitrepo.remotes import Remote, RunGit, host_behind, or_name_the_repo, read_remotes, through_gitpython
from dsh_plan.gitrepo.urls import Address, is_host, parse_repo, usual_host
from dsh_plan.model import Repo
from dsh_plan.text.wording import listed


def find_repo(name: str | None, folder: Path, run_git: RunGit = through_gitpython) -> Repo:
    """The repo that the caller names; or else `GH_REPO`; or else that of the clone which holds the folder."""
    return named_repo(name) or _repo_of_clone(folder, run_git)


def find_clone(repo: Repo, folder: Path) -> Path | None:
    """The top of the work tree that holds the folder, unless it is a clone of another repo."""
    root = find_root(folder)
    return root if root and may_be_clone_of(folder, repo) else None


def named_repo(name: str | None) -> Repo | None:
    """The repo that the caller names, or else `GH_REPO`."""
    text = name if name is not None else os.environ.get("GH_REPO", "").strip() or None
    if text is None:
        return None
    repo = parse_repo(text, default_host())
    # Neither value is repeated: a URL may hold a password.
    if not repo:
        source = "GH_REPO" if name is None else Action("repo-argument")
        raise RepoError((source, " does not name a repo."), "Write OWNER/REPO, HOST/OWNER/REPO or the repo's URL.")
    _check_host(repo.host)
    if name is None and not is_github(repo.host):
        raise _not_github("GH_REPO", [repo.host])
    return repo


def _repo_of_clone(folder: Path, run_git: RunGit) -> Repo:
    """As in gh, the remotes on the chosen host come first, and with `GH_HOST` no other counts."""
    remotes, chosen, first = read_remotes(folder, run_git), usual_host(chosen_host()), None
    for repo in _github_repos(remotes):
        if chosen in ("", repo.host):
            return repo
        first = first or repo
    if first and forced_host():
        _check_host(chosen)
        raise RepoError(f"GH_HOST is {chosen}, and this repo has no remote there.", or_name_the_repo("Unset it"))
    if first:
        return first
    if not remotes:
        raise RepoError("This repo has no remote.", or_name_the_repo("Add one with `git remote add origin URL`"))
    hosts = sorted({_host(remote.address) for remote in remotes if remote.address})
    if others := [host for host in hosts if not is_github(host)]:
        raise _not_github("This repo's remote", others)
    raise RepoError("No remote of this repo names a repo on GitHub.", or_name_the_repo("See `git remote -v`"))


def may_be_clone_of(folder: Path, repo: Repo) -> bool:
    """False only if the folder is a clone of some other repo on GitHub."""
    try:
        repos = list(_github_repos(read_remotes(folder)))
    except RepoError:
        return True
    return not repos or repo in repos


def remotes_of(repo: Repo, folder: Path) -> list[str]:
    """The names of the remotes that hold the repo's branches, the most likely first. With none on GitHub, any may."""
    try:
        named = {remote.name: list(_github_repos([remote])) for remote in read_remotes(folder)}
    except RepoError:
        return []
    return [name for name, repos in named.items() if repo in repos or not any(named.values())]


def _github_repos(remotes: list[Remote]) -> Iterator[Repo]:
    for remote in remotes:
        if remote.address and is_github(host := _host(remote.address)):
            chosen = parse_repo(remote.resolved or "", host)
            if repo := chosen if chosen and chosen.host == host else remote.address.repo(host):
                yield repo


def _host(address: Address) -> str:
    """The name by which GitHub is known there; or else the name that GH_HOST would have to give."""
    name = next(filter(is_github, [address.host_and_port, address.host]), None)
    return name or (host_behind(address.ssh_name) if address.ssh_name else address.host_and_port)


def _check_host(host: str) -> None:
    if not is_host(host):
        raise RepoError("GH_HOST is not a host name.", "Write it as in github.example.com, or unset it.")


def _not_github(what: str, hosts: list[str]) -> RepoError:
    remedy = (f"If it is GitHub Enterprise Server, set GH_HOST={hosts[0]}. Otherwise ", Action("name-repo"), ".")
    return RepoError(f"{what} is on {listed(hosts)}, which is not known to be GitHub.", remedy)
