"""A split that a person or an agent gives with `--modules`."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import yaml

from dsh_plan.batch.headings import plain, slug_of, split_number
from dsh_plan.batch.lineage import RESERVED
from dsh_plan.batch.modules import Part, part_of
from dsh_plan.batch.outline import SourceOutline
from dsh_plan.batch.records import BatchError, digest
from dsh_plan.batch.sections import Section, check_count, fingerprint, joined, tree_of
from dsh_plan.block.given import checked_value
from dsh_plan.drafts.comments import split_comments
from dsh_plan.errors import BlockError
from dsh_plan.model import Json
from dsh_plan.schemas import validator
from dsh_plan.text.forms import composed
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.wording import listed, nearest, quoted

if TYPE_CHECKING:
    from jsonschema import ValidationError

_LISTS = ("sections", "depends_on", "files", "areas")
_HASHES = "section_hashes"
_MOST_VALUES, _MOST_DEPTH, _FAULTS_SHOWN = 20_000, 10, 20
# Agents answer in a code fence.
_FENCED = re.compile(r"\A\s*```\w*[ \t]*(\n.*\n)```\s*\Z", re.DOTALL)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Split:
    """`hashes` has the body of each section that it names, as of the last run. A split given just now has none."""

    name: str
    document: Json
    hashes: dict[str, str] | None = None

    def to_text(self) -> str:
        return json.dumps(self.document | {_HASHES: self.hashes}, indent=2, ensure_ascii=False) + "\n"


def read_split(text: str, name: str) -> Split:
    """Raises `BatchError`, with a line for each of the first faults."""
    text = composed(unix_lines(text)).rstrip("\x1a").replace("\u00a0", " ")
    loaded = _load(_INDENT.sub(lambda indent: indent[0].expandtabs(2), _FENCED.sub(r"\1", text)), name)
    if loaded is None:
        raise BatchError(f"{name} is empty.", "`dsh-plan schema modules` prints the format.")
    document = {"modules": loaded} if isinstance(loaded, list) else loaded
    hashes = document.pop(_HASHES, None) if isinstance(document, dict) else None
    _check_size(_depths(document), name)
    if isinstance(document, dict) and isinstance(document.get("modules"), list):
        document["modules"] = [_tidied(entry) for entry in document["modules"]]
    errors = validator("modules").iter_errors(document)
    faults = [*map(_worded, islice(errors, _FAULTS_SHOWN))] or [*islice(_checked(document["modules"]), _FAULTS_SHOWN)]
    if faults:
        lines = [f"{name}: {fault}" for fault in dict.fromkeys(faults)]
        raise BatchError("\n".join(lines) + ".", "`dsh-plan schema modules` prints the format.")
    return Split(name, document, hashes if isinstance(hashes, dict) else None)


def apply_split(
    split: Split, outline: SourceOutline, planned: Collection[str], warnings: list[str]
) -> tuple[list[Part], list[Section], Split]:
    """The parts, the constraints, and the split to keep, in which renamed sections have their new headings."""
    sections = _Sections(outline, split)
    document, hashes = deepcopy(split.document), dict(split.hashes or {})

    def resolved(names: list[str], owner: str) -> list[Section]:
        found = []
        for at, name in enumerate(names):
            section = sections.named(name) or sections.renamed(name)
            if section:
                names[at] = name if sections.named(name) else section.title
                hashes[names[at]] = _hash(section)
                found.append(section)
            elif split.hashes is None:
                guess = nearest(name, (one.title for one in sections.all))
                remedy = f"Did you mean {quoted(guess)}?" if guess else "Name one of its headings."
                raise BatchError(f"{split.name}: the source has no section {quoted(name)}.", remedy)
            else:
                warnings.append(f"{split.name} gives {quoted(name)} to {owner}, but the source no longer has it.")
        return found

    parts = []
    for entry in document["modules"]:
        own = resolved(entry.get("sections", []), quoted(entry["title"]))
        if own or "sections" not in entry:
            texts = [one.text() if len(own) == 1 and "text" not in entry else one.headed() for one in own]
            given = tree_of(split_comments(unix_lines(entry.get("text", "")))[0], split.name)
            text = joined([given.text(), *texts])
            title = split_comments(entry["title"])[0].strip() or "Untitled"
            parts.append(Part(title, text, text, tuple(own), entry))
    constraints = resolved(document.get("constraints", []), "the constraints")
    taken = {*constraints, *(one for part in parts for one in part.sections)}
    for section in (one for one in outline.modules if one not in taken):
        rest = part_of(section, [one for one in section.walk() if one in taken], planned)
        if rest.text or not section.children:
            parts.append(rest)
    constraints = [*(one for one in outline.constraints if one not in taken), *constraints]
    named = {name for entry in document["modules"] for name in entry.get("sections", ())}
    named.update(document.get("constraints", ()))
    return parts, constraints, Split(split.name, document, {name: hashes[name] for name in hashes if name in named})


class _Sections:
    """The source's sections, by the names that a split may have for them."""

    def __init__(self, outline: SourceOutline, split: Split) -> None:
        self.all = [one for top in (*outline.modules, *outline.constraints) for one in top.walk() if one.title]
        self._split = split
        self._by_slug: dict[str, list[Section]] = {}
        for one in self.all:
            self._by_slug.setdefault(slug_of(one.title), []).append(one)
        # A module may be called by the title of its plan too.
        for one in outline.modules:
            self._by_slug.setdefault(slug_of(part_of(one).title), [one])

    def named(self, name: str) -> Section | None:
        number, title = split_number(name.lstrip("# "))
        found = self._by_slug.get(slug_of(title), [])
        found = [one for one in found if one.number == number] or found
        found = [one for one in found if one.title == title] or found
        if len(found) > 1:
            cause = f"{self._split.name}: {len(found)} sections are headed {quoted(name)}."
            raise BatchError(cause, "Rename or number them.")
        return found[0] if found else None

    def renamed(self, name: str) -> Section | None:
        wanted = (self._split.hashes or {}).get(name)
        found = self._new_by_hash.get(wanted, []) if isinstance(wanted, str) else []
        if len(found) > 1:
            choices = listed([quoted(one.title) for one in found], "or")
            raise BatchError(f"Ambiguous rename: {quoted(name)} could have become {choices}.", "Give --modules again.")
        return found[0] if found else None

    @cached_property
    def _new_by_hash(self) -> dict[str, list[Section]]:
        earlier = {slug_of(split_number(other)[1]) for other in self._split.hashes or ()}
        by_hash: dict[str, list[Section]] = {}
        for one in self.all:
            if slug_of(one.title) not in earlier and one.text():
                by_hash.setdefault(_hash(one), []).append(one)
        return by_hash


