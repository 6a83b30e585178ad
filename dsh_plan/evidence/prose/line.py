"""What the sentences of one line say about each reference in them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dsh_plan.backlog import StatementKind
from dsh_plan.evidence.prose.chinese import CHINESE
from dsh_plan.evidence.prose.english import ENGLISH
from dsh_plan.evidence.prose.grammar import REACH, Language, Verdict, is_all_clear, judge, pattern
from dsh_plan.evidence.prose.japanese import JAPANESE
from dsh_plan.evidence.prose.labels import ALREADY_DONE, NO_DEPENDENCY, NOTHING, direction_of
from dsh_plan.evidence.prose.sentences import ASIDE, LIST, Mention, Sentence
from dsh_plan.model import Ref

Claim = tuple[StatementKind, Ref | None]

_LANGUAGES = (ENGLISH, JAPANESE, CHINESE)
_OPENS_WITH_LIST = re.compile(rf"[^\w{LIST}]*{LIST}")
_LABELLED = re.compile(
    rf"(?:^|[,、|·/] ?)([^,、|·:{LIST}]{{1,60}}?)(?: ?(?::|→|->|=|- |[—–]) ?([^:{LIST}]{{0,80}})| ?)$"
)
_TITLE = re.compile(rf"[^\w{LIST}]*|[^{LIST}]{{1,80}}(?:⟨|: ?|[-—–] )|(?:[^\s{LIST}]+ ){{1,6}}(?:in|from) ")
_OWN_RELATION = re.compile(r"(?:block|depend|enable|downstream|ブロック|依存|阻塞|依赖).{0,20}: ?$")
_OWN_VERB = re.compile(r" (?:is|are|was|has|had|will|can|should|depends|blocks|needs|covers|tracks|does)\b")
_GOES_ON = re.compile(
    rf"⟩?[^{LIST},;:]{{0,50}}?(?:,? (?:and|plus|as well as)|,|、)(?: also)?(?: on| by| for)? ?"
    rf"(?:(?:[\w-]+ ){{1,5}}(?:⟨|in |from ))?"
)
_NEW_TOPIC = re.compile(
    r"\b(?:not|but|unlike|like|which|that|as|found|fixes|closes|discussed|context|background|details)\b|[はが]"
)
_BUT = re.compile(r",? but (?:rather |only )?(?:by|on|for) ")
_POINTS_BACK = re.compile(r"(?:but |and )?(?:that|it)\b|それ|そちら|它")
_WAIT_FOR_IT = re.compile(
    r"\b((?:until|once|after|before|(?:wait\w*|blocked|depends) (?:for|on|by)) )(?:that(?: one| pr| issue)?|it)"
    r"(?= (?:is|has|gets|to|lands|merges|ships|closes|first)\b|[.,;]|$)"
    r"|(?<=, )(?:(?:and|so|but) )?(?:that(?: one)?|it)"
    r"(?= (?:has to|must|needs to|should|blocks this|is blocking this)\b)"
    r"|^(?:that(?: one)?|it)(?= (?:has to|must|needs to|should|blocks this|is blocking this)\b)"
    r"|それ(?=が|を待|に依存|の(?:完了|マージ))"
)


@dataclass(frozen=True, slots=True)
class Setting:
    """What the layout says of a line: the direction of its section, and whether it is about something else."""

    direction: StatementKind | None = None
    is_item: bool = False
    is_task: bool = False
    about_other: bool = False


def opens_with_list(sentences: list[Sentence]) -> bool:
    return bool(sentences and _OPENS_WITH_LIST.match(sentences[0].text))


def read_line(sentences: list[Sentence], setting: Setting) -> Iterator[Claim]:
    previous: Sentence | None = None
    stated = False
    for sentence in sentences:
        # After "See #12.", "That depends on #3" is about #12.
        points_back = previous and previous.mentions and not stated and _POINTS_BACK.match(sentence.text)
        claims = list(_read_sentence(sentence, replace(setting, about_other=True) if points_back else setting))
        if resolved := _with_pronoun_resolved(sentence, previous):
            claims += _read_sentence(resolved, Setting(is_task=setting.is_task))
        yield from dict.fromkeys(claims)
        # After "#12 is the redesign.", so is a bare "Depends on #3".
        opens = opens_with_list([sentence])
        stays = setting.about_other or (setting.is_task and not sentence.mentions)
        setting = Setting(None, setting.is_item, setting.is_task, about_other=stays or opens)
        previous, stated = sentence, bool(claims)


def _with_pronoun_resolved(sentence: Sentence, previous: Sentence | None) -> Sentence | None:
    """Read "hold this until that is merged" with the one reference that "that" can mean."""
    candidates = sentence.mentions or (previous.mentions if previous else [])
    pronoun = _WAIT_FOR_IT.search(sentence.text) if len(candidates) == 1 else None
    if not pronoun or LIST in sentence.text[pronoun.end() :]:
        return None
    start = sentence.text[: pronoun.start()].replace(LIST, "something")
    text = f"{start}{pronoun[1] or ''}{LIST}{sentence.text[pronoun.end() :]}"
    return Sentence(text.replace(ASIDE, ""), candidates, [])


def _read_sentence(sentence: Sentence, setting: Setting) -> Iterator[Claim]:
    text = sentence.text
    languages = [language for language in _LANGUAGES if pattern(language.script).search(text[: 10 * REACH])]
    if any(is_all_clear(language, text, setting.about_other) for language in languages) and not setting.is_task:
        yield "lifts-all", None
    if not sentence.mentions and not sentence.asides:
        return
    places = [symbol.start() for symbol in re.finditer(LIST, text)]
    last: Verdict | None = None
    for index, (place, mention) in enumerate(zip(places, sentence.mentions, strict=True)):
        before, after = text[max(0, place - REACH) : place], text[place + 1 : place + 1 + REACH]
        verdict, is_object = _judge_words(languages, before, after, setting)
        if verdict in (None, "void") and is_object:
            verdict = _judge_layout(before, after, setting, first=index == 0) or verdict
        if verdict is None and last:
            verdict = _carry_over(last, text[places[index - 1] + 1 : place], after)
        # In "Blocked by #3, and #4 is related", the last reference opens the next clause.
        opens_clause = is_object and mention.last_after_comma and _OWN_VERB.match(after) and "until" not in before
        if verdict in ("waits", "blocks") and opens_clause and not re.search("once|after|when|before", before):
            mention = replace(mention, refs=mention.refs[:-1])
        yield from _claims(mention, verdict, setting)
        last = verdict
    hosts = re.finditer(ASIDE, text)
    for host, aside in zip(hosts, sentence.asides, strict=True):
        about_other = setting.about_other or (setting.is_item and host.start() > 0 and not setting.direction)
        yield from read_line(aside, Setting(about_other=about_other or bool(_OPENS_WITH_LIST.match(text))))


def _judge_words(languages: list[Language], before: str, after: str, setting: Setting) -> tuple[Verdict | None, bool]:
    """The grammar's verdict, and whether the list is the object of its clause."""
    # "- [ ] colour picker, blocked by #46" is about that one item.
    one_item = setting.is_task and bool(re.match(r"\W*\w.*(?:[,:—–、]| - )|(?:\S+ ){5}", before))
    voided = False
    for language in languages:
        if found := judge(language, before, after, setting.about_other or one_item, setting.is_task):
            if found[0] != "void":
                return found[0], found[1].subject != "list"
            voided = True
    return "void" if voided else None, True


