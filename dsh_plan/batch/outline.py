"""Which sections of a requirements text are modules, and which are constraints."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dsh_plan.batch.headings import names_a_document, role_of, slug_of, split_number
from dsh_plan.batch.items import cut_items, has_tasks
from dsh_plan.batch.sections import Section, cleaned, tree_of
from dsh_plan.batch.statements import named_paths, stated_needs
from dsh_plan.batch.templates import is_sign, marks_of
from dsh_plan.batch.work import is_context, may_be_context, templated_work
from dsh_plan.text.wording import quoted

_CONTENTS_ENTRY = re.compile(r"\]\(#|(?i:^\W*toc\W*$)")
_HISTORY_ENTRY = re.compile(r"\||\b(?:19|20)\d\d(?!\d)|\d\.\d|(?i:\b(?:v|rev|version) ?\d)|\d版|初版")


@dataclass(frozen=True, slots=True)
class SourceOutline:
    """`text` is the source without its comments. `context` has the headings whose text is in no module."""

    text: str
    modules: list[Section]
    constraints: list[Section]
    context: list[str]


def read_outline(source: str, name: str, planned: Collection[str], warnings: list[str]) -> SourceOutline:
    """`planned` are the keys of the modules planned so far: they stay modules when all their siblings have left."""
    text = cleaned(source, name)
    root = tree_of(text, name)
    doubtful = _mark_indexes(root)
    # Plans of which one was made from boilerplate are no guide to what the modules are.
    if any(is_sign(one.title) and is_context(one) and slug_of(one.title) in planned for one in root.walk()):
        planned = ()
    work = templated_work(_top(root), planned, name)
    chosen = work or _at_module_level(root, planned) or _items(root, name)
    aside = set() if work else _explaining([one for one in root.walk() if one in chosen], planned)
    outline = SourceOutline(text, [], [], [])

    def sort(section: Section) -> None:
        is_group = not work and role_of(section.title) == "container" and section.level and section.children
        is_beside = work and section is not root and not section.is_index and work.isdisjoint(section.walk())
        if section not in work and ((section.level and is_context(section)) or section in aside or is_beside):
            outline.constraints.append(section)
            outline.context.append(section.title)
        elif section in chosen and not is_group and not section.is_index:
            outline.modules.append(section)
        elif not section.is_index:
            if section.own:
                outline.constraints.append(Section("", own=section.own))
                outline.context.append(f"the text under {section.title}" if section.title else "the text at the top")
            chosen.update(section.children if section in chosen else ())
            for child in section.children:
                sort(child)
        elif section in doubtful:
            remedy = "If it is work to do, give it another heading."
            warnings.append(f"{quoted(section.title)} reads as the document's own, and is in no plan. {remedy}")

    sort(root)
    return outline


def _top(root: Section) -> list[Section]:
    """The main sections. Tasks that stand right under the title get one of their own."""
    sections = list(_open_sections(root))
    has_title = sections and _is_title(sections[0], sections[1:]) and not is_sign(sections[0].title)
    title = sections[0] if has_title and not marks_of(sections[0].heading).numbers else root
    if has_tasks(title.own):
        title.children.insert(0, Section("Tasks", level=title.level + 1, own=title.own))
        title.own = ""
    return [*title.children, *(one for one in root.children if title not in (root, one))]


def _explaining(chosen: list[Section], planned: Collection[str]) -> set[Section]:
    """Those such as "Notes" that stand before or after the modules, have no plan, and that no module depends on."""
    doubtful = {one for one in chosen if one.level and slug_of(one.title) not in planned and may_be_context(one)}
    work = [at for at, one in enumerate(chosen) if one not in doubtful and _is_work(one)]
    if not doubtful or not work:
        return set()
    needed = " ".join(slug_of(need.names) for at in work for need in stated_needs(chosen[at].text()))
    return {one for one in doubtful.difference(chosen[work[0] : work[-1]]) if slug_of(one.title) not in needed}


def _items(root: Section, name: str) -> set[Section]:
    """Turn the top-level list items outside the constraints into sections."""
    items: set[Section] = set()
    for section in [root, *filter(_is_work, _open_sections(root))]:
        items.update(cut_items(section, name, len(items)))
    return items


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
    return not is_context(section) and not section.is_index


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
        if len(own) > 1 or {slug_of(own[0].title), slug_of(marks_of(own[0].heading).title)} & {*planned}:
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
