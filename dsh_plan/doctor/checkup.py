"""Run every check. One that fails skips only those that need it."""

from __future__ import annotations

from pathlib import Path

from dsh_plan.doctor.github import check_github
from dsh_plan.doctor.hooks import check_hooks
from dsh_plan.doctor.local import check_git, check_model, check_settings, check_store
from dsh_plan.doctor.verdict import Verdict
from dsh_plan.errors import DshPlanError
from dsh_plan.workspace.locate import named_repo, repo_of_clone

_CHECKS = ("git", "settings", "remote", "token", "rate limit", "store", "hooks", "model")


def check_all(name: str | None, folder: Path, *, offline: bool = False) -> list[Verdict]:
    about_settings, settings = check_settings(folder)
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
    return [found.get(check) or Verdict(check, "note", "Not checked.") for check in _CHECKS]
