"""A requirements text as a tree of sections, and which of them are modules and which are constraints."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from dsh_plan.authoring.comments import first_unclosed, split_comments
from dsh_plan.batch.headings import MAX_SECTIONS, names_a_document, plain, role_of, slug_of, split_number
from dsh_plan.batch.records import BatchError
from dsh_plan.block.placing import followed_by
from dsh_plan.text.forms import composed
from dsh_plan.text.markdown import Leaf, leaves, unix_lines

_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?=[\w-]+ *:)(?:(?:[\w-]+ *:|[ \t#-]).*\n|\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
# Markdown wants an ASCII mark and an ASCII space, which an input method or a word processor does not give.
_LOOSE_HEADING = re.compile(r"^(?:([#＃]{1,6})[ \u00a0\u3000]+|([#＃]{2,6}|[#＃](?=[^\0-\x7f])))(?=[^\s#＃])")
_LOOSE_BULLET = re.compile(r"^( *)(?:[・•●◦][ \t\u00a0\u3000]*|[-*][\u00a0\u3000]+)(?=\S)")
_MARKER = re.compile(r"\s*(?:[-*+]|(\d{1,9})[.)])\s+(?:\[[ xX]\]\s+)?")
_LEAD = re.compile(
    r"\*\*(?P<bold>[^*]{1,80})\*\*[\s:：.–—-]*|(?P<label>[^:：`.。(（]{1,60}?)(?::\s|:$|：|\s[–—-]\s)\s*"
)
_SENTENCE_END = re.compile(r"\.\s|\.$|。|\s*[(（](?i:depends on|依存|依赖)")
_RULE_OR_BLANK = re.compile(r"\s*(?:([-*_])(?: *\1){2,} *)?")
_LONGEST_TITLE = 100
_MOST_LINES = 50_000


@dataclass(eq=False, slots=True)
class Section:
    """`own` is its text above its first subsection. A list item that stands for a module has level 0."""

    title: str
    number: str = ""
    level: int = 0
    own: str = ""
    children: list[Section] = field(default_factory=list)
    body: str | None = None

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


@dataclass(frozen=True, slots=True)
class Outline:
    """`text` is the source without its comments."""

    text: str
    modules: list[Section]
    constraints: list[Section]


def check_count(count: int, most: int, things: str, name: str) -> None:
    if count > most:
        raise BatchError(f"{name} has over {most:,} {things}.", "Divide the work among several batches.")


def read_outline(source: str, name: str, known: Collection[str] = ()) -> Outline:
    """`known` are the keys of the modules planned so far: they stay modules when all their siblings have left."""
    text = _cleaned(source, name)
    root = _tree(text, name)
    chosen = _at_module_level(root, known) or _items(root, name)
    modules: list[Section] = []
    constraints: list[Section] = []

    def sort(section: Section) -> None:
        role = role_of(section.title) if section.level else "module"
        if role == "constraint":
            constraints.append(section)
        elif section in chosen and not (role == "container" and section.children) and role != "contents":
            modules.append(section)
        elif role != "contents":
            if section.own:
                constraints.append(Section("", own=section.own))
            chosen.update(section.children if section in chosen else ())
            for child in section.children:
                sort(child)

    sort(root)
    return Outline(text, modules, constraints)


def read_below(text: str, name: str) -> str:
    """A text with its headings moved down to stand under one of a plan's."""
    return _tree(text, name).text()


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


def _cleaned(source: str, name: str) -> str:
    text = composed(unix_lines(source).rstrip("\x1a"))
    check_count(text.removesuffix("\n").count("\n") + 1, _MOST_LINES, "lines", name)
    if unclosed := first_unclosed(text):
        remedy = 'End it with "-->", or put the "<!--" in backticks.'
        raise BatchError(f"{name}:{unclosed}: the comment is not closed.", remedy)
    text = _FRONT_MATTER.sub("", split_comments(text)[0])
    fences = [leaf for leaf in leaves(text) if leaf.kind == "fence"] if "```" in text or "~~~" in text else []
    code = {text.rfind("\n", 0, at) + 1 for leaf in fences for at, _ in leaf.lines}
    lines, offset = [], 0
    for line in text.split("\n"):
        mended = _LOOSE_HEADING.sub(lambda mark: "#" * len(mark[1] or mark[2]) + " ", line)
        lines.append(line if offset in code else _LOOSE_BULLET.sub(r"\1- ", mended).rstrip())
        offset += len(line) + 1
    return "\n".join(lines)


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _trimmed(text: str) -> str:
    lines = text.rstrip().split("\n")
    while lines and _RULE_OR_BLANK.fullmatch(lines[-1]):
        lines.pop()
    return "\n".join(lines).rstrip().lstrip("\n")


