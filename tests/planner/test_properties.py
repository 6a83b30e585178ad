"""What holds for every plan, checked by slow, plain oracles on generated backlogs.

A backlog costs more to generate than to check, so one test tries every property on each.
"""

import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_plan.backlog import Overrides
from dsh_plan.plan.options import Options
from dsh_plan.planner import packing
from dsh_plan.planner.build import plan_backlog
from dsh_plan.schemas import validator
from tests.support.backlogs import STRANGER, blockers, days_ago, needs_human
from tests.support.strategies import planner_inputs

CASES = 200
LEVELS = ["critical", "high", "medium", "low"]
WEIGHTS = {"S": 1, "M": 2, "L": 4}


def reached(edges, start):
    """All that lies one or more steps from the start."""
    found = set(edges.get(start, ()))
    while more := {other for node in found for other in edges.get(node, ())} - found:
        found |= more
    return found


@cache
def covers(wide, narrow):
    pattern = re.escape(wide).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
    return bool(re.fullmatch(f"{pattern}(/.*)?", narrow))


def overlap(one, other):
    return any(covers(a, b) or covers(b, a) for a in one for b in other)


class Case:
    def __init__(self, backlog, told, settings):
        self.backlog, self.told, self.settings = backlog, told, settings
        self.plan = plan = plan_backlog(self.backlog, self.told, Options.from_settings(self.settings))
        self.issues = {item.number: item for item in self.backlog.issues if not item.is_pull_request}
        self.waits = {number: set(blockers(plan, number)) for number in plan.issues}
        self.trusted_waits = {
            number: {b.ref.number for b in own.blocked_by if not b.by_stranger and not b.ref.repo}
            for number, own in plan.issues.items()
        }
        self.package = {number: package for package in plan.packages for number in package.issues}
        self.idle = [package for package in plan.packages if package.status in ("ready", "blocked")]
        self.marks = {mark.issue: mark.action for mark in self.told.marks}
        trusted = {number for number, own in self.issues.items() if own.author != STRANGER}
        sure = {
            (question, a, b): answer.value >= 0.6 and (answer.choice or "yes")
            for question, issues, _, answer, *_ in self.backlog.judgments
            if len(issues) == 2 and trusted.issuperset(issues)
            for a, b in [issues]
        }
        self.together = {frozenset(pair) for (question, *pair), yes in sure.items() if question == "merge" and yes}
        self.apart = {frozenset(pair) for (question, *pair), yes in sure.items() if question == "merge" and not yes}
        self.hints = {(a, b) for (_, a, b), choice in sure.items() if choice == "a-first"}
        self.hints |= {(b, a) for (_, a, b), choice in sure.items() if choice == "b-first"}

    def outer_waits(self, issues):
        return {blocker for number in issues for blocker in self.waits[number]} - set(issues)

    def ancestors(self, number):
        return reached({n: [own.parent] for n, own in self.issues.items() if own.parent in self.issues}, number)

    def unread(self, issues):
        return any(self.issues[n].blockers_unread for number in issues for n in {number} | self.ancestors(number))

    def lent(self, number):
        """The importance that an issue passes on. For a stranger's, the model has no say in it."""
        own = self.issues[number]
        unlabelled = own.author == STRANGER and {"P0", "P1", "P3"}.isdisjoint(own.labels)
        return "medium" if unlabelled else self.plan.issues[number].importance

    def telling_entries(self):
        named = {
            number: {part for entry in own.reading.files for part in _without_braces(entry)}
            for number, own in self.issues.items()
            if own.reading.files and own.author != STRANGER
        }
        named = {number: entries - {"README.md"} for number, entries in named.items()}
        touched = {e: sum(overlap([e], other) for other in named.values()) for own in named.values() for e in own}
        return {n: {e for e in own if touched[e] < max(8, len(named) / 4)} for n, own in named.items()}


def _without_braces(entry):
    return [entry.replace("{a,b}", name) for name in "ab"]


PROPERTIES, OF_PACKING = [], []


def holds(check):
    PROPERTIES.append(check)
    return check


def holds_for_crowds_too(check):
    OF_PACKING.append(check)
    return holds(check)


@holds
def each_open_issue_stands_exactly_once(case):
    placed = [n for package in case.plan.packages for n in package.issues]
    placed += [row.issue for row in case.plan.needs_human]
    assert sorted(placed) == sorted(case.issues) == list(case.plan.issues)


