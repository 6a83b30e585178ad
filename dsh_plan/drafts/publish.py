"""Check drafts, order them, and make the script that files them. Nothing is run and nothing is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dsh_plan.block import read_block
from dsh_plan.block.placing import followed_by, with_block
from dsh_plan.block.writer import render_entry
from dsh_plan.drafts.faults import copies, lost_parent, lost_waits, past_limits
from dsh_plan.drafts.files import read_drafts, read_plan, read_text
from dsh_plan.drafts.finding import markdown_under
from dsh_plan.drafts.ledger import Ledger
from dsh_plan.drafts.ordering import Step, in_order
from dsh_plan.drafts.recognition import Recognition, recognise
from dsh_plan.drafts.records import KEYS, Draft, DraftError, draft_name
from dsh_plan.drafts.script import Filing, write_script
from dsh_plan.drafts.surroundings import look_around
from dsh_plan.github.locate import find_repo
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Block, Json, Repo
from dsh_plan.plan.options import Options
from dsh_plan.settings.places import data_folder, ledger_path
from dsh_plan.text.wording import listed, quoted


@dataclass(frozen=True, slots=True)
class Publication:
    """`published` has the number of each draft, by its name, that is filed already."""

    repo: Repo
    script: str
    steps: tuple[Step, ...]
    published: dict[str, int]
    warnings: tuple[str, ...]

    def to_json(self) -> Json:
        drafts = [
            {
                "path": step.draft.name,
                "title": step.draft.title,
                "after": list(step.draft.after),
                "issue": self.published.get(step.draft.name),
            }
            for step in self.steps
        ]
        return {"script": self.script, "drafts": drafts}


def prepare_publication(paths: Sequence[str], repo_name: str | None, folder: Path, *, offline: bool) -> Publication:
    """Raises `DraftError` for what can be known to stop the script half-way, or to file a bad block or a duplicate."""
    surroundings = look_around(repo_name, folder)
    drafts = read_drafts(paths, find_root(folder) or folder)
    if not drafts:
        raise DraftError(f"No drafts found in {listed(paths, 'or')}.", "Write one with `dsh-plan draft -o`.")
    repo = surroundings.repo or find_repo(repo_name, folder)
    options = Options.from_settings(surroundings.settings.values)
    if faults := [*(fault for draft in drafts for fault in _faults(draft)), *map(str, copies(drafts))]:
        raise DraftError("\n".join(faults))
    path = ledger_path(data_folder(), repo)
    ledger, beside = Ledger(path), _named_beside(drafts)
    by_name = {one.name: one for one in [*drafts, *beside.values()]}
    verdicts = recognise(list(by_name.values()), ledger, repo, options, offline=offline)

    def number_of(draft: Draft, name: str) -> int | None:
        other = beside.get((Path(draft.name).parent, name.casefold()))
        return verdicts[other.name].number if other else ledger.number_of(draft, name)

    steps = in_order(drafts, number_of)
    places = {step.draft.name: at for at, step in enumerate(steps)}
    filings = [_filing(step, verdicts[step.draft.name], places) for step in steps]
    published = {draft.name: number for draft in drafts if (number := verdicts[draft.name].number)}
    if faults := [fault for draft in drafts if draft.name not in published for fault in _unplanned_notes(draft)]:
        raise DraftError("\n".join(faults))
    warnings = [one for step in steps for one in _warnings(step, verdicts[step.draft.name])]
    return Publication(repo, write_script(filings, repo, path), tuple(steps), published, tuple(warnings))


def _named_beside(drafts: Sequence[Draft]) -> dict[tuple[Path, str], Draft]:
    """The drafts that are named but not given, by folder and name. The ledger may know an earlier one by that name."""
    given = {draft.stem.casefold() for draft in drafts}
    wanted = {(Path(draft.name).parent, name.casefold()) for draft in drafts for name in draft.named}
    return {
        (folder, name): other
        for folder, name in sorted(wanted)
        if name not in given
        for path in markdown_under(folder, folder)
        if path.parent == folder and draft_name(path.name).casefold() == name
        for other in read_drafts([str(path)], folder)
    }


def _faults(draft: Draft) -> Iterator[str]:
    for error in read_block(draft.body).errors:
        yield f"{draft.name}:{error.line + draft.body_line - 1}:{error.column}: {error.message} [{error.rule}]"
    yield from map(str, past_limits(draft))


def _unplanned_notes(draft: Draft) -> Iterator[str]:
    if draft.lineage and (plan := read_plan(read_text(Path(draft.name)), draft.name)) and plan.notes:
        yield f"{draft.name} has review notes, which the issue would lack. Run `dsh-plan batch plan` on it first."


def _warnings(step: Step, verdict: Recognition) -> Iterator[str]:
    draft = step.draft
    yield from verdict.warnings
    if verdict.number:
        if draft.lineage and draft.lineage.rev:
            remedy = "Edit that issue if it lacks the change."
            yield f"{draft.name} revises a module that was filed as #{verdict.number}, and is skipped. {remedy}"
        return
    if read_block(draft.body).block is None:
        more = " What it is after goes into a sentence at its end." if draft.after else ""
        yield f"{draft.name} has no block.{more}"
    lost = [*lost_waits(draft), *([lost_parent(draft)] if draft.parent and not step.parent else [])]
    yield from map(str, lost)
    if others := [quoted(key) for key in draft.ignored if key not in (one.word for one in lost)]:
        yield f"{draft.name}: ignoring {listed(others)}. The keys are {listed(KEYS)}."


def _filing(step: Step, verdict: Recognition, places: dict[str, int]) -> Filing:
    block, coming = read_block(step.draft.body).block, [places[other.name] for other in step.after]
    blockers = _joined([*(block.depends_on if block else ()), *step.issues], coming, ",")
    parent = places[step.parent.name] if isinstance(step.parent, Draft) else step.parent or ""
    return Filing(step.draft, verdict, _body(step, block, coming), tuple(blockers), parent)


def _body(step: Step, block: Block | None, coming: list[int]) -> tuple[str | int, ...]:
    body = step.draft.body.rstrip() + "\n"
    if not step.draft.after:
        return (body,)
    if block is None:
        return followed_by(body, "Depends on #"), *_joined(step.issues, coming, ", #"), ".\n"
    # No value holds a line break, so the last such line is the block's own.
    text = with_block(body, replace(block, depends_on=(1,)))
    head, _, tail = text.rpartition(f"\n{render_entry('dependsOn', [1])}\n")
    return f"{head}\ndependsOn: [", *_joined([*block.depends_on, *step.issues], coming, ", "), f"]\n{tail}"


def _joined(numbers: Sequence[int], coming: list[int], separator: str) -> list[str | int]:
    items: list[str | int] = [*map(str, dict.fromkeys(numbers)), *coming]
    return [part for item in items for part in (separator, item)][1:]
