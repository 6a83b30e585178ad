"""The checks that need no network: git, the store, the hooks and the model's set-up."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

from dsh_plan.decision.client import connect
from dsh_plan.decision.providers import DecisionError, endpoint_of
from dsh_plan.doctor.verdict import Verdict
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.hook_folder import find_hook_folder
from dsh_plan.gitrepo.worktree import find_root, git_output
from dsh_plan.hooks.launcher import HOOKS, authorship
from dsh_plan.hooks.plain import is_a_managers
from dsh_plan.model import Json, Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import store_path
from dsh_plan.store.glance import examine
from dsh_plan.text.wording import duration, listed

# The first with `git switch`.
_OLDEST_GIT = (2, 23)
_MANAGERS_FILES = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
# The hooks that pre-commit and prek can run, and the git hook that each needs.
_STAGES = {"lint": "pre-commit", "fix": "pre-commit", "commit-msg": "commit-msg", "closes": "prepare-commit-msg"}


def check_git(folder: Path) -> Verdict:
    version = re.search(r"(\d+)\.(\d+)\S*", git_output(folder, "--version") or "")
    if not version:
        return Verdict("git", "error", "It is not installed, or does not run.", "Install git, and put it on PATH.")
    if (int(version[1]), int(version[2])) < _OLDEST_GIT:
        return Verdict("git", "warning", f"Version {version[0]} cannot start a package.", "Upgrade to 2.23 or later.")
    return Verdict("git", "ok", f"Version {version[0]}.")


def check_store(repo: Repo) -> Verdict:
    path = store_path(data_folder(), repo)
    nearest = next(folder for folder in path.parents if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        remedy = "Make it one, or name another folder in DSH_PLAN_HOME."
        return Verdict("store", "error", f"{nearest} is not a folder that you can write to.", remedy)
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


def check_hooks(folder: Path) -> Verdict:
    try:
        hooks, root = find_hook_folder(folder).path, find_root(folder) or folder
    except DshPlanError:
        return Verdict("hooks", "note", "Not checked, since this is no clone.")
    scripts = {name: hooks / name for name in HOOKS}
    managed = {name for name, path in scripts.items() if is_a_managers(path)}
    plain = {
        name
        for name, path in scripts.items()
        if authorship(path.with_suffix(".legacy") if name in managed else path) != "other" and os.access(path, os.X_OK)
    }
    configured = re.findall(r"^[^#\n]*\bdsh-plan-([a-z-]+)", "".join(_text(root / n) for n in _MANAGERS_FILES), re.M)
    wanted = {_STAGES[name] for name in configured if name in _STAGES}
    if idle := sorted(wanted - managed - plain):
        remedy = f"Run `pre-commit install {' '.join(f'--hook-type {name}' for name in idle)}`, or the same with prek."
        return Verdict("hooks", "warning", f"They are configured, but git calls none at {listed(idle, 'or')}.", remedy)
    if plain and (lost := sorted(HOOKS.keys() - plain - wanted)):
        message = f"{listed(lost)} in {hooks} no longer {'runs' if len(lost) == 1 else 'run'} dsh-plan."
        return Verdict("hooks", "warning", message, "Run `dsh-plan install hooks`.")
    if plain or wanted:
        return Verdict("hooks", "ok", f"dsh-plan runs at {listed([name for name in HOOKS if name in plain | wanted])}.")
    return Verdict("hooks", "note", "None is set up.", "To check drafts at each commit, run `dsh-plan install hooks`.")


def check_model(settings: Json, repo: Repo) -> Verdict:
    if not (endpoint := endpoint_of(settings)):
        return Verdict("model", "note", "None is chosen, and no issue text leaves this machine.")
    try:
        connect(settings, repo).close()
    except DecisionError as error:
        return Verdict("model", "note" if error.reason == "not_allowed" else "warning", error.cause, error.remedy)
    return Verdict("model", "ok", f"A sync will ask {endpoint.model} at {endpoint.host}. This check sent it nothing.")


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace") + "\n" if path.is_file() else ""
    except OSError:
        return ""
