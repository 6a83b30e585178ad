"""The repo's drafts as issues, to see where they would land in the plan."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from dsh_plan.backlog import Author, Backlog, Issue, Reading
from dsh_plan.drafts.files import read_drafts
from dsh_plan.drafts.finding import Drafts
from dsh_plan.drafts.ledger import Ledger
from dsh_plan.drafts.ordering import Step, in_order
from dsh_plan.evidence.reading import read_body
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json, Ref
from dsh_plan.plan.records import LIKELY_DUPLICATE, Plan
from dsh_plan.settings.places import data_folder, ledger_path
from dsh_plan.text.references import RepoNames
from dsh_plan.workspace.repo import Workspace


@dataclass(frozen=True, slots=True)
class Preview:
    """A plan in which drafts stand as issues. `drafts` has the file behind each provisional number."""

    plan: Plan
    drafts: dict[int, str]

    def to_json(self) -> Json:
        document = self.plan.to_json()
        for number, path in self.drafts.items():
            document["issues"][str(number)]["draft"] = path
        return document | {"drafts": [{"issue": number, "path": path} for number, path in self.drafts.items()]}


def preview_drafts(workspace: Workspace, plan: Plan, folder: Path) -> Preview:
    """`plan` is the workspace's own, whose changes and warnings about the sync carry over."""
    root = find_root(folder) or folder
    paths = [os.path.relpath(path) for path in Drafts(root, workspace.settings.values["drafts"]).find()]
    ledger = Ledger(ledger_path(data_folder(), workspace.repo))
    steps = in_order(read_drafts(paths, root), ledger.number_of)
    numbers: dict[str, int] = {}

    def with_drafts(backlog: Backlog) -> Backlog:
        names = RepoNames((backlog.repo.slug,), backlog.repo.host)
        # A draft that has been filed is in the plan already, or has been closed.
        titled = {issue.title.strip(): issue.number for issue in backlog.issues if not issue.is_pull_request}
        drafts = (step.draft for step in steps)
        filed = {one.name: number for one in drafts if (number := ledger.issue_of(one) or titled.get(one.title))}
        new = [step for step in steps if step.draft.name not in filed]
        readings = [read_body(step.draft.body, names, 0, False, step.draft.title or step.draft.stem) for step in new]
        free = _free_numbers(backlog, readings, [*filed.values(), *(one for step in new for one in step.issues)])
        numbers.update(zip((step.draft.name for step in new), free, strict=False))
        number_of = filed | numbers
        issues = (_issue(step, reading, number_of, backlog) for step, reading in zip(new, readings, strict=True))
        return replace(backlog, issues=(*backlog.issues, *issues))

    tried = workspace.try_out(with_drafts)
    issues = {
        number: replace(own, url="") if number in numbers.values() else own for number, own in tried.issues.items()
    }
    kinds = ("idle-claim", LIKELY_DUPLICATE)
    carried = [warning for warning in plan.warnings if warning.issue is None or warning.kind in kinds]
    warnings = (*carried, *(warning for warning in tried.warnings if warning.issue and warning.kind != "idle-claim"))
    merged = replace(tried, issues=issues, warnings=warnings, changes=plan.changes, generated_at=plan.generated_at)
    return Preview(merged, {number: name for name, number in numbers.items()})


def _issue(step: Step, reading: Reading, number_of: dict[str, int], backlog: Backlog) -> Issue:
    draft, after = step.draft, [*step.issues, *(number_of[other.name] for other in step.after)]
    if reading.block:
        reading = replace(reading, block=replace(reading.block, depends_on=(*reading.block.depends_on, *after)))
    return Issue(
        number_of[draft.name],
        draft.title or draft.stem,
        author=Author(backlog.viewer),
        labels=draft.labels,
        milestone=draft.milestone,
        due=next((one.due for one in backlog.issues if draft.milestone and one.milestone == draft.milestone), None),
        assignees=tuple(backlog.viewer or login if login == "@me" else login for login in draft.assignees),
        updated_at=backlog.synced_at or "",
        blocked_by=() if reading.block else tuple(map(Ref, after)),
        reading=reading,
    )


def _free_numbers(backlog: Backlog, readings: Sequence[Reading], filed: Iterable[int]) -> Iterator[int]:
    """Numbers above the open ones that no text names, so that none is taken for a draft."""
    posts = [issue.reading for issue in backlog.issues]
    posts += [comment.reading for issue in backlog.issues for comment in issue.comments]
    named = {ref.number for issue in backlog.issues for ref in issue.blocked_by} | {*filed}
    posts += [one.reading for one in backlog.closed]
    named.update(one.number for one in backlog.closed)
    for reading in filter(None, (*posts, *readings)):
        named.update(statement.ref.number for statement in reading.statements if statement.ref)
        named.update(reading.closes, reading.mentions, reading.block.depends_on if reading.block else ())
    first = 1 + max((issue.number for issue in backlog.issues), default=0)
    return (number for number in count(first) if number not in named)
