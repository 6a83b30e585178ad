"""The headings and marks of documents that follow a template, as spec-kit, Kiro, Task Master and ccpm write them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from dsh_plan.batch.headings import MAX_SECTIONS, matches, plain, split_number
from dsh_plan.text.visible import spoken

Kind = Literal["scenarios", "features", "stories", "roadmap", "tasks", "order", "boilerplate", "likely-context"]

# Patterns are for a whole heading in lower case, without spaces. `_SIGNS` are those that no feature is ever called.
_SIGNS: dict[Kind, str] = {
    "scenarios": r"userscenarios(?:(?:and)?testing)?",
    "features": r"(?:core|key|main|mvp)features|capabilitytree|functionaldecomposition|(?:核心|主要)(?:功能|機能)",
    "roadmap": r"(?:development|implementation)(?:roadmap|phases|timeline)|timelineestimates?",
    "order": r"dependencies(?:and)?executionorder|logicaldependencychain|(?:phase|task|userstory)dependencies"
    r"|taskdependencygraph|(?:execution|implementation|build)order",
    "boilerplate": r"executivesummary|pathconventions|formatidp\w*|parallel(?:execution)?(?:examples?|opportunities)\w*"
    r"|implementation(?:strategy|notes)|executionflow|quickguidelines|executionstatus|taskgenerationrules"
    r"|(?:review(?:and)?acceptance|validation)checklist|keyentities|edgecases|clarifications|measurableoutcomes"
    r"|itemsrequiringclarification|correctnessproperties|target(?:audience|users?|market)|(?:user|primary)personas?"
    r"|technical(?:architecture|(?:design)?considerations|notes)|designconsiderations|tech(?:nology|nical)?stack"
    r"|risks?(?:and)?mitigations?(?:strateg(?:y|ies))?|risk(?:assessment|analysis)|valueproposition"
    r"|future(?:enhancements|considerations|work|improvements|scope)|structuraldecomposition|documentinformation"
    r"|执行摘要|问题陈述|成功标准|技术架构|エグゼクティブサマリー?",
}
_OTHERS: dict[Kind, str] = {
    "features": r"(?:functional|product|detailed|core|feature)?(?:requirements|features|modules|specifications)"
    r"|機能(?:要件|一覧)|要件|功能性?(?:需求|列表)?|需求(?:规格)?",
    "stories": r"(?:core|key|detailed)?(?:user)?(?:stories|journeys)|epics|usecases|ユーザーストーリー|用户故事",
    "roadmap": r"(?:project|product)?(?:roadmap|timeline|milestones|phases)|(?:implementation|development)plan",
    "tasks": r"(?:completed|remaining|implementation|optional)?task(?:s|list|breakdown)",
    "order": r"dependencies|dependencygraph|依存関係|依赖关系",
    "likely-context": r"(?:additional|general)?notes|summary|context|vision|conclusion|nextsteps|stakeholders|personas"
    r"|(?:the)?problem|(?:proposed)?solution|userexperience|(?:system)?architecture|technicalrequirements|kpis"
    r"|test(?:ing)?strategy|prerequisites|definitions|terminology|備考|备注",
}

_EMOJI = re.compile("(?:[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f300-\U0001faff]\u200d?)")
# The words for a phase: those before its number, and those after it, as in 第1阶段.
STEP, COUNTED_STEP = "phase|stage|milestone|sprint|step|iteration|フェーズ|ステップ|阶段", "阶段|段階|フェーズ"
_DIGITS = r"\d{1,4}(?:\.\d{1,3})*"
# What may stand before a title, by the word with which the rest of the text refers to it.
_LEADS = {
    "phase": rf"(?:{STEP}) ?({_DIGITS}[a-z]?)(?![a-z\d])|第(\d{{1,3}})(?:{COUNTED_STEP})",
    "story": rf"(?:(?:user )?story |US[- ]?)({_DIGITS})\b",
    "requirement": rf"(?:requirement |(?:FR|REQ)[- ]?|要件 ?|需求 ?)({_DIGITS})\b",
    "task": rf"(?:task |T(?=\d\d))({_DIGITS}[a-z]?)\b",
    "": r"(?:feature|capability|epic)(?: \d+)?:()|\[(?:P|US\d+)\]()",
}
_LEAD = {word: re.compile(rf"(?:{pattern})[ .:：–—-]*", re.IGNORECASE) for word, pattern in _LEADS.items()}
_LEVEL = r"P[0-4]|critical|high|medium|low|(?:must|should|could)[ -]have"
_PRIORITY_ASIDE = re.compile(
    rf"(?i)[(\[](?:priority ?: ?({_LEVEL})\b[^()]*|(P[0-4])(?:[ ,][^()\[\]]*)?|({_LEVEL}) priority)[)\]]"
    rf"|[–—-] (?:priority ?: ?)?(P[0-4])$"
)
_PRIORITY_LINE = re.compile(rf"(?im)^[*_]*priority[*_]* ?:[*_]* *({_LEVEL})\b")
_PRIORITY_LABEL = re.compile(rf"(?i)P[0-4]|priority: (?:{_LEVEL})")
_MVP = re.compile(rf"(?:{_EMOJI.pattern}|(?<=\d\))) *MVP\b")
_WISH = re.compile(
    r"(?i)\bAs (?:an?|the) [^.]{1,120}?\bI (?:want|need|would like|can) (?:to (?:be able to )?)?"
    r"(.+?)(?:,? so (?:that|I|we)\b|,? in order to\b|\.(?: |$)|$)"
)


@dataclass(frozen=True, slots=True)
class Marks:
    """A heading taken apart. "Phase 3: User Story 1 - Log in (Priority: P1)" has two `numbers`."""

    title: str
    numbers: dict[str, str]
    priority: str = ""


@lru_cache(maxsize=MAX_SECTIONS)
def kind_of(title: str) -> Kind | None:
    return next((kind for table in (_SIGNS, _OTHERS) for kind, one in table.items() if matches(one, title)), None)


@lru_cache(maxsize=MAX_SECTIONS)
def is_sign(title: str) -> bool:
    """Whether only a template has this heading."""
    return any(matches(pattern, title) for pattern in _SIGNS.values())


@lru_cache(maxsize=MAX_SECTIONS)
def marks_of(heading: str) -> Marks:
    """The title is empty where the heading is only a number, such as "Requirement 1"."""
    text, numbers = _EMOJI.sub("", _MVP.sub("", plain(heading))).strip(":： "), dict[str, str]()
    aside = _PRIORITY_ASIDE.search(text)
    text = " ".join(_PRIORITY_ASIDE.sub("", text).split())
    if not any(lead.match(text) for lead in _LEAD.values()):
        text = split_number(text)[1]
    while found := next(((word, one) for word, lead in _LEAD.items() if (one := lead.match(text))), None):
        word, lead = found
        numbers.setdefault(word, lead[lead.lastindex or 0])
        text = text[lead.end() :]
    numbers.pop("", None)
    return Marks(text, numbers, _label(aside[aside.lastindex or 0]) if aside else "")


def stated_priority(text: str) -> str:
    """The label for a line such as "Priority: high"."""
    own = (line for leaf, lines in spoken(text) if leaf.list_depth < 2 for line in lines)
    found = _PRIORITY_LINE.search("\n".join(own))
    return _label(found[1]) if found else ""


def with_priority(labels: tuple[str, ...], priority: str) -> tuple[str, ...]:
    return (*(one for one in labels if not _PRIORITY_LABEL.fullmatch(one)), priority) if priority else labels


def _label(level: str) -> str:
    return level.upper() if level[-1].isdigit() else f"priority: {level.lower()}"


def wish_in(text: str) -> str:
    """The middle of "As a cook, I want to save a recipe, so that…", as a title."""
    found = _WISH.search(plain(text))
    return found[1][0].upper() + found[1][1:] if found else ""
