"""Run every check. One that fails skips only those that need it."""

from __future__ import annotations

import os
import re
import time
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from dsh_plan.decision.client import connect
from dsh_plan.decision.providers import DecisionError, endpoint_of
from dsh_plan.errors import DshPlanError
from dsh_plan.github.api import Api
from dsh_plan.github.client import Client
from dsh_plan.github.hosts import api_url, find_token, how_to_log_in
from dsh_plan.github.locate import find_repo, may_be_clone_of, named_repo
from dsh_plan.gitrepo.git import find_root, git_output
from dsh_plan.install.hooks import HookFolder, find_hook_folder, own_scripts, were_displaced
from dsh_plan.install.launcher import HOOKS, authorship, python_of
from dsh_plan.install.managers import find_managers
from dsh_plan.model import Json, Repo
from dsh_plan.programs import find_program
from dsh_plan.settings.layers import read_settings
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import store_path
from dsh_plan.store.readonly import check_integrity
from dsh_plan.text.wording import count, duration, listed

_INSTALL = "Run `dsh-plan install hooks`."
# About what two syncs of a small repo take.
_FEW_REQUESTS = 15
# The first with `git switch`.
_OLDEST_GIT = (2, 23)
_CHECKS = ("git", "settings", "remote", "token", "rate limit", "store", "hooks", "model")


class CheckResult(NamedTuple):
    """An `error` stops some command from working. A `note` is something optional that is off, or went unchecked."""

    status: Literal["ok", "note", "warning", "error"]
    message: str
    remedy: str = ""


def check_all(name: str | None, folder: Path, *, offline: bool = False) -> dict[str, CheckResult]:
    found = dict.fromkeys(_CHECKS, CheckResult("note", "Not checked."))
    found["settings"], settings = check_settings(find_root(folder))
    found |= {"git": check_git(folder), "hooks": check_hooks(folder)}
    try:
        repo = find_repo(name, folder)
    except DshPlanError as error:
        return found | {"remote": _failed(error)}
    if named_repo(name) and not may_be_clone_of(folder, repo):
        found["settings"], settings = check_settings(None)
    found |= {"remote": CheckResult("ok", f"The repo is {repo}."), "store": check_store(repo)}
    if not offline:
        found |= check_github(repo)
    if settings:
        found["model"] = check_model(settings, repo)
    return found


def _failed(error: DshPlanError) -> CheckResult:
    return CheckResult("error", error.cause, error.remedy)


def check_git(folder: Path) -> CheckResult:
    version = re.search(r"(\d+)\.(\d+)\S*", git_output(folder, "--version") or "")
    if not version:
        return CheckResult("error", "It is not installed, or does not run.", "Install git, and put it on PATH.")
    if (int(version[1]), int(version[2])) < _OLDEST_GIT:
        return CheckResult("warning", f"Version {version[0]} cannot start a package.", "Upgrade to 2.23 or later.")
    return CheckResult("ok", f"Version {version[0]}.")


def check_settings(root: Path | None) -> tuple[CheckResult, Json | None]:
    try:
        settings = read_settings(root).checked()
    except DshPlanError as error:
        return _failed(error), None
    if settings.warnings:
        return CheckResult("warning", " ".join(settings.warnings)), settings.values
    files = listed([str(layer.path) for layer in settings.layers])
    return CheckResult("ok", f"Read from {files}." if files else "The defaults apply."), settings.values


