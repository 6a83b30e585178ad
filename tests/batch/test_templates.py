"""Documents that follow a template: those of spec-kit, Kiro, Task Master and ccpm."""

import pytest

from dsh_plan.batch.source import read_source
from tests.batch.test_source import graph

SPEC = """# Feature Specification: Bike hire

**Status**: Draft

## User Scenarios & Testing *(mandatory)*

### User Story 1 - Unlock a bike (Priority: P1)
A rider scans the code.

**Independent Test**: Scan one.

### User Story 2 — Return a bike (Priority: P2)
A rider docks it.

### Edge Cases
- The dock is full.

## Requirements *(mandatory)*
### Functional Requirements
#### Locks
- **FR-001**: A lock opens in a second.
#### Docks
- **FR-002**: A dock knows its bikes.

## Legal advice
Ask first.
"""
TASKS = """---

description: "Tasks for bike hire"
---

# Tasks: Bike hire

## Format: `[ID] [P?] [Story] Description`
- **[P]**: parallel

## Phase 1: Setup
- [ ] T001 Lay out `src/` as plan.md says

## Phase 2: Foundational (Blocking Prerequisites)
- [ ] T002 Add the tables in src/db.sql

## Phase 3: User Story 1 - Unlock (Priority: P1) 🎯 MVP
### Implementation for User Story 1
- [ ] T003 [P] [US1] Open the lock in src/lock.py, as plan.md says

## Phase 4: User Story 2 - Return (Priority: P2)
- [ ] T004 [US2] Dock in src/dock.py

## Phase 5: User Story 3 - Pay (Priority: P3)
- [ ] T005 [US3] Charge in src/pay.py (depends on T004)

## Phase 6: Polish
- [ ] T006 Tidy up

## Dependencies & Execution Order
- **Foundational (Phase 2)**: Depends on Setup completion - BLOCKS all user stories
- **User Stories (Phase 3+)**: All depend on Foundational phase completion
- **Polish (Final Phase)**: Depends on all desired user stories being complete
- **User Story 2 (P2)**: Can start after Foundational (Phase 2) - May integrate with US1; no dependency on US3

## Task count
Six.
"""
KIRO_TASKS = """# Implementation Plan

- [x] 1. Model a bike
  - [x] 1.1 Add the table
    - _Requirements: 1.1_
- [-] 2. Hire a bike
- [ ] 2.1 Open the lock
- [ ]* 2.2 Test the lock
- [ ]* 3. Rollout
"""
KIRO = """# Requirements Document
## Introduction
Bikes.
## Requirements
### Requirement 1
**User Story:** As a rider, I want to unlock a bike, so that I can ride.
#### Acceptance Criteria
1. WHEN I scan THEN it SHALL open
### Requirement 2
**User Story:** As a mechanic, I want a list of faults so that I can fix them.
"""
PRD = """<context>
# Overview
Bikes.
# Core Features
## Billing
Charge.
## Unlocking
Scan.
# User Experience
Calm.
</context>
<PRD>
# Technical Architecture
## Data Models
# Development Roadmap
## Phase 1: MVP
## Phase 2: More
# Logical Dependency Chain
1. **Unlocking**: the base
2. **Billing** - on top
# Risks and Mitigations
Theft.
</PRD>
"""
CCPM = """---
name: bikes
status: backlog
---
# PRD: bikes
## Executive Summary
Bikes.
## User Stories
### Primary Personas
### US-1: Ride
### US-2: Pay
## Requirements
### Functional Requirements
{}
### Non-Functional Requirements
Fast.
## Dependencies
- A lock vendor
## Risk Assessment
Theft.
## Pricing ideas
Cheap.
"""
FEATURES = {"unlocking": [], "billing": []}
DOCUMENTS = {
    "spec-kit's spec": (SPEC, {"unlock-a-bike": [], "return-a-bike": []}),
    "spec-kit's tasks": (
        TASKS,
        {
            "setup": [],
            "foundational-blocking-prerequisites": ["setup"],
            "unlock": ["foundational-blocking-prerequisites"],
            "return": ["foundational-blocking-prerequisites"],
            "pay": ["foundational-blocking-prerequisites", "return"],
            "polish": ["unlock", "return", "pay"],
        },
    ),
    "tasks with IDs in one list": (
        "# Tasks\n- [ ] T001 Add bikes\n- [ ] T002 [P] Add docks\n- [ ] T003 Add trips (depends on T001-T002)\n",
        {"add-bikes": [], "add-docks": [], "add-trips": ["add-bikes", "add-docks"]},
    ),
    "Kiro's tasks": (KIRO_TASKS, {"hire-a-bike": [], "rollout": ["hire-a-bike"]}),
    "Kiro's tasks between sections": (
        "# Plan\n## Overview\n- Small steps\n## Tasks\n- [ ] 1. A\n- [ ] 2. B\n## Notes\n- Stars are optional\n",
        {"a": [], "b": ["a"]},
    ),
    "Kiro's requirements": (KIRO, {"unlock-a-bike": [], "a-list-of-faults": []}),
    "Task Master": (PRD, {"billing": ["unlocking"], "unlocking": []}),
    "Task Master with no features": (
        PRD.replace("## Billing\n", "").replace("## Unlocking\n", ""),
        {"mvp": [], "more": ["mvp"]},
    ),
    "plain text": (
        "OVERVIEW\nBikes.\n\nCORE FEATURES\n\n1. UNLOCKING\n- Scan\n\n2. BILLING\n- Charge\n\nTECH STACK\n- Go\n",
        FEATURES,
    ),
    "ccpm with headings": (CCPM.format("#### FR-1: Unlocking\nScan.\n#### FR2: Billing\nCharge."), FEATURES),
    "ccpm with lines in bold": (CCPM.format("**Unlocking**\n- Scan\n\n**Billing:**\n- Charge"), FEATURES),
    "ccpm with items": (CCPM.format("1. **Unlocking**\n   - Scan\n2. **Billing**: charge"), FEATURES),
    "ccpm with a bare list": (CCPM.format("- **FR-1**: Scan\n- **FR-2**: Charge"), {"ride": [], "pay": []}),
    "sections of the author's own": ("## Executive Summary\nx\n## Unlocking\n## Billing\n## Notes\nx\n", FEATURES),
    "a feature called Notes": ("## A\n## Notes\nJot.\n## B\n", {"a": [], "notes": [], "b": []}),
    "a checklist in one section": ("## A\n- [ ] 1. Do\n- [ ] 2. Do more\n## B\nText.\n", {"a": [], "b": []}),
    "only a roadmap": ("## Goals\n## Roadmap\n### Phase 1: A\n### Phase 2: B\n", {"a": [], "b": ["a"]}),
}


