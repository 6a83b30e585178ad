"""Whether git will call dsh-plan, through plain hooks or through pre-commit or prek."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from dsh_plan.doctor.verdict import Verdict
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.hook_folder import find_hook_folder
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.hooks.launcher import HOOKS, authorship, is_a_managers, python_of
from dsh_plan.hooks.plain import place_of
from dsh_plan.text.wording import listed

_MANAGERS_FILES = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
# The hooks that pre-commit and prek can run, and the git hook that each needs.
_STAGES = {"lint": "pre-commit", "fix": "pre-commit", "commit-msg": "commit-msg", "closes": "prepare-commit-msg"}
_INSTALL = "Run `dsh-plan install hooks`."


def check_hooks(folder: Path) -> Verdict:
    try:
        found = find_hook_folder(folder)
        return _check(found.path, found.usual, _configured(find_root(folder) or folder))
    except DshPlanError as error:
        return Verdict("hooks", "note", f"Not checked. {error.cause}")
    except OSError as error:
        remedy = "Check its owner and permissions."
        return Verdict("hooks", "warning", f"Cannot read {error.filename}: {error.strerror}.", remedy)


def _check(hooks: Path, usual: Path, wanted: set[str]) -> Verdict:
    scripts = _scripts(hooks)
    managed = {name for name in HOOKS if is_a_managers(hooks / name)}
    plain = {name for name, path in scripts.items() if os.access(path, os.X_OK)}
    if idle := sorted(wanted - managed - plain):
        remedy = f"Run `pre-commit install {' '.join(f'--hook-type {name}' for name in idle)}`, or the same with prek."
        return Verdict("hooks", "warning", f"They are configured, but git calls none at {listed(idle, 'or')}.", remedy)
    if scripts and (lost := sorted(HOOKS.keys() - plain - wanted)):
        message = f"{listed(lost)} in {hooks} no longer {'runs' if len(lost) == 1 else 'run'} dsh-plan."
        return Verdict("hooks", "warning", message, _INSTALL)
    for path in scripts.values():
        if authorship(path) == "edited":
            remedy = "If it fails, delete it and run `dsh-plan install hooks`."
            return Verdict("hooks", "warning", f"{path} has been edited since dsh-plan wrote it.", remedy)
        if not os.access(python := python_of(path), os.X_OK) and not shutil.which("dsh-plan"):
            return Verdict("hooks", "warning", f"They check nothing, since {python} is gone.", _INSTALL)
    if plain or wanted:
        return Verdict("hooks", "ok", f"dsh-plan runs at {listed([name for name in HOOKS if name in plain | wanted])}.")
    if _scripts(usual):
        return Verdict("hooks", "warning", f"They are in {usual}, but core.hooksPath sends git to {hooks}.", _INSTALL)
    return Verdict("hooks", "note", "None is set up.", "To check drafts at each commit, run `dsh-plan install hooks`.")


def _scripts(hooks: Path) -> dict[str, Path]:
    return {name: path for name in HOOKS if authorship(path := place_of(hooks, name)) != "other"}


def _configured(root: Path) -> set[str]:
    """The git hooks that the settings of pre-commit or prek need."""
    texts = (path.read_text("utf-8", "replace") for name in _MANAGERS_FILES if (path := root / name).is_file())
    names = re.findall(r"^[^#\n]*\bdsh-plan-([a-z-]+)", "\n".join(texts), re.MULTILINE)
    return {_STAGES[name] for name in names if name in _STAGES}
