"""Where the user's settings and data live."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dsh_plan.model import Repo

REPO_FILE = ".dsh-plan.yaml"
_APP = "dsh-plan"


def _home() -> Path | None:
    folder = os.environ.get("DSH_PLAN_HOME")
    return Path(folder).expanduser().absolute() if folder else None


def user_file() -> Path:
    if home := _home():
        return home / "config.yaml"
    import platformdirs

    return platformdirs.user_config_path(_APP, appauthor=False) / "config.yaml"


def data_folder() -> Path:
    if home := _home():
        return home
    import platformdirs

    return platformdirs.user_data_path(_APP, appauthor=False)


def ledger_path(data_folder: Path, repo: Repo) -> Path:
    return data_folder / "published" / repo.host / repo.owner / f"{repo.name}.ledger"
