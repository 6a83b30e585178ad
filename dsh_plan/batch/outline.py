"""Which sections of a requirements text are modules, and which are constraints."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dsh_plan.batch.headings import MAX_SECTIONS, names_a_document, plain, role_of, slug_of, split_number
from dsh_plan.batch.sections import Section, check_count, cleaned, joined, tree_of, trimmed
from dsh_plan.batch.statements import named_paths, stated_needs
from dsh_plan.text.markdown import leaves
from dsh_plan.text.wording import quoted

_MARKER = re.compile(r"\s*(?:[-*+]|(\d{1,9})[.)])\s+(?:\[[ xX]\]\s+)?")
_LEAD = re.compile(
    r"\*\*(?P<bold>[^*]{1,80})\*\*[\s:：.–—-]*|(?P<label>[^:：`.。(（]{1,60}?)(?::\s|:$|：|\s[–—-]\s)\s*"
)
_SENTENCE_END = re.compile(r"\.\s|\.$|。|\s*[(（](?i:depends on|依存|依赖)")
_CONTENTS_ENTRY = re.compile(r"\]\(#|(?i:^\W*toc\W*$)")
_HISTORY_ENTRY = re.compile(r"\||\b(?:19|20)\d\d(?!\d)|\d\.\d|(?i:\b(?:v|rev|version) ?\d)|\d版|初版")
_LONGEST_TITLE = 100


@dataclass(frozen=True, slots=True)
class SourceOutline:
    """`text` is the source without its comments."""

    text: str
    modules: list[Section]
    constraints: list[Section]


def read_outline(source: str, name: str, planned: Collection[str], warnings: list[str]) -> SourceOutline:
    """`planned` are the keys of the modules planned so far: they stay modules when all their siblings have left."""
    text = cleaned(source, name)
    root = tree_of(text, name)
    doubtful = _mark_indexes(root)
    chosen = _at_module_level(root, planned) or _items(root, name)
    modules: list[Section] = []
    constraints: list[Section] = []

    def sort(section: Section) -> None:
        role = role_of(section.title) if section.level else "module"
        if role == "constraint":
            constraints.append(section)
        elif section in chosen and not (role == "container" and section.children) and not section.is_index:
            modules.append(section)
        elif not section.is_index:
            if section.own:
                constraints.append(Section("", own=section.own))
            chosen.update(section.children if section in chosen else ())
            for child in section.children:
                sort(child)
        elif section in doubtful:
            remedy = "If it is work to do, give it another heading."
            warnings.append(f"{quoted(section.title)} reads as the document's own, and is in no plan. {remedy}")

    sort(root)
    return SourceOutline(text, modules, constraints)


def _mark_indexes(root: Section) -> list[Section]:
    """A feature may be called "Revision history", so the text decides. Returns those that do not just list headings."""
    titles, doubtful = {slug_of(one.title) for one in root.walk()}, list[Section]()
    for section in (one for one in root.walk() if role_of(one.title) == "contents"):
        text = section.text()
        lines = [line for line in text.split("\n") if line.strip()]
        rest = [line for line in lines if not _CONTENTS_ENTRY.search(line) and _entry(line) not in titles]
        is_history = 2 * sum(bool(_HISTORY_ENTRY.search(line)) for line in rest) >= len(rest)
        section.is_index = not rest or (is_history and not named_paths(text) and not any(stated_needs(text)))
        doubtful += [section] * bool(rest)
    return doubtful


def _entry(line: str) -> str:
    return slug_of(split_number(line.lstrip(" \t-*+"))[1])


def _open_sections(section: Section) -> Iterator[Section]:
    """The sections below this one, but none from inside a constraint."""
    for child in section.children:
        yield child
        if _is_work(child):
            yield from _open_sections(child)


def _is_work(section: Section) -> bool:
    return role_of(section.title) != "constraint" and not section.is_index


def _at_module_level(root: Section, planned: Collection[str]) -> set[Section]:
    sections = list(_open_sections(root))
    # A title may read the same as one of the modules under it.
    slugs = Counter(slug_of(one.title) for one in sections)
    planned = [key for key in planned if slugs[key] == 1]
    if sections and _is_title(sections[0], sections[1:]) and slug_of(sections[0].title) not in planned:
        sections.pop(0)
    levels = sorted({one.level for one in sections if _is_work(one)})
    for level in levels:
        own = [one for one in sections if one.level == level]
        if len(own) > 1 or slug_of(own[0].title) in planned:
            break
    else:
        level = levels[0] if levels else 0
    # Where levels are skipped, a deeper heading may have no parent at the modules' level.
    first = next((at for at, one in enumerate(sections) if one.level == level), len(sections))
    return {one for at, one in enumerate(sections) if one.level == level or (one.level > level and at > first)}


def _is_title(first: Section, others: list[Section]) -> bool:
    if first.level > 1 or role_of(first.title) == "constraint" or first.number:
        return False
    peers = [one for one in others if one.level == 1 and _is_work(one)]
    stands_alone = not first.own and any(one.text() for one in peers)
    return not peers or (not first.children and (stands_alone or names_a_document(first.title)))


def _items(root: Section, name: str) -> set[Section]:
    """Turn the top-level list items outside the constraints into sections."""
    items: set[Section] = set()
    for section in [root, *filter(_is_work, _open_sections(root))]:
        text = section.own
        cuts = [
            (text.rfind("\n", 0, leaf.start) + 1, bool(leaf.list_depth))
            for leaf in leaves(text)
            if not leaf.list_depth or (leaf.list_depth == 1 and leaf.opens_item and not leaf.quoted)
        ]
        check_count(len(items) + sum(is_item for _, is_item in cuts), MAX_SECTIONS, "top-level list items", name)
        ends = [start for start, _ in cuts[1:]] + [len(text)]
        pieces = [(text[start:end].rstrip(), is_item) for (start, is_item), end in zip(cuts, ends, strict=False)]
        own = [_item(piece) for piece, is_item in pieces if is_item]
        section.own = trimmed(joined([piece for piece, is_item in pieces if not is_item]))
        section.children[:0] = [one for one in own if role_of(one.title) != "constraint"]
        section.own = joined([section.own, *(one.own for one in own if role_of(one.title) == "constraint")])
        items.update(own)
    return items


def _item(text: str) -> Section:
    marker = _MARKER.match(text)
    first, _, rest = text[marker.end() if marker else 0 :].partition("\n")
    lead = _LEAD.match(first)
    title = plain(lead["bold"] or lead["label"] if lead else _SENTENCE_END.split(first)[0]).rstrip(":：. ")
    if len(title) > _LONGEST_TITLE:
        title = textwrap.shorten(title, _LONGEST_TITLE, placeholder="") or title[:_LONGEST_TITLE]
    rest = textwrap.dedent(rest)
    own = f"- {first}\n{textwrap.indent(rest, '  ')}".rstrip()
    body = f"{first[lead.end() :]}\n{rest}" if lead else rest if plain(first).rstrip(".。") == title else own
    return Section(title or "Untitled", (marker and marker[1]) or "", own=own, body=body)
