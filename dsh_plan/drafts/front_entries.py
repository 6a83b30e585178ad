"""Split front matter into keys and values, as people type it.

This is no YAML load, which would cut `title: Fix #12` short, refuse `title: [ui] a: b` and take `1.10` for 1.1.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

from dsh_plan.block.scan import scan, unquote
from dsh_plan.block.source import Piece
from dsh_plan.drafts.comments import split_comments
from dsh_plan.drafts.records import KEYS, DraftFault
from dsh_plan.text.wording import nearest, quoted

_SPELLINGS = {key: key for key in KEYS} | {"label": "labels", "assignee": "assignees", "filed_as": "filed-as"}
# Other tools' keys, such as "project" and "files", are somewhat like these, so only one slip counts as a typo.
_EASILY_MISTAKEN = ("type", "parent", "filed-as")
_MAX_LINE = 4000
_OPENING, _CLOSING = re.compile(r"-{3,}"), re.compile(r"-{3,}|\.\.\.")
KEY = re.compile(r"""["']?([^\W\d][\w -]{0,40}?)["']?\s*[:：](?!//)(.*)""")
_STRING = r"""(?:'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|“[^“”]*”|‘[^‘’]*’)"""
_QUOTED_VALUE = re.compile(rf"({_STRING})(?:\s+#.*|\s*<!--.*-->)?")
_COMMENT = r"(?:(?<!\S)#(?!\d).*)"
_NOTE = re.compile(r"<!--(?:(?!<!--).)*-->$")
_ITEM = re.compile(rf"\s*(?:({_STRING})\s*|([^,，、]*?))(?:[,，、]|{_COMMENT}|$)")
_BRACKETED = re.compile(r"[\[［](.*)[\]］][ ,]*", re.DOTALL)
_BULLET = re.compile(r"[-*+•・](?:\s+|$)|[-•・](?=\w)")
_FOLDED = re.compile(r"[>|][+-]?")
_NOTHING = ("", "~", "null")


def spaced_words(text: str) -> str:
    """Pasted words come with no-break spaces between them. Beside punctuation, as in French, one is meant."""
    return re.sub(r"(?<=\w)[\u00a0\u202f](?=\w)", " ", text)


def past_blanks(lines: list[str], start: int) -> int:
    return next((at for at in range(start, len(lines)) if lines[at].strip()), len(lines))


def extent_of(lines: list[str], name: str) -> tuple[int, int]:
    """The indexes of the two lines of dashes; both are -1 if there is no front matter."""
    start = past_blanks(lines, 0)
    if start == len(lines) or not _OPENING.fullmatch(lines[start].strip()):
        return -1, -1
    end = next((at for at in range(start + 1, len(lines)) if _CLOSING.fullmatch(lines[at].strip())), None)
    inside = [line.strip() for line in lines[start + 1 : end] if line.strip()]
    keys = [KEY.match(line) for line in inside]
    is_ours = any(key and key[1].lower() in _SPELLINGS.keys() - {"type", "parent"} for key in keys)
    # Markdown may open with a horizontal rule, too.
    if inside and not is_ours and not (end and keys[0] and lines[start + 1].strip()):
        return -1, -1
    if end is None:
        message = 'the front matter is not closed; add "---" below its last key'
        raise DraftFault(name, start + 1, "front-matter", message)
    return start, end


def entries_of(
    lines: list[str], start: int, end: int, name: str
) -> tuple[dict[str, list[Piece]], dict[str, list[Piece]]]:
    entries: dict[str, list[Piece]] = {}
    ignored: dict[str, list[Piece]] = {}
    current: list[Piece] = []
    for number, raw in enumerate(lines[start + 1 : max(0, end)], start + 2):
        line = Piece(spaced_words(raw).expandtabs(4), number, 1).cut(0)
        if len(line.text) > _MAX_LINE:
            raise DraftFault(name, number, "too-large", "the line is too long for front matter; move it to the body")
        if not line.text or line.text.startswith("#"):
            continue
        key = KEY.match(line.text)
        ours = _SPELLINGS.get(key[1].lower()) if key else None
        if current and _continues(current, line, bool(key), is_ours=bool(ours) and not _is_foreign(current, entries)):
            current.append(line)
            continue
        if not key:
            remedy = 'write "key: value", or end the front matter with "---" above this line'
            raise DraftFault(name, number, "front-matter", f"cannot read {quoted(line.text)}; {remedy}")
        current = [Piece(key[2].strip(), number, line.column)]
        if ours in entries:
            message = f'"{ours}" is repeated; keep either this one or the one on line {entries[ours][0].line}'
            raise DraftFault(name, number, "duplicate-key", message, key[1])
        if ours:
            entries[ours] = current
        elif (guess := _meant_key(key[1].lower())) and guess not in entries:
            message = f'unknown key {quoted(key[1])}; did you mean "{guess}"?'
            raise DraftFault(name, number, "unknown-key", message, key[1])
        else:
            ignored[key[1]] = current
    return entries, ignored


@lru_cache(maxsize=256)
def _meant_key(key: str) -> str | None:
    guess = nearest(key, KEYS)
    if not guess or guess[0] != key[0]:
        return None
    if guess in _EASILY_MISTAKEN and (Counter(key) - Counter(guess) + (Counter(guess) - Counter(key))).total() > 1:
        return None
    return guess


def _is_foreign(entry: list[Piece], entries: dict[str, list[Piece]]) -> bool:
    """Whether it is another tool's key with a mapping below it, whose keys are not ours."""
    return not entry[0].text and all(entry is not own for own in entries.values())


def _continues(entry: list[Piece], line: Piece, has_key: bool, is_ours: bool) -> bool:
    indented = line.column > entry[0].column
    if has_key:
        return indented and (not is_ours or bool(_FOLDED.fullmatch(entry[0].text)))
    in_brackets = entry[0].text.startswith("[") and not entry[-1].text.endswith("]")
    return indented or in_brackets or bool(_BULLET.match(line.text))


def as_scalar(lines: list[Piece], has_comments: bool) -> str:
    words = [line.text for line in lines]
    if len(words) > 1 and _FOLDED.fullmatch(words[0]):
        return " ".join(words[1:])
    text = " ".join(words).strip()
    if string := _QUOTED_VALUE.fullmatch(text):
        return _unquoted(string[1])
    text = split_comments(text)[0].strip()
    text = re.sub(_COMMENT, "", text).strip() if has_comments else text
    return "" if text in _NOTHING else text


def as_list(key: str, lines: list[Piece], name: str) -> list[str]:
    lines = [Piece(_NOTE.sub("", line.text), line.line, line.column) for line in lines]
    text = "\n".join(line.text for line in lines).strip()
    uncommented = "\n".join(scan(line, numbers=True)[0].text for line in lines).strip()
    if bracketed := _BRACKETED.fullmatch(uncommented):
        text = bracketed[1]
    elif text.startswith("[") and "]" not in text:
        raise DraftFault(name, lines[0].line, "front-matter", f'the list of "{key}" is not closed; end it with "]"')
    items = []
    for at, line in enumerate(text.split("\n")):
        bullet = _BULLET.match(line) if not bracketed and (at or not lines[0].text or line[1:2] == " ") else None
        for string, plain in _ITEM.findall(line[bullet.end() if bullet else 0 :]):
            items.append(_unquoted(string) if string else "" if plain.strip() in _NOTHING else plain.strip())
    return [item for item in items if item]


def _unquoted(string: str) -> str:
    return unquote(Piece(string, 1, 1)).strip()
