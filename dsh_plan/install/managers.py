"""Hook managers. Each rewrites git's hooks when it likes, so dsh-plan has to be named in the manager's own files."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dsh_plan.disk import decode, is_inside, read_file, real, write_atomically
from dsh_plan.errors import RefusalError
from dsh_plan.install.hooks import HookFolder, own_scripts
from dsh_plan.install.launcher import HOOKS, is_a_managers

_LEFTHOOK_FILES = tuple(
    f"{start}lefthook{local}.{suffix}"
    for local in ("", "-local")
    for start in ("", ".", ".config/")
    for suffix in ("yml", "yaml", "toml", "json", "jsonc")
)
_PRE_COMMIT_FILES = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
# What a manager's files may call dsh-plan by, and the git hook that each needs.
_STAGES = {"lint": "pre-commit", "fix": "pre-commit", "closes": "prepare-commit-msg"} | {name: name for name in HOOKS}
_CALL = re.compile(rf"^[^#\n]*?\bdsh-plan(?:-| +(?:hook +)?)({'|'.join(_STAGES)})\b", re.MULTILINE)
_MARK = b" # Added by dsh-plan install hooks."
_SHEBANG = b"#!/bin/sh\n"
# Before version 9, a husky hook starts by reading husky.sh, which runs the hook again.
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?(?:#!.*\n)?(?:(?:\s*\n)?\. .*husky\.sh.*\n)?")
_OTHER_LANGUAGE = re.compile(rb"#!(?!.*sh\b)")


@dataclass(frozen=True, slots=True)
class Manager:
    """`files` say what it runs: husky's scripts, in the order of `HOOKS`, or another manager's settings."""

    name: Literal["husky", "lefthook", "pre-commit"]
    files: tuple[Path, ...]

    def stages(self) -> set[str]:
        """The git hooks at which it is told to run dsh-plan."""
        return {stage for path in self.files for stage in stages_in(path)}

    def called_at(self, hooks: Path) -> set[str]:
        """The stages at which git, which looks in `hooks`, calls it."""
        return {stage for stage in HOOKS if self._is_called(hooks, stage)}

    def _is_called(self, hooks: Path, stage: str) -> bool:
        hook = hooks / stage
        if not os.access(hook, os.X_OK):
            return False
        if self.name == "husky":
            return self.files[0].parent in (hooks, hooks.parent)
        return is_a_managers(hook) if self.name == "pre-commit" else "lefthook" in _text(hook)

    def how_to_start(self, stages: list[str]) -> str:
        if self.name == "pre-commit":
            flags = " ".join(f"--hook-type {stage}" for stage in stages)
            return f"Run `pre-commit install {flags}`, or the same with prek."
        return "Run `npx husky`, as `npm install` does." if self.name == "husky" else "Run `lefthook install`."

    def lines(self, stages: list[str]) -> str:
        """What to add to the settings of lefthook or pre-commit."""
        is_toml = self.files[0].suffix == ".toml"
        if self.name == "pre-commit":
            return _for_pre_commit(stages, is_toml)
        runs = {stage: f"dsh-plan hook {stage}" + ' "{1}"' * (stage != "pre-commit") for stage in stages}
        if self.files[0].suffix.startswith(".json"):
            hooks = {stage: {"commands": {"dsh-plan": {"run": run}}} for stage, run in runs.items()}
            return json.dumps(hooks, indent=2)
        form = "[{}.commands.dsh-plan]\nrun = '{}'" if is_toml else "{}:\n  commands:\n    dsh-plan:\n      run: {}"
        return "\n".join(form.format(stage, run) for stage, run in runs.items())


def _for_pre_commit(stages: list[str], is_toml: bool) -> str:
    lines = ["[[repos]]", 'repo = "local"'] if is_toml else ["  - repo: local", "    hooks:"]
    for stage in stages:
        own = {"id": f"dsh-plan-{stage}", "name": f"dsh-plan {stage}", "entry": f"dsh-plan hook {stage}"}
        own["language"] = "system"
        plain = {"verbose": "true"} | ({"pass_filenames": "false"} if stage == "pre-commit" else {})
        if is_toml:
            lines += ["[[repos.hooks]]", *(f'{key} = "{value}"' for key, value in own.items()), f'stages = ["{stage}"]']
            lines += [f"{key} = {value}" for key, value in plain.items()]
        else:
            rows = (own | {"stages": f"[{stage}]"} | plain).items()
            lines += [f"      {' ' if key != 'id' else '-'} {key}: {value}" for key, value in rows]
    return "\n".join(lines)


def find_managers(folder: HookFolder) -> list[Manager]:
    """Those that the work tree is set up for. One that git calls comes first."""
    found = [Manager("husky", tuple(own / name for name in HOOKS))] if (own := _husky_folder(folder)) else []
    found += [Manager("lefthook", files)] if (files := _present(folder, _LEFTHOOK_FILES)) else []
    found += [Manager("pre-commit", files)] if (files := _present(folder, _PRE_COMMIT_FILES)) else []
    return sorted(found, key=lambda one: not one.called_at(folder.path))


def manager_in_charge(folder: HookFolder) -> Manager | None:
    """The one to install through, or None where plain hooks will last."""
    for manager in find_managers(folder):
        if manager.name == "pre-commit":
            # It goes on running plain hooks that were there before it.
            if not own_scripts(folder.path) and (manager.called_at(folder.path) or manager.stages()):
                return manager
        # lefthook stays out of a folder that all repos share.
        elif manager.name == "husky" or manager.called_at(folder.path) or not folder.is_shared:
            return manager
    return None


def _present(folder: HookFolder, names: tuple[str, ...]) -> tuple[Path, ...]:
    return tuple(path for name in names if (path := folder.root / name).is_file())


def _husky_folder(folder: HookFolder) -> Path | None:
    hooks, usual = folder.path, real(folder.root / ".husky")
    if hooks.name == "_" and (hooks.parent == usual or (hooks / "h").is_file()):
        return hooks.parent
    if hooks == usual or (hooks / "_/husky.sh").is_file():
        return hooks
    # The first `npm install` will send git there.
    return usual if usual.is_dir() and "husky" in _text(folder.root / "package.json") else None


def stages_in(path: Path) -> set[str]:
    return {_STAGES[name] for name in _CALL.findall(_text(path))}


def _text(path: Path) -> str:
    return decode(read_file(path), "replace") if path.is_file() else ""


def husky_line(stage: str) -> str:
    """The scripts are committed, so the line names nothing of this machine, and stops nobody who lacks dsh-plan."""
    run = f"dsh-plan hook {stage}" + ' "$@"' * (stage != "pre-commit")
    absent = '; else echo "warning: dsh-plan is not on PATH, so it checks nothing." >&2' * (stage == "pre-commit")
    return f"if command -v dsh-plan >/dev/null; then {run} || exit{absent}; fi"


def add_to_husky(husky: Manager, root: Path) -> list[Path]:
    """Returns the scripts that it changed. The line goes first, since a script may end in `exec` or `exit`."""
    missing = [path for path in husky.files if path.name not in husky.stages()]
    scripts = {path: read_file(path) if path.is_file() else _SHEBANG for path in missing}
    for path, script in scripts.items():
        if path.is_symlink() or not is_inside(path, root) or _OTHER_LANGUAGE.match(script):
            remedy = f"Have husky's {path.name} run this line, and try again: {husky_line(path.name)}"
            raise RefusalError(f"{path} is not a shell script of this work tree's own.", remedy)
    for path, script in scripts.items():
        opening = _OPENING.match(script)
        at = opening.end() if opening else 0
        path.parent.mkdir(exist_ok=True)
        _rewrite(path, script[:at] + husky_line(path.name).encode() + _MARK + b"\n" + script[at:])
    return list(scripts)


def remove_from_husky(husky: Manager, root: Path) -> list[Path]:
    """Returns the scripts that it changed. One that held nothing else is deleted."""
    changed = []
    for path in (path for path in husky.files if path.is_file() and is_inside(path, root)):
        rest, lines = re.subn(rb"if command -v dsh-plan .*" + re.escape(_MARK) + rb"\r?\n?", b"", read_file(path))
        if lines and rest.strip() == _SHEBANG.strip():
            path.unlink()
        elif lines:
            _rewrite(path, rest)
        changed += [path] * bool(lines)
    return changed


def _rewrite(path: Path, script: bytes) -> None:
    write_atomically(path, script, path.stat().st_mode & 0o777 if path.exists() else 0o755)