@holds
def blockers_come_first_between_packages(case):
    earlier = set()
    for package in case.plan.packages:
        wanted = {case.package[n].id for n in case.outer_waits(package.issues) if n in case.package}
        assert set(package.depends_on) == wanted <= earlier
        earlier.add(package.id)


@holds
def blockers_come_first_inside_a_package(case):
    for package in case.idle:
        assert all(b not in case.waits[a] for a, b in combinations(package.issues, 2))


@holds
def a_package_is_ready_just_when_it_waits_for_nothing_outside_itself(case):
    for package in case.idle:
        waiting = case.outer_waits(package.issues) or case.unread(package.issues)
        assert package.status == ("blocked" if waiting else "ready")


@holds
def just_the_issues_that_reach_themselves_are_on_a_cycle(case):
    on_cycle = {n for n, reason in needs_human(case.plan).items() if reason == "dependency-cycle"}
    assert on_cycle == {n for n in case.issues if n in reached(case.waits, n)}
    for cycle in case.plan.cycles:
        steps = [(number, blocker.ref.number) for number, blocker in cycle.path]
        assert [b for _, b in steps] == [a for a, _ in [*steps[1:], steps[0]]]
        assert all(b in case.waits[a] for a, b in steps)


@holds
def no_cycle_runs_through_a_stranger_s_edge_or_an_inherited_one(case):
    stated = {n: {b for b in own if blockers(case.plan, n)[b] != "parent"} for n, own in case.trusted_waits.items()}
    # An edge that is both inherited and written in prose shows as inherited.
    for number in stated:
        stated[number] |= case.trusted_waits[number] & _named_in_prose(case, number)
    for number in case.issues:
        assert (number in reached(case.waits, number)) == (number in reached(stated, number))


def _named_in_prose(case, number):
    return {
        said.ref.number if said.kind == "waits" else item.number
        for item in case.backlog.issues
        for post in (item, *item.comments)
        for said in post.reading.statements
        if (said.kind, item.number) == ("waits", number) or (said.kind == "blocks" and said.ref.number == number)
    }


@holds
def a_sub_issue_waits_for_what_its_ancestors_wait_for_unless_that_closes_a_cycle(case):
    lifted = {(number, blocker.number) for number, blocker in case.told.lifted}
    for number in case.issues:
        for ancestor in case.ancestors(number):
            for other in case.trusted_waits[ancestor] - case.waits[number]:
                in_tree = ancestor in case.ancestors(other)
                assert in_tree or (number, other) in lifted or number in reached(case.waits, other)


@holds
def the_count_behind_an_issue_that_needs_a_human_is_exact(case):
    reach = {number: reached(case.waits, number) for number in case.issues}
    for row in case.plan.needs_human:
        behind = [n for n in case.issues if row.issue in reach[n] and n not in reach[row.issue]]
        highest = min((case.plan.issues[n].importance for n in behind), key=LEVELS.index, default=None)
        assert (row.waiting, row.waiting_importance) == (len(behind), highest)


@holds_for_crowds_too
def no_merge_passes_the_size_cap(case):
    for package in case.idle:
        assert package.size == sum(WEIGHTS[case.plan.issues[n].size] for n in package.issues)
        assert len(package.issues) == 1 or package.size <= case.settings["maxPackageSize"]


@holds_for_crowds_too
def no_merge_makes_an_issue_wait_for_more_than_it_did(case):
    for package in case.idle:
        for number in package.issues:
            assert case.outer_waits(package.issues) <= reached(case.waits, number)


@holds_for_crowds_too
def the_issues_of_a_package_are_joined_by_files_or_the_model_and_all_deferred_or_none(case):
    entries = case.telling_entries()
    for issues in (package.issues for package in case.idle if len(package.issues) > 1):
        links = {a: [b for b in issues if _linked(case, entries, a, b)] for a in issues}
        assert case.apart.isdisjoint(map(frozenset, combinations(issues, 2)))
        assert reached(links, issues[0]) == set(issues)
        assert len({case.marks.get(number) == "defer" for number in issues}) == 1


def _linked(case, entries, a, b):
    return frozenset((a, b)) in case.together or overlap(entries.get(a, ()), entries.get(b, ()))


