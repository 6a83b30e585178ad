"""The library's remedies name commands and flags. An agent has tools and arguments."""

from __future__ import annotations

import re

_WORDINGS = (
    (r"To start it anyway, add --force\.", "Only the user can start it anyway, with `dsh-plan start --force`."),
    (
        r"`dsh-plan depend (\d+) --on (\d+) --remove`",
        r'issue_plan_update with action "undepend", issue \1 and dependsOn [\2]',
    ),
    (r"`dsh-plan (done|stop|clear) ([\w-]+)`", r'issue_plan_update with action "\1" and issue "\2"'),
    (r"`dsh-plan (done|stop)`", r'action "\1"'),
    (r"`dsh-plan why (\d+)`", r"issue_plan_read with issues [\1]"),
    (r"`dsh-plan (?:next|plan)`", "issue_plan_read"),
    (r"`dsh-plan sync`", "issue_plan_read with refresh: true"),
    (r"leave out --worktree", "leave out worktree"),
    (r"(?<= )--worktree\b", "worktree: true"),
    (r"(?<= )--no-branch\b", "noBranch: true"),
    (r"Run it in one,", "Give a cwd in one,"),
    (r"name the repo with -R OWNER/REPO", 'give cwd, a folder in the clone, or repo, as "OWNER/REPO"'),
    (r"add -R ([\w.-]+/[\w.-]*[\w-])", r'give repo "\1"'),
    (r"^-R ", "repo "),
)


def for_agents(message: str) -> str:
    for pattern, wording in _WORDINGS:
        message = re.sub(pattern, wording, message)
    return message
