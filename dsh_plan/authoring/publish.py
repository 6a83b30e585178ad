"""Check drafts, order them, and make the script that files them. Nothing is run and nothing is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dsh_plan.authoring.ledger import Key, Ledger, key_of, ledger_path
from dsh_plan.authoring.ordering import Step, in_order
from dsh_plan.authoring.plans import read_plan
from dsh_plan.authoring.reading import read_text
from dsh_plan.authoring.records import KEYS, MAX_BODY, MAX_TITLE, Draft, DraftError
from dsh_plan.authoring.script import Filing, write_script
from dsh_plan.block import read_block
from dsh_plan.block.placing import followed_by, with_block
from dsh_plan.block.writer import render_entry
from dsh_plan.github.hosts import default_host
from dsh_plan.model import Json, Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.text.wording import listed, quoted

# The most that one more number adds to a body.
_ROOM_FOR_A_NUMBER = 14


@dataclass(frozen=True, slots=True)
class Publication:
    """`published` has the number of each draft, by its name, that the ledger knows already."""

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


def prepare_publication(drafts: Sequence[Draft], repo: Repo | None) -> Publication:
    """Raises `DraftError` for what can be known to stop the script half-way, or to file a bad block."""
    keys = {draft.name: key_of(draft) for draft in drafts}
    if faults := [*(fault for draft in drafts for fault in _faults(draft)), *_twins(keys)]:
        raise DraftError("\n".join(faults))
    path = ledger_path(data_folder(), repo) if repo else None
    ledger = Ledger(path)
    steps = in_order(drafts, ledger.number_of)
    places = {step.draft.name: at for at, step in enumerate(steps)}
    former = {draft.name: key for draft in drafts if (key := ledger.key_before_rename(draft))}
    filings = [Filing(s.draft, keys[s.draft.name], former.get(s.draft.name), _body(s, places)) for s in steps]
    published, warnings = {}, list[str]()
    for draft in drafts:
        if entry := ledger.find(former.get(draft.name) or keys[draft.name]):
            published[draft.name] = entry[1]
            warnings += _doubts(draft, keys[draft.name], *entry, path)
        else:
            warnings += _warnings(draft)
    script = write_script(filings, repo, data_folder(), default_host())
    return Publication(script, tuple(steps), published, tuple(warnings))


def _faults(draft: Draft) -> Iterator[str]:
    for error in read_block(draft.body).errors:
        yield f"{draft.name}:{error.line + draft.body_line - 1}:{error.column}: {error.message} [{error.rule}]"
    if len(draft.title) > MAX_TITLE:
        yield f"{draft.name}: the title has {len(draft.title):,} characters; shorten it to {MAX_TITLE}"
    if len(draft.body) > (room := MAX_BODY - _ROOM_FOR_A_NUMBER * len(draft.after)):
        yield f"{draft.name}: the body has {len(draft.body):,} characters; shorten it to {room:,}, for GitHub's limit"
    if "\0" in "".join([draft.title, *draft.labels, *draft.assignees, draft.milestone or ""]):
        yield f"{draft.name}: the front matter holds a null character; remove it"


def _twins(keys: dict[str, Key]) -> Iterator[str]:
    """The ledger would take the second for the first."""
    first: dict[str, str] = {}
    for name, key in keys.items():
        if (other := first.setdefault(key.mark, name)) != name:
            yield f"{name} has the same file name and title as {other}; rename one, or leave it out"


def _warnings(draft: Draft) -> Iterator[str]:
    if read_block(draft.body).block is None:
        more = " What it is after goes into a sentence at its end." if draft.after else ""
        yield f"{draft.name} has no block.{more}"
    if draft.lineage and (plan := read_plan(read_text(Path(draft.name)), draft.name)) and plan.notes:
        yield f"{draft.name} has review notes, which the issue would lack. Run `dsh-plan batch plan` on it first."
    if draft.ignored:
        yield f"{draft.name}: ignoring {listed([quoted(key) for key in draft.ignored])}. The keys are {listed(KEYS)}."


def _doubts(draft: Draft, key: Key, filed: Key, number: int, ledger: Path | None) -> Iterator[str]:
    """Why the user may not expect a draft to be skipped."""
    if key.mark != filed.mark:
        how = "under another title" if key.path == filed.path else f"under the name {filed.file}"
        remedy = f"If it is a new draft, delete the lines that start with {number} from {ledger}."
        yield f"{draft.name} was filed as #{number} {how}, and is skipped. {remedy}"
    if draft.lineage and draft.lineage.rev:
        remedy = "Edit that issue if it lacks the change."
        yield f"{draft.name} revises a module that was filed as #{number}, and is skipped. {remedy}"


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