def _tree(text: str, name: str) -> Section:
    path, position, headings = [Section("")], 0, list(top_headings(text))
    check_count(len(headings), MAX_SECTIONS, "headings", name)
    for leaf, start, end in headings:
        number, title = split_number(content(text, leaf))
        path[-1].own, position = _trimmed(text[position:start]), end
        while path[-1].level >= leaf.level:
            path.pop()
        path.append(Section(title or "Untitled", number, leaf.level))
        path[-2].children.append(path[-1])
    path[-1].own = _trimmed(text[position:])
    return path[0]


def _open_sections(section: Section) -> Iterator[Section]:
    """The sections below this one, but none from inside a constraint."""
    for child in section.children:
        yield child
        if _is_work(child):
            yield from _open_sections(child)


def _is_work(section: Section) -> bool:
    return role_of(section.title) in ("module", "container")


def _at_module_level(root: Section, known: Collection[str]) -> set[Section]:
    sections = list(_open_sections(root))
    # A title may read the same as one of the modules under it.
    slugs = Counter(slug_of(one.title) for one in sections)
    known = [key for key in known if slugs[key] == 1]
    if sections and _is_title(sections[0], sections[1:]) and slug_of(sections[0].title) not in known:
        sections.pop(0)
    levels = sorted({one.level for one in sections if _is_work(one)})
    for level in levels:
        own = [one for one in sections if one.level == level]
        if len(own) > 1 or slug_of(own[0].title) in known:
            break
    else:
        level = levels[0] if levels else 0
    # Where levels are skipped, a deeper heading may have no parent at the modules' level.
    first = next((at for at, one in enumerate(sections) if one.level == level), len(sections))
    return {one for at, one in enumerate(sections) if one.level == level or (one.level > level and at > first)}


def _is_title(first: Section, others: list[Section]) -> bool:
    if first.level > 1 or role_of(first.title) == "constraint" or first.number:
        return False
    peers = [one for one in others if one.level == 1 and _is_work(one)]
    stands_alone = not first.own and any(one.text() for one in peers)
    return not peers or (not first.children and (stands_alone or names_a_document(first.title)))


def _items(root: Section, name: str) -> set[Section]:
    """Turn the top-level list items outside the constraints into sections."""
    items: set[Section] = set()
    for section in [root, *filter(_is_work, _open_sections(root))]:
        text = section.own
        cuts = [
            (text.rfind("\n", 0, leaf.start) + 1, bool(leaf.list_depth))
            for leaf in leaves(text)
            if not leaf.list_depth or (leaf.list_depth == 1 and leaf.opens_item and not leaf.quoted)
        ]
        check_count(len(items) + sum(is_item for _, is_item in cuts), MAX_SECTIONS, "top-level list items", name)
        ends = [start for start, _ in cuts[1:]] + [len(text)]
        pieces = [(text[start:end].rstrip(), is_item) for (start, is_item), end in zip(cuts, ends, strict=False)]
        own = [_item(piece) for piece, is_item in pieces if is_item]
        section.own = _trimmed(joined([piece for piece, is_item in pieces if not is_item]))
        section.children[:0] = [one for one in own if role_of(one.title) != "constraint"]
        section.own = joined([section.own, *(one.own for one in own if role_of(one.title) == "constraint")])
        items.update(own)
    return items


def _item(text: str) -> Section:
    marker = _MARKER.match(text)
    first, _, rest = text[marker.end() if marker else 0 :].partition("\n")
    lead = _LEAD.match(first)
    title = plain(lead["bold"] or lead["label"] if lead else _SENTENCE_END.split(first)[0]).rstrip(":：. ")
    if len(title) > _LONGEST_TITLE:
        title = textwrap.shorten(title, _LONGEST_TITLE, placeholder="") or title[:_LONGEST_TITLE]
    rest = textwrap.dedent(rest)
    own = f"- {first}\n{textwrap.indent(rest, '  ')}".rstrip()
    body = f"{first[lead.end() :]}\n{rest}" if lead else rest if plain(first).rstrip(".。") == title else own
    return Section(title or "Untitled", (marker and marker[1]) or "", own=own, body=body)
