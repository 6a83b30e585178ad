"""The checks that need no network: git, the settings, the store and the model's set-up."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

from dsh_plan.decision.client import connect
from dsh_plan.decision.providers import DecisionError, endpoint_of
from dsh_plan.doctor.verdict import Verdict
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.worktree import find_root, git_output
from dsh_plan.model import Json, Repo
from dsh_plan.settings.layers import read_settings
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import store_path
from dsh_plan.store.glance import examine
from dsh_plan.text.wording import duration, listed

# The first with `git switch`.
_OLDEST_GIT = (2, 23)


def check_git(folder: Path) -> Verdict:
    version = re.search(r"(\d+)\.(\d+)\S*", git_output(folder, "--version") or "")
    if not version:
        return Verdict("git", "error", "It is not installed, or does not run.", "Install git, and put it on PATH.")
    if (int(version[1]), int(version[2])) < _OLDEST_GIT:
        return Verdict("git", "warning", f"Version {version[0]} cannot start a package.", "Upgrade to 2.23 or later.")
    return Verdict("git", "ok", f"Version {version[0]}.")


def check_settings(folder: Path) -> tuple[Verdict, Json | None]:
    try:
        settings = read_settings(find_root(folder)).checked()
    except DshPlanError as error:
        return Verdict.of("settings", error), None
    if settings.warnings:
        return Verdict("settings", "warning", " ".join(settings.warnings)), settings.values
    files = listed([str(layer.path) for layer in settings.layers])
    return Verdict("settings", "ok", f"Read from {files}." if files else "The defaults apply."), settings.values


def check_store(repo: Repo) -> Verdict:
    path = store_path(data_folder(), repo)
    nearest = next(folder for folder in path.parents if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        remedy = "Make it one, or name another folder in DSH_PLAN_HOME."
        return Verdict("store", "error", f"{nearest} is not a folder that you can write to.", remedy)
    for file in sorted(path.parent.glob(f"{path.name}*")):
        if not os.access(file, os.R_OK | os.W_OK) and file.exists():
            remedy = "Make it yours, and run `chmod 600` on it."
            return Verdict("store", "error", f"You cannot read and write {file}.", remedy)
    try:
        state = examine(path) if path.exists() else None
    except DshPlanError as error:
        return Verdict.of("store", error)
    if state is None or not state.has_issues:
        return Verdict("store", "note", "Nothing is stored yet.", "Run `dsh-plan sync`.")
    if os.name == "posix" and path.stat().st_mode & 0o077:
        return Verdict("store", "warning", f"Other users can open {path}.", "Run `chmod 600` on it.")
    if state.running or state.finished_at is None:
        return Verdict("store", "warning", f"The last sync into {path} has not finished.", "Run `dsh-plan sync`.")
    return Verdict("store", "ok", f"{path} is sound, and was synced {duration(time.time() - state.finished_at)} ago.")


def check_model(settings: Json, repo: Repo) -> Verdict:
    if not (endpoint := endpoint_of(settings)):
        return Verdict("model", "note", "None is chosen, and no issue text leaves this machine.")
    try:
        connect(settings, repo).close()
    except DecisionError as error:
        return Verdict("model", "note" if error.reason == "not_allowed" else "warning", error.cause, error.remedy)
    return Verdict("model", "ok", f"A sync will ask {endpoint.model} at {endpoint.host}. This check sent it nothing.")
