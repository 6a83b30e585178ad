"""Make sections of what has no heading: list items, and the text under a line in bold."""

from __future__ import annotations

import re
import textwrap

from dsh_plan.batch.headings import MAX_SECTIONS, plain, role_of, split_number
from dsh_plan.batch.sections import Section, check_count, joined, trimmed
from dsh_plan.batch.templates import marks_of, wish_in
from dsh_plan.text.markdown import leaves

_MARKER = re.compile(r"\s*(?:[-*+]|(\d{1,9})[.)])\s+(?:\[(?P<mark>[ xX])\]\s+)?")
# Kiro stars an optional task, and has a dash or a tilde in the box of one that is under way.
_TASK = re.compile(
    r"\s*[-*+]\s+\[(?P<box>[ xX~-])\]\\?\*?\s+(?P<bold>\*\*)?"
    r"(?:(?P<number>\d{1,3}(?=\.\s)|\d{1,3}(?:\.\d{1,3})+)\.?|(?P<id>T\d{2,4}[a-z]?)(?P<end>\*\*)?[.:]?)\s+"
    r"(?:\[(?:P|US\d+)\]\s*)*"
)
_BOX = re.compile(r"\[(?P<mark>[ xX~-])\](?P<optional>\\?\*)?\s")
_STRUCK = re.compile(r"~~[^~]+~~(?: \(.*\))?")
_LEAD = re.compile(
    r"\*\*(?P<bold>[^*]{1,80})\*\*[\s:：.–—-]*|(?P<label>[^:：`.。(（]{1,60}?)(?::\s|:$|：|\s[–—-]\s)\s*"
)
_BOLD_LINE = re.compile(r"(?:\d{1,3}\. )?\*\*([^*]{1,100})\*\*[:：]?(?: \([^()]*\))?")
_FIELD = re.compile(r"(?i)user story|description|priority|dependencies|depends on|what it does|why|how it works")
_SENTENCE_END = re.compile(r"\.\s|\.$|。|\s*[(（](?i:depends on|依存|依赖)")
_LONGEST_TITLE = 100


def has_tasks(text: str) -> bool:
    """Whether a checklist has numbers, as in "- [ ] 1. Save", or IDs, as in "- [ ] T001 Save"."""
    return bool(task_numbers(text)) and any(is_item and _TASK.match(piece) for piece, is_item in _pieces(text))


def task_numbers(text: str) -> list[str]:
    return [task["number"] or task["id"] for line in text.split("\n") if (task := _TASK.match(line))]


def is_done(section: Section) -> bool:
    """Whether its title is struck out; or its boxes are all ticked, and they stand for all its work."""
    if _STRUCK.fullmatch(section.title):
        return True
    text = section.text()
    if not section.is_ticked and "[x]" not in text.lower():
        return False
    items = [(leaf, _BOX.match(text, leaf.start)) for leaf in leaves(text) if leaf.opens_item and not leaf.quoted]
    boxes = [box for _, box in items if box]
    if any(box["mark"] not in "xX" and not box["optional"] for box in boxes):
        return False
    if section.is_ticked is not None:
        return section.is_ticked
    is_all = all(box or leaf.list_depth > 1 for leaf, box in items) and all(map(is_done, section.children))
    return any(box["mark"] in "xX" for box in boxes) and (is_all or has_tasks(text))


def cut_items(section: Section, name: str, earlier: int = 0) -> list[Section]:
    """Move the top-level list items of its own text into subsections. `earlier` counts those made before."""
    pieces = _pieces(section.own)
    check_count(earlier + sum(is_item for _, is_item in pieces), MAX_SECTIONS, "top-level list items", name)
    items: list[Section] = []
    for item in (_item(piece) for piece, is_item in pieces if is_item):
        # Kiro does not always indent task 2.1 under task 2.
        if items and item.number.startswith(f"{items[-1].number}."):
            items[-1].own, items[-1].body = f"{items[-1].own}\n{item.own}", f"{items[-1].body}\n{item.own}"
            items[-1].is_ticked = items[-1].is_ticked and item.is_ticked
        else:
            items.append(item)
    rest = trimmed(joined([piece for piece, is_item in pieces if not is_item]))
    aside = {one for one in items if role_of(one.title) == "constraint" and not marks_of(one.heading).numbers}
    section.own = joined([rest, *(one.own for one in items if one in aside)])
    section.children[:0] = items = [one for one in items if one not in aside]
    return items


