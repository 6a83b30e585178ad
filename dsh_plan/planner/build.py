"""From a backlog to a plan, stage by stage. The same input, in any order, gives the same plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

from dsh_plan.backlog import Backlog, Issue, Judgment, Judgments, Overrides, in_force
from dsh_plan.errors import Action, worded
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import STATUSES, Facts, NeedsHuman, Package, Plan, PlanWarning, Summary
from dsh_plan.planner.dependencies import find_dependencies
from dsh_plan.planner.facts import ACTIVE_PULL_REQUEST_DAYS, days_before, gather_facts
from dsh_plan.planner.graph import Graph
from dsh_plan.planner.human import find_cycles, find_needs_human
from dsh_plan.planner.issues import PlannedIssues
from dsh_plan.planner.momentum import find_momentum
from dsh_plan.planner.order import Ordering
from dsh_plan.planner.packing import pack
from dsh_plan.planner.past import History
from dsh_plan.planner.trust import Trust
from dsh_plan.text.wording import count, listed

IDLE_DAYS = 3


def plan_backlog(backlog: Backlog, overrides: Overrides, options: Options) -> Plan:
    """Plan a backlog whose texts have all been read (see `reading`)."""
    items = {item.number: item for item in sorted(backlog.issues, key=lambda item: item.number)}
    trust = Trust(backlog, options)
    judgments = in_force(backlog.judgments, overrides.corrections)
    facts = gather_facts(backlog, items, overrides, options, trust, judgments)
    issues = {number: items[number] for number in facts}
    dependencies = find_dependencies(backlog, items, issues, overrides, trust, judgments)
    graph = dependencies.graph()
    cycles = find_cycles(dependencies, graph)
    history = History(backlog, items, trust, dependencies)
    needs_human = find_needs_human(facts, dependencies, graph, cycles, history.probably_done())
    on_pairs = list(_on_pairs(judgments, facts))
    merges = [judgment for judgment in on_pairs if judgment.question == "merge"]
    hints = [judgment for judgment in on_pairs if judgment.question == "direction" and judgment.answer != "none"]
    bundles = pack(facts, {row.issue for row in needs_human}, dependencies, graph, overrides, options, merges)
    ordering = Ordering(facts, find_momentum(backlog, facts, trust), dependencies, graph, cycles, options, hints)
    packages = ordering.packages(bundles)
    summary = _summary(facts, graph, packages, needs_human)
    return Plan(
        repo=backlog.repo.slug,
        generated_at=backlog.synced_at,
        synced_until=backlog.synced_at,
        packages=tuple(packages),
        issues=PlannedIssues(backlog.repo, facts, dependencies, history),
        needs_human=tuple(needs_human),
        cycles=tuple(cycles),
        warnings=(
            *_partial(backlog),
            *idle_claims(packages, facts, items, backlog.synced_at),
            *split_groups(packages, facts, overrides),
            *too_large(facts, backlog.too_large),
            *_invalid_blocks(facts),
            *dependencies.warnings,
        ),
        notes=tuple(_notes(summary)),
        overrides=tuple(own.mark for own in facts.values() if own.mark),
        summary=summary,
        rank_keys=ordering.keys,
        verdicts=(
            *(one for own in facts.values() for one in own.judged.values()),
            *sorted(dependencies.judged),
            *on_pairs,
        ),
    )


def _on_pairs(judgments: Judgments, facts: Mapping[int, Facts]) -> Iterator[Judgment]:
    """A judgment on a pair acts on both issues, so a stranger's issue can have no part in one."""
    for _, judgment in sorted(judgments.items()):
        pair = [facts[number] for number in judgment.issues if number in facts]
        if len(pair) == 2 and (judgment.corrected or all(own.trusted for own in pair)):
            yield judgment


