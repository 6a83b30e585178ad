"""Turn a line of Markdown into plain sentences, in which each list of references is one symbol."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field

from dsh_plan.model import Ref
from dsh_plan.text.forms import compatible
from dsh_plan.text.references import REFERENCE, URL, RepoNames
from dsh_plan.text.visible import CODE

# The grammar writes its rules with these. They are taken out of the text first.
LIST = "§"
ASIDE = "¤"

_FIRST_REF, _FIRST_ASIDE, _MOST = 0xE000, 0xE400, 0x400
_REF, _ASIDE = "[\ue000-\ue3ff]", "[\ue400-\ue7ff]"
_MAX_RANGE = 50

_RESERVED = re.compile(f"[{LIST}{ASIDE}\ue000-\ue7ff\u200b\ufe0f]")
# Bounded, since `html.unescape` raises on a number of thousands of digits.
_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,32};")
_MARKUP = re.compile(r"[&\[<*_:]")
_IMAGE = re.compile(r"!\[[^\[\]]{0,300}\]\([^()]{0,2000}\)")
_LINK = re.compile(
    r"""\[((?:[^\[\]]|\[[^\[\]]{0,60}\]){0,300})\]\(<?([^()\s<>]{0,2000})>?(?: "[^"]{0,200}")?\)"""
    r"""|<a href="([^"]{0,2000})"[^<>]{0,200}>([^<>]{0,300})</a>"""
)
_TAG = re.compile(r"<(https?://[^<>\s]{0,2000})>|</?(?:b|i|u|em|strong|p|span|div|li|ul|ol|sub|details|summary|h\d)>")
_EMPHASIS = re.compile(r"\*+|(?<![A-Za-z0-9_])_+|(?<!_)_+(?![A-Za-z0-9_])|(?<!\w):[a-z_]{1,30}:(?!\w)")
_QUOTATION = re.compile(
    r"""\"[^"]{1,300}"|“[^“”]{1,300}”|「[^「」]{1,300}」|『[^『』]{1,300}』"""
    r"""|(?<!\w)'(?=\S)(?:[^']|(?<=\w)'(?=\w)){1,200}(?<=\S)'(?!\w)"""
)
_KIND = (
    r"(?:(?:sub-?)?issues?|prs?|pull requests?|tickets?|tasks?|bugs?|epics?|stor(?:y|ies)"
    r"|イシュー|タスク|チケット|任务)"
)
_KIND_BEFORE_REF = re.compile(rf"(?<!this )(?<!この)(?<!この )(?<!本)(?<![a-z-]){_KIND} ?(?={_REF})")
_DIGIT = re.compile(r"\d")
_DASH_TO_REF, _SLASH_TO_REF = re.compile(r"(?<=\d)(?:-|\.\.\.?)#"), re.compile(r"(?<=\d)/#")
_BRACKETED_REF = re.compile(rf"\[({_REF})\]")
_PARENTHESES = re.compile(r" ?\(([^()]{0,400})\)")
_ONLY_REFS = re.compile(rf"(?:{_REF}|[ ,、/&+~-]|and|と|和)*{_REF} *")
_RANGE = r"(?:–| ?(?:~|〜|through|thru|to|から|到|至) ?)"
_CHOICE = r"(?:or|nor|または|か|もしくは|或者?)"
_JOINER = r"(?:and(?: also| then)?|&|\+|/|plus|as well as|と|および|及び|ならびに|・|和|与|與|及|以及|跟)"
_GAP = rf" ?[,、;]? ?(?:(?:{_JOINER}|{_CHOICE}) ?)?"
_RUN_OR_ASIDE = re.compile(rf"{_REF}{_ASIDE}?(?:(?:{_RANGE}|{_GAP}){_REF}{_ASIDE}?)*|{_ASIDE}")
_THEN_ANOTHER = re.compile(rf"{_GAP}[\w./-]{{0,140}}#[0-9]")
_MEMBER = re.compile(rf"(.*?)({_REF})({_ASIDE})?")
_CJK = "\u3000-\u30ff\u3400-\u9fff"
_SPACE_AT_CJK = re.compile(rf"(?<=[{_CJK}]) | (?=[{_CJK}])")
_SENTENCE_END = re.compile(
    rf"(?:(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)(?<!\bcf\.) |(?<=[。;])|(?<=[!?])(?=[{_CJK}{LIST}]))"
)


@dataclass(slots=True)
class Mention:
    """A list of references. `notes` has the words in parentheses after one; `choice` is set by an "or"."""

    refs: list[Ref] = field(default_factory=list)
    notes: dict[Ref, list[Sentence]] = field(default_factory=dict)
    choice: bool = False
    last_after_comma: bool = False


