"""Turn the pieces of a source into modules: read each one's facts, and find what its dependencies name."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from dsh_plan.batch.headings import LONGEST_LINE, folded, slug_of
from dsh_plan.batch.items import sentence_of, shortened
from dsh_plan.batch.records import BatchError, Module, digest
from dsh_plan.batch.sections import Section, fingerprint
from dsh_plan.batch.sequence import ModuleText, References, infer_order, piece_of
from dsh_plan.batch.statements import Need, in_passing, named_paths, split_names, stated_acceptance, stated_needs
from dsh_plan.batch.templates import marks_of, stated_priority, wish_in
from dsh_plan.block.given import block_from
from dsh_plan.drafts.records import MAX_TITLE
from dsh_plan.model import Json
from dsh_plan.planner.overlap import clashes
from dsh_plan.schemas import schema
from dsh_plan.text.wording import listed, nearest, quoted

_ISSUE = re.compile(r"#([1-9][0-9]{0,8})")
# Each plan lists the modules that it can run beside, so the plans grow with the square of their number.
_MOST_MODULES = 500
# Each is compared with every title for a "did you mean".
_MOST_FAULTS = 20
_GIT = re.compile(r"\.git(?:/|$)")
_ROOM_FOR_FILES = 12_000
_BLOCK_KEYS = ("areas", "size", "files", "acceptance")


@dataclass(frozen=True, slots=True)
class Part:
    """A module before its text is read. `body` is the text without the title; `given` is its modules file entry."""

    title: str
    text: str
    body: str
    sections: tuple[Section, ...]
    given: Json = field(default_factory=dict)

    @property
    def heading(self) -> str:
        return "" if self.given else self.sections[0].heading


def part_of(section: Section, without: Sequence[Section] = (), planned: Collection[str] = ()) -> Part:
    """The title is without the heading's marks, unless a plan has them already."""
    text, marks, title = section.text(without=without), marks_of(section.heading), section.title
    if slug_of(title) not in planned and (marks.numbers or marks.priority or marks.title not in title or ":" in title):
        is_item = not section.level
        title = marks.title or shortened(wish_in(text) or (sentence_of(text) if is_item else "")) or title
    return Part(title, text, text if section.body is None else section.body, (section,))


@dataclass(frozen=True, slots=True)
class _Reading:
    """What a part's own text says. `passing` are those of its `files` that it only mentions."""

    piece: ModuleText
    needs: list[Need]
    files: tuple[str, ...]
    passing: set[str]
    acceptance: str | None
    priority: str
    excerpt_hash: str
    body_hash: str


def _read(part: Part) -> _Reading:
    """All in one go, since only the last scan of a text is remembered."""
    files = tuple(part.given["files"]) if "files" in part.given else named_paths(part.text)
    # The heading's marks count in the hash, though they are not in the title.
    title = (part.title if part.given else part.sections[0].title)[:MAX_TITLE].strip()
    return _Reading(
        piece=piece_of(part.title, part.text, part.heading),
        needs=[*stated_needs(part.text)],
        files=files,
        passing=set() if "files" in part.given else in_passing(part.text, files) | {*filter(_GIT.match, files)},
        acceptance=stated_acceptance(part.text),
        priority=marks_of(part.sections[0].heading if part.sections else "").priority or stated_priority(part.text),
        excerpt_hash=digest(title, fingerprint(part.text), _given(part), part.given.get("kind", "")),
        body_hash=digest(fingerprint(part.body)),
    )


def _given(part: Part) -> Json:
    return {key: part.given[key] for key in _BLOCK_KEYS if key in part.given}


class _Names:
    """What a dependency may be called. A module's own title beats a heading inside another, and both beat a number."""

    def __init__(self, parts: Sequence[Part], constraints: Sequence[Section]) -> None:
        self._meanings: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        for at, part in enumerate(parts):
            below = [one for section in part.sections for one in section.walk()]
            ranked = [
                [part.given.get("slug", ""), *(f"{one.number} {one.title}" for one in part.sections if one.number)],
                [part.title],
                [one.title for one in below],
                [one.number for one in below],
                [marks_of(part.heading).numbers.get("phase", "")],
            ]
            for rank, names in enumerate(ranked):
                for name in filter(None, names):
                    self._meanings[2 * rank, folded(name)].add(at)
                    self._meanings[2 * rank + 1, slug_of(name)].add(at)
                    self._meanings[2 * rank + 1, slug_of(name, LONGEST_LINE)].add(at)
        # To depend on a constraint is no mistake, and orders nothing.
        for section in constraints:
            self._meanings[9, slug_of(section.title, LONGEST_LINE)] = set()

    def find(self, name: str) -> set[int] | None:
        # Cut to the usual length, the slug of several names would be that of the first.
        spellings = (folded(name), slug_of(name, LONGEST_LINE))
        keys = ((rank, spellings[rank % 2]) for rank in range(10) if spellings[rank % 2])
        return None if _ISSUE.fullmatch(name) else next((self._meanings[k] for k in keys if k in self._meanings), None)


