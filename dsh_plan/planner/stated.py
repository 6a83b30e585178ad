"""Which of the priorities and sizes that an issue states count."""

from __future__ import annotations

from functools import lru_cache

from dsh_plan.backlog import Issue, Stated
from dsh_plan.evidence.forms import in_fields
from dsh_plan.evidence.labels import priority_of, size_of

# The first that gives a fact wins.
SOURCES = ("block", "field", "label", "title", "form")


def stated_facts(issue: Issue, trusted: bool, priority_labels: tuple[tuple[str, str], ...]) -> dict[str, Stated]:
    """The `priority` and the `size`, where there is one. A stranger's block gives none here."""
    found = _set_in_triage(issue.fields, issue.labels, priority_labels)
    if trusted and issue.reading:
        block = [Stated("size", issue.reading.block.size, "block")] if issue.reading.block else []
        found = (*found, *block, *issue.reading.stated)
    if len(found) > 1:
        found = tuple(sorted(found, key=lambda one: -SOURCES.index(one.source)))
    return {one.fact: one for one in found}


# Many issues have the same labels.
@lru_cache(maxsize=4096)
def _set_in_triage(
    fields: tuple[tuple[str, str], ...], labels: tuple[str, ...], priority_labels: tuple[tuple[str, str], ...]
) -> tuple[Stated, ...]:
    """Only someone whom the project has given the right can set a field or a label."""
    issue = Issue(0, labels=labels)
    labelled = {"priority": priority_of(issue, priority_labels), "size": size_of(issue)}
    return (*in_fields(fields), *(Stated(fact, own[0], "label", own[1]) for fact, own in labelled.items() if own))
