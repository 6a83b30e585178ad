"""Search the stored issues for a text, or for the like of one of them."""

from __future__ import annotations

from dsh_plan.backlog import Issue, Match
from dsh_plan.errors import ArgumentError
from dsh_plan.similar.search import IssueSearch
from dsh_plan.store.backlog import read_bodies
from dsh_plan.text.names import issue_number
from dsh_plan.workspace.changing import require_open
from dsh_plan.workspace.context import Context, operation
from dsh_plan.workspace.repo import Workspace


@operation
def search_issues(workspace: Workspace, text: str, limit: int) -> tuple[Issue | None, list[Match]]:
    """The open issue or pull request that the text names, if it does; and the matches, which leave that one out."""
    search, issue = IssueSearch(workspace.store), _named(workspace.context, text)
    if issue:
        matches = search.similar(issue.title, issue.body, limit=limit, exclude={issue.number})
    else:
        matches = search.search(text, limit=limit)
    if search.fault:
        raise search.fault
    return issue, matches


def _named(context: Context, text: str) -> Issue | None:
    try:
        number = issue_number(text, context.names)
    except ArgumentError:
        return None
    with context.database.reading():
        found = read_bodies(context.database, [number])
    # A bare number may as well be a word, such as 404.
    if not text.strip().isdecimal():
        require_open(context, [number], found)
    return found.get(number)
