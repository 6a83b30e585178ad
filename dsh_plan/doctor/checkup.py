"""Run every check. One that fails skips only those that need it."""

from __future__ import annotations

from pathlib import Path

from dsh_plan.doctor.github import check_github
from dsh_plan.doctor.local import check_git, check_hooks, check_model, check_store
from dsh_plan.doctor.verdict import Verdict
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.model import Json
from dsh_plan.settings.layers import read_settings
from dsh_plan.text.wording import listed
from dsh_plan.workspace.locate import named_repo, repo_of_clone

CHECKS = ("git", "settings", "remote", "token", "rate limit", "store", "hooks", "model")


def check_all(name: str | None, folder: Path, *, offline: bool = False) -> list[Verdict]:
    about_settings, settings = _check_settings(folder)
    verdicts = [check_git(folder), about_settings, check_hooks(folder)]
    try:
        repo = named_repo(name) or repo_of_clone(folder)
    except DshPlanError as error:
        verdicts.append(Verdict.of("remote", error))
    else:
        verdicts += [Verdict("remote", "ok", f"The repo is {repo}."), check_store(repo)]
        verdicts += [] if offline else check_github(repo)
        verdicts += [check_model(settings, repo)] if settings else []
    found = {verdict.check: verdict for verdict in verdicts}
    return [found.get(check) or Verdict(check, "note", "Not checked.") for check in CHECKS]


def _check_settings(folder: Path) -> tuple[Verdict, Json | None]:
    try:
        settings = read_settings(find_root(folder)).checked()
    except DshPlanError as error:
        return Verdict.of("settings", error), None
    if settings.warnings:
        return Verdict("settings", "warning", " ".join(settings.warnings)), settings.values
    files = listed([str(layer.path) for layer in settings.layers])
    return Verdict("settings", "ok", f"Read from {files}." if files else "The defaults apply."), settings.values
