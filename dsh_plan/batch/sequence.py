"""The order that a source gives without a label: by numbered phases, in sentences, and in a section about the order."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dsh_plan.batch.headings import plain, slug_of
from dsh_plan.batch.items import task_numbers
from dsh_plan.batch.sections import Section
from dsh_plan.batch.templates import COUNTED_STEP, STEP, kind_of, marks_of
from dsh_plan.text.visible import spoken

_WORDS = {
    "phase": rf"(?:{STEP})s? ?|第(?=\d{{1,3}}(?:{COUNTED_STEP}))",
    "story": r"(?:user )?stor(?:y|ies) |US-?",
    "requirement": r"requirements? |(?:FR|REQ)-?",
    "task": r"tasks? |T(?=\d\d)",
}
_NUMBER = r"\d{1,4}(?:\.\d{1,3})*(?:[A-Za-z](?![A-Za-z\d]))?"
_SPAN = rf"({_NUMBER})(?:(\+(?! ?\w))| ?(?:[–-]|to|through) ?(?:T|US)?({_NUMBER}))?"
_REFERENCES = {
    word: re.compile(rf"(?i)(?<![a-z])(?:{pattern})(?P<spans>{_SPAN}(?:(?:, |,? and | & |/){_SPAN})*)")
    for word, pattern in _WORDS.items()
}
_STORIES = re.compile(r"(?i)\ball (?:\w+ ){0,2}stor(?:ies|y phases)|^(?:user )?stories\b(?! \d)")
_WAITS = r"depends? (?:up)?on|dependent on|blocked by|builds? (?:up)?on|requires?|needs?|after|once|waits? for"
_CUE = re.compile(
    r"(?i)(?P<free>\bno (?:\w+ ){0,2}dependenc|\bindependent of\b|(?:\bnot|n't) depend"
    r"|\bstart (?:immediately|at once)(?! after)|\b(?:depends on|dependencies|prerequisites): (?:none|nothing))"
    r"|(?P<beside>\b(?:in parallel (?:with|to)|alongside|at the same time as)\b)"
    rf"|(?P<blocks>\b(?:blocks|before)\b)|(?P<no>\b(?:not|no|never|without) |n't )?\b(?:{_WAITS})\b"
)
_MUST_BE_FIRST = re.compile(r"(?i)(^|\. )([^.]{1,80}) (?:must|has to|needs to) (?:be \w+|exist|come|land) first\b")
_CLAUSE_END = re.compile(r"[.;](?: |$)| [–—-] |\b(?:but|so that|because)\b")
_FIRST = re.compile(
    r"(?i)(?P<needs>.*?) (?:first|beforehand|(?:is|are|to be|has been|have been) (?:done|complete|finished|built|merged"
    r"|ready|in place))"
)
_ABOUT_ITSELF = re.compile(
    r"(?i)\W*(?:(?:this|it|we)(?: \w+)? |note:? )?"
    r"(?:(?:can|may|must|is|does|do|has|only|comes|runs?|starts?|begins?|be|done|built|also|fully) )*"
)
# With these, a step may only look ahead, as in "The stub goes after Phase 3".
_IN_PASSING = re.compile(r"(?i)after|once|needs?|requires?")
_DRESSING = re.compile(r"(?i)^(?:the|our) | (?:module|feature|section|work|phase)$")
_LONGEST = 1000


@dataclass(frozen=True, slots=True)
class ModuleText:
    """What the order needs to know of a module. `numbers` are those of its heading.

    A task with an ID, such as T001, states its own dependencies, and does not just follow the one before.
    """

    title: str
    lines: list[str]
    tasks: list[str]
    numbers: dict[str, str]
    has_id: bool


class References:
    """Finds the modules that a clause names: "Phases 3-5", "US1", "T004", "all user stories", or by their titles."""

    def __init__(self, pieces: Sequence[ModuleText]) -> None:
        self._numbered: defaultdict[str, list[tuple[tuple[int, ...], int]]] = defaultdict(list)
        self._titles: defaultdict[str, set[int]] = defaultdict(set)
        for at, piece in enumerate(pieces):
            tasks = [("task", re.sub("[A-Za-z]", "", one)) for one in piece.tasks]
            for word, number in [*piece.numbers.items(), *tasks]:
                self._numbered[word].append((_key(number), at))
            self._titles[_stems(re.sub(r"\(.*", "", piece.title))].add(at)

    def numbered(self, clause: str, words: Sequence[str] = tuple(_WORDS)) -> set[int]:
        found = {at for _, at in self._numbered["story"]} if "story" in words and _STORIES.search(clause) else set()
        for word in words:
            spans = (one for match in _REFERENCES[word].finditer(clause) for one in re.findall(_SPAN, match["spans"]))
            for first, is_open, last in spans:
                low, high = _key(first), (9999,) if is_open else _key(last or first)
                own = {at for key, at in self._numbered[word] if low <= key and key[: len(high)] <= high}
                # In "User stories (Phase 3+)", the polish after them is not meant.
                found |= (own & found or own) if is_open else own
                found |= set() if own else {at for key, at in self._numbered[word] if key in (low[:1], low[:-1])}
        return found

    def titled(self, clause: str) -> set[int]:
        """Of two titles that overlap in the clause, the longer counts."""
        stems, found = f"-{_stems(clause)}-", set[int]()
        for title in sorted((one for one in self._titles if one and one in stems), key=len, reverse=True):
            if f"-{title}-" in stems and len(self._titles[title]) == 1:
                stems, found = stems.replace(f"-{title}-", "--"), found | self._titles[title]
        return found

    def exactly(self, clause: str) -> set[int]:
        """Nothing unless the clause is a title, or a list of titles."""
        names = [_DRESSING.sub("", one.strip()) for one in re.split(r",? and |, ", clause)]
        found = [self._titles.get(_stems(name), set()) for name in names]
        return set().union(*found) if all(len(one) == 1 for one in found) else set()

    def named(self, clause: str) -> set[int]:
        return self.numbered(clause) or self.titled(clause)


class _Order:
    """Adds to `needs`. What is inferred never closes a cycle, so it cannot make a source fail."""

    def __init__(self, pieces: Sequence[ModuleText], needs: list[set[int]], settled: set[int]) -> None:
        self.pieces, self.needs, self.references = pieces, needs, References(pieces)
        self.given, self.placed = settled, {at for at, own in enumerate(needs) if own}
        self.beside: defaultdict[int, set[int]] = defaultdict(set)

    def before(self, at: int) -> set[int]:
        found, queue = set[int](), [at]
        while queue:
            queue += (new := self.needs[queue.pop()] - found)
            found |= new
        return found

    def add(self, waiters: set[int], others: set[int]) -> None:
        for at in sorted(waiters - self.given):
            for other in sorted(others - waiters - self.needs[at]):
                if at not in self.before(other):
                    self.needs[at].add(other)

    def read(self, line: str, own: int | None) -> None:
        """A line of the module `own`, or of a section about the order, where it names its subject first."""
        cues, references = list(_CUE.finditer(line)), self.references
        if not cues:
            return
        lead = line[: cues[0].start()]
        if own is None:
            lead = lead.partition(": ")[0]
            whole = references.numbered(lead, ("phase", "story", "requirement")) or references.titled(lead)
            subjects = whole or references.numbered(lead)
        else:
            subjects = {own}
        for cue, end in zip(cues, [*(one.start() for one in cues[1:]), len(line)], strict=True):
            clause = _CLAUSE_END.split(line[cue.end() : end])[0]
            if own is None:
                others, is_whole = references.numbered(clause) | references.titled(clause), bool(whole)
            else:
                subject = _CLAUSE_END.split(line[: cue.start()])[-1]
                is_whole = bool(_ABOUT_ITSELF.fullmatch(subject))
                others = references.numbered(clause) | self._in_sentence(subject, cue[0], clause)
                is_firm = (is_whole and subject.strip()) or not _IN_PASSING.fullmatch(cue[0])
                if not is_firm and self.pieces[own].numbers.keys() & {"phase", "task"}:
                    others = {other for other in others if other < own}
            if cue["free"]:
                self.placed |= subjects if is_whole and (own is None or not others) else set()
            if cue["free"] or cue["beside"]:
                for at in subjects if is_whole else ():
                    self.beside[at] |= others
            elif cue["blocks"]:
                self.add(others if own is None and cue is cues[0] else set(), subjects)
            elif not cue["no"]:
                self.add(subjects, others)
                is_placed = is_whole and references.numbered(clause, ("phase", "story")) | references.titled(clause)
                self.placed |= subjects if is_placed and others - subjects else set()

    def _in_sentence(self, subject: str, cue: str, clause: str) -> set[int]:
        """By title. "It needs search terms" and "After checkout is complete, send a receipt" name no module."""
        first, is_itself = _FIRST.match(clause), _ABOUT_ITSELF.fullmatch(subject)
        if is_itself and subject.strip():
            return self.references.titled(first["needs"]) if first else self.references.exactly(clause)
        if not first or cue.lower() in ("after", "once"):
            return set()
        return self.references.titled(first["needs"]) if is_itself else self.references.exactly(first["needs"])

    def follow(self, steps: list[int]) -> None:
        """Each waits for the earlier ones, unless the text has placed it. No story starts before the groundwork."""
        for count, at in enumerate(steps):
            earlier = [one for one in steps[:count] if one not in self.beside[at] and at not in self.beside[one]]
            if at in self.placed:
                is_story = "story" in self.pieces[at].numbers
                earlier = [one for one in earlier if is_story and "story" not in self.pieces[one].numbers]
            covered = self.before(at)
            for other in reversed(earlier):
                if other not in covered:
                    self.add({at}, {other})
                    covered = self.before(at)


def infer_order(
    pieces: Sequence[ModuleText], context: Sequence[Section], needs: list[set[int]], given: set[int]
) -> None:
    """Add to each module's `needs`, except for those whose dependencies were `given` in a modules file."""
    order = _Order(pieces, needs, given)
    for at, piece in enumerate(pieces):
        for line in piece.lines:
            order.read(_MUST_BE_FIRST.sub(r"\1This needs \2 first", line), at)
    for section in (one for top in context for one in top.walk() if kind_of(one.title) == "order"):
        for line in _lines(section.text()):
            order.read(line, None)
        # A numbered list of modules is their order.
        leads = [re.split(r"[:(→]| [–—-] ", plain(one))[0] for one in re.findall(r"(?m)^\d+[.)] (.*)", section.own)]
        order.follow([min(found) for lead in leads if len(found := order.references.named(lead)) == 1])
    for word in ("phase", "task"):
        steps = [at for at, one in enumerate(pieces) if word in one.numbers and not one.has_id]
        keys = {at: _key(pieces[at].numbers[word]) for at in steps}
        order.follow(sorted(steps, key=keys.__getitem__) if len(set(keys.values())) == len(steps) else steps)


def piece_of(title: str, text: str, heading: str) -> ModuleText:
    return ModuleText(
        title, [*_lines(text)], task_numbers(text), marks_of(heading).numbers, bool(re.match(r"T\d", heading))
    )


def _lines(text: str) -> Iterator[str]:
    """A wrapped sentence is one line. A label, as in "**Goal**: …", starts a new one."""
    for _, lines in spoken(text, keep_code=True):
        for line in re.split(r"\n(?=[*_]|[\w ]{1,30}:)", "\n".join(lines)):
            yield plain(line)[:_LONGEST]


def _key(number: str) -> tuple[int, ...]:
    """A letter is one more level, so 2a is a part of 2. It is never taken for a number such as 2.1."""
    return tuple(int(part) if part.isdigit() else 1000 + ord(part) for part in re.findall(r"\d+|[a-z]", number.lower()))


def _stems(text: str) -> str:
    return re.sub(r"s(?=-|$)", "", slug_of(text, _LONGEST))
