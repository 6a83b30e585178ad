"""Read a body or a comment once, and keep all that the planner needs from it."""

from __future__ import annotations

import re
from dataclasses import replace

from dsh_plan.backlog import Issue, Reading, Statement
from dsh_plan.block import read_block
from dsh_plan.block.normal import normal_path
from dsh_plan.block.placing import salvaged
from dsh_plan.block.validate import is_path
from dsh_plan.evidence.files import named_files
from dsh_plan.evidence.prose import read_statements
from dsh_plan.evidence.substance import is_concrete, says_something
from dsh_plan.model import Ref
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.references import RepoNames, closed_by, named_numbers
from dsh_plan.text.untrusted import without_hidden
from dsh_plan.text.visible import plain_spaces, spoken

_MOST_MENTIONS = 100
_MAY_NAME = re.compile(r"(?:#|/(?:issues|pulls?)/|gh-|(?:issue|pr|request)\s)[1-9]", re.IGNORECASE)


def read_comment(body: str, names: RepoNames, number: int) -> Reading:
    text = unix_lines(body)
    return replace(_references(text, names, number), says_something=says_something(text))


def _references(text: str, names: RepoNames, number: int) -> Reading:
    mentions = [other for other in named_numbers(_prose(text), names) if other != number]
    return Reading(tuple(read_statements(text, names, number)), mentions=tuple(mentions[:_MOST_MENTIONS]))


def _prose(text: str) -> str:
    """What a reader sees of the author's own words, or nothing if they name no issue."""
    if not _MAY_NAME.search(plain_spaces(text)):
        return ""
    return "\n".join(line for _, lines in spoken(plain_spaces(without_hidden(text))) for line in lines).replace("*", "")


def read_body(body: str, names: RepoNames, number: int, is_pull_request: bool) -> Reading:
    text = unix_lines(body)
    reading = _references(text, names, number)
    statements = reading.statements
    if is_pull_request:
        return replace(reading, closes=tuple(closed_by(_prose(text), names)))
    reading, found = replace(reading, is_concrete=is_concrete(text)), read_block(text)
    if found.block:
        return replace(reading, block=found.block, files=found.block.files)
    if found.errors:
        # A typo in another key must not release the issue.
        numbers = salvaged(text).get("dependsOn", ())
        statements += tuple(Statement("waits", Ref(other), f"dependsOn: [{other}]") for other in numbers)
    most = schema("block")["properties"]["files"]["maxItems"]
    paths = list(dict.fromkeys(map(normal_path, named_files(text))))[:most]
    error = f"line {found.errors[0].line}: {found.errors[0].message}" if found.errors else None
    return replace(reading, statements=statements, block_error=error, files=tuple(filter(is_path, paths)))


def read_issue(issue: Issue, names: RepoNames) -> Issue:
    """The issue with a reading for its body and for each comment."""
    comments = tuple(
        comment if comment.reading else replace(comment, reading=read_comment(comment.body, names, issue.number))
        for comment in issue.comments
    )
    reading = issue.reading or read_body(issue.body, names, issue.number, issue.is_pull_request)
    return replace(issue, reading=reading, comments=comments)
