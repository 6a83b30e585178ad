"""Which of the priorities and sizes that an issue states count."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from dsh_plan.backlog import Issue, Stated
from dsh_plan.evidence.forms import in_fields
from dsh_plan.evidence.labels import priority_of, size_of

# The first that gives a fact wins.
SOURCES = ("block", "field", "label", "title", "form")

Pairs = tuple[tuple[str, str], ...]


def stated_facts(issue: Issue, trusted: bool, priority_labels: Pairs) -> Mapping[str, Stated]:
    """The `priority` and the `size`, where there is one. A stranger's text gives neither."""
    reading = issue.reading if trusted else None
    written, block = (reading.stated, reading.block) if reading else ((), None)
    return _strongest(issue.fields, issue.labels, priority_labels, block and block.size, written)


# Many issues state the same.
@lru_cache(maxsize=4096)
def _strongest(
    fields: Pairs, labels: tuple[str, ...], priority_labels: Pairs, block_size: str | None, written: tuple[Stated, ...]
) -> Mapping[str, Stated]:
    """Only someone whom the project has given the right can set a field or a label."""
    issue = Issue(0, labels=labels)
    labelled = {"priority": priority_of(issue, priority_labels), "size": size_of(issue)}
    found = [*in_fields(fields), *(Stated(fact, own[0], "label", own[1]) for fact, own in labelled.items() if own)]
    found += [Stated("size", block_size, "block"), *written] if block_size else written
    return {one.fact: one for one in sorted(found, key=lambda one: -SOURCES.index(one.source))}
