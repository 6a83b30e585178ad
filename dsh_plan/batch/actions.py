"""Decide each module's one action, and make the revision that it calls for. Nothing here touches the disk."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from dsh_plan.batch.folder import Folder
from dsh_plan.batch.graph import ModuleGraph
from dsh_plan.batch.lineage import assign_slugs
from dsh_plan.batch.plan_file import ModulePlan, order_section, written
from dsh_plan.batch.records import BatchError, Module, Relations, digest
from dsh_plan.batch.sections import fingerprint
from dsh_plan.batch.source import Requirements
from dsh_plan.batch.templates import stated_priority, with_priority
from dsh_plan.batch.words import say
from dsh_plan.block import read_block, render_block
from dsh_plan.drafts.records import Draft, Lineage, plan_name
from dsh_plan.model import Block, Json
from dsh_plan.text.wording import quoted

Action = Literal["new-plan", "revise-plan", "obsolete-plan", "no-op"]
# The reasons that lie in a plan's own file, and not in the source.
OWN_REASONS = ("review", "edited")


@dataclass(frozen=True, slots=True)
class Decision:
    """`plan` is the module's latest once the run is over. `warning` tells of an edit that it does not carry over.

    `position` is the module's among those of the source.
    """

    action: Action
    plan: ModulePlan
    relations: Relations
    reasons: tuple[str, ...] = ()
    warning: str = ""
    position: int = 0

    def to_json(self) -> Json:
        plan = self.plan
        own: Json = {"slug": plan.slug, "title": plan.draft.title, "status": plan.lineage.status, "action": self.action}
        file = {"file": Path(plan.draft.name).as_posix(), "rev": plan.lineage.rev, "reasons": list(self.reasons)}
        own |= {"labels": list(plan.draft.labels)}
        return own | file | self.relations.to_json()


def decide(folder: Folder, source: Requirements, name: str) -> list[Decision]:
    """By layer, and then the obsolete modules. `name` is the source's, as the plans record it."""
    slugs = assign_slugs(source.modules, folder.plans)
    modules = dict(zip(slugs, source.modules, strict=True))
    needs = {slug: [slugs[at] for at in module.needs] for slug, module in modules.items()}
    graph = ModuleGraph(needs, {slug: module.files for slug, module in modules.items()})
    graph.give_owners()
    decisions = []
    for slug, relations in graph.relations().items():
        module, last = modules[slug], folder.plans.get(slug)
        relations = replace(relations, kind=module.kind or relations.kind)
        reasons = _reasons(last, module, relations, source) if last else ()
        if last and not reasons:
            decisions.append(Decision("no-op", last, relations, position=slugs.index(slug)))
        else:
            plan = _from_source(folder, slug, module, relations, source, name)
            warning = _dropped_edit(last, plan) if last else ""
            action: Action = "revise-plan" if last else "new-plan"
            decisions.append(Decision(action, plan, relations, reasons, warning, slugs.index(slug)))
    for last in (plan for slug, plan in folder.plans.items() if slug not in modules):
        if last.lineage.is_active:
            reason = "ticked" if any(one.key == last.lineage.heading for one in source.done) else "removed"
            decisions.append(Decision("obsolete-plan", _obsoleted(last, reason), Relations(), (reason,)))
        else:
            decisions.append(_reviewed(last, Relations()))
    return decisions


def decide_without_source(folder: Folder) -> list[Decision]:
    relations = graph_of(folder).relations()
    order = [*relations, *(slug for slug in folder.plans if slug not in relations)]
    return [_reviewed(folder.plans[slug], relations.get(slug, Relations())) for slug in order]


def graph_of(folder: Folder) -> ModuleGraph:
    """The graph as the active plans state it now, hand edits included."""
    recorded = {module["slug"]: at for at, module in enumerate(folder.state.get("modules", ()))}
    slugs = sorted(folder.plans, key=lambda slug: recorded.get(slug, len(recorded)))
    plans = {slug: folder.plans[slug] for slug in slugs if folder.plans[slug].lineage.is_active}
    for plan in plans.values():
        for name in (name for name in plan.draft.after if name not in plans):
            cause = f"Unknown dependency: {plan.draft.name} is after {quoted(name)}, which is no active module."
            raise BatchError(cause, "Take it out of after, or restore that plan.")
    needs = {slug: plan.draft.after for slug, plan in plans.items()}
    return ModuleGraph(needs, {slug: _block(plan).files for slug, plan in plans.items()})