@holds_for_crowds_too
def no_permitted_merge_is_left_undone(case):
    entries = case.telling_entries()
    for one, other in combinations(case.idle, 2):
        first, second = case.outer_waits(one.issues), case.outer_waits(other.issues)
        permitted = (
            one.size + other.size <= case.settings["maxPackageSize"]
            and (first == second or (second & set(one.issues) and second - set(one.issues) <= first))
            and len({case.marks.get(n) == "defer" for n in one.issues + other.issues}) == 1
            and not case.unread(one.issues + other.issues)
            and any(_linked(case, entries, a, b) for a in one.issues for b in other.issues)
            and case.apart.isdisjoint(frozenset((a, b)) for a in one.issues for b in other.issues)
        )
        assert not permitted


@holds
def unblocks_counts_each_package_that_waits_over_trusted_edges(case):
    node = {n: case.package[n].id if n in case.package else n for n in case.issues}
    edges = {}
    for number, own in case.trusted_waits.items():
        edges.setdefault(node[number], set()).update(node[n] for n in own if n in node)
    reach = {package.id: reached(edges, package.id) - {package.id} for package in case.plan.packages}
    for package in case.plan.packages:
        assert package.unblocks == sum(package.id in own for own in reach.values())


@holds
def a_package_is_as_important_as_anything_that_waits_for_it_over_trusted_edges(case):
    inherit = case.settings["inheritImportance"]
    lends_to = {n: reached(case.trusted_waits, n) if inherit else set() for n in case.issues}
    for package in case.plan.packages:
        levels = [case.lent(n) for n, own in lends_to.items() if own & set(package.issues)]
        levels += [case.plan.issues[n].importance for n in package.issues]
        assert package.importance == min(levels, key=LEVELS.index)


def _rank(case, package):
    own = [case.issues[number] for number in package.issues]
    pinned = {n for pin, action in case.marks.items() if action == "pin" for n in {pin} | reached(case.waits, pin)}
    tiers = [
        package.status == "in_progress",
        package.status == "done",
        bool(pinned & set(package.issues)),
        any(case.marks.get(number) != "defer" for number in package.issues),
        True,
    ]
    labelled = {one.number: "S" if "size: S" in one.labels else "M" for one in own if one.author == STRANGER}
    trusted = {n: {one.ref for one in case.plan.issues[n].blocked_by if not one.by_stranger} for n in package.issues}
    inside = [n for n, refs in trusted.items() if any(not r.repo and r.number in package.issues for r in refs)]
    keys = {
        "importance": LEVELS.index(package.importance),
        "hint": 0,
        "unblocks": -package.unblocks - len(inside),
        "size": min(WEIGHTS[labelled.get(n, case.plan.issues[n].size)] for n in package.issues),
        "due": min(one.due or "9999" for one in own),
        "bug": not any("bug" in one.labels for one in own),
        "votes": -sum(one.votes for one in own),
        "activity": -max(one.comment_count if one.updated_at > days_ago(90) else -1 for one in own),
    }
    return tiers.index(True), [keys[key] for key in case.settings["order"]], min(package.issues)


@holds
def each_place_goes_to_the_best_package_whose_blockers_are_placed(case):
    last = set()
    for package in case.idle:
        outside = case.outer_waits(package.issues) - set(case.package)
        if outside or case.unread(package.issues) or last & set(package.depends_on):
            last.add(package.id)
    rank = {package.id: (package.id in last, _rank(case, package)) for package in case.plan.packages}
    placed = set()
    for index, package in enumerate(case.plan.packages):
        free = [other for other in case.plan.packages[index:] if set(other.depends_on) <= placed]
        # A better one may only stand back for a free one that a hint puts first, and that is level on earlier keys.
        for better in (other for other in free if rank[other.id] < rank[package.id]):
            ahead = [one for one in free if any((a, b) in case.hints for a in one.issues for b in better.issues)]
            assert _before_hint(case, rank[better.id]) == _before_hint(case, rank[package.id])
            assert _before_hint(case, rank[better.id]) in [_before_hint(case, rank[one.id]) for one in ahead]
        placed.add(package.id)


def _before_hint(case, rank):
    last, (tier, keys, _) = rank
    return last, tier, keys[: case.settings["order"].index("hint")]


