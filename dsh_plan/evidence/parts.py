"""Parents and their parts, as people write them where they do not use GitHub's sub-issues."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from dsh_plan.evidence.layout import Line
from dsh_plan.evidence.prose.labels import direction_of
from dsh_plan.model import Ref
from dsh_plan.text.references import REFERENCE, RepoNames

MOST_PARTS = 500

_THING = r"(?:issue|ticket|task|story|work|feature|bug|sub-?epic|epic)"
_EPIC = r"(?:epic|umbrella|tracker|(?:tracking|umbrella|meta|epic)[ -](?:issue|ticket)|エピック)"
_PARENT = (
    rf"(?:parent(?:[ /-]+(?:{_THING}|{_EPIC}|prd|spec|plan|rfc)){{0,2}}"
    r"|親 ?(?:issue|イシュー|タスク|チケット)?|父 ?(?:issue|任务)?)"
)
_PART_OF = (
    r"(?:(?:part|(?:part|phase|step|slice) \d+(?:/\d+)?|child(?: issue| task)?|sub-?(?:task|issue|ticket|epic))[ -]of"
    r"|sub-?(?:task|issue|ticket|epic) for|belongs to)"
)
_SENTENCE = r"(?:^\W*|[.!;|·] |[(\[]|context: |[-–—] )"
_NAMED = rf"(?:the |(?:the )?(?:{_PARENT}|{_EPIC}|issue|prd):? ?|(?:[\w'-]+ ){{1,6}}{_EPIC} ?)?[(\[]?$"
# The words before a reference that make it the parent, the surest first.
_BEFORE_PARENT = (
    re.compile(rf"{_SENTENCE}{_PARENT}(?: is| ?[:=→–—-])? ?(?:[^#:()]{{1,60}} \(|{_NAMED})$"),
    re.compile(rf"(?:{_SENTENCE}|\d, (?:and )?)(?:this (?:{_THING} )?(?:is )?)?(?:an? )?{_PART_OF}:? {_NAMED}"),
    re.compile(rf"{_SENTENCE}{_EPIC} ?: ?(?:[^#:()]{{1,60}} \()?$|^tracked (?:by|in):? $"),
)
_AFTER_PARENT = re.compile(
    rf" ?(?:[(–—-] ?(?:the |our )?(?:{_PARENT}|{_EPIC})\)?\.?$|の(?:一部|サブタスク|子)|的(?:一部分|子任务))"
)
_PARENT_HEADING = re.compile(rf"{_PARENT}|{_EPIC}|part of")
_NO_PARENT = re.compile(r"\b(?:none|n/a|no|not|see|related)\b")
# "Part of #3 is wrong" says nothing of this issue.
_OWN_VERB = re.compile(r"'s| (?:is|are|was|were|has|had|will|can|should|must|needs|seems|got|does|did)\b|\?")

# Under these headings, any entry that is an issue is a part. Under the second kind, it needs a checkbox.
_PARTS_HEADING = re.compile(
    r"(?:\w+ )?(?:sub[ -]?(?:tasks?|issues?|tickets?|bugs?|epics?)|child(?:ren| issues?| tasks?| tickets?))"
    r"|子 ?(?:issues?|タスク|イシュー|任务)|サブ ?(?:issues?|タスク|イシュー)"
)
_TASKS_HEADING = re.compile(r"\b(?:tasks?|task ?list|issues|stories|work items|parts|phase|breakdown)\b|タスク|任务")
_OTHER_HEADING = re.compile(
    r"\b(?:relate[sd]|references?|see also|similar|duplicates?|out of scope|non-?goals?|not|follow[ -]?ups?|"
    r"future|later|optional|stretch|nice to have|acceptance|criteria|definition of done|parent|"
    r"background|resources|links|"
    r"supersede\w*|replaces|closes|fixes$|depend(?!ency order)\w+|block\w+|prereq\w+|wait\w*|unblocks?|enables)\b"
    r"|関連|参考|対象外|受け?入れ?|完了条件|相关|验收"
)
_BEFORE_LEADING = re.compile(rf"\W*(?:(?:{_THING}|(?:phase|step|part|task|story) [\w.]+|[a-z]{{0,3}}-?[\d.]+)\b\W*)?")
_ONLY_REFS = re.compile(r"(?:[ ,&+]|and|#\d+\b)*")
_RELATES = re.compile(
    r"\b(?:see|cf|like|in|of|on|to|by|for|from|with|after|before|until|once|than|and|or|per|needs?|requires?|"
    r"fix(?:es)?|closes?|merge|review|revert|check|read|blocks?|related|refs?|parent|pr|"
    r"step|case|test|option|item|no)\W*$"
)
_SET_ASIDE = re.compile(
    r"[(\[–—-] ?(?:optional|stretch(?: goal)?|related|out of scope|not required|non-?blocking)(?! ?\w)"
)


class Parts(NamedTuple):
    """The issues of a body's task lists. With `more_to_do`, it also has open items that are no issue."""

    unticked: tuple[Ref, ...] = ()
    ticked: tuple[Ref, ...] = ()
    more_to_do: bool = False


