"""A clone's remotes, and the way to git through GitPython."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dsh_plan.errors import Action, Message, RepoError
from dsh_plan.gitrepo.git import cause_in
from dsh_plan.gitrepo.urls import Address, parse_url, usual_host
from dsh_plan.programs import find_program, output_of, search_variables

_GITPYTHONS_GIT = "GIT_PYTHON_GIT_EXECUTABLE"
_PREFERRED = ("upstream", "github", "origin")
_FETCH_URL = re.compile(r"^(\S+)\t(.*) \(fetch\)", re.MULTILINE)
_RESOLVED = re.compile(r"^remote\.(\S+)\.gh-resolved (.+)$", re.MULTILINE)

# Takes a folder and git's arguments; gives the exit status, stdout and stderr.
RunGit = Callable[[Path, Sequence[str]], tuple[int, str, str]]


class Remote(NamedTuple):
    """`resolved` is set on the remote that `gh repo set-default` chose: `base`, or the OWNER/REPO to use instead."""

    name: str
    address: Address | None
    resolved: str | None = None


def or_name_the_repo(remedy: str) -> Message:
    return (f"{remedy}, or ", Action("name-repo"), ".")


def through_gitpython(folder: Path, arguments: Sequence[str]) -> tuple[int, str, str]:
    program, git = _gitpython(folder)
    status, out, complaint = git.execute(
        [program, *arguments], with_extended_output=True, with_exceptions=False, env=search_variables()
    )
    return status, out, complaint


def bytes_from_git(folder: Path, arguments: Sequence[str], given: bytes, variables: Mapping[str, str]) -> bytes | None:
    """What git prints when it is `given` that input, or None if it fails."""
    from subprocess import PIPE

    program, git = _gitpython(folder)
    process = git.execute([program, *arguments], istream=PIPE, as_process=True, env={**search_variables(), **variables})
    printed: bytes = process.communicate(given)[0]
    return None if process.returncode else printed


def _gitpython(folder: Path) -> tuple[str, Any]:
    """Git's path, and GitPython's command layer: its object layer fails on newer repo formats."""
    chosen = os.environ.get(_GITPYTHONS_GIT)
    if not (program := find_program(chosen or "git")):
        raise RepoError("git is not installed, so the repo cannot be found.", or_name_the_repo("Install git"))
    # The import itself runs git, by its bare name unless it is told the path.
    os.environ[_GITPYTHONS_GIT] = program
    try:
        import git
    except ImportError:
        raise RepoError("git is installed but does not run.", or_name_the_repo("Fix it")) from None
    finally:
        os.environ.pop(_GITPYTHONS_GIT, None)
        os.environ.update({_GITPYTHONS_GIT: chosen} if chosen else {})
    return program, git.Git(folder)


def read_remotes(folder: Path, run_git: RunGit = through_gitpython) -> list[Remote]:
    """The remotes, the most likely first, with `insteadOf` applied."""
    # GitPython would fall back on the current folder, and so on some other repo.
    if not folder.is_dir():
        raise RepoError(f"{folder} is not a folder.", or_name_the_repo("Give the folder of a clone"))
    status, listing, complaint = run_git(folder, ["remote", "-v"])
    if status and "not a git repository" in complaint and os.environ.get("GIT_DIR"):
        raise RepoError("GIT_DIR does not name a git repo.", or_name_the_repo("Unset it"))
    if status and "not a git repository" in complaint:
        raise RepoError("This folder is not in a git repo.", or_name_the_repo("Run dsh-plan in a clone"))
    if status:
        raise RepoError(f"git cannot read this repo: {cause_in(complaint)}.", or_name_the_repo("Fix that"))
    resolved = dict(_RESOLVED.findall(run_git(folder, ["config", "--get-regexp", r"\.gh-resolved$"])[1]))
    remotes = [Remote(name, parse_url(url), resolved.get(name)) for name, url in _FETCH_URL.findall(listing)]
    return sorted(remotes, key=lambda remote: (not remote.resolved, _preference(remote.name), remote.name))


def host_behind(alias: str) -> str:
    """The host that ssh would connect to. `ssh -G` only reads its settings."""
    # ssh takes its home from the password file, and git users who move HOME expect it to follow.
    own = Path.home() / ".ssh" / "config"
    settings = output_of("ssh", [*(["-F", str(own)] if own.is_file() else []), "-G", alias], 5)
    match = re.search(r"^hostname (\S+)", settings, re.MULTILINE)
    return usual_host(match[1] if match else alias)


def _preference(name: str) -> int:
    return _PREFERRED.index(name.lower()) if name.lower() in _PREFERRED else len(_PREFERRED)
