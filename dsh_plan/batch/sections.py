"""A requirements text, cleaned and cut into a tree of sections."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from dsh_plan.batch.headings import MAX_SECTIONS, plain, role_of, split_number
from dsh_plan.batch.records import BatchError
from dsh_plan.batch.templates import is_sign, kind_of
from dsh_plan.block.placing import followed_by
from dsh_plan.drafts.comments import first_unclosed, split_comments
from dsh_plan.text.forms import composed
from dsh_plan.text.markdown import Leaf, leaves, unix_lines

_QUANTITY = re.compile(r"\d{1,2} [a-z]")
_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?=[\w-]+ *:|\ndescription:)(?:(?:[\w-]+ *:|[ \t#-]).*\n|\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
# Markdown wants an ASCII mark and an ASCII space, which an input method or a word processor does not give.
_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f]")
_UNSEEN = re.compile("^([#＃]*)[\u200b\u200e\u200f\u2060\ufeff]+")
_LOOSE_HEADING = re.compile(r"^(?:([#＃]{1,6})[ \u3000]+|([#＃]{2,6}|[#＃](?=[^\0-\x7f])))(?=[^\s#＃])")
_LOOSE_BULLET = re.compile(r"^( *)(?:[・•●◦][ \t\u3000]*|[-*]\u3000+)(?=\S)")
# "#Title" is a heading, but "#12", "#include" and "#general" are text, unless the source opens with such a heading.
_TIGHT_TITLE, _TIGHT_HEADING = re.compile(r"#[A-Z][a-z]"), re.compile(r"#(?:[A-Za-z*]|\d+[.)] \S)")
_RULE_OR_BLANK = re.compile(r"\s*(?:([-*_])(?: *\1){2,} *)?")
# Task Master wraps the parts of a PRD in tags, and Markdown would take a heading right under one for HTML.
_WRAPPER = re.compile(
    r"(?i)^</?(?:context|prd|overview|(?:functional|structural)-decomposition|dependency-graph|implementation-roadmap"
    r"|test-strategy|architecture|risks|appendix)>$"
)
_BARE_HEADING = re.compile(r"(?P<number>\d{1,2}(?:\.\d{1,2})*\.? )?(?P<title>[A-Z][\w &/,()'-]{2,60}):?")
_MOST_LINES = 50_000


@dataclass(eq=False, slots=True)
class Section:
    """`own` is its text above its first subsection. A list item that stands for a module has level 0.

    `heading` is as it was typed, with its number. `is_index` marks a table of contents or a revision history,
    which is in no plan. `is_ticked` is None unless it is a list item.
    """

    title: str
    number: str = ""
    level: int = 0
    own: str = ""
    children: list[Section] = field(default_factory=list)
    body: str | None = None
    is_index: bool = False
    heading: str = ""
    is_ticked: bool | None = None

    def walk(self) -> Iterator[Section]:
        yield self
        for child in self.children:
            yield from child.walk()

    def text(self, depth: int = 3, without: Collection[Section] = ()) -> str:
        """All that stands under the heading, with subheadings from level `depth` down."""
        return joined([self.own, *(one.headed(depth, without) for one in self.children if one not in without)])

    def headed(self, depth: int = 3, without: Collection[Section] = ()) -> str:
        heading = " ".join(filter(None, ["#" * min(depth, 6), self.number and f"{self.number}.", self.title]))
        return joined([heading if self.title and self.level else "", self.text(depth + 1, without)])


def check_count(count: int, most: int, things: str, name: str) -> None:
    if count > most:
        raise BatchError(f"{name} has over {most:,} {things}.", "Divide the work among several batches.")


def joined(parts: Sequence[str]) -> str:
    """With blank lines between them. A fence that one leaves open does not swallow the next."""
    *earlier, last = [part for part in parts if part.strip()] or [""]
    return "".join(followed_by(part, "") for part in earlier) + last


@lru_cache(maxsize=1)
def fingerprint(text: str) -> tuple[str, ...]:
    """The text without what an editor or a renumbering changes: spacing, bullets and the numbers of headings."""
    parts = []
    for leaf in leaves(text):
        if leaf.kind in ("fence", "indented", "pre"):
            parts.append("\n".join(text[start:end].rstrip() for start, end in leaf.lines))
        elif leaf.kind != "rule":
            words = " ".join(content(text, leaf).split())
            mark = ">" * leaf.quoted + "-" * leaf.list_depth * leaf.opens_item
            parts.append(f"# {split_number(words)[1]}" if leaf.kind == "heading" else mark + words)
    return tuple(" ".join(parts).split("\n"))


def content(text: str, leaf: Leaf) -> str:
    return "\n".join(text[start:end].strip() for start, end in leaf.lines)


def top_headings(text: str) -> Iterator[tuple[Leaf, int, int]]:
    """Each heading outside lists and quotations, with the offsets of its whole lines."""
    for leaf in leaves(text):
        if leaf.kind == "heading" and not leaf.quoted and not leaf.list_depth:
            start = text.rfind("\n", 0, leaf.start) + 1
            is_underlined = not text[start : leaf.start].strip()
            yield leaf, start, _line_end(text, leaf.end + 1) if is_underlined else leaf.end


def cleaned(source: str, name: str) -> str:
    text = composed(unix_lines(source).rstrip("\x1a"))
    check_count(text.removesuffix("\n").count("\n") + 1, _MOST_LINES, "lines", name)
    if unclosed := first_unclosed(text):
        remedy = 'End it with "-->", or put the "<!--" in backticks.'
        raise BatchError(f"{name}:{unclosed}: the comment is not closed.", remedy)
    text = _FRONT_MATTER.sub("", split_comments(text)[0])
    fences = [leaf for leaf in leaves(text) if leaf.kind == "fence"] if "```" in text or "~~~" in text else []
    code = {text.rfind("\n", 0, at) + 1 for leaf in fences for at, _ in leaf.lines}
    lines, offset, is_tight = list[str](), 0, _TIGHT_HEADING.match(text.lstrip())
    for line in text.split("\n"):
        fixed = _UNSEEN.sub(r"\1", _ODD_SPACE.sub(" ", line))
        if _TIGHT_HEADING.match(fixed) if is_tight else _TIGHT_TITLE.match(fixed) and not any(lines[-1:]):
            fixed = f"# {fixed[1:]}"
        fixed = _LOOSE_HEADING.sub(lambda mark: "#" * len(mark[1] or mark[2]) + " ", fixed)
        lines.append(line if offset in code else _WRAPPER.sub("", _LOOSE_BULLET.sub(r"\1- ", fixed).rstrip()))
        offset += len(line) + 1
    text = "\n".join(lines)
    is_marked_up = code or re.search(r"(?m)^ {0,3}(?:#{1,6} |=+$)", text)
    return text if is_marked_up else _with_headings(lines)


def _with_headings(lines: list[str]) -> str:
    """A template in plain text has its headings on lines of their own: those that are known, and any in capitals."""
    above = ["", *lines]
    bare = {at: one for at, line in enumerate(lines) if not above[at] and (one := _BARE_HEADING.fullmatch(line))}
    bare = {at: one for at, one in bare.items() if not "".join(lines[at + 1 : at + 2]).startswith("--")}
    known = {at for at, one in bare.items() if role_of(one["title"]) != "module" or kind_of(one["title"])}
    if len(known) > 1 and any(is_sign(bare[at]["title"]) for at in known):
        for at in (at for at, one in bare.items() if at in known or one["title"].isupper()):
            lines[at] = f"{'###' if bare[at]['number'] and at not in known else '##'} {lines[at]}"
    return "\n".join(lines)


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def trimmed(text: str) -> str:
    lines = text.rstrip().split("\n")
    while lines and _RULE_OR_BLANK.fullmatch(lines[-1]):
        lines.pop()
    return "\n".join(lines).rstrip().lstrip("\n")


def tree_of(text: str, name: str) -> Section:
    path, position, headings = [Section("")], 0, list(top_headings(text))
    check_count(len(headings), MAX_SECTIONS, "headings", name)
    splits = [split_number(content(text, leaf)) for leaf, _, _ in headings]
    is_numbered = sum(bool(number) for number, _ in splits) > 1
    for (leaf, start, end), split in zip(headings, splits, strict=True):
        # Among headings with no numbers, the 3 of "3 retries" counts something.
        whole = plain(content(text, leaf)).rstrip(":： ")
        number, title = ("", whole) if not is_numbered and _QUANTITY.match(whole) else split
        path[-1].own, position = trimmed(text[position:start]), end
        while path[-1].level >= leaf.level:
            path.pop()
        path.append(Section(title or "Untitled", number, leaf.level, heading=content(text, leaf)))
        path[-2].children.append(path[-1])
    path[-1].own = trimmed(text[position:])
    return path[0]
