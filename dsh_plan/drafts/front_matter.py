"""Read and write a draft file: its front matter, its title and its body."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, asdict, fields, replace
from typing import Any

from dsh_plan.block.locate import MARKER
from dsh_plan.block.source import Piece
from dsh_plan.block.writer import render_entry, render_item
from dsh_plan.drafts.comments import split_comments
from dsh_plan.drafts.front_entries import KEY, as_list, as_scalar, entries_of, extent_of, past_blanks, spaced_words
from dsh_plan.drafts.records import KEYS, Draft, DraftError, DraftFault, Lineage, draft_name
from dsh_plan.text.markdown import Leaf, leaves, unix_lines
from dsh_plan.text.wording import quoted

_LONG_LINE = 500
# Markdown wants "#" and a plain space. "#12" is an issue, and "#!" opens a script.
_LOOSE_HEADING = re.compile(r"\A[\s\u200b\ufeff]*[#＃]{1,6}(?![#＃!]|\d+\b)(?:[^\S\n]|\u200b)*(?=\S)")
_FILED_AS = re.compile(r"(?:#?[1-9][0-9]{0,9}|(not)(?:[\s,]+#?[1-9][0-9]{0,9})+)?", re.IGNORECASE)
_LINEAGE_RULES = {"rev": "[0-9]{1,9}", "id": "[0-9a-f]+", "status": "active|obsolete", "source": r"[^/\\]+"}


def read_draft(text: str, name: str) -> Draft:
    """With no title in its front matter, a draft has its main heading for one. Raises `DraftError`."""
    draft = read_front_matter(text, name)
    if draft.title:
        return draft
    body = draft.body
    first = next((leaf for leaf in leaves(body) if leaf.kind != "comment"), None)
    top = body.rfind("\n", 0, first.start) + 1 if first else 0
    body = body[:top] + _LOOSE_HEADING.sub("# ", body[top:])
    heading = _main_heading(body, top)
    if heading and "<!--" in body[heading.start : heading.end]:
        body = _without_comments(body, heading, draft)
        heading = _main_heading(body, top)
    title = " ".join(body[start:end].strip() for start, end in heading.lines) if heading else ""
    title = re.sub(r"(?:^|\s)#+$", "", spaced_words(title)).strip()
    if not heading or not title:
        message = 'the draft has no title; start it with a heading, as in "# Renew expired tokens"'
        raise DraftFault(name, draft.body_line, "missing-title", message)
    draft = replace(draft, lines={**draft.lines, "title": draft.body_line + body.count("\n", 0, heading.start)})
    lines, skipped = body.split("\n"), 0
    # GitHub shows the title above the body, so a heading at the very top would stand there twice.
    if "\n" not in body[: heading.start]:
        skipped = past_blanks(lines, len(heading.lines) + (not body[: heading.start].strip()))
    return replace(draft, title=title, body="\n".join(lines[skipped:]), body_line=draft.body_line + skipped)


def _main_heading(body: str, top: int) -> Leaf | None:
    """Below other text, a heading of a lower level names only its section."""
    heading = next((leaf for leaf in leaves(body) if leaf.kind == "heading" and not leaf.quoted), None)
    return heading if heading and (heading.level == 1 or "\n" not in body[top : heading.start]) else None


def _without_comments(body: str, heading: Leaf, draft: Draft) -> str:
    """A title hides nothing, so the comments that start in it go. A block moves to a line of its own."""
    rest = body[heading.start :]
    for comment in (one for one in split_comments(rest)[1] if one.line <= len(heading.lines)):
        if not comment.is_closed:
            line = draft.body_line + body.count("\n", 0, heading.start)
            message = 'the heading has an unclosed comment; end it with "-->", or use backticks'
            raise DraftFault(draft.name, line, "missing-title", message, "<!--")
        before, _, after = rest.partition(comment.raw)
        rest = before.rstrip(" ") + (f"\n{comment.raw}" if MARKER.match(comment.raw) else "") + after
    return body[: heading.start] + rest


def read_front_matter(text: str, name: str) -> Draft:
    """As `read_draft`, but the title is empty unless the front matter has one."""
    lines = unix_lines(text).split("\n")
    start, end = extent_of(lines, name)
    entries, ignored = entries_of(lines, start, end, name)
    first = past_blanks(lines, end + 1)
    lineage = _lineage(ignored.get("batch", []), name)

    def items(key: str) -> list[str]:
        return as_list(key, entries[key], name) if key in entries else []

    filed = _FILED_AS.fullmatch(as_scalar(entries.get("filed-as", []), has_comments=True))
    if not filed:
        message = 'cannot read "filed-as"; write it as "filed-as: 12", or as "filed-as: not 12, 15"'
        raise DraftFault(name, entries["filed-as"][0].line, "front-matter", message)
    parent = as_scalar(entries.get("parent", []), has_comments=True)
    given = {key: own for key, own in (ignored | entries).items() if len(own) > 1 or own[0].text not in ("", "[]")}
    numbers = tuple(map(int, re.findall("[0-9]+", filed[0])))
    logins = (word if word == "@me" else word.lstrip("@") for item in items("assignees") for word in item.split())
    return Draft(
        name=name,
        title=as_scalar(entries.get("title", []), has_comments=False),
        labels=tuple(dict.fromkeys(items("labels"))),
        milestone=as_scalar(entries.get("milestone", []), has_comments=True) or None,
        assignees=tuple(dict.fromkeys(filter(None, logins))),
        type=as_scalar(entries.get("type", []), has_comments=True) or None,
        parent=parent.removeprefix("#") or None,
        after=tuple(dict.fromkeys(map(draft_name, items("after")))),
        filed_as=numbers[0] if numbers and not filed[1] else None,
        not_filed_as=numbers if filed[1] else (),
        body="\n".join(lines[first:]),
        body_line=first + 1,
        ignored=tuple(key for key in ignored if key != "batch" or not lineage),
        lineage=lineage,
        lines={key: own[0].line for key, own in given.items()},
    )


def with_fields(source: Draft, labels: Iterable[str], milestone: str | None) -> Draft:
    """Labels and a milestone that are given replace the source's. Raises `DraftError`."""
    names = tuple(dict.fromkeys(filter(None, (name.strip() for label in labels for name in label.split(",")))))
    milestone = (milestone or "").strip()
    for name in (*names, milestone):
        if re.search("[\0-\x1f\x7f-\x9f\ud800-\udfff]", name):
            raise DraftError(f"{quoted(name)} holds a line break or a control character.", "Keep it to one plain line.")
    return replace(source, labels=names or source.labels, milestone=milestone or source.milestone)


