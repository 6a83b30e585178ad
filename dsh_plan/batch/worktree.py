"""One module's worktree, from its making to its merge. It is removed only once the batch has all its work."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from dsh_plan.batch.clone import TRAILER, Clone, revision_of
from dsh_plan.batch.guard import wait_for_worker
from dsh_plan.batch.plan_file import ModulePlan
from dsh_plan.batch.processes import Processes
from dsh_plan.batch.records import BatchError
from dsh_plan.block import read_block
from dsh_plan.disk import real
from dsh_plan.gitrepo.git import Git
from dsh_plan.text.wording import listed

_GITLINK = "160000 "
# Ignored files that a tool makes again, and so are nobody's work.
_CACHE = re.compile(r"(?:^|/)(?:__pycache__|node_modules|\.?venv|\.\w*cache|\.DS_Store)(?:/|$)|\.pyc$")


class ConflictError(BatchError):
    def __init__(self, files: list[str], branch: str) -> None:
        remedy = f"In its worktree, merge {branch}, resolve the conflict and commit."
        super().__init__(f"It conflicts with {branch} in {listed(files, most=20)}.", remedy)
        self.files = files


class Worktree:
    """Whatever runs in the folder holds its lock, and writes to `log`."""

    def __init__(self, clone: Clone, plan: ModulePlan, processes: Processes) -> None:
        self._clone, self._plan, self._processes, slug = clone, plan, processes, plan.slug
        self.folder, self.log, self._lock = clone.worktree(slug), clone.log(slug), clone.private / f"{slug}.lock"
        # Git wants UTF-8, whatever the locale is.
        self._subject = os.fsdecode(plan.draft.title.encode(errors="replace"))
        self._branch, self._unfinished = f"batch-work/{clone.name}/{slug}", clone.private / f"{slug}.unfinished"
        self._git, self._hidden = clone.git.at(self.folder), list[str]()

    def open(self, base: str) -> bool:
        """Make it, or bring it up to `base`. True if it holds the work of an earlier run."""
        with wait_for_worker(self._lock):
            self.tidy()
        with self._clone.changing:
            is_listed = any(real(path) == real(self.folder) for path, _ in self._clone.git.worktrees())
            if not (is_listed and (self.folder / ".git").exists()) and not self._add(base, is_listed):
                return False
        if self.mark("verifying").exists():
            self._go_back("HEAD")
        self._refuse_conflicts()
        if not self._git.is_ancestor(base, "HEAD"):
            # What stands in the way here is the worker's to put right. If it does not, a later step reports it.
            with suppress(BatchError):
                self._commit_all(f"Keep the unfinished work on {self._plan.slug}")
            if not self._git.commit_of("MERGE_HEAD"):
                self._git.run("reset", "--quiet")
                with suppress(BatchError):
                    self._bring_in(base, "--message", f"Merge {self._clone.branch}")
        return True

    def tidy(self) -> None:
        """What a kill left half made, or half removed, holds nothing of a worker's."""
        with self._clone.changing:
            if self._unfinished.exists():
                self._remove()

    def mark(self, name: str) -> Path:
        """A file that lasts as long as the worktree, and is not in it."""
        return self._git_folder() / f"dsh-plan-{name}"

    def note(self, text: str) -> None:
        with suppress(OSError), self.log.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"[{text}]\n")

    def run(self, who: str, arguments: list[str]) -> None:
        """After a failure, the worker has its turn again."""
        if status := self._processes.run(arguments, self.folder, self.log, self._lock):
            # The command may have removed the worktree.
            with suppress(BatchError):
                if not self._processes.stopped:
                    self.mark("worked").unlink(missing_ok=True)
            raise BatchError(f"{who} exited with status {status}.")

    def commit(self) -> None:
        """Commit what the worker left, and find what git hides of it."""
        self._commit_all(self._subject)
        rows = self._git.entries("status", "--porcelain", "--ignored=matching", "--untracked-files=normal")
        ignored = (row[3:] for row in rows if row.startswith("!! ") and not _CACHE.search(row[3:]))
        self._hidden = [name for name in ignored if not (self.folder / name / "CACHEDIR.TAG").exists()]
        block = read_block(self._plan.draft.body).block
        named = [name for name in (block.files if block else ()) if (self.folder / name).is_file()]
        if named and (lost := self._git.entries("ls-files", "--others", "--", *(f":(literal){n}" for n in named))):
            cause = f"Git ignores {listed(lost, most=5)}, which the plan names."
            raise BatchError(cause, "In the worktree, add each with `git add --force`, or move it away.")

    def verify(self, arguments: list[str]) -> None:
        """What the command writes is no part of the work, however it ends."""
        work = self._git.run("rev-parse", "HEAD")
        self.mark("verifying").touch()
        try:
            self.run("The verify command", arguments)
        finally:
            self._go_back(work)

    def merge(self, verify: list[str] | None) -> str:
        """Returns a note, if one is due. The batch's branch moves in one step, with the record of the revision."""
        clone, git = self._clone, self._intact()
        tip, work = clone.tip(), git.run("rev-parse", "HEAD")
        self._bring_in(tip, "--squash")
        try:
            commit = self._commit_merge(tip, work)
            # Two modules that pass alone may fail together.
            if verify and not git.succeeds("diff", "--quiet", work, commit, "--"):
                self.verify(verify)
            if obstacles := clone.checkouts():
                raise BatchError(obstacles[0])
            clone.git.run("update-ref", "-m", f"batch: merge {self._plan.slug}", clone.ref, commit, tip)
        except BatchError:
            self._go_back(work)
            raise
        if unmerged := self._changed_repos(tip) + self._hidden:
            return f"its worktree is kept for the work in {listed(unmerged, most=5)}"
        with clone.changing, suppress(BatchError, OSError):
            self._unfinished.touch()
            self._remove()
        return "with no changes" if clone.git.succeeds("diff", "--quiet", tip, commit, "--") else ""

    def _commit_all(self, subject: str) -> None:
        git = self._intact()
        self._refuse_conflicts()
        if repos := [name for name in git.entries("ls-files", "--others", "--exclude-standard") if name[-1] == "/"]:
            cause = f"Git would leave out the files in {listed(repos, most=5)}, where there is another git repo."
            raise BatchError(cause, "In the worktree, remove that .git, or add the folder as a submodule.")
        git.run("add", "--all")
        if not git.succeeds("diff", "--cached", "--quiet") or git.commit_of("MERGE_HEAD"):
            self._with_hooks("commit", "--quiet", "--message", subject)

    def _commit_merge(self, tip: str, work: str) -> str:
        """Commit the index on top of `tip`, so that the hooks see the whole change, the worker's own commits too.

        The state in between is git's own for an unfinished merge, which the next run can commit after a kill.
        """
        if not self._git.is_ancestor(work, tip):
            (self._git_folder() / "MERGE_MODE").write_bytes(b"no-ff")
            (self._git_folder() / "MERGE_HEAD").write_bytes(f"{work}\n".encode())
        self._git.run("update-ref", "HEAD", tip, work)
        if (self._clone.hooks / "pre-merge-commit").exists():
            self._with_hooks("hook", "run", "--ignore-missing", "pre-merge-commit")
        message = f"Merge {self._subject}\n\n{TRAILER}: {revision_of(self._plan)}"
        self._with_hooks("commit", "--quiet", "--allow-empty", "--message", message)
        return self._git.run("rev-parse", "HEAD")

    def _with_hooks(self, *arguments: str) -> None:
        """Under the guard, since a hook may run for minutes."""
        self.run(f"`git {arguments[0]}`", self._command(*arguments))

    def _command(self, *arguments: str) -> list[str]:
        return ["git", "-c", f"core.hooksPath={self._clone.hooks}", *arguments]

    def _go_back(self, commit: str) -> None:
        """What is taken out can be had again: after a kill, some of it may be the user's."""
        git = self._intact()
        git.succeeds("add", "--all", "--ignore-errors")
        if changes := git.run("stash", "create"):
            self.note(f"Later changes were set aside. `git stash apply {changes}` brings them back.")
        git.run("reset", "--quiet", "--hard", "--no-recurse-submodules", commit)
        self.mark("verifying").unlink(missing_ok=True)

    def _git_folder(self) -> Path:
        return Path(self._intact().run("rev-parse", "--absolute-git-dir"))

    def _add(self, base: str, is_listed: bool) -> bool:
        """True if its branch has outlived an earlier folder."""
        git, folder = self._clone.git, str(self.folder)
        if os.path.lexists(folder):
            raise BatchError(f"{folder} is in the way of the worktree.", "Move it away.")
        if is_listed:
            git.run("worktree", "remove", "--force", folder)
        is_kept = git.has_branch(self._branch)
        self._unfinished.touch()
        try:
            git.add_worktree(self.folder, self._branch, None if is_kept else base)
        except BatchError:
            # A failing post-checkout hook leaves the folder. The next run would discard what the user did there.
            self._remove()
            raise
        self._unfinished.unlink()
        return is_kept

    def _remove(self) -> None:
        """The branch goes only if the batch has all its commits."""
        git, removal = self._clone.git, ("worktree", "remove", "--force", "--force", str(self.folder))
        if not git.succeeds(*removal) and self.folder.exists():
            shutil.rmtree(self.folder)
            git.succeeds(*removal)
        if git.is_ancestor(f"refs/heads/{self._branch}", self._clone.ref):
            git.succeeds("branch", "--delete", "--force", self._branch)
        self._unfinished.unlink()

    def _intact(self) -> Git:
        """Without its `.git`, git would act on whatever repo lies above the folder."""
        if not (self.folder / ".git").is_file():
            remedy = "Save what you need, and delete it."
            raise BatchError(f"{self.folder} is no longer a worktree of this repo.", remedy)
        return self._git

    def _changed_repos(self, tip: str) -> list[str]:
        """A submodule's own commits and edits are in no commit of the batch, and would go with the worktree."""
        rows = self._git.entries("ls-files", "--stage")
        links = (row.partition("\t")[2] for row in rows if row.startswith(_GITLINK))
        paths = [f":(literal){path}" for path in links if (self.folder / path / ".git").exists()]
        return paths and self._git.entries("diff", "--name-only", "--ignore-submodules=none", tip, "--", *paths)

    def _bring_in(self, commit: str, *flags: str) -> None:
        """Nothing may be staged. Git leaves other changes alone, or refuses to merge."""
        if self._git.is_ancestor(commit, "HEAD"):
            return
        merge = self._command("merge", "--ff", "--no-autostash", *flags, commit)
        if status := self._processes.run(merge, self.folder, self.log, self._lock):
            try:
                self._refuse_conflicts()
            finally:
                self._git.succeeds("reset", "--merge")
            raise BatchError(f"`git merge` exited with status {status}.")

    def _refuse_conflicts(self) -> None:
        if names := self._git.entries("diff", "--name-only", "--diff-filter=U"):
            raise ConflictError(names, self._clone.branch)
