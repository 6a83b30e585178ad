"""What other people have claimed with a branch, and how to tell them of a claim. Nothing is written to GitHub."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from dsh_plan.github.locate import remotes_of
from dsh_plan.gitrepo import pushed
from dsh_plan.gitrepo.pushed import PushedBranch
from dsh_plan.plan.records import PlannedIssue, PlanWarning
from dsh_plan.workspace.context import Context

FETCH_SECONDS = 10


def live_branches(context: Context, numbers: Container[int]) -> Iterator[PushedBranch]:
    """The unmerged branches on the repo's remotes that hold any of these issues, as last fetched."""
    found = [one for one in pushed.pushed_branches(context.refs) if any(n in numbers for n in one.issues)]
    remotes = remotes_of(context.repo, context.folder) if found else []
    return (one for one in found if one.remote in remotes and not pushed.is_merged(context.folder, one, context.refs))


def claimed_by_others(context: Context, numbers: Container[int]) -> dict[int, str]:
    """By issue, the remote branch that claims it."""
    theirs = (one for one in live_branches(context, numbers) if not pushed.is_own(context.folder, one))
    return {number: one.name for one in theirs for number in one.issues}


def fetch_claims(context: Context, root: Path, remotes: list[str]) -> list[PlanWarning]:
    """Fetch the packages' branches from the repo's remote, and those that a new branch may have to catch up with."""
    from dsh_plan.gitrepo.branches import upstreams_of_base

    wanted = {remote: [f"{pushed.PREFIX}wp-*"] for remote in remotes[:1]}
    for remote, branch in upstreams_of_base(root, remotes):
        # As a pattern, since git fetches nothing at all if a branch that it is asked for by name has gone.
        wanted.setdefault(remote, []).append(f"{branch}*")
    warnings = []
    for remote, branches in wanted.items():
        if cause := pushed.fetch_branches(root, remote, branches, context.patience(FETCH_SECONDS)):
            message = f"{remote} could not be fetched ({cause}), so its newest branches and commits are not known."
            warnings.append(PlanWarning("unfetched-remote", message))
    return warnings


def assign_command(context: Context, issues: Iterable[PlannedIssue]) -> str | None:
    """None if they are all assigned to the user already."""
    viewer, repo = (context.state.sync.viewer or "").lower(), context.repo
    numbers = [str(issue.number) for issue in issues if viewer not in map(str.lower, issue.assignees)]
    return f"gh issue edit {' '.join(numbers)} --add-assignee @me -R {repo.host}/{repo.slug}" if numbers else None