def render_draft(draft: Draft) -> str:
    """The text of a file that `read_draft` reads back. Its front matter is valid YAML."""
    values = {key: getattr(draft, key.replace("-", "_")) for key in KEYS}
    if draft.not_filed_as:
        values["filed-as"] = "not " + ", ".join(map(str, draft.not_filed_as))
    lines = _rendered({key: one for key, one in values.items() if one or (key == "after" and draft.lineage)})
    if draft.lineage:
        lines += ["batch:", *(f"  {line}" for line in _rendered(asdict(draft.lineage)))]
    return "---\n" + "".join(f"{line}\n" for line in lines) + f"---\n\n{draft.body}"


def _rendered(values: Mapping[str, object]) -> list[str]:
    lines = []
    for key, one in values.items():
        line = render_entry(key, list(one) if isinstance(one, tuple) else one)
        if isinstance(one, str) and "<!--" in one:
            lines.append(f"{key}: {render_item(one)}")
        elif isinstance(one, tuple) and len(line) > _LONG_LINE:
            lines += [f"{key}:", *(f"  - {render_item(item)}" for item in one)]
        else:
            lines.append(line)
    return lines


def _lineage(lines: list[Piece], name: str) -> Lineage | None:
    """None where `batch` is absent, or is another tool's key."""
    entries: dict[str, list[Piece]] = {}
    current: list[Piece] = []
    for line in lines[1:]:
        if key := KEY.match(line.text):
            current = entries[key[1].lower()] = [Piece(key[2].strip(), line.line, line.column)]
        else:
            current.append(line)
    if not {"slug", "source_excerpt_hash"} & entries.keys():
        return None
    values: dict[str, Any] = {}
    for field in fields(Lineage):
        own = entries.get(field.name, [])
        value = (
            tuple(as_list(field.name, own, name)) if own and field.default == () else as_scalar(own, has_comments=True)
        )
        rule = _LINEAGE_RULES.get(field.name, ".+")
        if field.default is MISSING and not re.fullmatch(rule, str(value)):
            message = f'"{field.name}" under "batch" is missing or damaged; restore it, since it identifies the plan'
            raise DraftFault(name, (own or lines)[0].line, "front-matter", message)
        values[field.name] = value or field.default
    values["rev"] = int(values["rev"])
    return Lineage(**values)
