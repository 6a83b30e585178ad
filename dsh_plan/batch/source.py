"""From a requirements text to its modules and constraints."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from dsh_plan.batch.items import is_done
from dsh_plan.batch.modules import part_of, read_modules
from dsh_plan.batch.outline import read_outline
from dsh_plan.batch.records import BatchError, Module, digest
from dsh_plan.batch.sections import fingerprint, joined
from dsh_plan.batch.split import Split, apply_split
from dsh_plan.batch.words import language_of
from dsh_plan.text.wording import listed, quoted


@dataclass(frozen=True, slots=True, kw_only=True)
class Requirements:
    """`constraints` is their text, and `split` is the one to keep for later runs. `done` are left out."""

    hash: str
    language: str
    modules: list[Module]
    done: list[Module]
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
    reviewed: Collection[str] = (),
) -> Requirements:
    """Raises `BatchError` if there is no module or too much text, or a dependency is unknown.

    `reviewed` are the keys of the modules that have review notes, which overrule a tick as they do the text.
    """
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
    modules = read_modules(parts, constraints, held or {}, warnings)
    ticked = [at for at, part in enumerate(parts) if part.sections and all(map(is_done, part.sections))]
    done = [at for at in ticked if modules[at].key not in reviewed]
    for some, fate in ((done, "so left out"), (sorted({*ticked} - {*done}), "but kept for the review notes")):
        if some:
            warnings.append(
                f"Ticked or struck out, {fate}: {listed([quoted(modules[at].title) for at in some], most=5)}."
            )
    texts = [one.headed() for one in sorted(constraints, key=lambda one: bool(one.title))]
    return Requirements(
        hash=digest(fingerprint(outline.text)),
        language=language_of(outline.text),
        modules=_without(modules, set(done)),
        done=[modules[at] for at in done],
        constraints=joined(texts),
        constraint_titles=titles,
        context=[*(one for one in outline.context if one not in every), *titles],
        constraints_hash=digest(sorted(map(fingerprint, texts))),
        split=split,
        warnings=warnings,
    )


def _without(modules: list[Module], done: set[int]) -> list[Module]:
    """What waited for a finished module waits for whatever that one did."""
    places = {at: place for place, at in enumerate(at for at in range(len(modules)) if at not in done)}

    def needs(at: int) -> tuple[int, ...]:
        found, queue = set[int](), [at]
        while queue:
            found |= (new := set(modules[queue.pop()].needs) - found)
            queue += new & done
        return tuple(sorted(places[other] for other in found - done))

    return [replace(modules[at], needs=needs(at)) for at in places]
