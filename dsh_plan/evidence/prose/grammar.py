"""The form of a language's rules, and the one loop that applies them.

A rule gives the words before (`lead`) and after (`tail`) a list of references. Once a rule fits, the language's guards
look at the rest of the sentence: who is the subject, and is the statement negated, hedged or in the past?
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from dsh_plan.backlog import StatementKind

# `any`: whatever is not plainly another issue. `brief`: the same in a word or two, unless "is" or the like follows.
# `self`: nothing, or this issue. `list`: the references, which then open their clause.
Subject = Literal["any", "brief", "self", "list"]
Verdict = StatementKind | Literal["void"]

# Rules look no further from a list than this, which keeps the time linear.
REACH = 200

_OPPOSITES: dict[StatementKind, Verdict] = {"waits": "lifts", "blocks": "releases"}


@dataclass(frozen=True, slots=True)
class Phrase:
    """`negative` marks a rule whose own words hold a negation, as "cannot start until" does."""

    kind: StatementKind
    lead: str = ""
    tail: str = ""
    subject: Subject = "any"
    negative: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Language:
    """Rules in order of precedence, and guards. Each is a regular expression over a `Sentence`'s text.

    `boundary` ends a clause. `filler` is the helper verbs and adverbs between a subject and its verb.
    `this` is a subject that means this issue; `other` is one that does not; `about_other` is the start of a sentence
    whose subject is a reference. The `_before` guards see the clause, `_after` what follows the rule's words, and
    `frame` the whole sentence so far.
    """

    script: str
    rules: tuple[Phrase, ...]
    boundary: str
    filler: str
    this: str
    other: str
    about_other: str
    negation_before: str
    negation_after: str
    doubt_before: str
    doubt_after: str
    frame: str
    all_clear: str


@cache
def pattern(expression: str) -> re.Pattern[str]:
    # `re` has a cache too, but a small one.
    return re.compile(expression)


def judge(
    language: Language, before: str, after: str, topic_is_other: bool, only_self: bool
) -> tuple[Verdict, Phrase] | None:
    """What the words around a list say of it. `void` means that a rule fits but a guard objects."""
    voided: tuple[Verdict, Phrase] | None = None
    for rule in language.rules:
        tail = pattern(rule.tail).match(after)
        lead = tail and pattern(f"(?:{rule.lead})$").search(before) if rule.lead else None
        if not tail or (rule.lead and not lead):
            continue
        if only_self and rule.subject != "list":
            rule = replace(rule, subject="self")
        verdict = _guard(
            language, rule, before[: lead.start()] if lead else before, after[tail.end() :], topic_is_other
        )
        if verdict != "void":
            return verdict, rule
        voided = voided or (verdict, rule)
    return voided


def is_all_clear(language: Language, text: str, topic_is_other: bool) -> bool:
    """Whether a sentence says that nothing blocks this issue any more."""
    words = pattern(language.all_clear).search(text)
    if not words:
        return False
    start = text[max(0, words.start() - REACH) : words.start()]
    rule = Phrase("lifts-all", subject="self")
    return _guard(language, rule, start, text[words.end() : words.end() + REACH], topic_is_other) == "lifts-all"


def _guard(language: Language, rule: Phrase, start: str, rest: str, topic_is_other: bool) -> Verdict:
    clause = pattern(language.boundary).split(start)[-1].lstrip()
    if (
        pattern(language.frame).search(start)
        or pattern(language.doubt_before).search(clause)
        or pattern(language.doubt_after).match(rest)
    ):
        return "void"
    negation = None if rule.negative else pattern(language.negation_before).search(clause)
    head = clause[: negation.start()] if negation else clause
    head = head[: _filler_start(language, head)].strip()
    wanted = rule.subject
    if wanted == "brief":
        wanted = "self" if head == clause.strip() and len(head.split()) > 2 else "any"
    if not _subject_fits(language, wanted, head, start, topic_is_other):
        return "void"
    if negation and _filler_start(language, clause, negation.end()) > negation.end():
        # The negation is of some other verb: "I don't see why this depends on #3".
        return "void"
    if negation or (not rule.negative and pattern(language.negation_after).match(rest)):
        return _OPPOSITES.get(rule.kind, "void")
    return rule.kind


def _filler_start(language: Language, words: str, position: int = 0) -> int:
    """Where the filler that ends the words starts. An expression that ends in `$` would backtrack through each run."""
    runs = pattern(f"(?:{language.filler})+").finditer(words, position)
    return next((run.start() for run in runs if run.end() == len(words)), len(words))


def _subject_fits(language: Language, wanted: Subject, head: str, start: str, topic_is_other: bool) -> bool:
    if wanted == "list":
        return "§" not in head and not pattern(language.other).search(head)
    named = pattern(language.this).match(head)
    if named and named.groupdict().get("plainly"):
        return not pattern(language.other).search(head, named.end()) and (wanted == "any" or len(head.split()) < 6)
    if topic_is_other or "§" in head or pattern(language.other).search(head):
        return False
    if pattern(language.about_other).search(start):
        return False
    return wanted == "any" or not head or bool(named and named.end() == len(head))
