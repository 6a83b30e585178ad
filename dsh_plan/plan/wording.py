"""The words for a plan's facts, which the terminal, the board, the watcher and the MCP server share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from dsh_plan.model import Json
from dsh_plan.plan.diff import Places
from dsh_plan.plan.keys import KEYS, ReasonKind, judged, stated_in
from dsh_plan.plan.momentum import momentum_lead
from dsh_plan.plan.next import Standing
from dsh_plan.plan.records import Blocker, Cycle, NeedsHuman, Package, PlannedIssue, Summary
from dsh_plan.text.wording import count, listed, quoted

if TYPE_CHECKING:
    from dsh_plan.plan.why import Below, Step, Why

_KINDS = {kind.name: kind for key in KEYS.values() for kind in key.kinds}
_KEY_OF = {kind.name: key.name for key in KEYS.values() for kind in key.kinds}
_EFFORTS = {1: "about an hour", 2: "about half a day", 3: "over half a day"}

STATUS_WORDS = {
    "in_progress": "in progress",
    "done": "done",
    "ready": "ready",
    "blocked": "blocked",
    "needs_human": "in need of a human",
}
_MOST_NOTES = 2
_MOST_UNDER_WAY = 2
_MOST_BLOCKERS = 3
STEPS_SHOWN = 12
REMEDIES = {
    "probably-done": "Close what is done. If work remains, `dsh-plan pin` puts the issue back in the plan.",
    "umbrella": "An umbrella is not work in itself: make its parts its sub-issues, or close it.",
    "dashboard": "A bot keeps a dashboard as a report, so it is not work. `dsh-plan pin` puts it in the plan.",
    "held-by-label": "A held issue comes back when its label is taken off.",
    "duplicate-blocker": (
        'Where a blocker was closed as a duplicate, comment "Duplicate of #N" on it, or take the dependency away.'
    ),
    "unclear": "An unclear issue comes back once it says what to do, or with `dsh-plan pin`.",
}

# Why a package is not on offer.
_TAKEN: dict[str, Callable[[Json], str]] = {
    "started": lambda facts: f"started here on {facts['at'][:10]}" if facts["at"] else "started here",
    "marked-done": lambda facts: "marked done",
    "pull-request": lambda facts: "pull request " + listed([f"#{n}" for n in facts["pullRequests"]], most=2),
    "remote-branch": lambda facts: f"pushed to {facts['branch']}",
    "in-progress-label": lambda facts: f"labelled {quoted(facts['label'], 30)}",
    "assigned": lambda facts: (
        "assigned to "
        + listed(facts["assignees"], most=2)
        + (f", quiet since {facts['quietSince'][:7]}" if "quietSince" in facts else "")
    ),
}
_IGNORED = {
    "dependency": "that it waits for {}",
    "lift": "that it no longer waits for {}",
    "pull-request": "that pull request {} closes it",
    "parent": "that it is part of {}",
    "facts": "about its priority, size or files",
}
_ORIGINS = {
    "native": 'set as "blocked by" on GitHub',
    "block": "dependsOn in its block",
    "local": "added on this machine, with `dsh-plan depend`",
    "sub-issue": "set as parent and sub-issue on GitHub",
}


def package_note(package: Package, issues: Mapping[int, PlannedIssue], after: Sequence[int] = ()) -> str:
    """Who has it, what it waits for, or what most recommends it. Blockers among `after` are taken as closed."""
    if taken := next((reason for reason in package.rationale if reason.kind in _TAKEN), None):
        return _TAKEN[taken.kind](taken.facts)
    if package.status == "blocked":
        settled = {*package.issues, *after}
        blockers = (blocker for number in package.issues for blocker in issues[number].blocked_by)
        names = list(dict.fromkeys(_name(one) for one in blockers if one.ref.repo or one.ref.number not in settled))
        if deferred := package.reason("deferred-until"):
            return f"deferred until {deferred.facts['date']}"
        if names:
            return f"{'also ' if after else ''}waits for {listed(names, most=_MOST_BLOCKERS if len(names) < 4 else 2)}"
        if package.reason("blockers-unread"):
            return "some of its blockers are not known"
        if after:
            return "becomes ready"
    notes = [kind.note(facts) for kind, facts in _of_keys(package) if kind.note]
    return ", ".join([note for note in notes if note][:_MOST_NOTES])


def under_way(packages: Sequence[Package], issues: Mapping[int, PlannedIssue]) -> str:
    """Work in progress as one sentence. An assignment that has long been quiet is only counted."""
    awake = [one for one in packages if not any("quietSince" in reason.facts for reason in one.rationale)]
    named = sorted(awake, key=lambda one: (not one.reason("started"), bool(one.reason("assigned"))))[:_MOST_UNDER_WAY]
    if not named:
        return (
            f"{count(len(packages), 'assigned issue has', 'assigned issues have')} been quiet for six months or more."
        )
    parts = [f"#{package.issues[0]} ({package_note(package, issues)})" for package in named]
    more = len(packages) - len(named)
    return f"In progress: {listed([*parts, f'{more:,} more'] if more else parts)}."


def origin(blocker: Blocker, whole: bool = False) -> str:
    """Where a dependency came from."""
    if blocker.source == "parent":
        return f"handed down from {f'#{blocker.via}' if blocker.via else blocker.quote}"
    if blocker.source == "part":
        return f"#{blocker.via} names it as its parent" if blocker.via else "listed as one of its parts"
    if blocker.source == "text":
        place = f" in #{blocker.via}" if blocker.via else ""
        if blocker.in_title:
            place = f" in the title of #{blocker.via}" if blocker.via else " in its title"
        return quoted(blocker.quote, len(blocker.quote) if whole else 80) + place
    return _ORIGINS.get(blocker.source, blocker.source)


def waits_for(issue: int, blocker: Blocker) -> str:
    return f"#{issue} waits for {blocker.ref}: {origin(blocker)}"


def whole_origin(blocker: Blocker) -> str:
    """With all of its quote, and a word of warning if a stranger wrote it."""
    return origin(blocker, whole=True) + (", by someone outside the project" if blocker.by_stranger else "")


def where_to_begin(
    own: Sequence[int], chain: Iterable[Step], issues: Mapping[int, PlannedIssue], places: Places
) -> list[str]:
    """Of all that the issues `own` wait on: what can start now, and what needs a human first."""
    refs = dict.fromkeys(blocker.ref for _, blocker in chain)
    behind = [ref.number for ref in refs if not ref.repo and ref.number in issues and ref.number not in own]
    sentences = []
    if free := [f"#{n}" for n in behind if places[n].status == "ready" and not issues[n].blocked_by]:
        sentences.append(f"To get there, begin with {listed(free, most=5)}.")
    if stuck := [f"#{n}" for n in behind if not places[n].package]:
        sentences.append(f"{listed(stuck, most=5)} {'needs' if len(stuck) == 1 else 'need'} a human first.")
    return sentences


def trouble(row: NeedsHuman, cycles: Mapping[int, Cycle]) -> str:
    """Why an issue needs a human. `cycles` go by their lowest issue."""
    if row.cycle:
        return "cycle with " + listed([f"#{other}" for other in cycles[row.cycle].issues if other != row.issue], most=2)
    if row.pull_requests:
        return f"probably done by {listed([f'#{number}' for number in row.pull_requests], most=2)}"
    if row.parts:
        return f"{row.parts:,} of {row.parts:,} done"
    if row.reason == "duplicate-blocker":
        return "waits for a duplicate"
    return f"held by {quoted(row.label, 30)}" if row.label else row.reason


def done_evidence(row: NeedsHuman) -> str:
    """Why an issue is probably done, as a sentence."""
    if not row.pull_requests:
        return f"All its parts are closed ({row.parts:,} of {row.parts:,} done)."
    pulls = listed([f"#{number}" for number in row.pull_requests], most=3)
    if len(row.pull_requests) > 1:
        return f"Pull requests {pulls} were merged, and say that they close it."
    return f"Pull request {pulls} was merged, and says that it closes it."


def pull_request_note(issue: PlannedIssue) -> str:
    """The pull requests that name an issue. It is empty if there are none."""
    parts = []
    for state, merged in (("open", False), ("merged", True)):
        if names := [f"#{one.number}" for one in issue.named_by if one.merged == merged]:
            parts.append(f"{state} pull request{'s' * (len(names) > 1)} {listed(names, most=3)}")
    return "; ".join(parts)


def stated_notes(issue: PlannedIssue) -> list[str]:
    """Where its priority, its size and its files come from."""
    notes = [f"Its {one.fact} is {one.value}: it {stated_in(one.source, one.quote)}." for one in issue.stated]
    source = "block" if issue.size_from == "block" else "body"
    return [*notes, f"Its {source} names {count(len(issue.files), 'file')}."] if issue.files else notes


def ignored_notes(issue: PlannedIssue) -> list[str]:
    """What was said of an issue and does not count for lack of trust, and how to make it count."""
    notes = [
        f"What {one.login or 'a deleted user'} says {_IGNORED[one.about].format(one.ref)} is ignored."
        if one.about == "facts"
        else f"{one.login or 'A deleted user'} says {_IGNORED[one.about].format(one.ref)}, which is ignored."
        for one in issue.ignored
    ]
    remedy = "They are not known to be a maintainer. To trust someone, add their login to the setting trustedAuthors."
    return [*notes, remedy] if notes else []


def held_up(row: NeedsHuman) -> str:
    if not row.waiting:
        return ""
    level = row.waiting_importance if row.waiting == 1 else f"top: {row.waiting_importance}"
    return f", blocks {row.waiting:,} ({level})"


def nothing_ready(summary: Summary) -> str:
    """Where the issues are, if none is in a ready package."""
    if not summary.issues:
        return "There are no open issues."
    counts = summary.packages
    states = {"in_progress": "in progress", "done": "done but still open", "blocked": "blocked"}
    parts = [f"{count(counts[key], 'package is', 'packages are')} {states[key]}" for key in states if counts[key]]
    if humans := sum(summary.needs_human.values()):
        parts.append(f"{count(humans, 'issue needs', 'issues need')} a human")
    return f"{listed(parts)}."


def _name(blocker: Blocker) -> str:
    return f"PR {blocker.ref}" if blocker.is_pull_request else str(blocker.ref)


def effort(package: Package, issues: Mapping[int, PlannedIssue]) -> str | None:
    """None unless each issue states its size."""
    is_sized = all(issues[number].size_from != "default" for number in package.issues)
    return _EFFORTS.get(package.size, "a day or more") if is_sized else None


def why_first(
    package: Package, standing: Standing | None, narrowed: bool = False, whole: bool = False
) -> Iterator[str]:
    """What speaks for a package and holds it together. Only the first ready one has a `standing`.

    Momentum is told where it had a say, or for the `whole` story.
    """
    facts = {_KEY_OF[kind.name]: kind.sentence(own) for kind, own in _of_keys(package) if kind.sentence}
    standing = standing or Standing(0, (), 0)
    if standing.among == 1:
        yield f"It is the only {'matching' if narrowed else 'ready'} package."
    cuts = [cut.key for cut in standing.cuts]
    if cuts and not standing.tied:
        facts.setdefault(cuts[-1], KEYS[cuts[-1]].plain)
    told = dict.fromkeys([*cuts, *(name for name in facts if KEYS[name].deliberate or (whole and name == "momentum"))])
    if "momentum" in told and (momentum := package.reason("momentum")) and "bug" in momentum.facts["signals"]:
        told.pop("bug", None)
    yield from (f"{facts[name]}." for name in told if name in facts)
    if standing.tied:
        yield f"It is tied with {count(standing.tied, 'other')}, and has the lowest issue number."
    if grouped := package.reason("grouped"):
        yield f"You grouped {listed([f'#{number}' for number in grouped.facts['issues']], most=8)}."
    if overlap := package.reason("files-overlap"):
        yield f"Its issues go together because they share {listed(overlap.facts['files'], most=3)}."
    yield from (f"{kind.afterword(own)}." for kind, own in _of_keys(package) if kind.afterword)
    for merge in (reason.facts for reason in package.rationale if reason.kind == "decision-merge"):
        yield judged(merge, "#{issues[0]} and #{issues[1]} belong in one pull request") + "."


def why_below(below: Below, package: Package) -> str:
    above = below.above.id
    if below.key == "dependency":
        return f"It comes after {above}, which it waits for."
    if below.key == "outside":
        return f"It comes after {above}, as does all that waits for something outside the packages."
    if below.key == "number":
        return f"It is tied with {above}, which has a lower issue number."
    momentum = below.above.reason("momentum") if below.key == "momentum" else None
    own = package.reason("momentum")
    note = f" ({momentum_lead(momentum.facts, own.facts['signals'] if own else ())})" if momentum else ""
    return f"It comes after {above}, which {KEYS[below.key].ahead(below.theirs, below.own)}{note}."


def reasons(why: Why) -> list[str]:
    """Why an issue's package stands where it does, or what a human can do about the issue."""
    issue, notes = why.issue, stated_notes(why.issue)
    # A note takes the place of the sentence that it repeats, so that what decides still comes first.
    repeated = (f"#{issue.number} {stated_in(one.source, one.quote)}." for one in issue.stated)
    fuller = dict(reversed([*zip(repeated, notes, strict=False)]))
    sentences = [fuller.get(sentence, sentence) for sentence in _place_reasons(why)]
    return [*sentences, *(note for note in notes if note not in sentences), *ignored_notes(issue)]


def ended(ending: str) -> str:
    """How a closed issue ended, by GitHub's reason."""
    words = {"completed": "completed", "not_planned": "not planned", "duplicate": "a duplicate"}
    return f"closed as {words[ending]}" if ending in words else "closed"


def _place_reasons(why: Why) -> list[str]:
    if why.package:
        below = [why_below(why.below, why.package)] if why.below and not why.standing else []
        return [*below, *why_first(why.package, why.standing, whole=True)]
    if why.cycle:
        steps = [waits_for(*step) for step in why.cycle.path[:STEPS_SHOWN]]
        return ["It lies on a cycle. To break that, remove one of these dependencies:", *steps]
    reason = why.needs_human.reason if why.needs_human else ""
    if why.needs_human and reason == "probably-done":
        return [done_evidence(why.needs_human), REMEDIES[reason]]
    return [REMEDIES.get(reason, f'The planner leaves it to you, for the reason "{reason}".')]


def _of_keys(package: Package) -> list[tuple[ReasonKind, Json]]:
    """Those of its reasons that the keys of the order gave."""
    return [(_KINDS[reason.kind], reason.facts) for reason in package.rationale if reason.kind in _KINDS]
