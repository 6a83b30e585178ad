"""The batch's branch and worktrees. Git is the only record of a run, so whatever ends one, the next goes on."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dsh_plan.batch.guard import GRACE_SECONDS, hold
from dsh_plan.batch.plan_file import Plan
from dsh_plan.batch.processes import environment
from dsh_plan.batch.records import STDIN, BatchError, digest
from dsh_plan.disk import real
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.text.wording import listed

_TRAILER = "Batch-Plan"
_NOT_IN_A_REF = re.compile(r"(?:[\s\0-\x1f\x7f~^:?*\[\\]|\.\.|@\{)+|\.lock$")
_WORKTREE = re.compile(r"^worktree (.+)\n(?:HEAD .+\n)?(?:branch refs/heads/(.+)\n)?", re.MULTILINE)


class ConflictError(BatchError):
    def __init__(self, files: list[str], branch: str) -> None:
        remedy = f"In its worktree, merge {branch}, resolve the conflict and commit."
        super().__init__(f"It conflicts with {branch} in {listed(files, most=20)}.", remedy)
        self.files = files


def revision_of(plan: Plan) -> str:
    """What a merge commit calls the plan. The hash tells it from another source's, or one that was planned afresh."""
    own = plan.lineage
    return f"{own.slug} rev {own.rev} {digest(own.id, own.source_excerpt_hash, own.constraints_hash)}"


