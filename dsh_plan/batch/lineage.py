"""Which earlier plan each module of the source continues."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count

from dsh_plan.batch.plan_file import ModulePlan
from dsh_plan.batch.records import BatchError, Module, digest
from dsh_plan.drafts.records import Lineage
from dsh_plan.text.wording import listed, quoted

# The checklist's name, and those that Windows keeps for devices.
RESERVED = re.compile(r"checklist|con|prn|aux|nul|com\d|lpt\d")
_EMPTY = digest([""])
_ALIKE = 0.5
# What a module and an earlier plan may agree in, as each of them has it.
_Sign = tuple[Callable[[Module], str], Callable[[Lineage], str]]
_EXCERPT: _Sign = (lambda module: module.excerpt_hash, lambda lineage: lineage.source_excerpt_hash)
_HEADING: _Sign = (lambda module: module.key, lambda lineage: lineage.heading)
_BODY: _Sign = (lambda module: module.body_hash, lambda lineage: lineage.body_hash_without_heading)


def assign_slugs(modules: Sequence[Module], plans: Mapping[str, ModulePlan]) -> list[str]:
    """A slug for each module: an earlier plan's, or a new one. Raises `BatchError` where that would be a guess."""
    slugs = {at: module.slug for at, module in enumerate(modules) if module.slug}

    def groups(sign: _Sign, active: bool = True) -> list[tuple[list[int], list[ModulePlan]]]:
        """The modules and plans that are still unmatched, and agree in the sign."""
        of_module, of_lineage = sign
        found: defaultdict[object, tuple[list[int], list[ModulePlan]]] = defaultdict(lambda: ([], []))
        for at in (at for at in range(len(modules)) if at not in slugs):
            found[of_module(modules[at])][0].append(at)
        taken = set(slugs.values())
        # Identical modules differ only in that the later one waits for the files of the earlier.
        for plan in sorted(plans.values(), key=lambda one: (len(one.lineage.depends_on), len(one.slug), one.slug)):
            if plan.slug not in taken and plan.lineage.is_active == active:
                found[of_lineage(plan.lineage)][1].append(plan)
        return [(own, earlier) for own, earlier in found.values() if own and earlier]

    def pair_in_order(matches: list[tuple[list[int], list[ModulePlan]]]) -> None:
        for own, earlier in matches:
            slugs.update(zip(own, (plan.slug for plan in earlier), strict=False))

    pair_in_order(groups(_EXCERPT))
    # Under a repeated heading, the text tells which of the sections was renamed.
    repeated = {plan.slug for _, earlier in groups(_HEADING) if len(earlier) > 1 for plan in earlier}
    for own, earlier in groups(_BODY):
        if len(own) == len(earlier) == 1 and earlier[0].slug in repeated and modules[own[0]].body_hash != _EMPTY:
            slugs[own[0]] = earlier[0].slug
    for own, earlier in groups(_HEADING):
        slugs.update(_by_likeness({at: modules[at] for at in own}, earlier))
    for own, earlier in groups(_BODY):
        if modules[own[0]].body_hash == _EMPTY:
            continue
        if len(own) > 1 or len(earlier) > 1:
            old = listed([quoted(plan.draft.title) for plan in earlier], "or")
            new = listed([quoted(modules[at].title) for at in own], "or")
            cause = f"Ambiguous rename: {old} could have become {new}, which have the same text."
            raise BatchError(cause, "Rename one heading in each run, or make their texts differ.")
        slugs[own[0]] = earlier[0].slug
    pair_in_order(groups(_EXCERPT, active=False))
    pair_in_order(groups(_HEADING, active=False))
    for at in (at for at in range(len(modules)) if at not in slugs):
        key, taken = modules[at].key, {*plans, *slugs.values()}
        names = chain([key], (f"{key}-{number}" for number in count(2)))
        slugs[at] = next(name for name in names if name not in taken and not RESERVED.fullmatch(name))
    return [slugs[at] for at in range(len(modules))]


def _by_likeness(modules: Mapping[int, Module], plans: Sequence[ModulePlan]) -> dict[int, str]:
    """Among sections with one heading, two belong together if each is the other's single best match."""
    if len(modules) == len(plans) == 1:
        return {next(iter(modules)): plans[0].slug}
    texts = {at: _trigrams(module.text) for at, module in modules.items()}
    olds = {plan.slug: _trigrams(plan.requirements) for plan in plans}
    scores = {
        (at, slug): 2 * len(text & old) / (len(text) + len(old))
        for at, text in texts.items()
        for slug, old in olds.items()
    }
    pairs = {}
    for at in texts:
        slug = max(olds, key=lambda one: scores[at, one])
        rivals = [*(scores[at, one] for one in olds if one != slug), *(scores[one, slug] for one in texts if one != at)]
        if scores[at, slug] >= _ALIKE and scores[at, slug] > max(rivals):
            pairs[at] = slug
    own, earlier = [at for at in modules if at not in pairs], [one for one in plans if one.slug not in pairs.values()]
    if len(own) == len(earlier) == 1:
        pairs[own[0]] = earlier[0].slug
    elif own and earlier:
        choices = listed([plan.draft.name for plan in earlier], "or")
        cause = f"Ambiguous lineage: it is unclear which section {quoted(modules[own[0]].title)} continues {choices}."
        raise BatchError(cause, "Change one of these sections in each run, or give them different headings.")
    return pairs


def _trigrams(text: str) -> set[str]:
    padded = f"  {' '.join(text.split())} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}
