"""Check drafts, order them, and make the script that files them. Nothing is run and nothing is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dsh_plan.block import read_block
from dsh_plan.block.placing import followed_by, with_block
from dsh_plan.block.writer import render_entry
from dsh_plan.drafts.files import read_drafts, read_plan, read_text
from dsh_plan.drafts.finding import markdown_under
from dsh_plan.drafts.ledger import Ledger, key_of, ledger_path
from dsh_plan.drafts.ordering import Step, in_order
from dsh_plan.drafts.recognition import Recognition, recognise
from dsh_plan.drafts.records import KEYS, MAX_BODY, MAX_TITLE, Draft, DraftError, draft_name
from dsh_plan.drafts.script import Filing, write_script
from dsh_plan.drafts.surroundings import look_around
from dsh_plan.github.locate import find_repo
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json, Repo
from dsh_plan.plan.options import Options
from dsh_plan.settings.places import data_folder
from dsh_plan.text.wording import listed, quoted

# The most that one more number adds to a body.
_ROOM_FOR_A_NUMBER = 14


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
    if faults := [*(fault for draft in drafts for fault in _faults(draft)), *_duplicates(drafts)]:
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
    filings = [Filing(step.draft, verdicts[step.draft.name], _body(step, places)) for step in steps]
    published = {draft.name: number for draft in drafts if (number := verdicts[draft.name].number)}
    if faults := [fault for draft in drafts if draft.name not in published for fault in _unplanned_notes(draft)]:
        raise DraftError("\n".join(faults))
    warnings = [one for draft in drafts for one in _warnings(draft, verdicts[draft.name])]
    return Publication(repo, write_script(filings, repo, path), tuple(steps), published, tuple(warnings))


def _named_beside(drafts: Sequence[Draft]) -> dict[tuple[Path, str], Draft]:
    """The drafts that only `after` names, by folder and name. The ledger may know an earlier draft by such a name."""
    given = {draft.stem.casefold() for draft in drafts}
    wanted = {(Path(draft.name).parent, name.casefold()) for draft in drafts for name in draft.after}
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
    if len(draft.title) > MAX_TITLE:
        yield f"{draft.name}: the title has {len(draft.title):,} characters; shorten it to {MAX_TITLE}"
    if len(draft.body) > (room := MAX_BODY - _ROOM_FOR_A_NUMBER * len(draft.after)):
        yield f"{draft.name}: the body has {len(draft.body):,} characters; shorten it to {room:,}, for GitHub's limit"
    if "\0" in "".join([draft.title, *draft.labels, *draft.assignees, draft.milestone or ""]):
        yield f"{draft.name}: the front matter holds a null character; remove it"


def _unplanned_notes(draft: Draft) -> Iterator[str]:
    if draft.lineage and (plan := read_plan(read_text(Path(draft.name)), draft.name)) and plan.notes:
        yield f"{draft.name} has review notes, which the issue would lack. Run `dsh-plan batch plan` on it first."


def _duplicates(drafts: Sequence[Draft]) -> Iterator[str]:
    """The second would be taken for the first."""
    first: dict[tuple[str, ...], str] = {}
    for draft in drafts:
        key = key_of(draft)
        for what, sign in (("file name and title", (key.mark,)), ("title and text", (draft.title, key.text))):
            if (other := first.setdefault(sign, draft.name)) != draft.name:
                yield f"{draft.name} has the same {what} as {other}; retitle one, or leave it out"
                break


def _warnings(draft: Draft, verdict: Recognition) -> Iterator[str]:
    yield from verdict.warnings
    if verdict.number:
        if draft.lineage and draft.lineage.rev:
            remedy = "Edit that issue if it lacks the change."
            yield f"{draft.name} revises a module that was filed as #{verdict.number}, and is skipped. {remedy}"
        return
    if read_block(draft.body).block is None:
        more = " What it is after goes into a sentence at its end." if draft.after else ""
        yield f"{draft.name} has no block.{more}"
    if draft.ignored:
        yield f"{draft.name}: ignoring {listed([quoted(key) for key in draft.ignored])}. The keys are {listed(KEYS)}."


def _body(step: Step, places: dict[str, int]) -> tuple[str | int, ...]:
    body, block = step.draft.body.rstrip() + "\n", read_block(step.draft.body).block
    if not step.draft.after:
        return (body,)
    coming = [places[other.name] for other in step.after]
    if block is None:
        return followed_by(body, "Depends on #"), *_joined(step.issues, coming, ", #"), ".\n"
    # No value holds a line break, so the last such line is the block's own.
    text = with_block(body, replace(block, depends_on=(1,)))
    head, _, tail = text.rpartition(f"\n{render_entry('dependsOn', [1])}\n")
    return f"{head}\ndependsOn: [", *_joined([*block.depends_on, *step.issues], coming, ", "), f"]\n{tail}"


def _joined(numbers: Sequence[int], coming: list[int], separator: str) -> list[str | int]:
    items: list[str | int] = [*map(str, dict.fromkeys(numbers)), *coming]
    return [part for item in items for part in (separator, item)][1:]