@holds
def what_strangers_write_on_the_issues_of_others_changes_nothing(case):
    own = {item.number for item in case.backlog.issues if item.author == STRANGER}

    def silenced(post, thread):
        if post.author != STRANGER:
            return post
        kept = tuple(
            said
            for said in post.reading.statements
            if (said.ref.number if said.kind in ("blocks", "releases") else thread) in own
        )
        return replace(post, reading=replace(post.reading, statements=kept))

    items = tuple(
        replace(silenced(item, item.number), comments=tuple(silenced(post, item.number) for post in item.comments))
        for item in case.backlog.issues
    )
    quiet = plan_backlog(replace(case.backlog, issues=items), case.told, Options.from_settings(case.settings))

    def without_the_ignored(plan):
        return replace(plan, issues={number: replace(one, ignored=()) for number, one in plan.issues.items()})

    assert without_the_ignored(quiet) == without_the_ignored(case.plan)


def the_same_input_in_any_order_gives_the_same_plan(case, shuffler):
    def mixed(values):
        return tuple(shuffler.sample(values, len(values)))

    items = [
        replace(item, labels=mixed(item.labels), blocked_by=mixed(item.blocked_by), comments=mixed(item.comments))
        for item in case.backlog.issues
    ]
    told = Overrides(**{name: mixed(getattr(case.told, name)) for name in ("marks", "claims", "added", "lifted")})
    backlog = replace(case.backlog, issues=mixed(items), judgments=mixed(case.backlog.judgments))
    again = plan_backlog(backlog, told, Options.from_settings(case.settings))
    assert json.dumps(again.to_json()) == json.dumps(case.plan.to_json())


def the_plan_fits_the_schema(case, valid_shapes):
    """Validation is slow, so a reason or an issue is left out if one of the same shape has passed."""
    shapes = set()

    def is_new(row):
        shape = re.sub(r"[1-9][0-9]*", "1", json.dumps(row))
        shapes.add(shape)
        return shape not in valid_shapes

    document = json.loads(json.dumps(case.plan.to_json()))
    document["issues"] = {number: row for number, row in document["issues"].items() if is_new(row)}
    for package in document["workPackages"]:
        package["rationale"] = list(filter(is_new, package["rationale"]))
    assert [error.message for error in validator("plan").iter_errors(document)] == []
    valid_shapes |= shapes


def kinds_in(case):
    plan = case.plan
    edges = [blocker for own in plan.issues.values() for blocker in own.blocked_by]
    groups = [package.issues for package in case.idle if len(package.issues) > 1]
    return {
        *(blocker.source for blocker in edges),
        *("stranger" for blocker in edges if blocker.by_stranger),
        *(reason.kind for package in plan.packages for reason in package.rationale),
        *(row.reason for row in plan.needs_human),
        *(warning.kind for warning in plan.warnings),
        *("follower" for issues in groups if case.waits[issues[-1]] & set(issues)),
        *("waiting group" for issues in groups if case.outer_waits(issues)),
        *("three or more" for issues in groups if len(issues) > 2),
    }


def test_every_property_holds_on_backlogs_with_every_kind_of_thing():
    seen, valid_shapes = Counter(), set()

    @settings(max_examples=CASES)
    @given(planner_inputs(), st.randoms(use_true_random=True))
    def check(inputs, shuffler):
        case = Case(*inputs)
        seen.update(kinds_in(case))
        for check_one in PROPERTIES:
            check_one(case)
        the_same_input_in_any_order_gives_the_same_plan(case, shuffler)
        the_plan_fits_the_schema(case, valid_shapes)
        # Again, with every meeting on a file packed the way that a crowd is.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(packing, "_MAX_PAIRS", 0)
            crowded = Case(*inputs)
        for check_one in OF_PACKING:
            check_one(crowded)

    check()
    wanted = [
        *("native", "block", "local", "sub-issue", "parent", "text", "stranger"),
        *("dependency-cycle", "umbrella", "held-by-label", "depends-on-parent", "unknown-dependency"),
        *("files-overlap", "follower", "waiting group", "three or more", "waits-outside", "blockers-unread"),
        *("started", "marked-done", "pull-request", "assigned", "pinned", "blocks-pinned", "deferred"),
        *("priority", "inherits-priority", "unblocks", "due", "bug", "votes", "activity"),
        *("decision-merge", "decision-order", "decision-importance", "unclear", "dependency-dropped"),
    ]
    assert {kind: seen[kind] for kind in wanted if seen[kind] < 5} == {}