def _judge_layout(before: str, after: str, setting: Setting, first: bool) -> Verdict | None:
    """The direction of a label just before the list, or of the section whose entry starts with it."""
    label = _LABELLED.search(before)
    direction = direction_of(label[1]) if label and not setting.about_other else None
    if label and direction and LIST not in before[: label.start()][:3]:
        title = label[2] or ""
        if label[2] is None and (label.start() > 0 or not re.match(r"\W*$", after)):
            return None
    elif setting.direction and first and (setting.is_item or _OPENS_WITH_LIST.match(before + LIST)):
        direction, title = setting.direction, before
    else:
        return None
    if not _TITLE.fullmatch(title) or NOTHING.match(title) or _OWN_RELATION.search(title):
        return None
    note = after.partition(LIST)[0]
    note = note.rpartition(",")[0] if LIST in after else note
    return "void" if NO_DEPENDENCY.search(title + note) or ALREADY_DONE.search(note) else direction


def _carry_over(last: Verdict, between: str, after: str) -> Verdict | None:
    """The verdict for a list that continues the one before it, as in "blocked by #1 for the schema, and by #3"."""
    if last == "lifts" and _BUT.fullmatch(between):
        return "waits"
    if not _GOES_ON.fullmatch(between) or after.startswith(("は", "が")):
        return None
    return None if NO_DEPENDENCY.search(between) or _NEW_TOPIC.search(between) or _OWN_VERB.match(after) else last


def _claims(mention: Mention, verdict: Verdict | None, setting: Setting) -> Iterator[Claim]:
    if mention.choice and verdict in ("waits", "blocks"):
        verdict = None
    for ref in mention.refs:
        note = mention.notes.get(ref, [])
        words = " ".join(sentence.text for sentence in note)
        if (
            verdict in ("waits", "blocks")
            and LIST not in words
            and (NO_DEPENDENCY.search(words) or ALREADY_DONE.search(words))
        ):
            continue
        # A note can give the direction itself: "#57 (must be merged first)".
        spliced = (
            [replace(note[0], text=f"{LIST} {note[0].text}", mentions=[Mention([ref]), *note[0].mentions])]
            if note
            else []
        )
        own = [claim for claim in read_line(spliced, Setting()) if claim[1] == ref and verdict != "void"]
        if own:
            yield from own
        elif verdict is not None and verdict != "void":
            yield verdict, ref
        if note and not setting.about_other and words.startswith(("this ", "この", "本")):
            yield from read_line(note, Setting())
