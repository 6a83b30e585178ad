"""From a requirements text to its modules and constraints."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from dsh_plan.batch.headings import slug_of
from dsh_plan.batch.items import is_ticked
from dsh_plan.batch.modules import part_of, read_modules
from dsh_plan.batch.outline import read_outline
from dsh_plan.batch.records import BatchError, Module, digest
from dsh_plan.batch.sections import fingerprint, joined
from dsh_plan.batch.split import Split, apply_split
from dsh_plan.batch.words import language_of
from dsh_plan.text.wording import listed, quoted


@dataclass(frozen=True, slots=True, kw_only=True)
class Requirements:
    """`constraints` is their text, and `split` is the one to keep for later runs."""

    hash: str
    language: str
    modules: list[Module]
    constraints: str
    constraint_titles: list[str]
    context: list[str]
    constraints_hash: str
    split: Split | None
    warnings: list[str]


def read_source(
    text: str,
    name: str,
    planned: Collection[str] = (),
    split: Split | None = None,
    held: Mapping[str, Collection[str]] | None = None,
) -> Requirements:
    """Raises `BatchError` if there is no module or too much text, or a dependency is unknown."""
    warnings: list[str] = []
    outline = read_outline(text, name, planned, warnings)
    parts, constraints = [part_of(section, (), planned) for section in outline.modules], outline.constraints
    if split:
        parts, constraints, split = apply_split(split, outline, planned, warnings)
    titles = [one.title for one in constraints if one.title]
    every = {one.title for one in outline.constraints}
    if not parts:
        found = f": {listed([quoted(title) for title in titles], most=5)} can only constrain modules" if titles else ""
        remedy = "Give each piece of work a heading or a top-level list item, or name them with --modules."
        raise BatchError(f"There is no module in {name}{found}.", remedy)
    if done := [quoted(one.title) for one in parts if is_ticked(one.text) and slug_of(one.title) not in planned]:
        remedy = "If that work is done, take it out of the source."
        warnings.append(f"Every box is ticked in {listed(done, most=3)}, which is planned all the same. {remedy}")
    texts = [one.headed() for one in sorted(constraints, key=lambda one: bool(one.title))]
    return Requirements(
        hash=digest(fingerprint(outline.text)),
        language=language_of(outline.text),
        modules=read_modules(parts, constraints, held or {}, warnings),
        constraints=joined(texts),
        constraint_titles=titles,
        context=[*(one for one in outline.context if one not in every), *titles],
        constraints_hash=digest(sorted(map(fingerprint, texts))),
        split=split,
        warnings=warnings,
    )
