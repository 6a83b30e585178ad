"""Scores from a state by plain rules, for when no model answers. Each clue gives a question some points."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dsh_plan.backlog import Issue
from dsh_plan.block.placing import salvaged
from dsh_plan.evidence.labels import kinds_of, size_of, title_prefixes
from dsh_plan.model import Json
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.visible import spoken
from dsh_plan.text.wording import count
from dsh_plan.triage.cues import CUES, DESIGN, EFFECTS, LOCAL, SMALL, UI, VAGUE
from dsh_plan.triage.notes import NOTHING

QUESTIONS = (LOCAL, EFFECTS, DESIGN, VAGUE, UI)
# By points. A count of words is no probability, so none lies in the band that stands for a model's doubt.
_SCORES = (0.1, 0.25, 0.35, 0.65, 0.85, 0.9)
_NO_OPINION = 0.5

_FEW_FILES = 2
_ASKS_FOR_MORE = re.compile(
    r"^\W*(?:feat\w*|add|support|implement|build|create|introduce|allow)\b|希望|建议|支持|增加|追加|対応"
)
_NARROW_GAP = re.compile(r"\W*(?:small|narrow|close|tie|low|slight|none|小|僅差|拮抗|なし)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Clue:
    question: str
    points: int
    what: str


def guess(state: Json, questions: Collection[str], located: int = 0) -> tuple[dict[str, float], list[Clue]]:
    """`located` is how many of the issue's likely files are confident."""
    clues = list(_from_issue(state, located) if "title" in state else _from_signals(state))
    scores = {}
    for question in questions:
        points = sum(clue.points for clue in clues if clue.question == question)
        scores[question] = _SCORES[max(0, min(points, len(_SCORES) - 1))] if question in QUESTIONS else _NO_OPINION
    return scores, clues


def _from_issue(state: Json, located: int) -> list[Clue]:
    issue = Issue(0, state["title"], state["body"], labels=tuple(state["labels"]))
    summary = state.get("summary_en", "")
    # A summary is longer than a title, so its words weigh as much only where it has to stand in for one.
    head = _folded("\n".join([issue.title, *issue.labels, "" if issue.title.isascii() else summary]))
    # A form's questions are the same in every issue, and say nothing of this one.
    said = [(leaf, " ".join(lines)) for leaf, lines in spoken(unix_lines(issue.body), keep_code=True)]
    prose = [text for leaf, text in said if leaf.kind != "heading" and text != "_No response_"]
    headings = [text for leaf, text in said if leaf.kind == "heading" and not text.endswith(("?", "？"))]
    body = _folded("\n".join([*prose, *headings, summary]))
    kinds = kinds_of(issue.type, tuple(issue.labels), title_prefixes(issue.title))
    clues = [*_from_words(head, body), *_from_place(head, state.get("grep", {}).get("files_hit", 0), located)]
    if "umbrella" in kinds:
        clues.append(Clue(DESIGN, 5, "an umbrella issue"))
    elif "bug" in kinds:
        clues.append(Clue(LOCAL, SMALL, "a bug"))
    if size := salvaged(issue.body).get("size") or (size_of(issue) or ("",))[0]:
        # What someone has stated outranks every guess.
        clues = [clue for clue in clues if clue.question != LOCAL]
        clues.append(Clue(LOCAL, SMALL if size == "S" else 0, f"size {size}"))
    return clues


def _from_words(head: str, body: str) -> Iterator[Clue]:
    for cue in CUES:
        if word := cue.find(head):
            yield Clue(cue.question, cue.in_title, f'"{word.strip("[( ")}"')
        elif cue.in_body and (word := cue.find(body)):
            yield Clue(cue.question, cue.in_body, f'"{word}"')


def _from_place(head: str, hit: int, located: int) -> Iterator[Clue]:
    # Today's files say where something new would start, but not how much of it there is.
    if _ASKS_FOR_MORE.search(head):
        return
    if 0 < located <= _FEW_FILES:
        yield Clue(LOCAL, SMALL, count(located, "confident likely file"))
    if 0 < hit <= _FEW_FILES:
        yield Clue(LOCAL, SMALL, f"its identifiers are in {count(hit, 'file')}")


def _from_signals(state: Json) -> Iterator[Clue]:
    def clue(question: str, key: str, points: tuple[int, ...]) -> Iterator[Clue]:
        """`points` are for an amount of 0, 1, 2 and so on; the last is for all above."""
        if key in state and (amount := _amount(state[key])) is not None:
            yield Clue(question, points[min(amount, len(points) - 1)], f"{key} {amount}")

    yield from clue(LOCAL, "changed_files", (5, 5, 4, 3, 2, 1, 0))
    yield from clue(EFFECTS, "side_effect_identifiers", (0, 3, 4, 5))
    yield from clue(DESIGN, "high_impact_blind_spots", (0, 2, 3, 4))
    yield from clue(VAGUE, "unverified_assumptions", (0, 1, 2, 3, 3, 4))
    yield from clue(LOCAL, "unverified_assumptions", (0, 0, -1, -2))
    yield from clue(VAGUE, "ac_count", (4, 0))
    yield from clue(UI, "ui_change", (0, 5))
    gap = state.get("top_candidate_gap")
    is_number = isinstance(gap, int | float) and not isinstance(gap, bool)
    # Its scale is the researcher's own. A tie is near zero on any.
    if abs(gap or 0) <= 0.1 if is_number else isinstance(gap, str) and _NARROW_GAP.match(gap):
        yield Clue(DESIGN, 3, "the best approaches are close")


def _amount(value: object) -> int | None:
    """A signal as a count, whether it is given as one, as a range or as a list of names."""
    if isinstance(value, int | float):
        return max(0, int(value))
    if isinstance(value, list):
        return sum(not NOTHING.fullmatch(item) for item in value)
    text = str(value)
    if re.match(r"\W*(?:unknown|tbd|unclear|不明|未定)|\?", text, re.IGNORECASE):
        return None
    if numbers := re.match(r"\W*(?:about|around|約)? ?(\d{1,9})(?:\W+(\d{1,9}))?", text, re.IGNORECASE):
        return int(numbers[2] or numbers[1])
    return 0 if NOTHING.fullmatch(text) else len(re.split("[,、;]", text))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
