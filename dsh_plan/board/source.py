"""What a board shows: a real repo, or the demo."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dsh_plan.github.locate import may_be_clone_of
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Repo
from dsh_plan.settings.places import user_file
from dsh_plan.sync.report import Progress
from dsh_plan.workspace.demo import demo_backlog, open_demo
from dsh_plan.workspace.repo import Workspace, open_repo


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """A workspace belongs to one thread, so each job opens its own. That also reads the settings afresh."""

    repo: Repo
    open: Callable[[Progress], Workspace]
    settings_file: Path
    in_clone: bool = False
    offline: bool = False
    demo: bool = False


def repo_source(name: str | None, *, offline: bool = False) -> Source:
    """It keeps to the repo that it finds now, even if the clone's remotes change."""
    folder = Path.cwd()
    with open_repo(name, folder=folder) as workspace:
        repo, root = workspace.repo, find_root(folder)
    return Source(
        repo=repo,
        open=lambda progress: open_repo(f"{repo.host}/{repo.slug}", folder=folder, progress=progress),
        settings_file=user_file(),
        in_clone=root is not None and may_be_clone_of(root, repo),
        offline=offline,
    )


@contextmanager
def demo_source() -> Iterator[Source]:
    """Its store and its settings are in a temporary folder."""
    with TemporaryDirectory(prefix="dsh-plan-demo-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        open_demo(folder).close()
        yield Source(
            repo=demo_backlog().repo,
            open=lambda progress: open_demo(folder),
            settings_file=folder / "config.yaml",
            offline=True,
            demo=True,
        )
