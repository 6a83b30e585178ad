"""All that the planner's questions show a model of an issue."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from dsh_plan.backlog import Author, Issue
from dsh_plan.model import Json
from dsh_plan.planner.trust import same_person
from dsh_plan.text.markdown import inline_spans, leaves
from dsh_plan.text.references import REFERENCE, RepoNames
from dsh_plan.text.untrusted import one_line, without_hidden

# Raise it with any change to what is shown. The stored digests are then made again.
STATE_VERSION = 2

# `brief` is for a pair. `vouched` holds no word of a stranger's.
View = Literal["full", "brief", "vouched"]

_NOTE = "Later posts overrule earlier ones."
_COMMENT_CHARACTERS, _MOST_COMMENTS = 800, 20
# The most characters of a thread; and of its body, where the whole does not fit.
_LIMITS = {"full": (4000, 1500), "vouched": (4000, 1500), "brief": (400, 300)}
_MOST_NAMES, _LONGEST_NAME = 30, 300
_TAG = re.compile(r"<(/?)(details|pre)(?:\s[^<>]{0,200})?>", re.IGNORECASE)
_PLACEHOLDERS = {"details": "[details]", "pre": "[code]"}


class _Post(NamedTuple):
    date: str
    author: str
    text: str
    trusted: bool


class Thread:
    """An issue with its body and comments. A stranger's comments count only on an issue that they opened."""

    def __init__(self, issue: Issue, trusts: Callable[[Author], bool]) -> None:
        self._issue, self._body = issue, prose(issue.body)
        # GitHub hides a block, so a stranger's is left out.
        self._reading = issue.reading if trusts(issue.author) else None
        self._posts = [
            _Post(one.created_at[:10], one.author.login or "ghost", text, trusts(one.author))
            for one in sorted(issue.comments, key=lambda one: (one.created_at, one.id))
            if not one.author.bot and (trusts(one.author) or same_person(one.author, issue.author))
            if (text := prose(one.body))
        ]

    @property
    def trusted_comments(self) -> int:
        return sum(post.trusted for post in self._posts)

    def mentions(self, names: RepoNames) -> list[int]:
        texts = (self._issue.title, self._body, *(post.text for post in self._posts))
        refs = (names.resolve(reference) for text in texts for reference in REFERENCE.finditer(text))
        return sorted({ref.number for ref in refs if ref and not ref.repo} - {self._issue.number})

    def state(self, view: View) -> Json:
        issue, reading = self._issue, self._reading
        if view == "vouched":
            return {
                "number": issue.number,
                "thread": _trimmed("", [post for post in self._posts if post.trusted], view),
            }
        lists = {
            "labels": sorted(issue.labels),
            "areas": reading.block.areas if reading and reading.block else (),
            "files": reading.files if reading else (),
        }
        return {
            "number": issue.number,
            "title": one_line(issue.title)[:_LONGEST_NAME],
            **{key: [name[:_LONGEST_NAME] for name in names[:_MOST_NAMES]] for key, names in lists.items() if names},
            "thread": _trimmed(self._body, self._posts, view),
        }


def prose(markdown: str) -> str:
    """A text without its code blocks, folded details and all that GitHub hides."""
    text, parts, position = without_hidden(markdown), [], 0
    for leaf in leaves(text):
        if leaf.kind in ("fence", "indented"):
            parts += [text[position : leaf.start], "[code]"]
            position = leaf.end
    return _without_folded("".join(parts) + text[position:]).strip()


def _without_folded(text: str) -> str:
    """A tag that is never closed hides all that follows, as it does on GitHub."""
    tags = list(_TAG.finditer(text))
    spans = (span for leaf in leaves(text) if leaf.kind != "pre" for span in inline_spans(text, leaf.start, leaf.end))
    in_code = {at for _, start, end in spans for at in range(start, end)} if tags else set()
    parts, position, depth, open_tag = [], 0, 0, ""
    for tag in tags:
        name = tag[2].lower()
        if tag.start() in in_code:
            continue
        if not depth and not tag[1]:
            parts += [text[position : tag.start()], _PLACEHOLDERS[name]]
            depth, open_tag = 1, name
        elif depth and name == open_tag:
            depth, position = depth + (-1 if tag[1] else 1), tag.end()
    return "".join(parts) + ("" if depth else text[position:])


def _trimmed(body: str, posts: Sequence[_Post], view: View) -> Json:
    most, most_of_body = _LIMITS[view]
    comments = [
        {"date": post.date, "author": post.author, "text": post.text[:_COMMENT_CHARACTERS]}
        for post in posts[-_MOST_COMMENTS:]
    ]
    sizes = [sum(map(len, comment.values())) for comment in comments]
    if len(body) + sum(sizes) > most:
        body = body[:most_of_body]
    while len(body) + sum(sizes) > most:
        del comments[0], sizes[0]
    return {"body": body} | ({"comments": comments, "note": _NOTE} if comments else {})