def _summary(
    facts: Mapping[int, Facts], graph: Graph, packages: list[Package], needs_human: list[NeedsHuman]
) -> Summary:
    statuses = Counter(package.status for package in packages)
    return Summary(
        issues=len(facts),
        packages={status: statuses[status] for status in STATUSES},
        needs_human=dict(sorted(Counter(row.reason for row in needs_human).items())),
        with_priority=sum("priority" in own.stated for own in facts.values()),
        with_block=sum(own.reading.block is not None for own in facts.values()),
        with_dependency=len(graph),
    )


def _partial(backlog: Backlog) -> Iterator[PlanWarning]:
    if backlog.partial:
        threads, relations = len(backlog.unread_threads), len(backlog.unread_relations)
        parts = {
            f"the issues after #{backlog.listed_up_to}": backlog.listed_up_to is not None,
            count(threads, "comment thread"): threads,
            f"the blockers or sub-issues of {count(relations, 'issue')}": relations,
        }
        unread = listed([words for words, holds in parts.items() if holds]) or "some changes"
        yield PlanWarning("partial-sync", f"Still unread: {unread}. The next sync goes on from there.")


def _invalid_blocks(facts: Mapping[int, Facts]) -> Iterator[PlanWarning]:
    for number, own in facts.items():
        if error := own.reading.block_error:
            # The error quotes the block, which GitHub hides.
            told = error if own.trusted else f"{error.partition(':')[0]} has an error."
            yield PlanWarning("invalid-block", f"The block of #{number} counts only for its blockers: {told}", number)


def _notes(summary: Summary) -> Iterator[str]:
    """What would sharpen the plan, where fewer than one issue in ten gives it."""
    gaps = (
        (summary.with_priority, "priority labels"),
        (summary.with_dependency, '"Blocked by #N"'),
        (summary.with_block, "dsh-plan blocks"),
    )
    if lacking := [what for number, what in gaps if summary.issues > 1 and 10 * number < summary.issues]:
        yield f"To sharpen the plan, add {listed(lacking, 'or')}."


def idle_claims(
    packages: Sequence[Package], facts: Mapping[int, Facts], items: Mapping[int, Issue], now: str | None
) -> Iterator[PlanWarning]:
    """A claim is idle if it is old, and its issues and their pull requests have been quiet as long.

    Finished work is idle if its issues stay open with no active pull request, whatever is said on them.
    """
    idle_before, active_since = days_before(now, IDLE_DAYS - 1), days_before(now, ACTIVE_PULL_REQUEST_DAYS)
    for package in packages:
        claim = facts[package.issues[0]].claim if package.status in ("in_progress", "done") else None
        if not claim or not "" < claim.at < idle_before:
            continue
        pulls = [items[pull].updated_at for own in package.issues for pull in facts[own].pull_requests]
        if claim.done:
            idle = all(updated < active_since for updated in pulls)
            state = f"was marked done on {claim.at[:10]}, but is still open, with no active pull request"
        else:
            idle = max([*pulls, *(items[own].updated_at for own in package.issues)]) < idle_before
            state = f"was started on {claim.at[:10]}, and has been idle for {IDLE_DAYS} days or more"
        if idle:
            parts = f"{package.id} {state}. To give it back, run ", Action("stop", package.id), "."
            yield PlanWarning("idle-claim", worded(parts), package.issues[0], parts)


def too_large(facts: Mapping[int, Facts], numbers: Set[int]) -> Iterator[PlanWarning]:
    for number in sorted(facts.keys() & numbers):
        message = f"#{number} was triaged XL, too much for one sitting: split this issue into smaller ones."
        yield PlanWarning("split-this", message, number)


def split_groups(
    packages: Sequence[Package], facts: Mapping[int, Facts], overrides: Overrides
) -> Iterator[PlanWarning]:
    package_of = (
        {number: package.issues for package in packages for number in package.issues} if overrides.groups else {}
    )
    for group in sorted(map(sorted, overrides.groups)):
        members = [number for number in group if number in facts]
        if len({package_of.get(number, number) for number in members}) > 1:
            message = (
                f"You grouped {listed([f'#{number}' for number in members], most=8)}, but they cannot be one package "
                "now: they wait for different things, or one is deferred, in progress or needs a human."
            )
            yield PlanWarning("split-group", message, members[0])