@pytest.mark.parametrize(("text", "expected"), DOCUMENTS.values(), ids=DOCUMENTS)
def test_the_modules_are_those_that_the_author_means(text, expected):
    assert graph(text) == expected


@pytest.mark.parametrize("text", [text for text, _ in DOCUMENTS.values()], ids=DOCUMENTS)
def test_a_second_run_changes_nothing(author, text):
    author.plan(text)
    assert author.changes() == {}


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("Ship it after a review.", ["b"]),
        ("**Independent Test**: Open it.", ["b"]),
        ("Depends on: A", ["a"]),
        ("Depends on: Phase 1", ["a"]),
        ("**Dependencies:** Phase 1 complete", ["a"]),
        ("Depends on: none", []),
        ("This phase has no dependencies.", []),
        ("This can run in parallel with Phase 2.", ["a"]),
        ("Independent of Phase 2.", ["a"]),
        ("This phase does not depend on Phase 2.", ["a"]),
        ("Can start after Phase 1.", ["a"]),
        ("- Write a parser with no dependencies.", ["b"]),
    ],
)
def test_a_phase_follows_the_one_before_unless_the_text_says_otherwise(line, needs):
    found = graph(f"## Phase 1: A\n## Phase 2: B\n## Phase 3: C\n{line}\n## Phase 4: Rollout\n")
    assert (found["c"], found["rollout"]) == (needs, ["c"] if "b" in needs else ["b", "c"])


@pytest.mark.parametrize(
    ("line", "is_dependency"),
    [
        ("Show rows. This needs the data model first.", True),
        ("It requires the data models\nto be done.", True),
        ("We need the data model first.", True),
        ("This comes after the data model.", True),
        ("This builds on the data model.", True),
        ("The data model must be done first.", True),
        ("Start once the data model is in place.", True),
        ("This does not need the data model first.", False),
        ("It needs data model diagrams for the manual.", False),
        ("After the data model is complete, send a mail.", False),
        ("Users see a tour after the data model page.", False),
    ],
)
def test_a_sentence_may_state_a_dependency(line, is_dependency):
    assert graph(f"## Pages\n{line}\n## Data model\n")["pages"] == ["data-model"] * is_dependency


def test_what_is_inferred_never_makes_a_cycle():
    assert graph("## Phase 1: A\nDepends on: B\n## Phase 2: B\nThis needs A first.\n") == {"a": ["b"], "b": []}


def test_a_priority_becomes_a_label_and_follows_the_source(author):
    assert [one["labels"] for one in author.plan(SPEC).values()] == [["P1"], ["P2"]]
    author.edit("plans/return-a-bike.md", "labels: [P2]", "labels: [P2, docks]")
    revised = author.plan(SPEC.replace("P2", "P3"))["return-a-bike"]
    assert (revised["action"], revised["labels"]) == ("revise-plan", ["docks", "P3"])
    assert read_source("## A\n**Priority:** High\n## B\n", "a.md").modules[0].priority == "priority: high"


