"""A draft file: its front matter, its title and its body.

This is no YAML load, which would cut `title: Fix #12` short, refuse `title: [ui] a: b` and take `1.10` for 1.1.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, fields, replace
from typing import Any

from dsh_plan.block.scan import scan, unquote
from dsh_plan.block.source import Piece
from dsh_plan.block.writer import render_entry, render_item
from dsh_plan.disk import decode
from dsh_plan.errors import DshPlanError
from dsh_plan.lint import MAX_DRAFT_BYTES
from dsh_plan.text.markdown import leaves, unix_lines
from dsh_plan.text.wording import listed, nearest, quoted

# GitHub's limits, in characters.
MAX_TITLE, MAX_BODY = 256, 65536

KEYS = ("title", "labels", "milestone", "assignees", "after")
_SPELLINGS = {key: key for key in KEYS} | {"label": "labels", "assignee": "assignees"}
_MAX_LINE, _LONG_LINE = 4000, 500
_OPENING, _CLOSING = re.compile(r"-{3,}"), re.compile(r"-{3,}|\.\.\.")
_KEY = re.compile(r"""["']?([^\W\d][\w -]{0,40}?)["']?\s*[:：](?!//)(.*)""")
_STRING = r"""(?:'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|“[^“”]*”|‘[^‘’]*’)"""
_QUOTED_VALUE = re.compile(rf"({_STRING})(?:\s+#.*)?")
_COMMENT = r"(?:(?<!\S)#(?!\d).*)"
_ITEM = re.compile(rf"\s*(?:({_STRING})\s*|([^,，、]*?))(?:[,，、]|{_COMMENT}|$)")
_BRACKETED = re.compile(r"[\[［](.*)[\]］][ ,]*", re.DOTALL)
_BULLET = re.compile(r"[-*+•・](?:\s+|$)|[-•・](?=\w)")
_FOLDED = re.compile(r"[>|][+-]?")
_NOTHING = ("", "~", "null")
_LINEAGE_RULES = {"rev": "[0-9]{1,9}", "id": "[0-9a-f]+", "status": "active|obsolete", "source": r"[^/\\]+"}


class DraftError(DshPlanError):
    """A draft cannot be read, or drafts cannot be put in order."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Lineage:
    """The `batch` key of a module's plan. `id` is the same in all its revisions, and `heading` follows a rename."""

    slug: str
    rev: int
    id: str
    status: str
    source: str
    language: str
    heading: str
    source_excerpt_hash: str
    body_hash_without_heading: str
    constraints_hash: str
    kind: str = ""
    depends_on: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    parallelizable_with: tuple[str, ...] = ()
    shared_change_owner: str = ""

    @property
    def is_active(self) -> bool:
        return self.status == "active"


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """`name` is the file's, as it was given. `body` starts on line `body_line`. `ignored` are unknown keys."""

    name: str = ""
    title: str = ""
    labels: tuple[str, ...] = ()
    milestone: str | None = None
    assignees: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    body: str = ""
    body_line: int = 1
    ignored: tuple[str, ...] = ()
    lineage: Lineage | None = None

    @property
    def stem(self) -> str:
        """What `after` calls this draft."""
        return self.lineage.slug if self.lineage else draft_name(self.name)


def draft_name(path: str) -> str:
    name = re.split(r"[/\\]", path.strip())[-1]
    return unicodedata.normalize("NFC", re.sub(r"(?i)\.(?:md|markdown)$", "", name))


def draft_text(data: bytes, name: str) -> str:
    if len(data) > MAX_DRAFT_BYTES:
        raise DraftError(f"{name} is over 2 MiB.", "Move the bulk elsewhere.")
    try:
        if "\0" not in (text := decode(data)):
            return text
    except UnicodeDecodeError:
        pass
    raise DraftError(f"{name} is not text in a readable encoding.", "Save it as UTF-8.")


def read_draft(text: str, name: str) -> Draft:
    """With no title in its front matter, a draft has its first heading for one. Raises `DraftError`."""
    draft = read_front_matter(text, name)
    if draft.title:
        return draft
    body = draft.body
    heading = next((leaf for leaf in leaves(body) if leaf.kind == "heading" and not leaf.quoted), None)
    title = " ".join(body[start:end].strip() for start, end in heading.lines) if heading else ""
    title = re.sub(r"(?:^|\s)#+$", "", title).strip()
    if not heading or not title:
        raise DraftError(f"{name} has no title.", 'Start it with a heading, as in "# Renew expired tokens".')
    lines, skipped = body.split("\n"), 0
    # GitHub shows the title above the body, so a heading at the very top would stand there twice.
    if "\n" not in body[: heading.start]:
        skipped = _past_blanks(lines, len(heading.lines) + (not body[: heading.start].strip()))
    return replace(draft, title=title, body="\n".join(lines[skipped:]), body_line=draft.body_line + skipped)


def read_front_matter(text: str, name: str) -> Draft:
    """As `read_draft`, but the title is empty unless the front matter has one."""
    lines = unix_lines(text).split("\n")
    start, end = _extent(lines, name)
    entries, ignored = _entries(lines, start, end, name)
    first = _past_blanks(lines, end + 1)
    lineage = _lineage(ignored.get("batch", []), name)

    def items(key: str) -> list[str]:
        return _list(key, entries[key], name) if key in entries else []

    logins = (word if word == "@me" else word.lstrip("@") for item in items("assignees") for word in item.split())
    return Draft(
        name=name,
        title=_scalar(entries.get("title", []), has_comments=False),
        labels=tuple(dict.fromkeys(items("labels"))),
        milestone=_scalar(entries.get("milestone", []), has_comments=True) or None,
        assignees=tuple(dict.fromkeys(filter(None, logins))),
        after=tuple(dict.fromkeys(map(draft_name, items("after")))),
        body="\n".join(lines[first:]),
        body_line=first + 1,
        ignored=tuple(key for key in ignored if key != "batch" or not lineage),
        lineage=lineage,
    )


def render_draft(draft: Draft) -> str:
    """The text of a file that `read_draft` reads back. Its front matter is valid YAML."""
    values = {key: getattr(draft, key) for key in KEYS}
    lines = _rendered({key: one for key, one in values.items() if one or (key == "after" and draft.lineage)})
    if draft.lineage:
        lines += ["batch:", *(f"  {line}" for line in _rendered(asdict(draft.lineage)))]
    return "---\n" + "".join(f"{line}\n" for line in lines) + f"---\n\n{draft.body}"


def _rendered(values: Mapping[str, object]) -> list[str]:
    lines = []
    for key, one in values.items():
        line = render_entry(key, list(one) if isinstance(one, tuple) else one)
        if isinstance(one, tuple) and len(line) > _LONG_LINE:
            lines += [f"{key}:", *(f"  - {render_item(item)}" for item in one)]
        else:
            lines.append(line)
    return lines


def _lineage(lines: list[Piece], name: str) -> Lineage | None:
    """None where `batch` is absent, or is another tool's key."""
    entries: dict[str, list[Piece]] = {}
    current: list[Piece] = []
    for line in lines[1:]:
        if key := _KEY.match(line.text):
            current = entries[key[1].lower()] = [Piece(key[2].strip(), line.line, line.column)]
        else:
            current.append(line)
    if not {"slug", "source_excerpt_hash"} & entries.keys():
        return None
    values: dict[str, Any] = {}
    for field in fields(Lineage):
        own = entries.get(field.name, [])
        value = tuple(_list(field.name, own, name)) if own and field.default == () else _scalar(own, has_comments=True)
        rule = _LINEAGE_RULES.get(field.name, ".+")
        if field.default is MISSING and not re.fullmatch(rule, str(value)):
            cause = f'{name}:{(own or lines)[0].line}: "{field.name}" under "batch" is missing or damaged.'
            raise DraftError(cause, "Restore it: dsh-plan knows the plan by these keys.")
        values[field.name] = value or field.default
    values["rev"] = int(values["rev"])
    return Lineage(**values)


def _past_blanks(lines: list[str], start: int) -> int:
    return next((at for at in range(start, len(lines)) if lines[at].strip()), len(lines))


def _extent(lines: list[str], name: str) -> tuple[int, int]:
    """The indexes of the two lines of dashes; both are -1 if there is no front matter."""
    start = _past_blanks(lines, 0)
    if start == len(lines) or not _OPENING.fullmatch(lines[start].strip()):
        return -1, -1
    end = next((at for at in range(start + 1, len(lines)) if _CLOSING.fullmatch(lines[at].strip())), None)
    inside = [line.strip() for line in lines[start + 1 : end] if line.strip()]
    keys = [_KEY.match(line) for line in inside]
    is_ours = any(key and key[1].lower() in _SPELLINGS for key in keys)
    # Markdown may open with a horizontal rule, too.
    if inside and not is_ours and not (end and keys[0] and lines[start + 1].strip()):
        return -1, -1
    if end is None:
        raise DraftError(f"{name}:{start + 1}: the front matter is not closed.", 'Add "---" below its last key.')
    return start, end


def _entries(
    lines: list[str], start: int, end: int, name: str
) -> tuple[dict[str, list[Piece]], dict[str, list[Piece]]]:
    entries: dict[str, list[Piece]] = {}
    ignored: dict[str, list[Piece]] = {}
    current: list[Piece] = []
    for number, raw in enumerate(lines[start + 1 : max(0, end)], start + 2):
        line, where = Piece(raw.expandtabs(4), number, 1).cut(0), f"{name}:{number}:"
        if len(line.text) > _MAX_LINE:
            raise DraftError(f"{where} the line is too long for front matter.", "Move its text to the body.")
        if not line.text or line.text.startswith("#"):
            continue
        key = _KEY.match(line.text)
        known = _SPELLINGS.get(key[1].lower()) if key else None
        if current and _continues(current, line, bool(key), is_known=bool(known) and not _is_foreign(current, entries)):
            current.append(line)
            continue
        if not key:
            remedy = 'Write "key: value", or end the front matter with "---" above this line.'
            raise DraftError(f"{where} cannot read {quoted(line.text)}.", remedy)
        current = [Piece(key[2].strip(), number, line.column)]
        if known in entries:
            raise DraftError(f'{where} "{known}" is repeated.', f"Keep it here or on line {entries[known][0].line}.")
        if known:
            entries[known] = current
        elif (guess := nearest(key[1], KEYS)) and guess[0] == key[1][0].lower() and guess not in entries:
            remedy = f'Did you mean "{guess}"? The keys are {listed(KEYS)}.'
            raise DraftError(f"{where} unknown key {quoted(key[1])}.", remedy)
        else:
            ignored[key[1]] = current
    return entries, ignored


def _is_foreign(entry: list[Piece], entries: dict[str, list[Piece]]) -> bool:
    """Whether it is another tool's key with a mapping below it, whose keys are not ours."""
    return not entry[0].text and all(entry is not own for own in entries.values())


def _continues(entry: list[Piece], line: Piece, has_key: bool, is_known: bool) -> bool:
    indented = line.column > entry[0].column
    if has_key:
        return indented and (not is_known or bool(_FOLDED.fullmatch(entry[0].text)))
    in_brackets = entry[0].text.startswith("[") and not entry[-1].text.endswith("]")
    return indented or in_brackets or bool(_BULLET.match(line.text))


def _scalar(lines: list[Piece], has_comments: bool) -> str:
    words = [line.text for line in lines]
    if len(words) > 1 and _FOLDED.fullmatch(words[0]):
        return " ".join(words[1:])
    text = " ".join(words).strip()
    if string := _QUOTED_VALUE.fullmatch(text):
        return _unquoted(string[1])
    text = re.sub(_COMMENT, "", text).strip() if has_comments else text
    return "" if text in _NOTHING else text


def _list(key: str, lines: list[Piece], name: str) -> list[str]:
    text = "\n".join(line.text for line in lines).strip()
    uncommented = "\n".join(scan(line, numbers=True)[0].text for line in lines).strip()
    if bracketed := _BRACKETED.fullmatch(uncommented):
        text = bracketed[1]
    elif text.startswith("[") and "]" not in text:
        raise DraftError(f'{name}:{lines[0].line}: the list of "{key}" is not closed.', 'End it with "]".')
    items = []
    for at, line in enumerate(text.split("\n")):
        bullet = _BULLET.match(line) if not bracketed and (at or not lines[0].text or line[1:2] == " ") else None
        for string, plain in _ITEM.findall(line[bullet.end() if bullet else 0 :]):
            items.append(_unquoted(string) if string else "" if plain.strip() in _NOTHING else plain.strip())
    return [item for item in items if item]


def _unquoted(string: str) -> str:
    return unquote(Piece(string, 1, 1)).strip()