def _hash(section: Section) -> str:
    return digest(fingerprint(part_of(section).body))


def _load(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:
        _check_size(_yaml_depths(text, name), name)
        # Every value is text, so "No" and "1.10" stay as they were typed.
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "it cannot be read"
        where = f"{name}:{mark.line + 1}" if mark else name
        raise BatchError(f"{where}: this is neither JSON nor YAML: {problem}.", "Fix the file.") from None


def _check_size(depths: Iterator[int], name: str) -> None:
    """`depths` has that of each key and value. It is read no further than the limits."""
    for count, depth in enumerate(depths, 1):
        check_count(count, _MOST_VALUES, "keys and values", name)
        if depth > _MOST_DEPTH:
            raise BatchError(f"{name} is nested deeper than any split.", "Take out the extra brackets.")


def _depths(value: object, depth: int = 0) -> Iterator[int]:
    yield depth
    for inner in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _depths(inner, depth + 1)


def _yaml_depths(text: str, name: str) -> Iterator[int]:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.AliasEvent):
            raise BatchError(f"{name} has a YAML alias.", 'Write the value out, or put quotes round a leading "*".')
        if isinstance(event, yaml.NodeEvent):
            yield depth
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)


def _tidied(entry: object) -> object:
    if not isinstance(entry, dict):
        return entry
    tidy = {}
    for typed, value in entry.items():
        key = re.sub(r"^depends[ _-]?on$", "depends_on", typed.strip().lower())
        if key in ("slug", "kind") and isinstance(value, str) and not re.search(r"[/\\]", value):
            value = slug_of(value) or value
        if value not in (None, ""):
            tidy[key] = [value] if key in _LISTS and isinstance(value, str) else value
    return tidy


def _worded(error: ValidationError) -> str:
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.absolute_path).lstrip(".")
    rules: Any = error.schema
    given: Any = error.instance
    if error.validator == "additionalProperties":
        key = next(key for key in given if key not in rules["properties"])
        guess = nearest(key, rules["properties"])
        remedy = f'did you mean "{guess}"?' if guess else f"the keys are {listed(list(rules['properties']))}"
        return f"{place or 'the file'} has the unknown key {quoted(key)}; {remedy}"
    if error.validator == "anyOf":
        return f'{place} needs "sections" or "text"'
    if error.validator == "required":
        return f"{place or 'the file'} needs {listed([quoted(key) for key in rules['required']])}"
    wanted = {"array": "a list that is not empty", "string": "text", "object": "a mapping"}.get(rules.get("type"))
    return f"{place or 'the file'} is {quoted(str(given), 40)}; give {wanted or rules['description']}"


def _checked(entries: list[Json]) -> Iterator[str]:
    """The faults that the schema cannot see. The values are left in the block's spelling."""
    slugs: set[str] = set()
    for at, entry in enumerate(entries):
        if re.search("[\0\ud800-\udfff]", json.dumps(entry, ensure_ascii=False).replace("\\u0000", "\0")):
            yield f"modules[{at}] holds something that is not text"
            continue
        entry["title"] = plain(entry["title"]) or "Untitled"
        if slug := entry.get("slug"):
            if slug != slug_of(slug) or RESERVED.fullmatch(slug):
                yield f"modules[{at}].slug {quoted(slug)} cannot name a plan; give other lower-case words and hyphens"
            elif slug in slugs:
                yield f"modules[{at}].slug {quoted(slug)} is given twice"
            slugs.add(slug)
        for key in (key for key in ("areas", "size", "files", "acceptance") if key in entry):
            try:
                value = checked_value(key, entry[key])
            except BlockError as error:
                yield from (f"modules[{at}].{line}" for line in str(error).split("\n"))
                continue
            if value or key == "files":
                entry[key] = value or []
            else:
                del entry[key]
