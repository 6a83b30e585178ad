"""Turn the pieces of a source into modules: read each one's facts, and find what its dependencies name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from dsh_plan.batch.headings import LONGEST_LINE, folded, slug_of
from dsh_plan.batch.records import BatchError, Module, digest
from dsh_plan.batch.sections import Section, fingerprint
from dsh_plan.batch.statements import named_paths, split_names, stated_acceptance, stated_needs
from dsh_plan.block.given import block_from
from dsh_plan.drafts.records import MAX_TITLE
from dsh_plan.model import Json
from dsh_plan.schemas import schema
from dsh_plan.text.wording import listed, nearest, quoted

_ISSUE = re.compile(r"#([1-9][0-9]{0,8})")
# Each plan lists the modules that it can run beside, so the plans grow with the square of their number.
_MOST_MODULES = 500
# Each is compared with every title for a "did you mean".
_MOST_FAULTS = 20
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


def part_of(section: Section, without: Sequence[Section] = ()) -> Part:
    text = section.text(without=without)
    return Part(section.title, text, text if section.body is None else section.body, (section,))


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


def read_modules(parts: Sequence[Part], constraints: Sequence[Section], warnings: list[str]) -> list[Module]:
    """Raises `BatchError`, with a line for each dependency that names no module, or several."""
    if len(parts) > _MOST_MODULES:
        remedy = "Group the sections under fewer headings, or split the file."
        raise BatchError(f"There are {len(parts):,} modules, and a batch takes {_MOST_MODULES} at most.", remedy)
    names, faults, modules = _Names(parts, constraints), list[str](), []
    for at, part in enumerate(parts):
        needs, issues = set[int](), list[int]()
        for name, is_firm, is_labelled in _needs(part, names):
            if len(faults) == _MOST_FAULTS:
                raise BatchError("\n".join([*faults, "Fix these first; the rest was not checked."]))
            found, subject = names.find(name), f"{quoted(part.title)} depends on {quoted(name)}"
            if issue := _ISSUE.fullmatch(name):
                issues.append(int(issue[1]))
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
        modules.append(_module(part, sorted(needs), issues))
    if faults:
        raise BatchError("\n".join(faults))
    return modules


def _remedy(name: str, titles: list[str]) -> str:
    if guess := nearest(name, titles):
        return f"Did you mean {quoted(guess)}?"
    others = listed([quoted(title) for title in titles], "or", most=5)
    return f"Remove it, or name one: {others}." if titles else "Remove it."


def _needs(part: Part, names: _Names) -> list[tuple[str, bool, bool]]:
    if "depends_on" in part.given:
        return [(name, True, True) for name in part.given["depends_on"]]
    return [
        (name, need.firm, need.labelled)
        for need in stated_needs(part.text)
        for name in split_names(need.names, lambda name: names.find(name) is not None, need.labelled)
    ]


def _module(part: Part, needs: list[int], issues: list[int]) -> Module:
    rules, title = schema("block")["properties"], part.title[:MAX_TITLE].strip()
    given = {key: part.given[key] for key in _BLOCK_KEYS if key in part.given}
    files = tuple(given["files"]) if "files" in given else named_paths(part.text)
    fitting = list(files[: rules["files"]["maxItems"]])
    while len(str(fitting).encode()) > _ROOM_FOR_FILES:
        fitting.pop()
    area = slug_of(title, rules["areas"]["items"]["maxLength"]) or "general"
    read = {"areas": [area], "size": "M", "dependsOn": issues, "acceptance": stated_acceptance(part.text)}
    return Module(
        title=title,
        key=slug_of(title) or "module",
        text=part.text,
        block=block_from(read | given | {"files": fitting}),
        files=files,
        needs=tuple(needs),
        excerpt_hash=digest(title, fingerprint(part.text), given, part.given.get("kind", "")),
        body_hash=digest(fingerprint(part.body)),
        slug=part.given.get("slug", ""),
        kind=part.given.get("kind", ""),
    )
