"""Where the work is in a document that follows a template. Such a document tells the same work in several ways."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from dsh_plan.batch.headings import role_of, slug_of
from dsh_plan.batch.items import cut_groups, cut_items, has_items, has_tasks
from dsh_plan.batch.sections import Section
from dsh_plan.batch.statements import named_paths, stated_acceptance, stated_needs
from dsh_plan.batch.templates import Kind, is_sign, kind_of, marks_of

_HOLDERS = ("scenarios", "features", "stories", "roadmap", "tasks")


def is_context(section: Section) -> bool:
    """By its heading alone, whatever the document. "Phase 3: Rollout" is work."""
    if marks_of(section.heading).numbers.keys() - {"requirement"}:
        return False
    is_template = is_sign(section.title) and kind_of(section.title) not in _HOLDERS and not _is_numbered(section)
    return is_template or role_of(section.title) == "constraint"


def may_be_context(section: Section) -> bool:
    """A feature may be called "Notes" too, and then has a number, tasks, files, a dependency or criteria."""
    kind, text = kind_of(section.title), section.text()
    if kind not in ("likely-context", "order", "roadmap") or marks_of(section.heading).numbers or has_tasks(text):
        return False
    is_stated = any(need.firm for need in stated_needs(text)) or stated_acceptance(text) or named_paths(text)
    return kind == "order" or not is_stated


def templated_work(top: list[Section], planned: Collection[str], name: str) -> set[Section]:
    """The modules under or among the `top` sections, of which all else is context. Empty if no template shows."""
    sections = [one for section in top for one in _open(section)]
    plain = [one for one in top if _is_plain(one) and not _is_numbered(one)]
    if tasks := _tasks(top, sections, planned, name):
        return tasks | {one for one in plain if slug_of(one.title) in planned}
    signs = sum(is_sign(one.title) for section in top for one in [section, *section.children])
    kept = {one for one in plain if signs < 2 or slug_of(one.title) in planned}
    if numbered := {one for one in top if _is_numbered(one) and not is_context(one)}:
        return numbered | kept if signs and len(numbered) > 1 else set()
    only = [one for one in top if _is_plain(one) or kind_of(one.title) in _HOLDERS]
    is_schedule = len(only) == 1 and kind_of(only[0].title) == "roadmap" and slug_of(only[0].title) not in planned
    if not signs and not is_schedule:
        return set()
    for kind, cut, is_sure in _WAYS:
        holders = [one for one in sections if kind_of(one.title) == kind and not _is_numbered(one)]
        # Sections of the author's own are a better split than a bare list or a schedule.
        if (is_sure or len(plain) < 2) and (found := {one for holder in holders for one in cut(holder, name)}):
            return found | {one for one in kept if kind != "scenarios" or slug_of(one.title) in planned}
    return set()


def _tasks(top: list[Section], sections: list[Section], planned: Collection[str], name: str) -> set[Section]:
    """The sections that hold numbered tasks; or, where these stand in one list, the tasks."""
    if not any(has_tasks(one.own) for one in sections):
        return set()
    holders: list[Section] = []

    def look(section: Section) -> None:
        if kind_of(section.title) in _HOLDERS and not _is_numbered(section):
            holders.extend([section] * has_tasks(section.own))
            for child in section.children:
                look(child)
        elif not is_context(section) and (_is_numbered(section) or "- [" in section.text()):
            is_work = _is_numbered(section) or _is_plain(section) or has_tasks(section.text())
            holders.extend([section] * is_work)

    for section in top:
        look(section)
    plain = {one for one in top if _is_plain(one)}
    found: set[Section] = set()
    for one in holders:
        is_alone = len(holders) == 1 and plain <= {one} and slug_of(one.title) not in planned
        is_list = (is_alone or kind_of(one.title) in _HOLDERS) and not _is_numbered(one) and has_tasks(one.own)
        found.update(cut_items(one, name, len(found)) if is_list else [one])
    # A checklist in one of the author's own sections does not make the others context.
    is_free_form = all(one in plain and not _is_numbered(one) for one in holders) and found == set(holders)
    return set() if is_free_form else found


def _open(section: Section) -> Iterator[Section]:
    """The section, and those below it as far as the headings only group."""
    if not is_context(section) and not section.is_index:
        yield section
        for child in section.children if kind_of(section.title) in _HOLDERS else ():
            yield from _open(child)


def _is_plain(section: Section) -> bool:
    return not (is_context(section) or section.is_index or kind_of(section.title))


def _is_numbered(section: Section) -> bool:
    return bool(marks_of(section.heading).numbers)


def _headed(holder: Section, name: str) -> list[Section]:
    """Its subsections. Beside numbered ones, the others explain."""
    own = [one for one in holder.children if _is_plain(one) or _is_numbered(one)]
    return [one for one in own if _is_numbered(one)] if kind_of(holder.title) != "features" else own


def _titled(holder: Section, name: str) -> list[Section]:
    if found := _headed(holder, name) or cut_groups(holder):
        return found
    return cut_items(holder, name) if has_items(holder.own, titled=True) else []


def _any_heading(holder: Section, name: str) -> list[Section]:
    return [one for one in holder.children if _is_plain(one)] or cut_groups(holder)


def _listed(holder: Section, name: str) -> list[Section]:
    return cut_items(holder, name) if has_items(holder.own) else []


# The first way that gives anything wins: under which headings to look, for what, and whether that is surely the work.
_WAYS: tuple[tuple[Kind, Callable[[Section, str], list[Section]], bool], ...] = (
    ("scenarios", _headed, True),
    ("features", _titled, True),
    ("stories", _headed, True),
    ("roadmap", _headed, False),
    ("stories", _any_heading, False),
    ("features", _listed, False),
    ("stories", _listed, False),
    ("roadmap", _any_heading, False),
)