def read_modules(
    parts: Sequence[Part], constraints: Sequence[Section], held: Mapping[str, Collection[str]], warnings: list[str]
) -> list[Module]:
    """Raises `BatchError`, with a line for each dependency that names no module, or several.

    `held` has the files in the block of each plan so far, by the hash of its excerpt.
    """
    if len(parts) > _MOST_MODULES:
        remedy = "Group the sections under fewer headings, or split the file."
        raise BatchError(f"There are {len(parts):,} modules, and a batch takes {_MOST_MODULES} at most.", remedy)
    names, faults = _Names(parts, constraints), list[str]()
    readings = list(map(_read, parts))
    pieces = [one.piece for one in readings]
    references = References(pieces)
    all_needs, all_issues = [set[int]() for _ in parts], [list[int]() for _ in parts]
    for at, (part, needs, issues) in enumerate(zip(parts, all_needs, all_issues, strict=True)):
        for name, is_firm, is_labelled in _needs(part, readings[at], names):
            if len(faults) == _MOST_FAULTS:
                raise BatchError("\n".join([*faults, "Fix these first; the rest was not checked."]))
            found, subject = names.find(name), f"{quoted(part.title)} depends on {quoted(name)}"
            if issue := _ISSUE.fullmatch(name):
                issues.append(int(issue[1]))
            elif found is None and (numbered := references.numbered(name)):
                needs |= numbered - {at} if is_labelled else set()
            elif found is None and is_firm:
                remedy = _remedy(name, [other.title for other in parts if other is not part])
                faults.append(f"Unknown dependency: {subject}, which is no module. {remedy}")
            elif found is None:
                warnings += [f"{subject}, which is no module, so it orders nothing."] * is_labelled
            elif at in found:
                needs |= {at} if is_firm and len(found) == 1 and slug_of(name) == slug_of(part.title) else set()
                needs |= found - {at} if not part.given and len(found) == 2 else set()
            elif len(found) > 1 and not all(parts[other].given for other in found):
                choices = listed([quoted(parts[other].title) for other in sorted(found)], "or")
                faults.append(f"{subject}, which could be {choices}. Give them different headings.")
            else:
                needs |= found
    if faults:
        raise BatchError("\n".join(faults))
    infer_order(pieces, constraints, all_needs, {at for at, part in enumerate(parts) if "depends_on" in part.given})
    return list(map(_module, parts, readings, _files(readings, held), map(sorted, all_needs), all_issues))


def _files(readings: Sequence[_Reading], held: Mapping[str, Collection[str]]) -> list[tuple[str, ...]]:
    """A module has what it names in passing only if no other has it too, or if its plan has it already."""
    files = [one.files for one in readings]
    loose = [one.passing.difference(held.get(one.excerpt_hash, ())) for one in readings]
    named = clashes(dict(enumerate(files)), ignore=()) if any(loose) else {}
    holders = Counter(path.rstrip("/") for _, covering in named.values() for path in covering)
    return [
        tuple(path for path in own if path not in passing or not (_GIT.match(path) or holders[path.rstrip("/")] > 1))
        for own, passing in zip(files, loose, strict=True)
    ]


def _remedy(name: str, titles: list[str]) -> str:
    if guess := nearest(name, titles):
        return f"Did you mean {quoted(guess)}?"
    others = listed([quoted(title) for title in titles], "or", most=5)
    return f"Remove it, or name one: {others}." if titles else "Remove it."


def _needs(part: Part, reading: _Reading, names: _Names) -> list[tuple[str, bool, bool]]:
    if "depends_on" in part.given:
        return [(name, True, True) for name in part.given["depends_on"]]
    return [
        (name, need.firm, need.labelled)
        for need in reading.needs
        for name in split_names(need.names, lambda name: names.find(name) is not None, need.labelled)
    ]


def _module(part: Part, reading: _Reading, files: tuple[str, ...], needs: list[int], issues: list[int]) -> Module:
    rules, title = schema("block")["properties"], part.title[:MAX_TITLE].strip()
    fitting = list(files[: rules["files"]["maxItems"]])
    while len(str(fitting).encode()) > _ROOM_FOR_FILES:
        fitting.pop()
    area = slug_of(title, rules["areas"]["items"]["maxLength"]) or "general"
    read = {"areas": [area], "size": "M", "dependsOn": issues, "acceptance": reading.acceptance}
    return Module(
        title=title,
        key=slug_of(title) or "module",
        text=part.text,
        block=block_from(read | _given(part) | {"files": fitting}),
        files=files,
        needs=tuple(needs),
        excerpt_hash=reading.excerpt_hash,
        body_hash=reading.body_hash,
        slug=part.given.get("slug", ""),
        kind=part.given.get("kind", ""),
        priority=reading.priority,
    )