class Clone:
    """The repo that holds the plans; or, if they lie outside any, the one round the current folder."""

    def __init__(self, plans: Path, source: str) -> None:
        root = find_root(plans) or find_root(Path.cwd())
        if root is None:
            raise BatchError(f"{plans} is not in a git repo.", "Run `git init`, and commit once.")
        stem = _NOT_IN_A_REF.sub("-", "stdin" if source == STDIN else Path(source).stem).strip(".-") or "plans"
        home = real(plans).parent
        place = home.relative_to(root) if home.is_relative_to(root) else home
        # Two folders may each have a requirements.md.
        self._name = stem if home == root else f"{stem}-{digest(place.as_posix())[:6]}"
        self.root, self.branch = root, f"batch/{stem}"
        main = self._worktrees()[0][0]
        self.folder = main.with_name(f"{main.name}.worktrees") / f"batch-{self._name}"
        self._own = root / git(root, "rev-parse", "--git-common-dir") / "dsh-plan-batch" / self._name
        # Git reads every worktree's files while it adds or removes one.
        self._changing = threading.Lock()

    def obstacles(self) -> Iterator[str]:
        if not self._commit("HEAD") and not self._commit(self._ref):
            yield "This repo has no commit to start from. Commit first."
        yield from self._checkouts()
        if self._commit("refs/heads/batch"):
            yield f"The branch named batch is in the way of {self.branch}. Rename it."
        if any(_run(self.root, "var", f"GIT_{who}_IDENT").returncode for who in ("AUTHOR", "COMMITTER")):
            yield "git does not know who commits. Set user.name and user.email with `git config`."

    def has_changes(self) -> bool:
        return bool(git(self.root, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))

    def tip(self) -> str | None:
        """The batch's branch, or the commit at which it would start."""
        return self._commit(self._ref) or self._commit("HEAD")

    def merged(self) -> set[str]:
        tip = self.tip()
        log = git(self.root, "log", "--format=%b", f"--grep=^{_TRAILER}: ", tip, "--") if tip else ""
        return set(re.findall(rf"^{_TRAILER}: (.+)$", log, re.MULTILINE))

    def worktree(self, slug: str) -> Path:
        return self.folder / slug

    def log(self, slug: str) -> Path:
        return self.folder / f"{slug}.log"

    def lock(self, slug: str) -> Path:
        return self._own / f"{slug}.lock"

    @contextmanager
    def running(self) -> Iterator[None]:
        self._own.mkdir(parents=True, exist_ok=True)
        lock = hold(str(self._own.parent / f"{digest(self.branch)}.lock"), 0)
        if lock is None:
            raise BatchError(f"Another run is at work on {self.branch}.", "Wait for it, or stop it.")
        with closing(lock):
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self._commit(self._ref):
                git(self.root, "branch", "--no-track", self.branch, "HEAD")
            yield

    def open(self, slug: str, base: str) -> bool:
        """Give the module a worktree, brought up to `base`. True if it holds the work of an earlier run."""
        folder, branch = self.worktree(slug), self._work_branch(slug)
        lock = hold(str(self.lock(slug)), 2 * GRACE_SECONDS)
        if lock is None:
            raise BatchError("A worker of an earlier run is still at work there.", "Stop it.")
        lock.close()
        with self._changing:
            # A worktree that a kill left half made, or half removed, holds nothing of a worker's.
            if self._unfinished(slug).exists():
                self._remove(slug)
            is_known = any(real(path) == real(folder) for path, _ in self._worktrees())
            is_kept = self._commit(f"refs/heads/{branch}") is not None
            if not (is_known and (folder / ".git").exists()):
                if os.path.lexists(folder):
                    raise BatchError(f"{folder} is in the way of the worktree.", "Move it away.")
                if is_known:
                    git(self.root, "worktree", "remove", "--force", str(folder))
                self._unfinished(slug).touch()
                start = [str(folder), branch] if is_kept else ["--no-track", "-b", branch, str(folder), base]
                git(self.root, "worktree", "add", "--quiet", *start)
                self._unfinished(slug).unlink()
                if not is_kept:
                    return False
        self._refuse_conflicts(folder)
        if not _has(folder, base):
            self.commit(slug, f"Keep the unfinished work on {slug}", "--no-verify")
            # The worker may yet resolve a conflict. If it does not, the merge reports it.
            with suppress(ConflictError):
                self._bring_in(folder, base)
        return True

    def commit(self, slug: str, subject: str, *options: str) -> None:
        folder = self._intact(slug)
        self._refuse_conflicts(folder)
        git(folder, "add", "--all")
        if _run(folder, "diff", "--cached", "--quiet").returncode or _is_merging(folder):
            git(folder, "commit", "--quiet", *options, "--message", subject)

    def stamp(self, slug: str) -> Path:
        """A file that lasts as long as the module's worktree, and is not in it."""
        return Path(git(self._intact(slug), "rev-parse", "--absolute-git-dir")) / "dsh-plan-worked"

    def merge(self, plan: Plan) -> bool:
        """Whether the module changed anything. The branch moves in one step, with the record of the revision."""
        folder, tip = self._intact(plan.slug), git(self.root, "rev-parse", self._ref)
        for obstacle in self._checkouts():
            raise BatchError(obstacle)
        work = git(folder, "rev-parse", "HEAD")
        parents = ["-p", tip] if _run(folder, "merge-base", "--is-ancestor", work, tip).returncode == 0 else []
        self._bring_in(folder, tip)
        tree = git(folder, "rev-parse", "HEAD^{tree}")
        message = ["-m", f"Merge {plan.draft.title}", "-m", f"{_TRAILER}: {revision_of(plan)}"]
        commit = git(folder, "commit-tree", tree, *(parents or ["-p", tip, "-p", work]), *message)
        git(self.root, "update-ref", "-m", f"batch: merge {plan.slug}", self._ref, commit, tip)
        with self._changing, suppress(BatchError, OSError):
            git(folder, "reset", "--soft", commit)
            self._unfinished(plan.slug).touch()
            self._remove(plan.slug)
        return tree != git(self.root, "rev-parse", f"{tip}^{{tree}}")

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.branch}"

    def _checkouts(self) -> Iterator[str]:
        with self._changing:
            paths = [path for path, branch in self._worktrees() if branch == self.branch]
        for path in paths:
            yield f"{self.branch} is checked out in {path}, which must stay as it is. Switch to another branch there."

    def _work_branch(self, slug: str) -> str:
        return f"batch-work/{self._name}/{slug}"

    def _unfinished(self, slug: str) -> Path:
        return self._own / f"{slug}.unfinished"

    def _intact(self, slug: str) -> Path:
        """Without its `.git`, git would act on whatever repo lies above the folder."""
        if not ((folder := self.worktree(slug)) / ".git").is_file():
            raise BatchError(f"{folder} is no longer a worktree of this repo.", "Save what you need, and delete it.")
        return folder

    def _remove(self, slug: str) -> None:
        """The branch goes only if the batch has all its commits."""
        folder, branch = self.worktree(slug), self._work_branch(slug)
        if _run(self.root, "worktree", "remove", "--force", "--force", str(folder)).returncode and folder.exists():
            shutil.rmtree(folder)
            _run(self.root, "worktree", "remove", "--force", "--force", str(folder))
        if _run(self.root, "merge-base", "--is-ancestor", f"refs/heads/{branch}", self._ref).returncode == 0:
            _run(self.root, "branch", "--delete", "--force", branch)
        self._unfinished(slug).unlink()

    def _bring_in(self, folder: Path, commit: str) -> None:
        if _has(folder, commit):
            return
        try:
            git(folder, "merge", "--quiet", "--ff", "--no-verify", "--message", f"Merge {self.branch}", commit)
        except BatchError:
            try:
                self._refuse_conflicts(folder)
            finally:
                _run(folder, "merge", "--abort")
            raise

    def _refuse_conflicts(self, folder: Path) -> None:
        if names := git(folder, "diff", "--name-only", "-z", "--diff-filter=U"):
            raise ConflictError(sorted(set(filter(None, names.split("\0")))), self.branch)

    def _commit(self, name: str) -> str | None:
        return os.fsdecode(_run(self.root, "rev-parse", "--quiet", "--verify", name).stdout).strip() or None

    def _worktrees(self) -> list[tuple[Path, str]]:
        listing = git(self.root, "worktree", "list", "--porcelain") + "\n"
        return [(Path(path), branch) for path, branch in _WORKTREE.findall(listing)]


def git(folder: Path, *arguments: str) -> str:
    done = _run(folder, *arguments)
    if done.returncode:
        words = " ".join(os.fsdecode(done.stderr or done.stdout).split()).removeprefix("fatal: ")[-1000:]
        raise BatchError(f"`git {arguments[0]}` failed: {words.rstrip('.') or f'exit status {done.returncode}'}.")
    return os.fsdecode(done.stdout).rstrip("\n")


def _run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    """In a session of its own, so that Ctrl-C does not cut git short."""
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment(folder),
            capture_output=True,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise BatchError(f"git does not run in {folder}: {error.strerror}.", "Check that it is installed.") from None
    except UnicodeEncodeError:
        raise BatchError("This locale cannot pass the plan's title to git.", "Set PYTHONUTF8=1.") from None


def _has(folder: Path, commit: str) -> bool:
    return _run(folder, "merge-base", "--is-ancestor", commit, "HEAD").returncode == 0


def _is_merging(folder: Path) -> bool:
    return _run(folder, "rev-parse", "--quiet", "--verify", "MERGE_HEAD").returncode == 0