class _Entry(NamedTuple):
    refs: list[Ref]
    ticked: bool
    leads: bool
    has_words: bool


def named_parent(lines: Iterable[Line], names: RepoNames, number: int) -> Ref | None:
    """The issue that this one says it is a part of. Where it names several alike, it is a list of them."""
    found: dict[int, set[Ref]] = {}
    for line in lines:
        for before, ref, after in _references(line, names) if line.ticked is None and line.depth < 2 else ():
            rank = next((at for at, words in enumerate(_BEFORE_PARENT) if words.search(before[-120:])), None)
            if line.first and "#" not in before and _PARENT_HEADING.fullmatch(line.heading):
                rank = 0
            elif _AFTER_PARENT.match(after.lower()) and (not after.isascii() or not before.strip()):
                rank = len(_BEFORE_PARENT)
            denied = _NO_PARENT.search(before[-40:].rpartition(". ")[2]) or _OWN_VERB.match(after)
            if rank is not None and not denied and ref != Ref(number) and not _PARTS_HEADING.fullmatch(line.heading):
                found.setdefault(rank, set()).add(ref)
    surest = found[min(found)] if found else set()
    return surest.pop() if len(surest) == 1 else None


def listed_parts(lines: Iterable[Line], names: RepoNames, number: int, is_umbrella: bool) -> Parts:
    parts: dict[Ref, bool] = {}
    more_to_do = False
    for headings, section in groupby(lines, key=lambda line: line.headings):
        heading = headings[-1] if headings else ""
        is_sure = any(map(_PARTS_HEADING.fullmatch, headings))
        items = [line for line in section if line.ticked is not None or (is_sure and line.depth == 1)]
        read = [(line, _entry(line, names)) for line in items]
        more_to_do |= any(line.ticked is False and not entry for line, entry in read)
        entries = [entry for _, entry in read if entry]
        is_other = direction_of(heading) or any(map(_OTHER_HEADING.search, headings[-2:]))
        if not entries or (is_other and not _PARTS_HEADING.fullmatch(heading)):
            continue
        if is_sure or is_umbrella or _are_parts(entries, len(items), heading):
            parts |= {ref: entry.ticked for entry in entries for ref in entry.refs if ref != Ref(number)}
    kept = list(parts)[:MOST_PARTS]
    unticked, ticked = (tuple(ref for ref in kept if parts[ref] is state) for state in (False, True))
    return Parts(unticked, ticked, more_to_do and bool(kept))


def _are_parts(entries: list[_Entry], items: int, heading: str) -> bool:
    """Numbered criteria are none, and nor is the odd link in an issue's own checklist."""
    if all(entry.refs == [Ref(at)] and entry.leads and entry.has_words for at, entry in enumerate(entries, 1)):
        return bool(re.search(r"\b(?:issues|stories)\b", heading))
    leading = sum(entry.leads for entry in entries)
    if _TASKS_HEADING.search(heading) and leading:
        return True
    return leading > 1 or (2 * len(entries) >= items and (leading > 0 or len(entries) > 1))


def _entry(line: Line, names: RepoNames) -> _Entry | None:
    """The issue that an item stands for, which opens or ends it."""
    found = [] if _SET_ASIDE.search(line.text.lower()) else list(_references(line, names))
    for before, ref, after in found[:1]:
        if _BEFORE_LEADING.fullmatch(before) and not _OWN_VERB.match(after):
            refs = [one for _, one, _ in found] if _ONLY_REFS.fullmatch(after) else [ref]
            return _Entry(refs, bool(line.ticked), True, any(map(str.isalpha, after)))
        ends = len(found) == 1 and not after.strip(" .)]")
        if ends and not _RELATES.search(before[-20:]):
            return _Entry([ref], bool(line.ticked), False, True)
    return None


def _references(line: Line, names: RepoNames) -> Iterator[tuple[str, Ref, str]]:
    """A line's first few references outside code, each with the words before it, in lower case, and after it."""
    text = re.sub("`[^`]*`", "code", line.text) if "`" in line.text else line.text
    for _, reference in zip(range(8), REFERENCE.finditer(text), strict=False):
        if ref := names.resolve(reference):
            yield text[: reference.start()].lower(), ref, text[reference.end() :]