def check_store(repo: Repo) -> CheckResult:
    path = store_path(data_folder(), repo)
    nearest = next(folder for folder in path.parents if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        remedy = "Make it one, or name another folder in DSH_PLAN_HOME."
        return CheckResult("error", f"{nearest} is not a folder that you can write to.", remedy)
    for file in sorted(path.parent.glob(f"{path.name}*")):
        if not os.access(file, os.R_OK | os.W_OK) and file.exists():
            remedy = "Make it yours, and run `chmod 600` on it."
            return CheckResult("error", f"You cannot read and write {file}.", remedy)
    try:
        state = check_integrity(path)
    except DshPlanError as error:
        return _failed(error)
    if state is None or not state.has_issues:
        return CheckResult("note", "Nothing is stored yet.", "Run `dsh-plan sync`.")
    if os.name == "posix" and path.stat().st_mode & 0o077:
        return CheckResult("warning", f"Other users can open {path}.", "Run `chmod 600` on it.")
    if state.running or state.finished_at is None:
        return CheckResult("warning", f"The last sync into {path} has not finished.", "Run `dsh-plan sync`.")
    return CheckResult("ok", f"{path} is sound, and was synced {duration(time.time() - state.finished_at)} ago.")


def check_model(settings: Json, repo: Repo) -> CheckResult:
    if not (endpoint := endpoint_of(settings)):
        return CheckResult("note", "None is chosen, and no issue text leaves this machine.")
    try:
        connect(settings, repo).close()
    except DecisionError as error:
        return CheckResult("note" if error.reason == "not_allowed" else "warning", error.cause, error.remedy)
    return CheckResult("ok", f"A sync will ask {endpoint.model} at {endpoint.host}. This check sent it nothing.")


def check_github(repo: Repo) -> dict[str, CheckResult]:
    try:
        client = Client(api_url(repo.host), repo.host, find_token(repo.host))
    except DshPlanError as error:
        return {"token": _failed(error)}
    with closing(client):
        token = _check_token(repo, client)
    if token.status == "error" and not client.allowance:
        return {"token": token}
    return {"token": token, "rate limit": _check_limit(client)}


def _check_token(repo: Repo, client: Client) -> CheckResult:
    api = Api(client, repo.slug)
    try:
        kind, viewer = "private" if api.repo().private else "public", api.viewer()
    except DshPlanError as error:
        if client.allowance and not client.allowance.left:
            return CheckResult("note", "Not checked, since no requests are left.")
        return _failed(error)
    if not client.token:
        message = "There is none. The repo is public, but dsh-plan cannot tell which issues are assigned to others."
        return CheckResult("warning", message, how_to_log_in(repo.host))
    owner = f"belongs to {viewer}" if viewer else "names no user"
    return CheckResult("ok", f"The one from {client.token.source} {owner}, and can see the {kind} repo.")


def _check_limit(client: Client) -> CheckResult:
    if not (allowance := client.allowance):
        return CheckResult("note", "GitHub named none.")
    message = f"{count(allowance.left, 'request is', 'requests are')} left; more come in {duration(allowance.seconds)}."
    if allowance.left >= _FEW_REQUESTS:
        return CheckResult("ok", message)
    remedy = "Until then, add --offline." + ("" if client.token else " A login raises the limit.")
    return CheckResult("warning" if allowance.left else "error", message, remedy)


def check_hooks(folder: Path) -> CheckResult:
    try:
        return _check_scripts(find_hook_folder(folder))
    except DshPlanError as error:
        return CheckResult("note", f"Not checked. {error.cause}")
    except OSError as error:
        remedy = "Check its owner and permissions."
        return CheckResult("warning", f"Cannot read {error.filename}: {error.strerror}.", remedy)


def _check_scripts(folder: HookFolder) -> CheckResult:
    hooks, usual, scripts = folder.path, folder.usual, own_scripts(folder.path)
    plain = {name for name, path in scripts.items() if os.access(path, os.X_OK)}
    managers = find_managers(folder)
    wanted = {stage for manager in managers for stage in manager.stages() & manager.called_at(hooks)}
    for manager in managers:
        if idle := sorted(manager.stages() - wanted - plain):
            message = f"They are configured, but git calls none at {listed(idle, 'or')}."
            return CheckResult("warning", message, manager.how_to_start(idle))
        if manager.name == "pre-commit":
            continue
        if manager.stages() and not find_program("dsh-plan"):
            return CheckResult("warning", f"{manager.name} cannot find dsh-plan.", "Add its folder to PATH.")
        if plain and not manager.stages() and not folder.is_shared:
            return CheckResult("warning", f"{manager.name} may replace them at any time.", _INSTALL)
    if scripts and (lost := sorted(HOOKS.keys() - plain - wanted)):
        message = f"{listed(lost)} in {hooks} no longer {'runs' if len(lost) == 1 else 'run'} dsh-plan."
        return CheckResult("warning", message, _INSTALL)
    for path in scripts.values():
        if authorship(path) == "edited":
            remedy = "If it fails, delete it and run `dsh-plan install hooks`."
            return CheckResult("warning", f"{path} has been edited since dsh-plan wrote it.", remedy)
        if not os.access(python := python_of(path), os.X_OK) and not find_program("dsh-plan"):
            return CheckResult("warning", f"They check nothing, since {python} is gone.", _INSTALL)
    if plain or wanted:
        return CheckResult("ok", f"dsh-plan runs at {listed([name for name in HOOKS if name in plain | wanted])}.")
    if were_displaced(hooks):
        return CheckResult("warning", f"The hooks in {hooks} were replaced, and no longer run dsh-plan.", _INSTALL)
    if own_scripts(usual):
        return CheckResult("warning", f"They are in {usual}, but core.hooksPath sends git to {hooks}.", _INSTALL)
    return CheckResult("note", "None is set up.", "To check drafts at each commit, run `dsh-plan install hooks`.")