@pytest.mark.parametrize(
    ("first", "second", "layer"),
    [
        ("Skip `.git/` and `.git/config`.", "Read `.git/config`.", 0),
        ("The code is in `src/app/`.", "Edit src/app/b.py.", 0),
        ("Tests go in tests/unit.", "Tests go in tests/unit.", 0),
        ("Follow design.md.", "Follow design.md.", 0),
        ("Rewrite `src/app/`.", "Edit src/app/b.py.", 1),
        ("Files: src/app/", "Edit src/app/b.py.", 1),
    ],
)
def test_what_is_named_in_passing_is_no_shared_file(author, first, second, layer):
    assert author.plan(f"## A\n{first}\n## B\n{second}\n")["b"]["layer"] == layer


def test_a_folder_that_a_standing_plan_has_still_orders_others(author):
    source = "## A\nThe code is in `src/app/`.\n## B\nText.\n"
    author.plan(source)
    modules = author.plan(source + "Edit src/app/b.py.\n")
    assert (modules["a"]["action"], modules["b"]["depends_on"]) == ("no-op", ["a"])


def test_the_output_names_the_context_and_every_plan_has_it(author):
    author.plan(SPEC)
    context = author.user.run("batch", "plan", "needs.md", "--json").json["context"]
    top = "the text under Feature Specification: Bike hire"
    assert context == [top, "Edge Cases", "Requirements (mandatory)", "Legal advice"]
    assert "; ".join(context) in " ".join(author.user.run("batch", "plan", "needs.md").out.split())
    assert "A dock knows its bikes" in author.read("plans/unlock-a-bike.md")


def test_the_linter_takes_the_areas_that_batch_made_and_no_others(author):
    author.user.run("config", "set", "areas", "api")
    author.plan(f"## Docks\n## A heading that is far too long to be an area as it stands here\n## {'x' * 55}\n## ???\n")
    assert "unknown-area" not in author.user.run("lint", "plans").out
    author.edit("plans/docks.md", "areas: [docks]", "areas: [dock]")
    assert "unknown-area" in author.user.run("lint", "plans").out


@pytest.mark.parametrize("phase", ["ステップ{}", "フェーズ{}", "第{}阶段", "第{}段階"])
def test_a_dependency_may_call_a_phase_whatever_its_heading_may(phase):
    first, second, third = map(phase.format, "123")
    assert graph(f"## {first}: A\n## {second}: B\n## {third}: C\n依存：{first}\n")["c"] == ["a"]


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("Keep the old API, which we remove after Phase 2.", []),
        ("Stub the login; it is replaced once Phase 2 lands.", []),
        ("After Phase 2, the stub can go.", []),
        ("The stub needs work in Phase 2.", []),
        ("This can start after Phase 2.", ["b"]),
        ("- Add the stub (depends on Phase 2)", ["b"]),
    ],
)
def test_a_look_ahead_does_not_turn_the_phases_round(line, needs):
    assert graph(f"## Phase 1: A\n{line}\n## Phase 2: B\n") == {"a": needs, "b": [] if needs else ["a"]}


def test_a_priority_in_an_example_is_no_label():
    assert read_source("## A\n```yaml\npriority: high\n```\n## B\n", "a.md").modules[0].priority == ""


@pytest.mark.parametrize(
    ("named", "needs"),
    [("Phase 2a", ["b"]), ("phase 2B", ["c"]), ("Phases 2a and 2c", ["b", "d"]), ("Phase 2", ["b", "c", "d"])],
)
def test_a_letter_tells_the_parts_of_a_phase_apart(named, needs):
    beside = "## Phase 2b: C\nDepends on: Phase 2a\n## Phase 2c: D\nDepends on: Phase 2a\n"
    found = graph(f"## Phase 1: A\n## Phase 2a: B\n{beside}## Phase 3: E\nDepends on: {named}\n")
    assert found == {"a": [], "b": ["a"], "c": ["b"], "d": ["b"], "e": needs}


def test_a_letter_that_no_heading_has_means_the_whole_phase():
    assert graph("## Phase 1.1: A\n## Phase 1.2: B\n## Phase 2: C\nDepends on: Phase 1.1a\n")["c"] == ["a"]


def test_a_priority_line_that_is_deleted_takes_only_its_own_label_away(author):
    author.plan("## A\nPriority: high\n## B\nOld.\n")
    author.edit("plans/b.md", "title: B\n", "title: B\nlabels: [P1]\n")
    assert [one["labels"] for one in author.plan("## A\n## B\nNew.\n").values()] == [[], ["P1"]]


def test_a_lone_number_that_counts_something_stays_in_the_title():
    found = graph("## 3 retries at most\n## Backoff\nDepends on: 3 retries at most\n")
    assert found == {"3-retries-at-most": [], "backoff": ["3-retries-at-most"]}
    assert list(graph("## 1 api\n## 2 web\n")) == ["api", "web"]
    assert list(graph("## 2 Search\n## Export\n")) == ["search", "export"]
