"""A priority or a size in an issue's fields, in a form's answers, or in the tags of its title."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from dsh_plan.backlog import Stated
from dsh_plan.evidence.labels import level_named, name_of, size_labelled, size_named, usual_level
from dsh_plan.text.forms import compatible

if TYPE_CHECKING:
    from dsh_plan.evidence.layout import Line

_WORTH_READING = (
    *("prio", "urgen", "importan", "sever", "size", "effort", "complex", "difficult", "estimat", "points"),
    *("優先", "优先", "重要度", "緊急度", "サイズ", "規模", "工数", "見積", "工作量"),
)

_QUESTION = (
    r"(?:what(?: is|'s) the |(?:issue|task|bug|feature|suggested|proposed|estimated|expected|implementation) )?"
    r"(?:{})(?: level| estimate| estimation| rating)?(?: of this \w+)?"
)
# The fact that a name asks for, and the unit of a bare number. A priority comes before a severity.
_NAMES = (
    (
        "priority",
        "",
        r"priority|prio|urgency|importance|how (?:important|urgent) is (?:this|it)(?: \w+){0,3}"
        r"|priority ?(?:/|&|and) ?\w+|\w+ ?/ ?priority|優先度|優先順位|重要度|緊急度|优先级|優先級",
    ),
    ("priority", "", r"severity"),
    ("size", " points", r"(?:story ?)?points|estimate|estimation|effort"),
    (
        "size",
        "",
        r"(?:t[ -]?shirt )?size|level of effort|time estimate|estimated time|サイズ|規模|工数|見積も?り|工作量",
    ),
    ("size", "", r"complexity|difficulty"),
)
# Under these, "Size: large" describes the product and not the work.
_ABOUT_THE_PRODUCT = re.compile(
    r"reproduc|\bsteps\b|environment|behaviou?r|example|output|\blogs?\b|再現|環境|复现|环境"
)
_BETWEEN_PAIRS = re.compile(r" [|·•] |[,;.] (?=[\w ]{1,20}: )")
_EXPLANATION = re.compile(r" [-–—]+ |[–—](?!\d)|[(),;:。、]|\.(?: |$)")

_OPENING_TAG = re.compile(r"\W{0,4}?[\[【(]([^\[\]【】()]{1,30})[\]】)]")
_CLOSING_TAG = re.compile(r"[\[【(]([^\[\]【】()]{1,30})[\]】)] ?$")
_PREFIX = re.compile(r"\W{0,4}(\w[\w ]{0,20}?)(?: ?[:!]| [-–—|] )|\W{0,4}(P[0-4]) (?=\[|[A-Z][a-z])")
_SCOPE = re.compile(r" ?\w{1,10} ?(?:[(\[]|: \[)([Pp][0-4])[)\]]")
# In a title, "P5" is as likely a product, "[blocker]" a part of it, and "High:" the start of a sentence.
_PRIORITY_TAG = re.compile(
    r"(?:p|sev)[ -]?[0-4](?:[ :/-]+\w+)?|.*(?:\bprio(?:rity)?\b|severity|優先|优先).*|critical|urgent|緊急|紧急|至急",
    re.I,
)
_BRACKETED_LEVEL = re.compile(r"high|medium|low|important|(?:release )?blocker", re.IGNORECASE)


def in_fields(fields: Iterable[tuple[str, str]]) -> list[Stated]:
    """What GitHub's issue fields say, given by name and value."""
    return _answers(fields, "field")


def may_be_form(text: str) -> bool:
    """A quick look, before the text is laid out in lines."""
    return any(map(text.casefold().__contains__, _WORTH_READING))


def in_form(lines: Iterable[Line]) -> list[Stated]:
    """The answers under a heading such as "Priority", or after "Priority:"."""
    return _answers(_pairs(lines), "form")


def in_title(title: str) -> list[Stated]:
    found: dict[str, Stated] = {}
    for tag, typed, opens in _tags(compatible(title)):
        is_priority = _PRIORITY_TAG.fullmatch(tag) or (opens and _BRACKETED_LEVEL.fullmatch(tag))
        if level := is_priority and usual_level(tag):
            found.setdefault("priority", Stated("priority", level, "title", typed))
        elif size := (opens or len(tag) > 3) and size_labelled(tag):
            found.setdefault("size", Stated("size", size, "title", typed))
    return list(found.values())


def _tags(title: str) -> Iterator[tuple[str, str, bool]]:
    """Each tag, how it was typed, and whether it stands in brackets at the start."""
    position = 0
    while tag := _OPENING_TAG.match(title, position):
        yield tag[1].strip(), tag[0].strip(), True
        position = tag.end()
    if prefix := _PREFIX.match(title, position):
        yield prefix[1] or prefix[2], prefix[1] or prefix[2], False
    if scope := _SCOPE.match(title, position):
        yield scope[1], scope[1], False
    end = len(title)
    while tag := _CLOSING_TAG.search(title, max(position, end - 33), end):
        yield tag[1].strip(), tag[0].strip(), False
        end = tag.start()


def _pairs(lines: Iterable[Line]) -> Iterator[tuple[str, str]]:
    # A list under a heading is its answer only if it has one entry. Several are the choices of a template.
    answers: list[tuple[str, list[str]]] = []
    for line in lines:
        if line.ticked is False or _ABOUT_THE_PRODUCT.search(line.heading):
            continue
        text = line.text.replace("`", "")
        if line.first or line.ticked:
            answers.append((line.heading, [text]))
        elif line.depth and answers and answers[-1][0] == line.heading:
            answers[-1][1].append(text)
        for pair in _BETWEEN_PAIRS.split(text) if ":" in text and line.depth < 2 and line.ticked is None else ():
            name, _, value = pair.partition(":")
            yield name, value.strip()
    for heading, texts in answers:
        if len(texts) == 1 or not _answers([(heading, texts[1])], "form"):
            yield heading, texts[0]


def _answers(pairs: Iterable[tuple[str, str]], source: str) -> list[Stated]:
    asked = ((row, name, value) for name, value in pairs if len(name) < 60 and (row := _row(name)) is not None)
    found: dict[str, Stated] = {}
    for row, name, value in sorted(asked, key=lambda one: one[0]):
        fact, unit, _ = _NAMES[row]
        head, gloss, *_ = *filter(None, map(str.strip, _EXPLANATION.split(value))), "", ""
        # "High, Medium, Low" is a template's choice that nobody made.
        is_choice = "," in value and all(level_named(one) or size_named(one) for one in (head, gloss))
        if (is_choice and head[-1].isalpha()) or (value.startswith("[") and gloss):
            continue
        if fact == "priority":
            answer = level_named(f"{head} {gloss}") if head[-1:].isdigit() else None
            answer = answer or level_named(head)
        else:
            answer = size_named(head) or size_named(head + unit)
        if answer:
            found.setdefault(fact, Stated(fact, answer, source, f"{name_of(name).capitalize()}: {head}"))
    return list(found.values())


@lru_cache(maxsize=1024)
def _row(name: str) -> int | None:
    words = name_of(name)
    return next((at for at, row in enumerate(_NAMES) if re.fullmatch(_QUESTION.format(row[2]), words)), None)