def _block(plan: ModulePlan) -> Block:
    reading = read_block(plan.draft.body)
    if reading.block is None:
        cause = f"a bad block: {reading.errors[0].message}" if reading.errors else "no block"
        remedy = "Until that is fixed, the ownership of its files is unclear."
        raise BatchError(f"{plan.draft.name} has {cause}.", remedy)
    return reading.block


def _reasons(last: ModulePlan, module: Module, relations: Relations, source: Requirements) -> tuple[str, ...]:
    lineage = last.lineage
    is_changed = lineage.source_excerpt_hash != module.excerpt_hash
    is_renamed = is_changed and last.draft.title != module.title
    checks = {
        "returned": not lineage.is_active,
        "renamed": is_renamed,
        "text": is_changed and (not is_renamed or lineage.body_hash_without_heading != module.body_hash),
        "dependencies": lineage.is_active and set(lineage.depends_on) != set(relations.depends_on),
        "constraints": lineage.constraints_hash != source.constraints_hash,
        "edited": set(last.draft.after) != set(lineage.depends_on),
        "review": bool(last.pending),
    }
    return tuple(reason for reason, holds in checks.items() if holds)


def _from_source(
    folder: Folder, slug: str, module: Module, relations: Relations, source: Requirements, name: str
) -> ModulePlan:
    last = folder.plans.get(slug)
    lineage = Lineage(
        slug=slug,
        rev=last.lineage.rev + 1 if last else 0,
        id=last.lineage.id if last else digest(slug, module.excerpt_hash, source.constraints_hash),
        status="active",
        source=name,
        language=source.language,
        heading=module.key,
        source_excerpt_hash=module.excerpt_hash,
        body_hash_without_heading=module.body_hash,
        constraints_hash=source.constraints_hash,
        kind=relations.kind or "",
        depends_on=relations.depends_on,
        blocks=relations.blocks,
        parallelizable_with=relations.parallelizable_with,
        shared_change_owner=relations.shared_change_owner or "",
    )
    sections = {
        "requirements": module.text or module.title.replace("<!--", "&lt;!--"),
        "order": order_section(slug, relations, source.language),
        "constraints": source.constraints,
    }
    # Labels, a milestone and assignees are the user's. Only a change in the source brings its priority back.
    draft = replace(last.draft if last else Draft(), title=module.title, after=relations.depends_on)
    if not last or last.lineage.source_excerpt_hash != module.excerpt_hash:
        earlier = stated_priority(last.requirements) if last else ""
        kept = tuple(label for label in draft.labels if label != earlier)
        draft = replace(draft, labels=with_priority(kept, module.priority))
    path = str(folder.path / plan_name(slug, lineage.rev))
    return written(path, draft, lineage, sections | (last.carried() if last else {}), render_block(module.block))


def _dropped_edit(last: ModulePlan, plan: ModulePlan) -> str:
    """An edit by hand shows only while the source's own text is unchanged."""
    if not last.lineage.is_active or last.lineage.source_excerpt_hash != plan.lineage.source_excerpt_hash:
        return ""
    if fingerprint(last.requirements) == fingerprint(plan.requirements):
        return ""
    cause = f"The requirements in {last.draft.name} were edited, and {plan.draft.name} has the source's again."
    return f"{cause} Make the change in the source, or in a review note."


def _reviewed(last: ModulePlan, relations: Relations) -> Decision:
    if not last.pending:
        return Decision("no-op", last, relations)
    return Decision("revise-plan", _next(last, last.lineage, last.sections), relations, ("review",))


def _obsoleted(last: ModulePlan, reason: str) -> ModulePlan:
    lineage = replace(
        last.lineage, status="obsolete", depends_on=(), blocks=(), parallelizable_with=(), shared_change_owner=""
    )
    return _next(
        replace(last, draft=replace(last.draft, after=())), lineage, {"obsolete": say(reason, lineage.language)}
    )


def _next(last: ModulePlan, lineage: Lineage, sections: dict[str, str]) -> ModulePlan:
    lineage = replace(lineage, rev=lineage.rev + 1)
    path = str(Path(last.draft.name).with_name(plan_name(last.slug, lineage.rev)))
    block = read_block(last.draft.body).block or Block(("general",), "M")
    return written(path, last.draft, lineage, sections | last.carried(), render_block(block))
