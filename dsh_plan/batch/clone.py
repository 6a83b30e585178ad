"""The batch's branch in the user's repo. Git is the only record of a run, so whatever ends one, the next goes on."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dsh_plan.batch.guard import hold
from dsh_plan.batch.plan_file import ModulePlan
from dsh_plan.batch.records import STDIN, BatchError, digest
from dsh_plan.disk import real
from dsh_plan.gitrepo.git import NO_GIT, Git, find_root
from dsh_plan.text.wording import count

TRAILER = "Batch-Plan"
_NOT_IN_A_REF = re.compile(r"(?:[\s\0-\x1f\x7f~^:?*\[\\]|\.\.|@\{)+|\.lock$")


def revision_of(plan: ModulePlan) -> str:
    """What a merge commit calls the plan. The hash tells it from another source's, or one that was planned afresh."""
    own = plan.lineage
    return f"{own.slug} rev {own.rev} {digest(own.id, own.source_excerpt_hash, own.constraints_hash)}"


def _failure(status: int, cause: str) -> BatchError:
    return BatchError(cause, "Check that it is installed." if status == NO_GIT else "")


class Clone:
    """The repo that holds the plans; or, if they lie outside any, the one round the current folder.

    `folder` is for the worktrees and logs, and `private` for locks and marks.
    """

    def __init__(self, plans: Path, source: str) -> None:
        root = find_root(plans) or find_root(Path.cwd())
        if root is None:
            raise BatchError(f"{plans} is not in a git repo.", "Run `git init`, and commit once.")
        stem = _NOT_IN_A_REF.sub("-", "stdin" if source == STDIN else Path(source).stem).strip(".-") or "plans"
        parent = real(plans).parent
        place = parent.relative_to(root) if parent.is_relative_to(root) else parent
        # Two folders may each have a requirements.md.
        self.name = stem if parent == root else f"{stem}-{digest(place.as_posix())[:6]}"
        self.root, self.branch, self.ref = root, f"batch/{stem}", f"refs/heads/batch/{stem}"
        self.git = Git(root, _failure, apart=True)
        self._main = self.git.worktrees()[0][0]
        # A run goes on where its worktrees are, which for a submodule may be inside `.git`.
        earlier = self._main.with_name(f"{self._main.name}.worktrees") / f"batch-{self.name}"
        self.folder = earlier if earlier.is_dir() else self.git.worktrees_folder() / earlier.name
        self.private = root / self.git.run("rev-parse", "--git-common-dir") / "dsh-plan-batch" / self.name
        # A relative core.hooksPath, such as husky's, may name a folder that only the user's work tree has.
        self.hooks = root / self.git.run("rev-parse", "--git-path", "hooks")
        # Git reads every worktree's files while it adds or removes one.
        self.changing = threading.Lock()

    def obstacles(self) -> Iterator[str]:
        if not self._start():
            yield "This repo has no commit to start from. Commit first."
        if self.root.is_relative_to(real(self.folder)):
            yield f"{self.root} is a module's worktree, which a run removes. Run this in {self._main}."
        yield from self.checkouts()
        if self.git.has_branch("batch"):
            yield f"The branch named batch is in the way of {self.branch}. Rename it."
        if not all(self.git.succeeds("var", f"GIT_{who}_IDENT") for who in ("AUTHOR", "COMMITTER")):
            yield "git does not know who commits. Set user.name and user.email with `git config`."

    def checkouts(self) -> list[str]:
        """An obstacle for each work tree that has the batch's branch checked out."""
        with self.changing:
            paths = [path for path, branch in self.git.worktrees() if branch == self.branch]
        advice = "which must stay as it is. Switch to another branch there."
        return [f"{self.branch} is checked out in {path}, {advice}" for path in paths]

    def unseen_work(self, ignored: Iterable[Path]) -> Iterator[str]:
        """A warning for each kind of the user's work that the worktrees will lack, outside the `ignored` paths."""
        inside = (path.relative_to(self.root) for path in map(real, ignored) if self.root in path.parents)
        paths = ["--", ".", *(f":(exclude,literal){path.as_posix()}" for path in inside)]
        if self.git.run("--no-optional-locks", "status", "--porcelain", "--untracked-files=no", *paths):
            yield "The work tree has uncommitted changes, which the worktrees will not have."
        ahead = self.git.commit_of("HEAD") and self.git.run("rev-list", f"{self._start()}..HEAD", *paths)
        if ahead:
            cause = f"Your branch has {count(len(ahead.split()), 'commit')} that {self.branch} lacks"
            yield f"{cause}, which the worktrees will not have. To go on from there, merge either into the other."

    def tip(self) -> str:
        return self.git.run("rev-parse", self.ref)

    def merged(self) -> set[str]:
        start = self._start()
        log = self.git.run("log", "--format=%b", f"--grep=^{TRAILER}: ", start, "--") if start else ""
        return set(re.findall(rf"^{TRAILER}: (.+)$", log, re.MULTILINE))

    def worktree(self, slug: str) -> Path:
        return self.folder / slug

    def log(self, slug: str) -> Path:
        return self.folder / f"{slug}.log"

    @contextmanager
    def running(self) -> Iterator[None]:
        self.private.mkdir(parents=True, exist_ok=True)
        busy = BatchError(f"Another run is at work on {self.branch}.", "Wait for it, or stop it.")
        with hold(self.private.parent / f"{digest(self.branch)}.lock", 0, busy):
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                remedy = f"Make {self.folder.parent} a folder that you can write to, or a link to one."
                raise BatchError(f"Cannot make a folder for the worktrees: {error.strerror}.", remedy) from None
            self.git.run("update-ref", "-m", "batch: start", self.ref, self._start() or "HEAD")
            yield

    def _start(self) -> str | None:
        """Where a run starts: at HEAD, unless the batch's branch has commits that HEAD lacks."""
        head, own = self.git.commit_of("HEAD"), self.git.commit_of(self.ref)
        return own if own and not (head and self.git.is_ancestor(own, head)) else head