def cut_groups(section: Section) -> list[Section]:
    """Move into subsections what stands under lines in bold, if its own text has several."""
    text, cuts = section.own, list[tuple[int, int, str]]()
    for leaf in leaves(text):
        start, end = leaf.lines[0] if leaf.lines else (0, 0)
        bold = leaf.kind == "paragraph" and not leaf.nesting and _BOLD_LINE.fullmatch(text[start:end].strip())
        if bold and role_of(title := plain(bold[1]).rstrip(":：")) != "constraint" and not _FIELD.fullmatch(title):
            cuts.append((start, end, title))
    if len(cuts) < 2:
        return []
    ends = [start for start, _, _ in cuts[1:]] + [len(text)]
    groups = []
    for (_, start, heading), end in zip(cuts, ends, strict=True):
        number, title = split_number(heading)
        groups.append(Section(title, number, section.level + 1, trimmed(text[start:end]), heading=heading))
    section.own, section.children[:0] = trimmed(text[: cuts[0][0]]), groups
    return groups


def has_items(text: str, titled: bool = False) -> bool:
    """Whether there are several list items; or several that start with a title in bold."""
    items = [_MARKER.sub("", piece, count=1) for piece, is_item in _pieces(text) if is_item]
    leads = [lead["bold"] for one in items if (lead := _LEAD.match(one)) and lead["bold"]]
    return len([one for one in leads if marks_of(one).title] if titled else items) > 1


def shortened(title: str) -> str:
    if len(title) <= _LONGEST_TITLE:
        return title
    return textwrap.shorten(title, _LONGEST_TITLE, placeholder="") or title[:_LONGEST_TITLE]


def _pieces(text: str) -> list[tuple[str, bool]]:
    """The text, cut at each top-level list item; and whether the piece is one."""
    cuts = [
        (text.rfind("\n", 0, leaf.start) + 1, bool(leaf.list_depth))
        for leaf in leaves(text)
        if not leaf.list_depth or (leaf.list_depth == 1 and leaf.opens_item and not leaf.quoted)
    ]
    ends = [start for start, _ in cuts[1:]] + [len(text)]
    return [(text[start:end].rstrip(), is_item) for (start, is_item), end in zip(cuts, ends, strict=False)]


def _item(text: str) -> Section:
    if task := _TASK.match(text):
        return _task(task, text[task.end() :])
    marker = _MARKER.match(text)
    first, _, rest = text[marker.end() if marker else 0 :].partition("\n")
    lead = _LEAD.match(first)
    title = shortened(plain(lead["bold"] or lead["label"] if lead else _SENTENCE_END.split(first)[0]).rstrip(":：. "))
    rest = textwrap.dedent(rest)
    own = f"- {first}\n{textwrap.indent(rest, '  ')}".rstrip()
    body = f"{first[lead.end() :]}\n{rest}" if lead else rest if plain(first).rstrip(".。") == title else own
    heading = (not lead and wish_in(first)) or title
    number, is_ticked = (marker and marker[1]) or "", bool(marker and marker["mark"] in ("x", "X"))
    return Section(title or "Untitled", number, own=own, body=body, heading=heading, is_ticked=is_ticked)


def _task(task: re.Match[str], text: str) -> Section:
    """Its number is left out of its text, so that renumbering revises no plan."""
    first, _, rest = ("**" * bool(task["bold"] and not task["end"]) + text).partition("\n")
    title, rest = shortened(plain(_SENTENCE_END.split(first)[0]).rstrip(":：. ")), textwrap.dedent(rest)
    number, is_ticked = task["number"] or task["id"], task["box"] in "xX"
    own = f"- {'[x] ' * is_ticked}{first}\n{textwrap.indent(rest, '  ')}".rstrip()
    heading = f"{task['id'] or 'Task ' + task['number']}: {title}"
    return Section(title or "Untitled", number, own=own, body=rest, heading=heading, is_ticked=is_ticked)


def sentence_of(text: str) -> str:
    """What the first line says after a leading ID."""
    first = marks_of(_MARKER.sub("", text.partition("\n")[0], count=1)).title
    return _SENTENCE_END.split(first)[0]
