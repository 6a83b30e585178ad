"""Gather the findings, and keep what the user rules on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from dsh_plan.backlog import Backlog, Issue, Overrides, Ruling
from dsh_plan.errors import RepoError
from dsh_plan.groom.closable import leads_of_plan, note_closable
from dsh_plan.groom.findings import KINDS, GroomFinding, Grooming, Lead, closing, dismissals
from dsh_plan.groom.neglect import IDLE_DAYS, STALE_DAYS, unblocked
from dsh_plan.groom.obsolete import obsolete
from dsh_plan.groom.solved import solved
from dsh_plan.groom.trunk import TrunkCommit, find_trunk
from dsh_plan.plan.records import Plan
from dsh_plan.plan.wording import ended
from dsh_plan.planner.facts import days_before
from dsh_plan.planner.trust import Trust
from dsh_plan.similar.duplicates import likely_duplicates
from dsh_plan.store.backlog import read_bodies
from dsh_plan.store.comments import Comments
from dsh_plan.store.past import Past
from dsh_plan.text.references import named_numbers
from dsh_plan.text.wording import quoted
from dsh_plan.workspace.changing import edit_overrides
from dsh_plan.workspace.context import Context, operation
from dsh_plan.workspace.refresh import freshen
from dsh_plan.workspace.repo import Workspace
from dsh_plan.workspace.stored_plan import current_plan, load_backlog

_BODIES_AT_ONCE = 500
_NO_CLONE = (
    "Commits and deleted files were not looked at: that takes a clone with the default branch. "
    "If this is one, run `git remote set-head origin --auto`."
)
_NO_BLOBS = "Deleted files were not looked at: a partial clone cannot tell them from moved ones."
_NO_TIME = "Duplicates were not looked for, as that takes too long here. `dsh-plan groom` finds them."
_NO_LOG = "Commits and deleted files were not all looked at: git cannot read this clone."


@operation
def groom(workspace: Workspace, *, offline: bool = False, refresh: bool = False) -> Grooming:
    context = workspace.context
    stale = freshen(context, offline, refresh, judge=False)
    while True:
        revision = context.state.revision
        plan, backlog = current_plan(context), load_backlog(context)
        if context.state.revision == revision:
            break
    issues = {number: item for item in backlog.issues if (number := item.number) in plan.issues}
    trust, notes = Trust(backlog, context.options), list[str]()
    changes, gone = _from_clone(context, issues, notes)
    with context.database.reading():
        closed, thread = Past(context.database).read(bodies=True), Comments(context.database).thread
        done = list(solved(_left_alone(issues, plan, context), closed, changes, context.names, trust, thread))
    duplicates = list(_duplicates(context)) if context.may_index else []
    notes += [] if context.may_index else [_NO_TIME]
    searched = [*done, *duplicates, *gone]
    # A fresh report of the same thing, or a commit that names it, shows that someone still cares.
    spared = {int(one.basis[1:]) for one in duplicates} | _named_since(STALE_DAYS, backlog, changes, context)
    spared_by_kind = {"stale": spared, "idle-assignee": _named_since(IDLE_DAYS, backlog, changes, context)}
    leads = [one for one in leads_of_plan(context, plan) if one.issue not in spared_by_kind.get(one.kind, ())]
    if context.may_index:
        note_closable(context, searched, spared)
    # Another process may have synced since the plan was made, and the search for duplicates sees its issues.
    leads += (*(one for one in searched if one.issue in issues), *unblocked(backlog, plan, trust))
    findings, dismissed = _ruled(leads, issues, plan, context)
    warnings = (*stale, *(one for one in plan.warnings if one.kind == "partial-sync"))
    return Grooming(repo=context.repo, findings=findings, dismissed=dismissed, notes=tuple(notes), warnings=warnings)


@operation
def rule(workspace: Workspace, findings: Sequence[GroomFinding], accepted: bool | None) -> None:
    """Accept or dismiss the findings, or with None take that back. It does not replan."""
    new = [] if accepted is None else [one for finding in findings for one in finding.rulings(accepted)]
    numbers = {finding.issue for finding in findings}
    replaced = {(lead.issue, lead.kind) for finding in findings for lead in finding.leads}

    def stays(one: Ruling) -> bool:
        return one.issue not in numbers or not (one.accepted or accepted is None or (one.issue, one.kind) in replaced)

    def edit(old: Overrides) -> Overrides:
        return replace(old, rulings=tuple(sorted([*filter(stays, old.rulings), *new])))

    edit_overrides(workspace.context, edit)


def rule_on(workspace: Workspace, grooming: Grooming, numbers: Sequence[int], accepted: bool | None) -> Grooming:
    """Rule on the findings of these issues, and give the grooming as it then stands."""
    rule(workspace, grooming.pick(numbers), accepted)
    return grooming.after(numbers, accepted)


def _from_clone(
    context: Context, issues: Mapping[int, Issue], notes: list[str]
) -> tuple[list[TrunkCommit], list[Lead]]:
    """The commits since the oldest issue, and the issues whose files are gone. `notes` gets what could not be read."""
    changes: list[TrunkCommit] = []
    since = min((issue.created_at for issue in issues.values()), default=None)
    context.progress("history", 0, None)
    try:
        if since is None or not (trunk := find_trunk(context.repo, context.folder)):
            notes += [_NO_CLONE] if issues else []
            return [], []
        changes = trunk.changes(since)
        if trunk.is_partial():
            notes.append(_NO_BLOBS)
            return changes, []
        return changes, list(obsolete(trunk, _with_bodies(context, issues), context.repo.slug, since))
    except RepoError:
        notes.append(_NO_LOG)
        return changes, []


def _with_bodies(context: Context, issues: Mapping[int, Issue]) -> Iterator[Issue]:
    numbers = sorted(issues)
    for start in range(0, len(numbers), _BODIES_AT_ONCE):
        context.progress("deletions", start, len(numbers))
        with context.database.reading():
            some = read_bodies(context.database, numbers[start : start + _BODIES_AT_ONCE])
        yield from (replace(one, created_at=issues[number].created_at) for number, one in some.items())


def _left_alone(issues: Mapping[int, Issue], plan: Plan, context: Context) -> dict[int, Issue]:
    """As in the plan, an issue that is pinned or being worked on is not taken for done."""
    taken = {mark.issue for mark in plan.overrides if mark.action == "pin"}
    taken |= {number for claim in context.state.overrides.claims for number in claim.issues}
    taken |= {number for package in plan.packages if package.reason("pull-request") for number in package.issues}
    return {number: issue for number, issue in issues.items() if number not in taken}


def _duplicates(context: Context) -> Iterator[Lead]:
    for one in likely_duplicates(context.store, lambda done, total: context.progress("duplicates", done, total)):
        original = f"#{one.original}"
        state = "" if one.ending is None else f", which was {ended(one.ending)}"
        verb = "reads like" if one.sure else "may be the same as"
        evidence = f"It {verb} the older {original}, {quoted(one.title, 100)}{state}."
        yield Lead("duplicate", one.issue, evidence, original, closing(f"Duplicate of {original}"))


def _named_since(days: int, backlog: Backlog, changes: Iterable[TrunkCommit], context: Context) -> set[int]:
    """The issues that a commit or a merged pull request has named in so many days."""
    since, names = days_before(backlog.synced_at, days), context.names
    named = {number for change in changes if change.at >= since for number in named_numbers(change.message, names)}
    return named.union(*(one.reading.mentions for one in backlog.closed if one.merged and one.closed_at >= since))


def _ruled(
    leads: Iterable[Lead], issues: Mapping[int, Issue], plan: Plan, context: Context
) -> tuple[tuple[GroomFinding, ...], tuple[GroomFinding, ...]]:
    """One finding for each issue with a lead that stands, and one for each whose leads are all dismissed."""
    rulings = context.state.overrides.rulings
    dismissed, accepted = dismissals(rulings), {one[:3]: one for one in rulings if one.accepted}
    standing, set_aside = defaultdict[int, list[Lead]](list), defaultdict[int, list[Lead]](list)
    # Of two leads of one kind on an issue, the first is the surer.
    seen = set()
    for lead in sorted(leads, key=lambda lead: list(KINDS).index(lead.kind)):
        if lead[:2] not in seen:
            seen.add(lead[:2])
            (set_aside if (lead.issue, lead.kind, lead.basis) in dismissed else standing)[lead.issue].append(lead)

    def finding(own: list[Lead]) -> GroomFinding:
        issue, ruling = issues[own[0].issue], accepted.get((own[0].issue, own[0].kind, own[0].basis))
        # The script may have closed it already, and must not overrule whoever has reopened it since.
        holds = ruling is not None and not (issue.reopened and issue.updated_at > ruling.updated_at)
        about = {"title": issue.title, "url": plan.issues[issue.number].url, "updated_at": issue.updated_at}
        return GroomFinding(leads=tuple(own), repo=context.repo, accepted=holds, **about)

    hidden = (own for number, own in set_aside.items() if number not in standing)
    return tuple(map(finding, standing.values())), tuple(map(finding, hidden))
