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
from dsh_plan.evidence.forms import in_form, in_title, may_be_form
from dsh_plan.evidence.labels import kinds_of, title_prefixes
from dsh_plan.evidence.layout import Line, lines_of
from dsh_plan.evidence.parts import Parts, listed_parts, named_parent
from dsh_plan.evidence.prose import may_name_issue, may_state_waiting, read_statements
from dsh_plan.evidence.pulls import read_pull
from dsh_plan.evidence.substance import is_concrete, says_something
from dsh_plan.model import Ref
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.references import RepoNames, named_numbers
from dsh_plan.text.untrusted import without_hidden
from dsh_plan.text.visible import plain_spaces, spoken

_MOST_MENTIONS = 100
_MAX_TITLE = 256
_FAULT = re.compile(r"regress|crash|fail|broke|\bbug\b|error", re.IGNORECASE)
_TITLE_TAG = re.compile(r" ?[\[【]([^\[\]【】]*)[\]】] ?")
# Renovate may run under a person's login, and its dashboard may have any title.
_DASHBOARD = re.compile(r"\s*This issue (?:lists|provides visibility into|contains a list of) Renovate updates")
# Such a link may lead to another repo, so its address counts and its text does not.
_LINKED_NUMBER = re.compile(r"\[#[0-9]{1,9}\]\((https?://[^\s()\[\]]{1,300})\)")


def read_comment(body: str, names: RepoNames, number: int) -> Reading:
    text = unix_lines(body)
    return replace(_references(text, names, number), says_something=says_something(text))


def _references(text: str, names: RepoNames, number: int) -> Reading:
    mentions = [other for other in named_numbers(_prose(text), names) if other != number]
    return Reading(tuple(read_statements(text, names, number)), mentions=tuple(mentions[:_MOST_MENTIONS]))


def _prose(text: str) -> str:
    """What a reader sees of the author's own words, or nothing if they name no issue."""
    if not may_name_issue(text):
        return ""
    visible = "\n".join(line for _, lines in spoken(plain_spaces(without_hidden(text))) for line in lines)
    return _LINKED_NUMBER.sub(r"\1 ", visible.replace("*", ""))


def read_body(body: str, names: RepoNames, number: int, is_pull_request: bool, title: str = "") -> Reading:
    text = unix_lines(body)
    if is_pull_request:
        reading = _references(text, names, number)
        pull = read_pull(_prose(title[:_MAX_TITLE]), _prose(text), names, number)
        return replace(pull, statements=reading.statements, mentions=pull.mentions[:_MOST_MENTIONS])
    found = read_block(text)
    # The keys of a block are no reason to read the prose around it.
    start, end = found.typed.located.span if found.block and found.typed else (0, 0)
    bare = text[:start] + text[end:]
    reading = _references(text, names, number) if may_state_waiting(bare) else Reading()
    reading = replace(reading, says_something=says_something(text), is_concrete=is_concrete(text))
    reading = _with_facts(reading, title, text, bare, names, number)
    statements = reading.statements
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


def _with_facts(reading: Reading, title: str, text: str, bare: str, names: RepoNames, number: int) -> Reading:
    """Add what an issue's title and the layout of its body say. `bare` is the body without its block."""
    title = " ".join(plain_spaces(title[:_MAX_TITLE]).split())
    prefixes = title_prefixes(title)
    may_name, may_state = may_name_issue(title) or may_name_issue(text), may_be_form(bare)
    lines = lines_of(text) if may_name or may_state else []
    parent = named_parent((one for one in (Line(title), *lines) if may_name_issue(one.text)), names, number)
    parts = listed_parts(lines, names, number, "umbrella" in kinds_of(None, (), prefixes)) if may_name else Parts()
    statements = (*_in_title(title, names, number), *reading.statements)
    return replace(
        reading,
        # A link to the parent is often filed under "Dependencies".
        statements=tuple(one for one in statements if (one.kind, one.ref) != ("waits", parent)),
        stated=(*in_title(title), *(in_form(lines) if may_state else ())),
        is_dashboard=bool(_DASHBOARD.match(text)),
        parent=parent.number if parent and not parent.repo else None,
        parts=parts.unticked,
        ticked=parts.ticked,
        more_to_do=parts.more_to_do,
        prefixes=prefixes,
    )


def _in_title(title: str, names: RepoNames, number: int) -> list[Statement]:
    """A tag in brackets is read as a sentence of its own. In the title of a fault, "after #4" tells when it began."""
    words = _TITLE_TAG.sub(r". \1. ", re.sub("(?i)after", "since", title) if _FAULT.search(title) else title)
    statements = read_statements(words.lstrip(". "), names, number) if "#" in title else []
    return [replace(one, quote=title) for one in statements if one.kind in ("waits", "blocks")]


def read_issue(issue: Issue, names: RepoNames) -> Issue:
    """The issue with a reading for its body and for each comment."""
    comments = tuple(
        comment if comment.reading else replace(comment, reading=read_comment(comment.body, names, issue.number))
        for comment in issue.comments
    )
    reading = issue.reading or read_body(issue.body, names, issue.number, issue.is_pull_request, issue.title)
    return replace(issue, labels=tuple(issue.labels), reading=reading, comments=comments)
