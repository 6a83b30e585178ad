"""One module's worktree, from its making to its merge. It is removed only once the batch has all its work."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from dsh_plan.batch.clone import TRAILER, Clone, revision_of
from dsh_plan.batch.git import commit_of, entries, git, is_ancestor, succeeds, worktrees
from dsh_plan.batch.guard import GRACE_SECONDS, hold
from dsh_plan.batch.plan_file import Plan
from dsh_plan.batch.records import BatchError
from dsh_plan.disk import real
from dsh_plan.text.wording import listed

_GITLINK = "160000 "


class ConflictError(BatchError):
    def __init__(self, files: list[str], branch: str) -> None:
        remedy = f"In its worktree, merge {branch}, resolve the conflict and commit."
        super().__init__(f"It conflicts with {branch} in {listed(files, most=20)}.", remedy)
        self.files = files


class Worktree:
    """`subject` is for the commit of the worker's changes. Whatever runs in the folder holds `lock`."""

    def __init__(self, clone: Clone, plan: Plan) -> None:
        self._clone, self._plan, slug = clone, plan, plan.slug
        self.folder, self.log, self.lock = clone.worktree(slug), clone.log(slug), clone.private / f"{slug}.lock"
        # Git wants UTF-8, whatever the locale is.
        self.subject = os.fsdecode(plan.draft.title.encode(errors="replace"))
        self._branch, self._unfinished = f"batch-work/{clone.name}/{slug}", clone.private / f"{slug}.unfinished"

    def open(self, base: str) -> bool:
        """Make it, or bring it up to `base`. True if it holds the work of an earlier run."""
        lock = hold(str(self.lock), 2 * GRACE_SECONDS)
        if lock is None:
            raise BatchError("A worker of an earlier run is still at work there.", "Stop it.")
        lock.close()
        self.tidy()
        with self._clone.changing:
            is_known = any(real(path) == real(self.folder) for path, _ in worktrees(self._clone.root))
            if not (is_known and (self.folder / ".git").exists()) and not self._add(base, is_known):
                return False
        self._refuse_conflicts()
        if not is_ancestor(self.folder, base, "HEAD"):
            if self.stage():
                subject = f"Keep the unfinished work on {self._plan.slug}"
                git(self.folder, "commit", "--quiet", "--no-verify", "--message", subject)
            # The worker may yet resolve a conflict. If it does not, the merge reports it.
            with suppress(ConflictError):
                self._bring_in(base)
        return True

    def tidy(self) -> None:
        """What a kill left half made, or half removed, holds nothing of a worker's."""
        with self._clone.changing:
            if self._unfinished.exists():
                self._remove()

    def stamp(self) -> Path:
        """A file that lasts as long as the worktree, and is not in it."""
        return Path(git(self._intact(), "rev-parse", "--absolute-git-dir")) / "dsh-plan-worked"

    def stage(self) -> bool:
        """Add all changes to the index. True if there is anything to commit."""
        folder = self._intact()
        self._refuse_conflicts()
        if repos := [name for name in entries(folder, "ls-files", "--others", "--exclude-standard") if name[-1] == "/"]:
            cause = f"Git would leave out the files in {listed(repos, most=5)}, where there is another git repo."
            raise BatchError(cause, "In the worktree, remove that .git, or add the folder as a submodule.")
        git(folder, "add", "--all")
        return not succeeds(folder, "diff", "--cached", "--quiet") or bool(commit_of(folder, "MERGE_HEAD"))

    def merge(self) -> str:
        """Returns a remark, if one is due. The batch's branch moves in one step, with the record of the revision."""
        clone, folder = self._clone, self._intact()
        if obstacles := clone.checkouts():
            raise BatchError(obstacles[0])
        tip, work = clone.tip(), git(folder, "rev-parse", "HEAD")
        parents = ["-p", tip, *([] if is_ancestor(folder, work, tip) else ["-p", work])]
        self._bring_in(tip)
        tree, repos = git(folder, "rev-parse", "HEAD^{tree}"), self._changed_repos(tip)
        message = ["-m", f"Merge {self.subject}", "-m", f"{TRAILER}: {revision_of(self._plan)}"]
        commit = git(folder, "commit-tree", tree, *parents, *message)
        git(clone.root, "update-ref", "-m", f"batch: merge {self._plan.slug}", clone.ref, commit, tip)
        with clone.changing, suppress(BatchError, OSError):
            git(folder, "reset", "--soft", commit)
            if not repos:
                self._unfinished.touch()
                self._remove()
        if repos:
            return f"its worktree is kept for the work in {listed(repos, most=5)}"
        return "with no changes" if tree == git(clone.root, "rev-parse", f"{tip}^{{tree}}") else ""

    def _add(self, base: str, is_known: bool) -> bool:
        """True if its branch has outlived an earlier folder."""
        root, folder = self._clone.root, str(self.folder)
        if os.path.lexists(folder):
            raise BatchError(f"{folder} is in the way of the worktree.", "Move it away.")
        if is_known:
            git(root, "worktree", "remove", "--force", folder)
        is_kept = commit_of(root, f"refs/heads/{self._branch}") is not None
        start = [folder, self._branch] if is_kept else ["--no-track", "-b", self._branch, folder, base]
        self._unfinished.touch()
        try:
            git(root, "worktree", "add", "--quiet", *start)
        except BatchError:
            # A failing post-checkout hook leaves the folder. The next run would discard what the user did there.
            self._remove()
            raise
        self._unfinished.unlink()
        return is_kept

    def _remove(self) -> None:
        """The branch goes only if the batch has all its commits."""
        root, removal = self._clone.root, ("worktree", "remove", "--force", "--force", str(self.folder))
        if not succeeds(root, *removal) and self.folder.exists():
            shutil.rmtree(self.folder)
            succeeds(root, *removal)
        if is_ancestor(root, f"refs/heads/{self._branch}", self._clone.ref):
            succeeds(root, "branch", "--delete", "--force", self._branch)
        self._unfinished.unlink()

    def _intact(self) -> Path:
        """Without its `.git`, git would act on whatever repo lies above the folder."""
        if not (self.folder / ".git").is_file():
            remedy = "Save what you need, and delete it."
            raise BatchError(f"{self.folder} is no longer a worktree of this repo.", remedy)
        return self.folder

    def _changed_repos(self, tip: str) -> list[str]:
        """A submodule's own commits and edits are in no commit of the batch, and would go with the worktree."""
        rows = entries(self.folder, "ls-files", "--stage")
        links = (row.partition("\t")[2] for row in rows if row.startswith(_GITLINK))
        paths = [f":(literal){path}" for path in links if (self.folder / path / ".git").exists()]
        return paths and entries(self.folder, "diff", "--name-only", "--ignore-submodules=none", tip, "--", *paths)

    def _bring_in(self, commit: str) -> None:
        if is_ancestor(self.folder, commit, "HEAD"):
            return
        message = f"Merge {self._clone.branch}"
        try:
            git(self.folder, "merge", "--quiet", "--ff", "--no-verify", "--message", message, commit)
        except BatchError:
            try:
                self._refuse_conflicts()
            finally:
                succeeds(self.folder, "merge", "--abort")
            raise

    def _refuse_conflicts(self) -> None:
        if names := entries(self.folder, "diff", "--name-only", "--diff-filter=U"):
            raise ConflictError(names, self._clone.branch)
