"""Random edits of a source, compared with what a model of them expects."""

import random
import shutil
from dataclasses import dataclass, field
from itertools import count

import pytest

from dsh_plan.batch.planning import plan_batch


@dataclass(eq=False)
class Piece:
    title: str
    text: str
    needs: list
    slug: str = ""
    remark: str = ""
    notes: list = field(default_factory=list)


def source_of(pieces, rng):
    numbered = rng.random() < 0.5
    text = "# Plan\n\n## Goals\nBe quick.\n"
    for at, piece in enumerate(pieces, 1):
        text += f"\n## {f'{at}. ' * numbered}{piece.title}\n{piece.remark}\n- {piece.text}\n"
        text += "".join(f"\nDepends on: {other.title}\n" for other in piece.needs)
    return text.replace("\n", rng.choice(["\n", "\r\n"]))


def edit(pieces, rng, fresh, plans, latest):
    """One edit, and the actions that it calls for."""
    kind = rng.choice(["add", "change", "remove", "rename", "reorder", "comment", "review"]) if pieces[2:] else "add"
    if kind == "add":
        title = rng.choice(["Part {}x", "機能{}"]).format(next(fresh))
        piece = Piece(title, f"Write `src/{next(fresh)}.py`.", rng.sample(pieces, rng.randint(0, len(pieces[:2]))))
        piece.slug = title.lower().replace(" ", "-")
        pieces.insert(rng.randint(0, len(pieces)), piece)
        return {piece.slug: "new-plan"}
    piece = rng.choice(pieces)
    waiting = [other for other in pieces if piece in other.needs]
    expected = {piece.slug: "revise-plan"}
    if kind == "change":
        piece.text += f" Also {next(fresh)}."
    elif kind == "review":
        piece.notes.append(f"Note {next(fresh)}.")
        with (plans / latest[piece.slug]).open("a", encoding="utf-8") as file:
            file.write(f"<!-- {piece.notes[-1]} -->\n")
    elif kind == "rename":
        piece.title = f"Renamed {next(fresh)}x"
        expected |= {other.slug: "revise-plan" for other in waiting}
    elif kind == "remove":
        pieces.remove(piece)
        for other in waiting:
            other.needs.remove(piece)
        expected = {piece.slug: "obsolete-plan"} | {other.slug: "revise-plan" for other in waiting}
    elif kind == "reorder":
        rng.shuffle(pieces)
        expected = {}
    else:
        piece.remark, expected = f"<!-- {next(fresh)}\n## Hidden -->", {}
    return expected


@pytest.mark.parametrize("seed", range(3))
def test_no_plan_is_overwritten_only_what_changed_is_revised_and_the_state_decides_nothing(home, seed):
    rng, fresh, pieces, latest = random.Random(seed), count(100), [], {}
    real, stateless = home / "real", home / "stateless"
    real.mkdir()
    for _ in range(20):
        expected = edit(pieces, rng, fresh, real / "plans", latest)
        (real / "needs.md").write_bytes(source_of(pieces, rng).encode())
        before = {path: path.read_bytes() for path in real.glob("plans/*.md")}
        shutil.rmtree(stateless, ignore_errors=True)
        shutil.copytree(real, stateless, ignore=shutil.ignore_patterns(".state.json"))

        run, other = (plan_batch(str(folder / "needs.md")) for folder in (real, stateless))

        actions = {one.plan.slug: one.action for one in run.decisions}
        assert {slug: action for slug, action in actions.items() if action != "no-op"} == expected
        assert {one.plan.slug: one.action for one in other.decisions} == actions
        assert {path: path.read_bytes() for path in before} == before
        assert len([*real.glob("plans/*.md")]) == len(before) + len(expected)
        latest = {one.plan.slug: one.plan.draft.name for one in run.decisions}
        checklist = (real / "checklist.md").read_text("utf-8")
        assert [note for piece in pieces for note in piece.notes if checklist.count(note) != 1] == []