@dataclass(frozen=True, slots=True)
class Sentence:
    """Lower-case words, with a `LIST` for each of `mentions` and an `ASIDE` for each of `asides`."""

    text: str
    mentions: list[Mention]
    asides: list[list[Sentence]]


def plain(line: str) -> str:
    """The line as it is displayed: no emphasis or tags, ASCII forms, and a link to an issue as its URL."""
    if line.isascii() and not _MARKUP.search(line):
        return " ".join(line.split())
    line = _RESERVED.sub("", _ENTITY.sub(lambda entity: html.unescape(entity[0]), line))
    line = line.replace("’", "'").replace("‘", "'")
    line = _LINK.sub(_link, _IMAGE.sub("", line))
    line = _EMPHASIS.sub("", _TAG.sub(lambda tag: tag[1] or "", line))
    return " ".join(compatible(line).split())


def sentences(line: str, names: RepoNames, number: int | None) -> list[Sentence]:
    """Split a `plain` line. A reference to the issue itself becomes "this", unless it is one of a list."""
    refs: list[Ref] = []
    asides: list[str] = []

    def symbol_for_ref(reference: re.Match[str]) -> str:
        ref = names.resolve(reference)
        if ref is None or len(refs) == _MOST:
            return CODE
        if not ref.repo and ref.number == number and not _is_listed(reference):
            return "this"
        refs.append(ref)
        return chr(_FIRST_REF + len(refs) - 1)

    def symbol_for_aside(group: re.Match[str]) -> str:
        if _ONLY_REFS.fullmatch(group[1]):
            return f" ⟨{group[1].strip()}⟩"
        if len(asides) == _MOST:
            return ""
        asides.append(group[1])
        return chr(_FIRST_ASIDE + len(asides) - 1)

    # A hyphen, dot or slash before "#" makes it part of a word, except in "#3-#5" and "#3/#5".
    text = _QUOTATION.sub(CODE, line)
    if _DIGIT.search(text):
        text = REFERENCE.sub(symbol_for_ref, _DASH_TO_REF.sub("~#", _SLASH_TO_REF.sub(" / #", text)))
    text = URL.sub(CODE, text).lower()
    if refs:
        text = _BRACKETED_REF.sub(r"\1", _KIND_BEFORE_REF.sub("", text))
    for _ in range(2 if "(" in text else 0):
        text = _PARENTHESES.sub(symbol_for_aside, text)
    return _split(text, refs, asides)


def _is_listed(reference: re.Match[str]) -> bool:
    before = reference.string[max(0, reference.start() - 20) : reference.start()].lower()
    follows_another = re.search(rf"#[0-9]+{_GAP}$", before)
    opens_list = re.search(r"(?:\b(?:by|on|blocks)|:) ?$", before) and _THEN_ANOTHER.match(
        reference.string, reference.end()
    )
    return bool(follows_another or opens_list)


def _link(link: re.Match[str]) -> str:
    words, target = (link[1], link[2]) if link[3] is None else (link[4], link[3])
    if relative := re.fullmatch(r"(?:\.\./)+(?:issues|pull)/(\d+)", target):
        return f"#{relative[1]}"
    # Where the link leads counts, not the number that it shows.
    return f"{target} " if REFERENCE.match(target) and "//" in target else words.replace("#", "")


def _split(text: str, refs: list[Ref], asides: list[str]) -> list[Sentence]:
    mentions: list[Mention] = []
    loose: list[list[Sentence]] = []

    def aside(symbol: str) -> list[Sentence]:
        return _split(asides[ord(symbol) - _FIRST_ASIDE], refs, asides)

    def symbol_for(run: re.Match[str]) -> str:
        if re.match(_ASIDE, run[0]):
            loose.append(aside(run[0]))
            return ASIDE
        mention = Mention()
        for gap, symbol, note in _MEMBER.findall(run[0]):
            ref = refs[ord(symbol) - _FIRST_REF]
            if re.fullmatch(_RANGE, gap) and not ref.repo and not (last := mention.refs[-1]).repo:
                between = range(last.number + 1, ref.number)
                mention.refs += map(Ref, between) if len(between) < _MAX_RANGE else ()
            mention.refs.append(ref)
            mention.choice |= bool(re.search(rf"{_CHOICE} ?$", gap))
            mention.last_after_comma = bool(re.search("[,、;]|and", gap))
            if note:
                mention.notes[ref] = aside(note)
        mentions.append(mention)
        return LIST

    if not text.isascii():
        text = _SPACE_AT_CJK.sub("", _RUN_OR_ASIDE.sub(symbol_for, text))
    found, next_mention, next_aside = [], iter(mentions), iter(loose)
    for words in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        own_mentions = [next(next_mention) for _ in range(words.count(LIST))]
        found.append(Sentence(words, own_mentions, [next(next_aside) for _ in range(words.count(ASIDE))]))
    return found
